"""Ruling out, without resolving their links, the notes that cannot cite some names."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec import msgpack

from kb.parse.codes import as_code
from kb.spelling import fold
from kb.vault.keys import last_name_key
from kb.vault.notes import Note

_MOST_SEARCHED = 20  # with more names than this, searching a note is no quicker than reading it
_SHORTEST_SEARCHED = 2  # a shorter term, such as the 1 of LIT-001, is in nearly every note


class NameFilter:
    """A test for the references that may lead to some names or folders.

    A reference can do so only if it ends in one of the names or passes through one of the
    folders. `include(name)` tells whether it does.
    """

    def __init__(self, names: Iterable[str | None], folders: Iterable[str] = ()) -> None:
        self._keys = {last_name_key(name) for name in names if name}
        self._folders = set(map(fold, folders))
        self._terms = {_search_term(key) for key in self._keys | self._folders}
        self._are_numbers = all(term.isdecimal() for term in self._terms)
        self._is_worth_searching = len(self._terms) <= _MOST_SEARCHED and all(
            len(term) >= _SHORTEST_SEARCHED for term in self._terms
        )
        self.include = cache(self._include)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def _include(self, name: str) -> bool:
        name = name.replace("\\", "/")
        if self._folders and not self._folders.isdisjoint(fold(name).split("/")):
            return True
        return last_name_key(name) in self._keys

    def may_be_in(self, note: Note) -> bool:
        """Return whether the note may hold such a reference. This quickly rules out most notes."""
        parsed = note.parsed
        if not self._is_worth_searching or parsed.definitions:
            return bool(self._keys)  # a definition may spell a name with escapes
        records = msgpack.encode(parsed)
        if self._are_numbers:
            return any(term.encode() in records for term in self._terms)
        text = records.decode(errors="ignore").casefold()
        return any(term in text for term in self._terms)


def _search_term(key: str) -> str:
    """Return text that every spelling of a name holds: a code's number, or its longest word."""
    if code := as_code(key):
        return code.partition("-")[2].lstrip("0")
    return max(re.findall("[a-z0-9]+", key), key=len, default="")


def names_of(note: Note) -> tuple[str, ...]:
    """Return every name by which a reference can reach the note, its path included."""
    return note.path, note.id, note.citekey, *note.other_names
