"""Rules on files that cannot be read as they are."""

from collections.abc import Iterator

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import Scope, rule
from kb.parse.records import TOP, FaultKind
from kb.vault import Note, Vault
from kb.vault.root import LURIA_FILE
from kb.wording import listing


def parser_findings(note: Note, flaw: FaultKind) -> list[Finding]:
    """Return a finding for each fault of this sort that the parser met in the note."""
    return [Finding(f.span, f.message, f.help) for f in note.parsed.faults if f.kind is flaw]


@rule(FaultKind.UNREADABLE, Severity.ERROR, needs.faults)
def unreadable_note(note: Note, vault: Vault) -> list[Finding]:
    """A note is not UTF-8 text, is over 16 MiB, or cannot be opened.

    Nothing in it is checked, but links to it still work. Save it as UTF-8, or add it to `exclude`
    in `kb.toml`.
    """
    return parser_findings(note, FaultKind.UNREADABLE)


@rule("unreadable-path", Severity.ERROR, scope=Scope.VAULT)
def unreadable_path(vault: Vault) -> Iterator[Finding]:
    """A folder cannot be opened, a symlink is a loop, or a name is not UTF-8.

    Whatever lies behind it is not checked. Mend it, or add it to `exclude` in `kb.toml`.
    """
    for path, message in vault.files.obstacles:
        yield Finding(TOP, message, "mend it, or add it to `exclude` in kb.toml", path=path)


@rule(FaultKind.CONFLICT, Severity.ERROR, needs.faults)
def merge_conflict(note: Note, vault: Vault) -> list[Finding]:
    """A note still holds the markers of a merge conflict.

    Keep the text that you want and delete the marker lines. Markers in a code block that is not a
    check are taken to be an illustration.
    """
    findings = parser_findings(note, FaultKind.CONFLICT)
    if not (note.kind and note.kind.numbered):
        return findings
    for finding in findings:
        if finding.span.line < note.parsed.body_line:
            finding.help += (
                f". If two branches each made a {note.id}, save one as {note.id}-other.md and"
                " `kb mv` that to a free number; `kb new --temporary` avoids this"
            )
    return findings


@rule(FaultKind.FRONTMATTER, Severity.ERROR, needs.faults)
def bad_frontmatter(note: Note, vault: Vault) -> list[Finding]:
    """The frontmatter is not valid YAML, TOML or JSON, repeats a key, is never closed, or is past
    a limit.

    The body is still checked, and so are the fields that are sound by themselves.

    Wrong:

        ==> soup.md <==
        ---
        title: Soup: the quick way
        ---

    Right:

        ==> soup.md <==
        ---
        title: "Soup: the quick way"
        ---
    """
    return parser_findings(note, FaultKind.FRONTMATTER)


@rule(FaultKind.MISPLACED, Severity.ERROR, needs.faults)
def misplaced_frontmatter(note: Note, vault: Vault) -> list[Finding]:
    """Frontmatter stands below a blank line, a comment, a title or another frontmatter.

    No tool reads it there. It may have been meant to keep the note private, so the note stays off
    the site until it is mended. A line such as `draft: true` anywhere outside code counts too.

    Wrong:

        ==> diary.md <==
        # Diary
        ---
        private: true
        ---

    Right:

        ==> diary.md <==
        ---
        private: true
        ---
        # Diary
    """
    return parser_findings(note, FaultKind.MISPLACED)


@rule(FaultKind.UNCLOSED_COMMENT, Severity.WARNING, needs.faults)
def unclosed_comment(note: Note, vault: Vault) -> list[Finding]:
    """A `%%` or a `<!--` has no partner, so it is unclear which words are a comment.

    The note stays off the site until it is mended. A lone `%%` after a word or a number is text,
    and one that starts a line hides the rest of the note, as in Obsidian.

    Wrong:

        ==> timing.md <==
        Start the cell with %%time. %% Ask Kim why it is slow. %%

    Right:

        ==> timing.md <==
        Start the cell with `%%time`. %% Ask Kim why it is slow. %%
    """
    return parser_findings(note, FaultKind.UNCLOSED_COMMENT)


@rule(FaultKind.LONG_ROW, Severity.WARNING, needs.faults)
def long_table_row(note: Note, vault: Vault) -> list[Finding]:
    r"""A row of a table has more cells than the header, so renderers drop its last words.

    Every `|` ends a cell, even in code, math or a wikilink, unless a backslash stands before it.

    Wrong:

        ==> ranks.md <==
        | Claim | Support |
        |---|---|
        | The rank is |S| | Lemma 2 |

    Right:

        ==> ranks.md <==
        | Claim | Support |
        |---|---|
        | The rank is \|S\| | Lemma 2 |
    """
    return parser_findings(note, FaultKind.LONG_ROW)


@rule("unsupported-setting", Severity.WARNING, scope=Scope.VAULT)
def unsupported_setting(vault: Vault) -> Iterator[Finding]:
    """`luria.yaml` has settings that would change the findings, and that kb does not apply.

    Keep running luria for those, or turn this rule off in `kb.toml`.

    Wrong:

        ==> luria.yaml <==
        load_bearing: 5

    Right:

        ==> kb.toml <==
        severity.unsupported-setting = "off"
    """
    if settings := vault.unsupported_settings:
        yield Finding(TOP, f"kb does not apply {listing(settings, limit=50)}", path=LURIA_FILE)
