"""Reading and parsing many notes, on every core when that pays."""

import hashlib
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from kb.parse import limits
from kb.vault.pool import in_processes

# Below this much work, starting processes costs more than it saves.
_POOL_BYTES = 2_000_000
_BYTES_PER_FILE = 2_000  # what opening one costs, as bytes parsed
_BATCH_BYTES = 500_000
_MOST_WORKERS = 60  # Windows allows no more
_DIGEST_BYTES = 16


class NoteFile(NamedTuple):
    """A file to read."""

    path: str
    size: int
    known_digest: bytes  # of the content that is parsed already, if any is


class Content(NamedTuple):
    """What a file holds."""

    digest: bytes
    parsed: bytes | None  # an encoded `ParsedNote`, or None if the digest is the known one


# A file's content, or why it could not be opened. That is not cached: it may pass.
Reading = Content | str


def read_notes(root: Path, files: list[NoteFile]) -> Iterator[tuple[str, Reading]]:
    """Read the files, parse those with new content, and yield each path with its result."""
    if not files:
        return
    import kb.parse.note  # noqa: F401  # loaded before a fork, so that workers need not

    work = sum(file.size + _BYTES_PER_FILE for file in files)
    most = _MOST_WORKERS if work >= _POOL_BYTES else 1
    for readings in in_processes(partial(_read_batch, str(root)), list(_batches(files)), most):
        yield from readings


def _batches(files: list[NoteFile]) -> Iterator[list[NoteFile]]:
    """Yield the files in batches of about equal work."""
    batch, weight = [], 0
    for file in files:
        batch.append(file)
        weight += file.size + _BYTES_PER_FILE
        if weight >= _BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _read_batch(root: str, files: list[NoteFile]) -> list[tuple[str, Reading]]:
    from kb.parse.note import parse_bytes

    encode = msgspec.msgpack.Encoder().encode
    readings: list[tuple[str, Reading]] = []
    for path, size, known_digest in files:
        try:
            with io.FileIO(f"{root}/{path}") as file:
                data = (
                    file.read(limits.NOTE_BYTES + 1) if size > limits.NOTE_BYTES else file.readall()
                )
        except OSError as error:
            readings.append((path, f"cannot read this note: {error.strerror}"))
            continue
        digest = hashlib.sha256(data).digest()[:_DIGEST_BYTES]
        parsed = None if digest == known_digest else encode(parse_bytes(data))
        readings.append((path, Content(digest, parsed)))
    return readings
