"""The reasons for which a note or a file is withheld."""

from enum import StrEnum


class Reason(StrEnum):
    """Why something is withheld. Each value completes the sentence "It is withheld since ..."."""

    UNREADABLE = "its frontmatter cannot be read"
    MISPLACED = "it has frontmatter in the wrong place, which `kb lint` shows"
    NOT_TEXT = "it cannot be read as UTF-8 text, which `kb lint` shows"
    UNCLOSED_COMMENT = "it has a comment mark with no partner, which `kb lint` shows"
    DRAFT = "it is a draft"
    PRIVATE = "it is marked private"
    UNPUBLISHED = "it is marked as not to be published"
    NOT_CHOSEN = "only notes that say `publish: true` go out"
    IN_PRIVATE_SECTION = "an _index.md above it withholds its section"
    SOURCE_TEXT = "it is a source text"
    OUTSIDE = "it is a symlink to a file that is outside the vault, or kept out of it"
    KEPT_OUT = "it is hidden, ignored or excluded"
    GIT_IGNORED = "git ignores it"
    IN_DRAFTS = "it is in a _drafts folder"
    OBSIDIAN_PUBLISH = "Obsidian Publish excludes it, in .obsidian/publish.json"
    OBSIDIAN_FILES = "it is among Obsidian's excluded files, in .obsidian/app.json"
    NOT_INCLUDED = "Obsidian Publish includes only other folders, in .obsidian/publish.json"
    REMARKS = "it holds a reader's remarks or the paths of their files"
    DOCUMENT = "it may hold comments or private fields, which kb removes only from notes"
