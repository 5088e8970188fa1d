"""Which notes the paths on a command line mean."""

import os
from collections.abc import Sequence
from pathlib import Path

from kb.errors import KbError
from kb.vault import Note, Vault


def notes_at(vault: Vault, names: Sequence[str]) -> list[Note]:
    """Each name is a file or a folder, from the current folder or the root, or else a note's id."""
    chosen: dict[Note, None] = {}
    for name in names:
        places = [base / name for base in (Path.cwd(), vault.root) if os.path.lexists(base / name)]
        inside = [path for place in places if (path := _from_root(vault.root, place)) is not None]
        if places and not inside:
            raise KbError(
                f"{name} is outside the vault {vault.root}", "name its vault with --vault"
            )
        if not inside:
            chosen[vault.require(name)] = None
        elif note := vault.by_path.get(inside[0]):
            chosen[note] = None
        else:
            prefix = f"{inside[0]}/" if inside[0] else ""
            chosen.update((note, None) for note in vault.notes if note.path.startswith(prefix))
    return list(chosen)


def _from_root(root: Path, place: Path) -> str | None:
    """A symlink in the vault counts where it stands, and a folder around the vault as all of it."""
    for path in Path(os.path.abspath(place)), place.parent.resolve() / place.name, place.resolve():
        if root.is_relative_to(path):
            return ""
        if path.is_relative_to(root) and ".." not in path.parts:
            return path.relative_to(root).as_posix()
    return None
