"""Checks that a path is a valid file name, on this system and on others."""

import os
import re
from pathlib import Path

from kb.errors import KbError
from kb.wording import shorten

RESERVED_ON_WINDOWS = re.compile(r"(?i)(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\..*)?")

_NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*]')
_NOT_TEXT = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_USUAL_LIMITS = {"PC_NAME_MAX": 255, "PC_PATH_MAX": 32_767}  # those of Windows


def require_possible(root: Path, path: str) -> None:
    """Raise KbError if this file system would refuse the path."""
    help = "choose another name"
    if _NOT_TEXT.search(path):
        raise KbError(f"{shorten(path)!a} holds a control character, or is not UTF-8", help)
    for name in path.split("/"):
        if (size := _size(name)) > (most := _limit(root, "PC_NAME_MAX")):
            message = f"the name {shorten(name, 40)} takes {size} bytes, and {most} is the limit"
            raise KbError(message, "choose a shorter name")
    if _size(str(root / path)) >= (most := _limit(root, "PC_PATH_MAX")):
        raise KbError(f"the path {shorten(path, 40)} is over the limit of {most} bytes", help)
    for folder in Path(path).parents[:-1]:
        if os.path.lexists(root / folder) and not os.path.isdir(root / folder):
            raise KbError(f"{folder.as_posix()} is a file, so it cannot hold {path}", help)
    if os.name == "nt" and (why := why_invalid_on_windows(path)):
        raise KbError(f"{path} cannot be a file's name: {why}", help)


def why_invalid_on_windows(path: str) -> str | None:
    """Return the reason why Windows would refuse the path, or None if it would not."""
    for name in path.split("/"):
        if character := _NOT_ON_WINDOWS.search(name):
            return f"Windows allows no {character[0]} in a name"
        if RESERVED_ON_WINDOWS.fullmatch(name):
            return f"Windows reserves the name {name.partition('.')[0]}"
        if name.endswith((" ", ".")):
            return "Windows allows no name that ends in a space or a full stop"
    return None


def _size(name: str) -> int:
    """Return the length of a name: in UTF-16 units on Windows, and in bytes elsewhere."""
    return len(name.encode("utf-16-le")) // 2 if os.name == "nt" else len(os.fsencode(name))


def _limit(root: Path, name: str) -> int:
    """Return the `pathconf` limit `name` at `root`, or the usual one if it is unknown."""
    if not hasattr(os, "pathconf"):
        return _USUAL_LIMITS[name]
    existing = next(folder for folder in (root, *root.parents) if folder.exists())
    limit = os.pathconf(existing, name)
    return limit if limit > 0 else _USUAL_LIMITS[name]
