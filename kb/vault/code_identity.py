"""Which build of kb is running. What another build has cached is not used."""

import hashlib
import io
import os
import sys
from collections.abc import Iterator
from functools import cache

import msgspec

import kb


@cache
def code_identity() -> bytes:
    """Return a digest of all of kb's files, of Python's version, and of its libraries' versions.

    It goes by content, so it changes in a checkout and survives a new install of the same code.
    """
    digest = hashlib.sha256(ascii((sys.version, _installed_libraries())).encode())
    top = os.path.dirname(kb.__file__)
    for path in sorted(_files_under(top)):
        with io.FileIO(path) as file:
            digest.update(os.fsencode(path.removeprefix(top)) + b"\0" + file.readall())
    return digest.digest()


def _files_under(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry.path
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _files_under(entry.path)


def _installed_libraries() -> list[str]:
    """Return the name and version of each installed library.

    The names of the metadata folders hold both, and importlib.metadata is slow to import.
    """
    folders = {path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)}
    folders.add(os.path.dirname(msgspec.__path__[0]))  # `pip install --target` may use any folder
    names = (name for folder in folders for name in os.listdir(folder))
    return sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))
