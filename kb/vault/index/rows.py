"""A map from keys to bytes that is ready for use as soon as it is read, however large it is."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

Row = bytes | memoryview


def places_of(part: bytes, data: Row) -> Iterator[int]:
    return (match.start() for match in re.finditer(re.escape(part), data))


class Rows(Struct, dict=True):
    """Rows that are packed in order of key, and some that have changed since. None is empty."""

    packed_keys: bytes = b""
    packed_starts: bytes = array("Q", [0]).tobytes()  # of each row in `data`, and then the end
    data: memoryview = memoryview(b"")
    changed: dict[int, bytes] = {}  # an empty one is deleted

    @cached_property
    def keys(self) -> memoryview:
        """Return the keys of the packed rows."""
        return memoryview(self.packed_keys).cast("Q")

    @cached_property
    def _starts(self) -> memoryview:
        return memoryview(self.packed_starts).cast("Q")

    def get(self, key: int) -> Row:
        """Return a row, or no bytes if there is none."""
        if key in self.changed:
            return self.changed[key]
        keys = self.keys
        position = bisect_left(keys, key)
        if position == len(keys) or keys[position] != key:
            return b""
        starts = self._starts
        return self.data[starts[position] : starts[position + 1]]

    def items(self) -> Iterator[tuple[int, Row]]:
        data, changed = self.data, self.changed
        for key, start, end in zip(self.keys, self._starts, self._starts[1:], strict=False):
            if key not in changed:
                yield key, data[start:end]
        yield from ((key, row) for key, row in changed.items() if row)

    def containing(self, part: bytes) -> set[int]:
        """Return the keys of the rows that hold these bytes, by one search of all of them."""
        found = {self.keys[bisect_right(self._starts, at) - 1] for at in places_of(part, self.data)}
        found.difference_update(self.changed)
        return found | {key for key, row in self.changed.items() if part in row}

    def updated(self, rows: Mapping[int, bytes]) -> "Rows":
        """Return a copy with these rows replaced. It takes time only for the changed rows."""
        return Rows(self.packed_keys, self.packed_starts, self.data, {**self.changed, **rows})

    def tidied(self) -> "Rows":
        """Return the same rows, all packed if more than a few have changed."""
        return self.packed() if len(self.changed) > len(self.keys) // 50 else self

    def packed(self) -> "Rows":
        """Return the same rows, all packed."""
        if not self.changed:
            return self
        keys, starts = self.keys, self._starts
        new_keys, sizes, pieces = array("Q"), array("Q"), list[Row]()
        old_sizes = array("Q", map(int.__sub__, starts[1:], starts))

        def keep(first: int, last: int) -> None:
            new_keys.extend(keys[first:last])
            sizes.extend(old_sizes[first:last])
            pieces.append(self.data[starts[first] : starts[last]])

        done = 0
        for key in sorted(self.changed):
            if (position := bisect_left(keys, key, done)) > done:
                keep(done, position)
            done = bisect_right(keys, key, position)
            if row := self.changed[key]:
                new_keys.append(key)
                sizes.append(len(row))
                pieces.append(row)
        keep(done, len(keys))
        new_starts = array("Q", accumulate(sizes, initial=0))
        return Rows(new_keys.tobytes(), new_starts.tobytes(), memoryview(b"".join(pieces)))
