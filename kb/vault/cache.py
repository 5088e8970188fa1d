"""The folder of what is kept between runs. Any doubt about a file means doing the work again."""

import contextlib
import hashlib
import os
import re
import time
import zlib
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from kb.vault.atomic import write_atomically
from kb.vault.code_identity import code_identity
from kb.vault.files import FileStat

T = TypeVar("T")

# The coarsest clock of a common file system is FAT's. A file changed more recently than this could
# change again and keep its stat, so it is not cached yet.
SETTLING_NS = 2_000_000_000
_CHECKSUM_BYTES = 16
UNUSED_SECONDS = 30 * 24 * 60 * 60
# `KB_CACHE_DIR` may name a folder that holds other files too, and those are never removed.
_OWN_FILE = re.compile(
    r"[0-9a-f]{16}-[\w-]+\.(msgpack|sqlite|sqlite-journal)|text-[0-9a-f]{32}\.msgpack|\.kb-[0-9a-f]{12}\.tmp"
)


def is_settled(stat: FileStat, now_ns: int) -> bool:
    """Return whether a file is old enough that another change would alter its stat."""
    _, written, changed, _ = stat
    # A write time in the future was set by hand; where there is a change time, that one decides.
    if written > now_ns + SETTLING_NS and os.name == "posix":
        return changed < now_ns - SETTLING_NS
    return max(written, changed) < now_ns - SETTLING_NS


def read_cache_file(path: Path, form: type[T]) -> T | None:
    """Return the value that this build of kb stored in a file, or None if it is not intact."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        data = memoryview(path.read_bytes())
        if data[:_CHECKSUM_BYTES] == _checksum(data[_CHECKSUM_BYTES:]):
            mark_as_used(path)
            return msgspec.msgpack.decode(data[_CHECKSUM_BYTES:], type=form)
    return None


def write_cache_file(path: Path, value: object) -> None:
    """Store a value, and ignore a failure: a cache that cannot be written only costs time."""
    payload = msgspec.msgpack.encode(value)
    with contextlib.suppress(OSError):
        _prepare(path.parent)
        write_atomically(path, _checksum(payload), payload)


def _checksum(payload: bytes | memoryview) -> bytes:
    return code_identity()[:12] + zlib.crc32(payload).to_bytes(4)


def mark_as_used(path: Path) -> bool:
    """Keep a cache file from being removed for another 30 days, and return whether it exists."""
    with contextlib.suppress(OSError):
        os.utime(path)
    return os.path.exists(path)


def index_file(root: Path) -> Path:
    """Return the path of the index that this build of kb keeps for the vault at `root`."""
    return cache_folder() / f"{_name_of(root)}-{code_identity().hex()[:24]}.sqlite"


def lasting_file(root: Path, name: str) -> Path:
    """Return the path of a file for what is so slow to work out that every build of kb uses it."""
    return cache_folder() / f"{_name_of(root / name)}-{name}.sqlite"


def _name_of(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def make_room_for(index: Path) -> None:
    """Create an index file, and remove those that other builds of kb kept for the same vault."""
    _prepare(index.parent)
    for file in index.parent.glob(f"{index.name.partition('-')[0]}-*.sqlite*"):
        if not file.name.startswith(index.name):
            with contextlib.suppress(OSError):
                file.unlink()
    index.touch(mode=0o600)


def _prepare(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private notes
    remove_unused(folder)


@cache  # once in a process is enough, and it may write thousands of files
def remove_unused(folder: Path) -> None:
    """Remove kb's files, of any vault, that have not been used for 30 days."""
    oldest = time.time() - UNUSED_SECONDS
    for name in filter(_OWN_FILE.fullmatch, os.listdir(folder)):
        with contextlib.suppress(OSError):  # another process may be removing it too
            if (folder / name).stat().st_mtime < oldest:
                (folder / name).unlink()


def cache_folder() -> Path:
    if named := os.environ.get("KB_CACHE_DIR"):
        return Path(named).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("kb", appauthor=False)
