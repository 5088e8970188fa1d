"""The changes that mend a link without altering what it means."""

import posixpath

from kb.edit.changes import Change, Destination, Label, WikiName
from kb.edit.link_paths import relative
from kb.parse.records import Link, LinkStyle, Span
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.names import join
from kb.vault.notes import CODE_NAME


def place_of(link: Link) -> Span:
    """Return where a link is mended: at its definition, if it is a reference-style link."""
    return link.definition if link.definition and link.style is LinkStyle.MARKDOWN else link


def point_at(link: Link, target: Note, note: Note, vault: Vault) -> tuple[Change, ...]:
    """Return the changes that make a link lead to a typed note."""
    if link.style is LinkStyle.WIKI:
        return (WikiName(link, target.stem),)
    return path_fix(link, target.path, note, vault)


def path_fix(link: Link, path: str, note: Note, vault: Vault) -> tuple[Change, ...]:
    """Return the change that points a Markdown link at `path`, in the style that it has."""
    if link.target.startswith("/"):
        new = f"/{path}"
    else:
        new = relative(path, vault.config.link_folder(note.path))
    if link.target.startswith("./") and not new.startswith("../"):
        new = f"./{new}"
    if not vault.config.is_note_name(link.target):
        new = vault.config.without_extension(new)
    return (Destination(place_of(link), link.target, new),)


def fix_for_moved(link: Link, note: Note, vault: Vault) -> tuple[Change, ...]:
    """Return the changes that point a broken link at the typed note that it means, if any.

    A typed note's code, or its whole file name, says which note was meant wherever it is now. Other
    words after the code may name another file, such as LIT-1-summary.md.
    """
    stem = vault.config.without_extension(posixpath.basename(link.target))
    code = CODE_NAME.fullmatch(stem) if "." not in stem else None
    match = vault.names.code(f"{code[1]}-{code[2]}" if code else stem)
    target = match.note if match and not match.candidates else None
    if code and target and _words_after_code(stem) not in ("", _words_after_code(target.stem)):
        return ()
    is_inside = not join(vault.config.link_folder(note.path), link.target).startswith("../")
    if not (target and target.kind and is_inside) or vault.names.holders(target.id):
        return ()
    label = vault.names.code(link.label_code) if link.label_code else match
    if label != match:
        return ()
    changes = point_at(link, target, note, vault)
    if link.label_code and not vault.names.typed(link.label_code):
        return (*changes, Label(link, link.label_code, target.id))
    return changes


def _words_after_code(stem: str) -> str:
    code = CODE_NAME.fullmatch(stem)
    return fold(stem[code.end(2) :] if code else stem)
