"""Finding a note by its id, an earlier code or an alias."""

import copy
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

from kb.parse.codes import as_code
from kb.spelling import fold
from kb.vault.notes import Note
from kb.vault.schema import Config
from kb.vault.templates import fill

# The moment at which a Zettelkasten note was made: 202401021530, or 20240102T153000.
TIMESTAMP = re.compile(r"(?:[0-9]{12,17}|[0-9]{8}[T-][0-9]{4,6})[a-z]?(?![^\W_])")


def name_key(name: str) -> str:
    """Return the key under which all spellings of an id or an alias are the same."""
    return as_code(name) or fold(name)


def last_name_key(name: str) -> str:
    """Return the key of a path's last part, up to its first dot.

    Two names can lead to one file only if this is the same for both.
    """
    return name_key(name.rstrip("/").rpartition("/")[2].partition(".")[0])


class Ids:
    """The ids, aliases and citekeys of a vault's notes."""

    def __init__(self, notes: Sequence[Note], config: Config) -> None:
        self._notes = notes
        self._outside = [
            (prefix, re.compile(re.escape(prefix) + outside.pattern, re.IGNORECASE), outside.url)
            for prefix, outside in config.outside.items()
        ]
        self._by_id: dict[str, Note] = {}
        self._duplicates: dict[Note, Note] = {}  # each with the note that keeps the id
        self.prefixes: set[str] = set()  # of the kinds that have notes here
        # Of two files with one id, the one with the shorter name is taken to be the original.
        for note in sorted(notes, key=lambda note: len(note.path)):
            if note.kind is None:
                continue
            if note.kind.numbered:
                self.prefixes.add(note.kind.name)
            first = self._by_id.setdefault(note.id if note.kind.numbered else fold(note.id), note)
            if first is not note:
                self._duplicates[note] = first

    def revised(self, notes: Sequence[Note], versions: dict[Note, Note]) -> Self:
        """Return a copy for new versions of some notes, each with the `identity` that it had."""
        ids, now = copy.copy(self), versions.get
        ids._notes = notes
        ids._by_id = {id: now(note, note) for id, note in self._by_id.items()}
        ids._duplicates = {now(a, a): now(b, b) for a, b in self._duplicates.items()}
        ids._by_alias = {key: [now(n, n) for n in found] for key, found in self._by_alias.items()}
        ids._by_citekey = {key: now(note, note) for key, note in self._by_citekey.items()}
        return ids

    def typed(self, name: str) -> Note | None:
        """Return the typed note with this id, in any of its spellings."""
        by_id = self._by_id
        return by_id.get(name) or by_id.get(fold(name)) or by_id.get(name_key(name))

    def with_exact_id(self, id: str) -> Note | None:
        return self._by_id.get(id)

    def original_of(self, note: Note) -> Note | None:
        """Return the note that keeps the id, if `note` is a second file with that id."""
        return self._duplicates.get(note)

    def duplicates(self) -> list[tuple[Note, Note]]:
        """Return each second file with some id, and the note that keeps that id."""
        return list(self._duplicates.items())

    def holders(self, name: str) -> list[Note]:
        """Return the notes that have this id if there are several, and otherwise none."""
        first = self.typed(name) if self._duplicates else None
        others = [note for note, original in self._duplicates.items() if original is first]
        return [first, *others] if first and others else []

    def aliased(self, name: str) -> list[Note]:
        """Return the notes that have this among their `other_names`."""
        return self._by_alias.get(name_key(name), [])

    def shared_aliases(self) -> dict[str, list[Note]]:
        """Return the notes of each alias that several have, by its `name_key`."""
        return {key: notes for key, notes in self._by_alias.items() if len(notes) > 1}

    def ids_and_aliases(self) -> list[str]:
        return [*self._by_id, *self._by_alias]

    def with_citekey(self, key: str) -> Note | None:
        """Return the first note that has this citekey, in any letter case."""
        return self._by_citekey.get(fold(key))

    def citekeys(self) -> Collection[str]:
        """Return all citekeys, in lower case."""
        return self._by_citekey.keys()

    @cached_property
    def _by_alias(self) -> dict[str, list[Note]]:
        found: dict[str, list[Note]] = defaultdict(list)
        for note in self._notes:
            if note not in self._duplicates:
                for key in {name_key(alias) for alias in other_names(note)}:
                    found[key].append(note)
        return dict(found)

    @cached_property
    def _by_citekey(self) -> dict[str, Note]:
        keyed = [note for note in reversed(self._notes) if "citekey" in note.parsed.fields]
        return {fold(note.citekey): note for note in keyed if note.citekey}

    def outside(self, text: str) -> tuple[str, str] | None:
        """Return the prefix and the URL of an outside reference such as ARXIV-2008.10150."""
        for prefix, pattern, url in self._outside:
            if match := pattern.fullmatch(text):
                groups = {str(n): group for n, group in enumerate(match.groups(), 1)}
                return prefix, fill(url, (groups | match.groupdict()).get) or ""
        return None


def identity(note: Note) -> tuple[str | None, ...]:
    """Return all that decides whether a name leads to this note, besides its path."""
    return note.id, note.kind.name if note.kind else None, note.citekey, *other_names(note)


def other_names(note: Note) -> Iterator[str]:
    """Yield a note's names besides its id: earlier codes, aliases and Zettelkasten ids."""
    fields = note.parsed.fields
    for field in "formerly", "aliases", "alias":
        if field in fields:
            yield from (name.strip() for name in fields[field].items if isinstance(name, str))
    if note.kind and note.kind.alias:
        prefix, _, number = note.id.partition("-")
        known: dict[str, Any] = {name: field.value for name, field in fields.items()}
        known |= {"prefix": prefix, "code": note.id, "number": number.lstrip("0")}
        if isinstance(alias := fill(note.kind.alias, known.get), str):
            yield alias
    if "id" in fields and _is_zettel_id(id := note.parsed.text("id")) and id != note.id:
        yield id
    if timestamp := TIMESTAMP.match(note.path, note.path.rfind("/") + 1):
        yield timestamp[0]


def _is_zettel_id(text: str) -> bool:
    """Return whether an `id` is neither a code nor a mere word, such as a site's `id: intro`."""
    return any(map(str.isdigit, text)) and not as_code(text)
