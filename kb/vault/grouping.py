"""Notes grouped by some keys of theirs, such as their aliases or the names of their fields."""

from bisect import insort
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

from kb.vault.notes import Note

Key = TypeVar("Key", bound=Hashable)

Versions = list[tuple[Note, Note]]  # of some notes: the old one, and the new one at the same path


class Groups(NamedTuple, Generic[Key]):
    keys_of: Callable[[Note], Iterable[Key]]
    paths: dict[Key, list[str]]  # in order

    def revised(self, versions: Versions) -> "Groups[Key]":
        """Return the groups for new versions of some notes, without a look at the others."""
        paths = self.paths
        for old, new in versions:
            lost, gained = set(self.keys_of(old)), set(self.keys_of(new))
            for key in lost ^ gained:
                paths = paths.copy() if paths is self.paths else paths
                group = [path for path in paths.pop(key, ()) if path != old.path]
                if key in gained:
                    insort(group, new.path)
                if group:
                    paths[key] = group
        return Groups(self.keys_of, paths)


def grouped(notes: Iterable[Note], keys_of: Callable[[Note], Iterable[Key]]) -> Groups[Key]:
    """Group notes, which are given in order of path."""
    paths: dict[Key, list[str]] = {}
    for note in notes:
        for key in set(keys_of(note)):
            paths.setdefault(key, []).append(note.path)
    return Groups(keys_of, paths)
