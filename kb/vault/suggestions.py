"""Suggestions for misspelt names of notes and files."""

import copy
import posixpath
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from typing import Self

from msgspec import Struct

from kb.parse.codes import as_code
from kb.spelling import fold, nearest
from kb.vault.notes import Note
from kb.vault.schema import Config

# Each search looks at every name. A vault with more distinct broken names than this allows for
# has a larger problem than spelling, and lint should not crawl because of it.
_COMPARISONS = 5_000_000


class _Name(Struct, gc=False):
    key: str  # folded
    shown: str  # what to suggest for it
    path: str


class _Names:
    """Some names, listed at the first question. Of two that are the same, the first counts."""

    def __init__(self, list_names: Callable[[], Iterator[_Name]]) -> None:
        self._list_names = list_names
        self._answers: dict[str, _Name | None] = {}

    @cached_property
    def by_key(self) -> dict[str, _Name]:
        found: dict[str, _Name] = {}
        for name in self._list_names():
            found.setdefault(name.key, name)
        return found

    @cached_property
    def _keys(self) -> list[str]:
        return list(self.by_key)

    def closest(self, key: str) -> _Name | None:
        if key in self.by_key or not self.by_key:
            return self.by_key.get(key)
        if key not in self._answers and len(self._answers) * len(self.by_key) < _COMPARISONS:
            self._answers[key] = self.by_key.get(nearest(key, self._keys, fold_names=False) or "")
        return self._answers.get(key)


class Suggestions:
    def __init__(self, notes: Collection[Note], others: list[str], config: Config) -> None:
        self._config = config
        self._files = _Names(partial(_names_of_files, notes, others))
        self._aliases = _Names(partial(_aliases, notes))

    def with_aliases_of(self, notes: Collection[Note]) -> Self:
        """Return a copy for new versions of the same notes, with the same ids."""
        revised = copy.copy(self)
        revised._aliases = _Names(partial(_aliases, notes))
        return revised

    def for_name(self, typed: str, *, at_any_distance: bool = False) -> str:
        """Return "did you mean …?" for a name, or an empty text if none is near.

        `at_any_distance` also accepts a name that is only loosely alike.
        """
        found = self._meant(typed)
        if not found and at_any_distance:
            found = self._by_words(typed)
        return f"did you mean {found.shown}?" if found else ""

    def for_path(self, typed: str, folder: str) -> str:
        """Return "did you mean …?" with a path relative to `folder`, or an empty text."""
        found = self._meant(typed)
        if not found:
            return ""
        return f"did you mean {posixpath.relpath('/' + found.path, '/' + folder)}?"

    def closest_file(self, typed: str) -> str | None:
        """Return the path of the file with the closest name, even if that is not worth naming."""
        found = self._closest(self._key(typed))
        return found.path if found else None

    def _meant(self, typed: str) -> _Name | None:
        """Return the name that `typed` is a slip for, if any."""
        key = self._key(typed)
        found = self._closest(key)
        # One code is a slip for another only if one digit is off, or two are swapped.
        if (
            found
            and as_code(key)
            and as_code(found.key)
            and not nearest(key[-4:], [found.key[-4:]])
        ):
            return None
        return found

    def _key(self, typed: str) -> str:
        name = self._config.without_extension(posixpath.basename(typed))
        return fold(as_code(name) or name)

    def _closest(self, key: str) -> _Name | None:
        file, alias = self._files.closest(key), self._aliases.closest(key)
        if file and alias and nearest(key, [file.key, alias.key], fold_names=False) != file.key:
            return alias
        return file or alias

    def _by_words(self, typed: str) -> _Name | None:
        """Return the best loose match, if any is good enough."""
        from rapidfuzz import fuzz, process

        known = self._files.by_key | self._aliases.by_key
        match = process.extractOne(fold(typed), list(known), scorer=fuzz.WRatio, score_cutoff=70)
        return known[match[0]] if match else None


def _names_of_files(notes: Collection[Note], others: list[str]) -> Iterator[_Name]:
    for note in notes:
        stem = note.stem
        if note.kind and note.id != stem:
            yield _Name(fold(note.id), note.id, note.path)
        yield _Name(fold(stem), note.id, note.path)
    for path in others:
        yield _Name(fold(posixpath.basename(path)), path, path)


def _aliases(notes: Collection[Note]) -> Iterator[_Name]:
    for note in notes:
        for name in note.other_names:
            yield _Name(fold(name), note.id, note.path)
