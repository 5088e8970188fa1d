"""Reading and parsing many notes, on every core when that pays."""

import hashlib
import io
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from kb.parse import limits
from kb.parse.records import ParsedNote
from kb.vault.files import Listing
from kb.vault.index.facts import DIGEST_BYTES
from kb.vault.notes import Note

# Below this much work, starting processes costs more than it saves.
_POOL_BYTES = 2_000_000
_BYTES_PER_FILE = 2_000  # what opening one costs, as bytes parsed
_BATCH_BYTES = 500_000
_MOST_WORKERS = 60  # Windows allows no more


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
    work = sum(file.size + _BYTES_PER_FILE for file in files)
    if work < _POOL_BYTES:
        yield from _read_batch(root, files)
        return
    import kb.parse.note  # noqa: F401  # loaded before a fork, so that workers need not
    from kb.vault.pool import in_processes

    for readings in in_processes(partial(_read_batch, root), list(_batches(files)), _MOST_WORKERS):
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


def _read_batch(root: Path, files: list[NoteFile]) -> list[tuple[str, Reading]]:
    return [(file.path, read_note(root, file)) for file in files]


def read_note(root: Path, file: NoteFile) -> Reading:
    try:
        data = _read_bytes(root, file.path, file.size)
    except OSError as error:
        return f"cannot read this note: {error.strerror}"
    if (digest := digest_of(data)) == file.known_digest:
        return Content(digest, None)
    return Content(digest, msgspec.msgpack.encode(_parser()(data)))


def file_of(root: Path, listing: Listing, note: Note) -> bytes:
    """Return what a note's file holds now, or nothing if it cannot be read."""
    try:
        stat = listing.notes.get(note.path)
        return _read_bytes(root, note.path, stat[0]) if stat else b""
    except OSError:
        return b""


def _read_bytes(root: Path, path: str, size: int) -> bytes:
    """Return a note's file, or only enough of it to show that it is over the limit."""
    with io.FileIO(f"{root}/{path}") as file:
        return file.read(limits.NOTE_BYTES + 1) if size > limits.NOTE_BYTES else file.readall()


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:DIGEST_BYTES]


@cache
def _parser() -> Callable[[bytes], ParsedNote]:
    from kb.parse.note import parse_bytes

    return parse_bytes
