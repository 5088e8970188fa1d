"""Parsed notes, kept between runs. Any doubt about an entry means parsing again."""

import contextlib
import os
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path

import msgspec

import kb
from kb.vault.atomic import write_atomically
from kb.vault.files import Stamp

Entries = dict[str, tuple[Stamp, msgspec.Raw]]

# The coarsest clock of a common file system is FAT's. A file changed more recently than this could
# change again and keep its stamp, so it is not cached yet.
SETTLING_NS = 2_000_000_000

_DECODER = msgspec.msgpack.Decoder(tuple[str, Entries])


def is_settled(stamp: Stamp, now_ns: int) -> bool:
    _, written, changed, _ = stamp
    # A write time in the future was set by hand; where there is a change time, that one decides.
    latest = (
        changed if written > now_ns + SETTLING_NS and os.name == "posix" else max(written, changed)
    )
    return latest < now_ns - SETTLING_NS


class Cache:
    def __init__(self, root: Path) -> None:
        self._path = cache_file(root, "notes.msgpack")
        self._key = ascii((str(root), *_parser_identity()))

    def load(self) -> Entries:
        try:
            data = memoryview(self._path.read_bytes())
            if data[:4] == _checksum(data[4:]):
                key, entries = _DECODER.decode(data[4:])
                return entries if key == self._key else {}
        except (OSError, msgspec.DecodeError):
            pass
        return {}

    def store(self, entries: Entries) -> None:
        payload = msgspec.msgpack.encode((self._key, entries))
        write_cache_file(self._path, _checksum(payload), payload)


def write_cache_file(path: Path, checksum: bytes, payload: bytes) -> None:
    """A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private notes
        write_atomically(path, checksum, payload)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def cache_file(root: Path, name: str) -> Path:
    vault = os.fsencode(root)
    return cache_folder() / f"{zlib.crc32(vault):08x}{zlib.adler32(vault):08x}-{name}"


def cache_folder() -> Path:
    if named := os.environ.get("KB_CACHE_DIR"):
        return Path(named).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("kb", appauthor=False)


def _parser_identity() -> list[object]:
    """Changes whenever the code that parses does, in a checkout as well as between releases."""
    package = Path(kb.__file__).parent
    files = [*package.glob("*.py"), *(package / "parse").glob("*.py")]
    files += [
        Path(spec.origin)
        for name in ("pyromark", "yaml")
        if (spec := find_spec(name)) and spec.origin
    ]
    stats = [file.stat() for file in sorted(files)]
    return [kb.__version__, sys.version, *((s.st_size, s.st_mtime_ns) for s in stats)]
