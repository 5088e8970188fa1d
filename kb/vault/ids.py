"""Finding a note by its id, an earlier code or an alias."""

import copy
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Self

from kb.spelling import fold
from kb.vault.grouping import Groups, Versions, grouped
from kb.vault.keys import name_key
from kb.vault.notes import Note
from kb.vault.schema import Config
from kb.vault.templates import fill


class Ids:
    """The ids, aliases and citekeys of a vault's notes. Each table is built at its first use."""

    def __init__(self, notes: dict[str, Note], config: Config) -> None:
        self._by_path = notes
        self._named = notes  # the versions whose names count, which the tables are built from
        self._sharing: dict[str, list[str]] = {}  # the paths of each id that several files have
        self._outside = [
            (prefix, re.compile(re.escape(prefix) + outside.pattern, re.IGNORECASE), outside.url)
            for prefix, outside in config.outside.items()
        ]

    def revised(self, notes: dict[str, Note], renamed: Versions) -> Self:
        """Return a copy for new versions of the same files, with the same ids and kinds.

        But for those that are `renamed`, they are found by the other names that they had, too.
        """
        ids = copy.copy(self)
        ids._by_path = notes
        if renamed:
            ids._named = notes
            ids._by_alias = self._by_alias.revised(renamed)
            ids._by_citekey = self._by_citekey.revised(renamed)
            ids._by_unique_value = self._by_unique_value.revised(renamed)
            ids.has_citekeys = bool(ids._by_citekey.paths)
        return ids

    @cached_property
    def prefixes(self) -> set[str]:
        """Return the names of the numbered kinds that have notes here."""
        kinds = set(map(attrgetter("kind"), self._named.values()))
        return {kind.name for kind in kinds if kind and kind.numbered}

    @cached_property
    def has_citekeys(self) -> bool:
        return any(self._having("citekey"))

    def typed(self, name: str) -> Note | None:
        """Return the typed note with this id, in any of its spellings."""
        by_id = self._by_id
        path = by_id.get(name) or by_id.get(fold(name)) or by_id.get(name_key(name))
        return self._by_path[path] if path else None

    def with_exact_id(self, id: str) -> Note | None:
        return self._by_path.get(self._by_id.get(id, ""))

    def original_of(self, note: Note) -> Note | None:
        """Return the note that keeps the id, if `note` is a second file with that id."""
        return self._by_path.get(self._duplicates.get(note.path, ""))

    def holders(self, name: str) -> list[Note]:
        """Return the notes that have this id if there are several, and otherwise none."""
        first = self.typed(name) if self._duplicates else None
        if first is None:
            return []
        others = [path for path, original in self._duplicates.items() if original == first.path]
        return [first, *map(self._by_path.__getitem__, others)] if others else []

    def aliased(self, name: str) -> Iterator[Note]:
        """Yield the notes that have this among their `other_names`, in order of path."""
        paths = self._by_alias.paths.get(name_key(name), ())
        return (self._by_path[path] for path in paths if path not in self._duplicates)

    def ids_and_aliases(self) -> list[str]:
        return [*self._by_id, *self._by_alias.paths]

    def with_citekey(self, key: str) -> Note | None:
        """Return the first note that has this citekey, in any letter case."""
        paths = self._by_citekey.paths.get(fold(key))
        return self._by_path[paths[0]] if paths else None

    def citekeys(self) -> Collection[str]:
        """Return all citekeys, in lower case and in order."""
        return sorted(self._by_citekey.paths)

    def with_unique_value(self, number: int) -> Iterator[Note]:
        """Yield the notes that have this among their `unique_values`, in order of path."""
        return map(self._by_path.__getitem__, self._by_unique_value.paths.get(number, ()))

    @cached_property
    def _by_id(self) -> dict[str, str]:
        """Map each id to a path. Of two files with one id, the shorter name is the original."""
        found: dict[str, str] = {}
        self._sharing = {}
        for path, note in self._named.items():
            if kind := note.kind:
                id = note.id if kind.numbered else fold(note.id)
                if (first := found.setdefault(id, path)) is not path:
                    found[id] = min(first, path, key=len)
                    self._sharing.setdefault(id, [first]).append(path)
        return found

    @cached_property
    def _duplicates(self) -> dict[str, str]:
        """Map the path of each second file with some id to that of the original."""
        first = self._by_id
        return {
            path: first[id]
            for id, paths in self._sharing.items()
            for path in sorted(paths, key=len)[1:]
        }

    @cached_property
    def _by_alias(self) -> Groups[str]:
        return grouped(self._having("other_names"), lambda note: map(name_key, note.other_names))

    @cached_property
    def _by_citekey(self) -> Groups[str]:
        return grouped(self._having("citekey"), lambda n: [fold(n.citekey)] if n.citekey else [])

    @cached_property
    def _by_unique_value(self) -> Groups[int]:
        return grouped(self._having("unique_values"), lambda note: note.unique_values)

    def _having(self, attribute: str) -> Iterator[Note]:
        return filter(attrgetter(attribute), self._named.values())

    def outside(self, text: str) -> tuple[str, str] | None:
        """Return the prefix and the URL of an outside reference such as ARXIV-2008.10150."""
        for prefix, pattern, url in self._outside:
            if match := pattern.fullmatch(text):
                groups = {str(n): group for n, group in enumerate(match.groups(), 1)}
                return prefix, fill(url, (groups | match.groupdict()).get) or ""
        return None
