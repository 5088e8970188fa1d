"""Which notes the paths on a command line mean."""

from collections.abc import Iterator, Sequence

from kb.vault import Note, Vault
from kb.vault.config import LURIA_FILE
from kb.vault.files import is_note_name
from kb.vault.root import path_from_root


def notes_at(vault: Vault, names: Sequence[str]) -> list[Note]:
    """Each name is a file or a folder, or else a note's id."""
    chosen: dict[Note, None] = {}
    for name in names:
        path = path_from_root(vault.root, name)
        if path is None:
            chosen[vault.require(name)] = None
        elif note := vault.by_path.get(path):
            chosen[note] = None
        else:
            prefix = f"{path}/" if path else ""
            chosen.update((note, None) for note in vault.notes if note.path.startswith(prefix))
    return list(chosen)


def remarks(vault: Vault, notes: Sequence[Note] | None) -> Iterator[str]:
    """Reasons to doubt a clean result: what the user expects to be checked may not be."""
    if notes is not None and not notes:
        yield "those paths hold no note: they are not .md, or are hidden, ignored or excluded"
    elif not vault.notes and any(map(is_note_name, vault.listing.others)):
        yield "every .md file here is ignored, excluded, or outside the configured folders"
    # git keeps no empty folder, and luria declares a folder for every kind.
    for kind in () if (vault.root / LURIA_FILE).exists() else vault.config.kinds.values():
        if kind.folder and not (vault.root / kind.folder.strip("/")).is_dir():
            yield f"the folder of {kind.name}, {kind.folder}, does not exist"
