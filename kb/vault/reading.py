"""Reading and parsing many notes, on every core when that pays."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from kb.parse import limits
from kb.vault.pool import in_processes

# Below this much work, starting processes costs more than it saves.
_POOL_BYTES = 2_000_000
_BYTES_PER_FILE = 2_000  # what opening one costs, as bytes parsed
_BATCH_BYTES = 500_000
_MOST_WORKERS = 60  # Windows allows no more

# An encoded `ParsedNote`, or why the file could not be opened. That is not cached: it may pass.
Reading = bytes | str


def read_notes(root: Path, sizes: dict[str, int]) -> Iterator[tuple[str, Reading]]:
    """Read and parse the files whose sizes are given, and yield each path with its result."""
    if not sizes:
        return
    import kb.parse.note  # noqa: F401  # loaded before a fork, so that workers need not

    work = sum(sizes.values()) + _BYTES_PER_FILE * len(sizes)
    most = _MOST_WORKERS if work >= _POOL_BYTES else 1
    for readings in in_processes(partial(_read_batch, str(root)), list(_batches(sizes)), most):
        yield from readings


def _batches(sizes: dict[str, int]) -> Iterator[list[tuple[str, int]]]:
    """Yield the paths and their sizes in batches of about equal work."""
    batch, weight = [], 0
    for path, size in sizes.items():
        batch.append((path, size))
        weight += size + _BYTES_PER_FILE
        if weight >= _BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _read_batch(root: str, sizes: list[tuple[str, int]]) -> list[tuple[str, Reading]]:
    from kb.parse.note import parse_bytes

    encode = msgspec.msgpack.Encoder().encode
    readings: list[tuple[str, Reading]] = []
    for path, size in sizes:
        try:
            with io.FileIO(f"{root}/{path}") as file:
                data = (
                    file.read(limits.NOTE_BYTES + 1) if size > limits.NOTE_BYTES else file.readall()
                )
            readings.append((path, encode(parse_bytes(data))))
        except OSError as error:
            readings.append((path, f"cannot read this note: {error.strerror}"))
    return readings
