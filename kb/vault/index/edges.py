"""The edges of a vault, from two tables: one of reference fields, and one of links."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import msgpack

from kb.parse.records import Record, Span
from kb.vault.citations import MENTIONS, Citation, Resolved
from kb.vault.index.rows import Row, Rows
from kb.vault.index.tables import Reads, Recipe, Table, current_table
from kb.vault.keys import converses_number
from kb.vault.notes import Note

if TYPE_CHECKING:
    from kb.vault.index.snapshot import Snapshot

_MOST_SEARCHES = 20  # for the links to one note, before it pays to turn the whole table round


class _Written(Record, frozen=True):
    """A reference or a link. `other` is the number of the note at its far end."""

    other: int
    span: Span
    relation: str = MENTIONS
    premise: bool = False


class _References(Record, frozen=True):
    """What the reference fields of one note state."""

    plain: tuple[_Written, ...] = ()
    converses: tuple[_Written, ...] = ()  # whose edges run to the note that holds them
    has_misses: bool = False


_NO_REFERENCES = _References()
_decode_list = msgpack.Decoder(list[_Written]).decode
_decode_record = msgpack.Decoder(_References).decode


def _decode_references(row: Row) -> _References:
    return _decode_record(row) if row else _NO_REFERENCES


def _decode(row: Row) -> list[_Written]:
    return _decode_list(row) if row else []


def _encode(written: list[_Written]) -> bytes:
    return msgpack.encode(written) if written else b""


class Edges:
    """The edges from and to each note. A table is read when it is first needed."""

    def __init__(self, vault: "Snapshot") -> None:
        self._vault = vault
        self._fields_from: dict[Note, list[Citation]] = {}
        self._fields_to: dict[Note, list[Citation]] = {}
        self._searches = 0

    @cached_property
    def references(self) -> Table:
        """Return the references in each note, and as their summary those that name each note."""
        vault = self._vault
        recipe = Recipe(
            "references",
            "Following references",
            lambda note: _row_of_references(vault.references(note)),
            uses_workers=False,  # lint goes on to use what this process resolves
            summarise=_turned_round,
        )
        return current_table(recipe, vault)

    @cached_property
    def _links(self) -> Rows:
        def derive(note: Note) -> tuple[bytes, Reads]:
            resolved = self._vault.links(note, keep=False)
            return _encode(_written(distinct_edges([], resolved.citations))), Reads().add_resolved(
                resolved
            )

        return current_table(Recipe("links", "Following links", derive), self._vault).rows

    def stored_for(self, note: Note) -> list[int]:
        """Return the numbers of the notes that this one stores an edge of, as a converse."""
        return [written.other for written in self._references_in(note).converses]

    def misses_a_reference(self, note: Note) -> bool:
        return self._references_in(note).has_misses

    def _references_in(self, note: Note) -> _References:
        return _decode_references(self.references.rows.get(note.number))

    def fields_from(self, note: Note) -> list[Citation]:
        """Return the edges that fields give a note: its own, then those that converses do."""
        if (found := self._fields_from.get(note)) is None:
            own, notes = self._references_in(note), self._vault.by_number
            found = [
                Citation(note, notes[w.other], w.relation, w.span, w.premise) for w in own.plain
            ]
            naming = self.references.summary.get(converses_number(note.number))
            if naming or own.converses:
                stored = [e for e in self._converses(note, own, naming) if e.source is note]
                found = _first_of_each(found + sorted(stored, key=lambda e: e.written_in.path))
            self._fields_from[note] = found
        return found

    def fields_to(self, note: Note) -> list[Citation]:
        """Return the edges that fields give to a note, in order of their sources."""
        if (found := self._fields_to.get(note)) is None:
            own, notes = self._references_in(note), self._vault.by_number
            plain = _decode(self.references.summary.get(note.number))
            found = [Citation(notes[w.other], note, w.relation, w.span, w.premise) for w in plain]
            naming = self.references.summary.get(converses_number(note.number))
            if naming or own.converses:
                stored = [e for e in self._converses(note, own, naming) if e.target is note]
                found = _first_of_each(found + stored)
            found.sort(key=_source_path)
            self._fields_to[note] = found
        return found

    def _converses(self, note: Note, own: _References, naming: Row) -> Iterator[Citation]:
        """Yield the edges, either way, of the note's converse fields and of those that name it."""
        notes = self._vault.by_number
        stated = [(note, notes[w.other], w) for w in own.converses]
        stated += [(notes[w.other], note, w) for w in _decode(naming)]
        both_ways = {(a, b, w.relation) for a, b, w in stated if _is_symmetric(a, w.relation)}
        for holder, named, w in stated:
            if (holder, named, w.relation) not in both_ways:
                yield Citation(named, holder, w.relation, w.span, w.premise, True)
            elif holder.path <= named.path or (named, holder, w.relation) not in both_ways:
                yield Citation(holder, named, w.relation, w.span)  # once, if both ends state it

    def links_from(self, note: Note) -> list[Citation]:
        """Return the first link to each other note, for each relation."""
        notes = self._vault.by_number
        return [
            Citation(note, notes[link.other], link.relation, link.span)
            for link in _decode(self._links.get(note.number))
        ]

    def all_to(self, note: Note) -> list[Citation]:
        """Return one edge for each note that cites this one and each relation."""
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            links = self._links_by_target.get(note, [])
        else:
            notes, number = self._vault.by_number, note.number
            links = [
                Citation(notes[source], note, link.relation, link.span)
                for source in self._links.containing(msgpack.encode(number))
                for link in _decode(self._links.get(source))
                if link.other == number
            ]
        return sorted(_first_of_each(self.fields_to(note) + links), key=_source_path)

    @cached_property
    def _links_by_target(self) -> dict[Note, list[Citation]]:
        found = defaultdict(list)
        for note in self._vault.notes:
            for link in self.links_from(note):
                found[link.target].append(link)
        return dict(found)


