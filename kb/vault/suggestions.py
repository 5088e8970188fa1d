"""Suggestions for misspelt names of notes and files."""

import posixpath
from collections.abc import Collection
from functools import cached_property

from kb.parse.codes import as_code
from kb.spelling import fold, nearest
from kb.vault.notes import Note
from kb.vault.schema import Config

# Each search looks at every name. A vault with more distinct broken names than this allows for
# has a larger problem than spelling, and lint should not crawl because of it.
_COMPARISONS = 5_000_000


class Suggestions:
    def __init__(self, notes: Collection[Note], others: list[str], config: Config) -> None:
        self._notes, self._others, self._config = notes, others, config
        self._answers: dict[str, str | None] = {}

    def for_name(self, typed: str, *, at_any_distance: bool = False) -> str:
        """Return "did you mean …?" for a name, or an empty text if none is near.

        `at_any_distance` also accepts a name that is only loosely alike.
        """
        found = self._nearest(typed)
        if not found and at_any_distance:
            found = self._by_words(typed)
        return f"did you mean {found[0]}?" if found else ""

    def for_path(self, typed: str, folder: str) -> str:
        """Return "did you mean …?" with a path relative to `folder`, or an empty text."""
        found = self._nearest(typed)
        if not found:
            return ""
        return f"did you mean {posixpath.relpath('/' + found[1], '/' + folder)}?"

    def closest_file(self, typed: str) -> str | None:
        """Return the path of the file with the closest name, even if that is not worth naming."""
        match = self._closest(self._key(typed))
        return self._known[match][1] if match else None

    def _nearest(self, typed: str) -> tuple[str, str] | None:
        """Return the name and the path of the file that `typed` is a slip for, if any."""
        key = self._key(typed)
        match = self._closest(key)
        # One code is a slip for another only if one digit is off, or two are swapped.
        if match and as_code(key) and as_code(match) and nearest(key[-4:], [match[-4:]]) is None:
            return None
        return self._known[match] if match else None

    def _key(self, typed: str) -> str:
        name = self._config.without_extension(posixpath.basename(typed))
        return fold(as_code(name) or name)

    def _closest(self, key: str) -> str | None:
        if key in self._known:
            return key
        if key not in self._answers and len(self._answers) * len(self._known) < _COMPARISONS:
            self._answers[key] = nearest(key, self._keys, fold_names=False)
        return self._answers.get(key)

    def _by_words(self, typed: str) -> tuple[str, str] | None:
        """Return the name and the path of the best loose match, if any is good enough."""
        from rapidfuzz import fuzz, process

        match = process.extractOne(fold(typed), self._keys, scorer=fuzz.WRatio, score_cutoff=70)
        return self._known[match[0]] if match else None

    @cached_property
    def _keys(self) -> list[str]:
        return list(self._known)

    @cached_property
    def _known(self) -> dict[str, tuple[str, str]]:
        """Map each folded name to the name to suggest and the file's path."""
        known: dict[str, tuple[str, str]] = {}
        for note in self._notes:
            stem = note.stem
            for name in note.id if note.kind else stem, stem, *note.other_names:
                known.setdefault(fold(name), (note.id, note.path))
        for path in self._others:
            known.setdefault(fold(posixpath.basename(path)), (path, path))
        return known
