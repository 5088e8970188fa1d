"""The edges of a vault, from two tables: one of reference fields, and one of links."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import msgpack

from kb.parse.records import Record, Span
from kb.vault.citations import MENTIONS, Citation, Resolved
from kb.vault.index.rows import Row, Rows
from kb.vault.index.tables import Reads, Recipe, Table, current_table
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
    converse: bool = False  # the edge runs to the note that holds the reference


_decode_list = msgpack.Decoder(list[_Written]).decode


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
            lambda note: _row(resolved := vault.references(note), resolved.citations),
            uses_workers=False,  # lint goes on to use what this process resolves
            summarise=_turned_round,
        )
        return current_table(recipe, vault)

    @cached_property
    def _links(self) -> Rows:
        def derive(note: Note) -> tuple[bytes, Reads]:
            resolved = self._vault.links(note, keep=False)
            return _row(resolved, distinct_edges([], resolved.citations))

        return current_table(Recipe("links", "Following links", derive), self._vault).rows

    def stored_for(self, note: Note) -> list[int]:
        """Return the numbers of the notes that this one stores an edge of, as a converse."""
        return [w.other for w in _decode(self.references.rows.get(note.number)) if w.converse]

    def fields_from(self, note: Note) -> list[Citation]:
        """Return the edges that fields give a note: its own, then those that others store."""
        if (found := self._fields_from.get(note)) is None:
            forward, backward = self._in_fields(note, outwards=True)
            backward.sort(key=lambda edge: edge.written_in.path)
            found = self._fields_from[note] = _first_of_each(forward + backward)
        return found

    def fields_to(self, note: Note) -> list[Citation]:
        """Return the edges that fields give to a note, in order of their sources."""
        if (found := self._fields_to.get(note)) is None:
            forward, backward = self._in_fields(note, outwards=False)
            found = self._fields_to[note] = _first_of_each(forward + backward)
            found.sort(key=_source_path)
        return found

    def _in_fields(self, note: Note, *, outwards: bool) -> tuple[list[Citation], list[Citation]]:
        """Return the edges one way that plain fields state, and those that converse fields do."""
        table, notes = self.references, self._vault.by_number
        own, naming = _decode(table.rows.get(note.number)), _decode(table.summary.get(note.number))
        forward, backward = [], []
        for is_own, references in (True, own), (False, naming):
            for written in references:
                other, relation, span = notes[written.other], written.relation, written.span
                holder, named = (note, other) if is_own else (other, note)
                if not written.converse:
                    if is_own is outwards:
                        forward.append(Citation(holder, named, relation, span, written.premise))
                elif not _is_symmetric(holder, relation):
                    if is_own is not outwards:
                        edge = Citation(named, holder, relation, span, written.premise, True)
                        backward.append(edge)
                elif is_own is outwards and not (
                    # It is one edge, from the first of the notes that state it.
                    named.path < holder.path
                    and _is_symmetric(named, relation)
                    and _states(naming if is_own else own, written)
                ):
                    backward.append(Citation(holder, named, relation, span))
        return forward, backward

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


def _states(references: list[_Written], like: _Written) -> bool:
    return any(
        w.converse and (w.other, w.relation) == (like.other, like.relation) for w in references
    )


def reads_of(resolved: Resolved) -> Reads:
    """Return the notes that some links reached, and the names that reached no note directly."""
    reads = Reads({note.number for note in resolved.notes()})
    reads.add_names(resolved.open_names)
    return reads


def _row(resolved: Resolved, citations: list[Citation]) -> tuple[bytes, Reads]:
    written = [
        _Written(c.named.number, c.span.plain(), c.relation, c.premise, c.converse)
        for c in citations
    ]
    return _encode(written), reads_of(resolved)


def _turned_round(earlier: Table, _: object, rows: dict[int, bytes]) -> Rows:
    """Return, for each note, the references that name it. `other` is then the note holding one."""
    changed = {number: row for number, row in rows.items() if row != earlier.rows.get(number)}
    naming: dict[int, list[_Written]] = defaultdict(list)
    for number, row in changed.items():
        for w in _decode(row):
            naming[w.other].append(_Written(number, w.span, w.relation, w.premise, w.converse))
    lost = {w.other for number in changed for w in _decode(earlier.rows.get(number))}
    for named in lost | naming.keys():
        naming[named] += [w for w in _decode(earlier.summary.get(named)) if w.other not in changed]
    return earlier.summary.updated({named: _encode(found) for named, found in naming.items()})
