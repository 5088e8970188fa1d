"""Which notes the paths on a command line mean."""

import json
from collections.abc import Iterator, Sequence

from kb.errors import KbError
from kb.vault import Note, Vault
from kb.vault.files import unread_markdown
from kb.vault.root import LURIA_FILE, path_from_root
from kb.wording import count, listing


def notes_at(vault: Vault, names: Sequence[str]) -> list[Note]:
    """Return the notes that the names mean. Each is a file or a folder, or else a note's id."""
    chosen: dict[Note, None] = {}
    for name in names:
        path = path_from_root(vault.root, name)
        if path is None:
            chosen[vault.require(name)] = None
        elif note := vault.get(path):
            chosen[note] = None
        else:
            prefix = f"{path}/" if path else ""
            chosen.update((note, None) for note in vault.notes if note.path.startswith(prefix))
    return list(chosen)


def remarks(vault: Vault, notes: Sequence[Note] | None) -> Iterator[str]:
    """Yield each reason to doubt a clean result: something expected may not have been checked.

    Raise KbError if all of the vault's Markdown has an extension that kb was not told to read.
    """
    if notes is not None and not notes:
        yield "those paths hold no note: they are hidden, ignored, excluded or of another extension"
    elif notes is None:
        yield from _unread(vault)
    if (vault.root / LURIA_FILE).exists():
        return  # git keeps no empty folder, and luria declares a folder for every kind
    for kind in vault.config.kinds.values():
        if kind.folder and not (vault.root / kind.folder.strip("/")).is_dir():
            yield f"the folder of {kind.name}, {kind.folder}, does not exist"


def _unread(vault: Vault) -> Iterator[str]:
    """Yield a remark if Markdown files went unread, or if the vault has no notes."""
    config = vault.config
    is_deliberate = bool(config.extensions and vault.notes)
    if not is_deliberate and (unread := unread_markdown(vault.root, config, vault.files)):
        files = listing(count(number, f"{name} file") for name, number in unread.most_common())
        setting = json.dumps([*config.note_extensions, *unread])
        help = f"to read them, put `extensions = {setting}` at the top of kb.toml"
        if not vault.notes:
            raise KbError(f"there are no notes here, only {files}", help)
        yield f"kb did not read {files}; {help}"
    elif not vault.notes and any(map(config.is_note_name, vault.files.others)):
        yield "every note here is ignored, excluded, or outside the configured folders"
    elif not vault.notes:
        yield f"there is no {listing(config.note_extensions, 'or')} file in {vault.root}"
