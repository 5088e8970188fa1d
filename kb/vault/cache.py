"""What is kept between runs. Any doubt about it means doing the work again."""

import contextlib
import hashlib
import os
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

import kb
from kb.vault.atomic import write_atomically
from kb.vault.files import FileStat

T = TypeVar("T")

# The coarsest clock of a common file system is FAT's. A file changed more recently than this could
# change again and keep its stat, so it is not cached yet.
SETTLING_NS = 2_000_000_000
_CHECKSUM_BYTES = 16


def is_settled(stat: FileStat, now_ns: int) -> bool:
    """Return whether a file is old enough that another change would alter its stat."""
    _, written, changed, _ = stat
    # A write time in the future was set by hand; where there is a change time, that one decides.
    if written > now_ns + SETTLING_NS and os.name == "posix":
        return changed < now_ns - SETTLING_NS
    return max(written, changed) < now_ns - SETTLING_NS


class Cache(Generic[T]):
    """One file of a vault's cache. It is empty to any other version of the code in `packages`."""

    def __init__(self, root: Path, name: str, form: type[T], packages: list[str]) -> None:
        self._path, self._form = cache_file(root, f"{name}.msgpack"), form
        self._key = ascii((str(root), *code_identity(packages))).encode()

    def load(self) -> T | None:
        return read_cache_file(self._path, self._form, self._key)

    def store(self, value: T) -> None:
        write_cache_file(self._path, value, self._key)


def read_cache_file(path: Path, form: type[T], key: bytes = b"") -> T | None:
    """Return the stored value, or None if it is missing, damaged or stored under another key."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        data = memoryview(path.read_bytes())
        if data[:_CHECKSUM_BYTES] == _checksum(key, data[_CHECKSUM_BYTES:]):
            return msgspec.msgpack.decode(data[_CHECKSUM_BYTES:], type=form)
    return None


def write_cache_file(path: Path, value: object, key: bytes = b"") -> None:
    """Store a value, and ignore a failure: a cache that cannot be written only costs time."""
    payload = msgspec.msgpack.encode(value)
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private notes
        write_atomically(path, _checksum(key, payload), payload)


def _checksum(key: bytes, payload: bytes | memoryview) -> bytes:
    return hashlib.sha256(key).digest()[:12] + zlib.crc32(payload).to_bytes(4)


def cache_file(root: Path, name: str) -> Path:
    """Return the path of the cache file with this name for the vault at `root`."""
    vault = os.fsencode(root)
    return cache_folder() / f"{zlib.crc32(vault):08x}{zlib.adler32(vault):08x}-{name}"


def cache_folder() -> Path:
    if named := os.environ.get("KB_CACHE_DIR"):
        return Path(named).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("kb", appauthor=False)


def code_identity(packages: list[str]) -> list[object]:
    """Return a value that changes whenever these packages of kb or its parsers do.

    It changes in a checkout as well as between releases.
    """
    top = os.path.dirname(kb.__file__)
    files = [
        entry.path
        for package in ("", *packages)
        for entry in os.scandir(os.path.join(top, package))
        if entry.is_file()
    ]
    files += [s.origin for name in ("pyromark", "yaml") if (s := find_spec(name)) and s.origin]
    stats = map(os.stat, sorted(files))
    return [kb.__version__, sys.version, *((s.st_size, s.st_mtime_ns) for s in stats)]
