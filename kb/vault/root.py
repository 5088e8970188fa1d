"""Which folder is the vault."""

import os
from collections.abc import Iterable
from pathlib import Path

from kb.errors import KbError

CONFIG_FILE = "kb.toml"
LURIA_FILE = "luria.yaml"

_MARKERS = (CONFIG_FILE, LURIA_FILE, ".obsidian", ".zk")

# The journal of a change to several files, while it is being prepared, made or undone.
STAGING_FILE = ".kb-staging.json"
PENDING_FILE = ".kb-pending.json"
UNDOING_FILE = ".kb-undoing.json"


def find_root(given: Path | None = None, about: str | None = None) -> Path:
    """Return `given`, else KB_VAULT, else the vault that the current folder is in or holds.

    `about` is a path that the command is about. If it lies in another vault, that one is meant.
    """
    if not given and (named := os.environ.get("KB_VAULT")):
        given = Path(named)
    if given:
        if not given.expanduser().is_dir():
            raise KbError(f"the vault {given} is not a folder", "check --vault and KB_VAULT")
        return given.expanduser().resolve()
    here = _marked_around(Path.cwd()) or Path.cwd()
    if about is None or not os.path.exists(about):
        return here
    path = Path(os.path.abspath(about))
    folder = path if path.is_dir() else path.parent
    if marked := _marked_around(folder):
        return marked.resolve()
    return (here if folder.is_relative_to(here) else folder).resolve()


def root_of(file: Path, folders: Iterable[Path]) -> Path:
    """Return the root of the vault that a file belongs to.

    That is the marked vault around it, else the innermost of `folders` around it, else its own
    folder.
    """
    around = sorted(folders, key=lambda folder: -len(folder.parts))
    roots = _marked_around(file.parent), *around
    return next((root for root in roots if root and file.is_relative_to(root)), file.parent)


def _marked_around(start: Path) -> Path | None:
    """Return the nearest folder at or above `start` that has a marker such as kb.toml.

    Failing that, return `start/vault` if it has a kb.toml.
    """
    for folder in start, *start.parents:
        if any(os.path.exists(folder / marker) for marker in _MARKERS):
            return folder
    return (start / "vault").resolve() if os.path.exists(start / "vault" / CONFIG_FILE) else None


def path_from_root(root: Path, typed: str, here: Path | None = None) -> str | None:
    """Return the path in the vault of something typed from the current folder or the root.

    `here` stands in for the current folder. Return None if the file does not exist.
    Raise KbError if it is outside the vault.
    """
    places = [base / typed for base in (here or Path.cwd(), root) if os.path.lexists(base / typed)]
    inside = [path for place in places if (path := _from_root(root, place)) is not None]
    if places and not inside:
        raise KbError(f"{typed} is outside the vault {root}", "name its vault with --vault")
    return inside[0] if inside else None


def _from_root(root: Path, place: Path) -> str | None:
    """Return a place as a path from the root, or None if it is outside the vault.

    A symlink counts where it stands. `.`, where it holds the vault, is all of the vault.
    """
    for path in Path(os.path.abspath(place)), place.parent.resolve() / place.name, place.resolve():
        if root == path or (root.is_relative_to(path) and path == Path.cwd()):
            return ""
        if path.is_relative_to(root) and ".." not in path.parts:
            return path.relative_to(root).as_posix()
    return None
