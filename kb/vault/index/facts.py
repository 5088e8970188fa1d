"""The state of a vault as a row of facts, and what differs between two such states.

A fact is three numbers of eight bytes. One kind gives a note's content: the number of its path, and
its digest. The other gives a name: its number, that of its file, and a digest of all that file's
names. Any two states can be compared, so nothing needs a history.
"""

from collections.abc import Iterable
from struct import Struct
from typing import NamedTuple

from kb.vault.index.rows import places_of
from kb.vault.keys import is_name_number, name_number, number_of

DIGEST_BYTES = 16

_FACT = Struct("=3Q")
_CONTENT = Struct(f"=Q{DIGEST_BYTES}s")
_NUMBER = Struct("=Q")
_MOST_SEARCHED = 10  # with more names than this, one look at each fact is quicker than searches
_CHUNK = 128 * _FACT.size


class Difference(NamedTuple):
    """The numbers of what has changed."""

    files: set[int]  # those that are new, edited, renamed or gone
    names: set[int]  # those that may lead elsewhere now


def content_fact(file: int, digest: bytes) -> bytes:
    return _CONTENT.pack(file, digest)


def name_facts(file: int, names: Iterable[int], identity: int) -> bytes:
    return b"".join([_FACT.pack(name, file, identity) for name in dict.fromkeys(names)])


def facts_of_other_files(paths: Iterable[str]) -> bytes:
    """Return the facts about the files that are no notes. Only their names matter."""
    return b"".join(name_facts(number_of(path), [name_number(path)], 0) for path in paths)


def digest_in(facts: bytes) -> bytes:
    """Return the digest in the facts of one note, which start with that of its content."""
    return facts[_CONTENT.size - DIGEST_BYTES : _CONTENT.size]


def names_in(facts: bytes) -> bytes:
    """Return the facts of one note without that of its content."""
    return facts[_CONTENT.size :]


def difference(before: bytes, after: bytes) -> Difference:
    # Most facts stand in the same place in both, counting from the start or else from the end.
    before, after = _unequal_chunks(before, after)
    before, after = _unequal_chunks(before[::-1], after[::-1])
    facts = set(_FACT.iter_unpack(before[::-1])) ^ set(_FACT.iter_unpack(after[::-1]))
    files = {file if is_name_number(number) else number for number, file, _ in facts}
    return Difference(files, {number for number, _, _ in facts if is_name_number(number)})


def _unequal_chunks(a: bytes, b: bytes) -> tuple[bytes, bytes]:
    chunks = (slice(start, start + _CHUNK) for start in range(0, max(len(a), len(b)), _CHUNK))
    unequal = [chunk for chunk in chunks if a[chunk] != b[chunk]]
    return b"".join([a[chunk] for chunk in unequal]), b"".join([b[chunk] for chunk in unequal])


def holders(facts: bytes, names: set[int]) -> set[int]:
    """Return the numbers of the files that have any of these names."""
    if len(names) > _MOST_SEARCHED:
        numbers = memoryview(facts).cast("Q")
        return {
            file for name, file in zip(numbers[::3], numbers[1::3], strict=True) if name in names
        }
    starts = (start for name in names for start in places_of(_NUMBER.pack(name), facts))
    return {_FACT.unpack_from(facts, start)[1] for start in starts if start % _FACT.size == 0}
