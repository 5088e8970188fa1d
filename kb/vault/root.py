"""Which folder is the vault."""

import os
from pathlib import Path

from kb.errors import KbError
from kb.vault.config import CONFIG_FILE, LURIA_FILE

_MARKERS = (CONFIG_FILE, LURIA_FILE, ".obsidian", ".zk")


def find_root(given: Path | None = None, about: str | None = None) -> Path:
    """`given`, else KB_VAULT, else the vault that the current folder is in or holds.

    `about` is a path that the command is about. If it lies in another vault, that one is meant.
    """
    if given := given or (Path(named) if (named := os.environ.get("KB_VAULT")) else None):
        if not given.expanduser().is_dir():
            raise KbError(f"the vault {given} is not a folder", "check --vault and KB_VAULT")
        return given.expanduser().resolve()
    here = _marked_around(Path.cwd()) or Path.cwd()
    if about is None or not os.path.exists(about):
        return here
    path = Path(os.path.abspath(about))
    folder = path if path.is_dir() else path.parent
    return (_marked_around(folder) or (here if folder.is_relative_to(here) else folder)).resolve()


def _marked_around(start: Path) -> Path | None:
    for folder in start, *start.parents:
        if any(os.path.exists(folder / marker) for marker in _MARKERS):
            return folder
    return (start / "vault").resolve() if os.path.exists(start / "vault" / CONFIG_FILE) else None