def distinct_edges(in_fields: list[Citation], links: Iterable[Citation]) -> list[Citation]:
    """Return one edge for each pair of notes and each relation. A link within a note is no edge."""
    return _first_of_each(in_fields + [link for link in links if link.target is not link.source])


def _first_of_each(edges: list[Citation]) -> list[Citation]:
    if len(edges) < 2:
        return edges
    first: dict[tuple[Note, Note, str], Citation] = {}
    for edge in edges:
        first.setdefault((edge.source, edge.target, edge.relation), edge)
    return list(first.values())


def _source_path(edge: Citation) -> str:
    return edge.source.path


def _is_symmetric(holder: Note, relation: str) -> bool:
    """Return whether the relation is its own converse in a note of this kind."""
    spec = holder.kind.references.get(relation) if holder.kind else None
    return spec is not None and spec.converse_of == relation


def _written(citations: list[Citation]) -> list[_Written]:
    return [_Written(c.named.number, c.span.plain(), c.relation, c.premise) for c in citations]


def _row_of_references(resolved: Resolved) -> tuple[bytes, Reads]:
    plain = _first_of_each([citation for citation in resolved.citations if not citation.converse])
    converses = [citation for citation in resolved.citations if citation.converse]
    row = _References(tuple(_written(plain)), tuple(_written(converses)), bool(resolved.misses))
    return b"" if row == _NO_REFERENCES else msgpack.encode(row), Reads().add_resolved(resolved)


def _turned_round(earlier: Table, _: object, rows: dict[int, bytes]) -> Rows:
    """Return the references that name each note. `other` is then the note that holds one.

    The plain ones are under the note's number, and the converses under its `converses_number`.
    """

    def named_in(row: Row) -> Iterator[tuple[int, _Written]]:
        references = _decode_references(row)
        yield from ((w.other, w) for w in references.plain)
        yield from ((converses_number(w.other), w) for w in references.converses)

    changed = {number: row for number, row in rows.items() if row != earlier.rows.get(number)}
    naming: dict[int, list[_Written]] = defaultdict(list)
    for number, row in changed.items():
        for key, w in named_in(row):
            naming[key].append(_Written(number, w.span, w.relation, w.premise))
    lost = {key for number in changed for key, _ in named_in(earlier.rows.get(number))}
    for key in lost | naming.keys():
        naming[key] += [w for w in _decode(earlier.summary.get(key)) if w.other not in changed]
    return earlier.summary.updated({key: _encode(found) for key, found in naming.items()})
