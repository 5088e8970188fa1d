"""A note's neighbourhood as a tree, and a summary of the whole graph."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from kb.api.graph import GraphResult
from kb.cli.labels import inherited_lines, note_row, paint_badges
from kb.cli.terminal import columns, join, more_text, paint
from kb.graph.edges import Direction
from kb.graph.neighbourhood import Neighbourhood, Walk
from kb.query.badges import badges
from kb.vault import MENTIONS, Citation, Note, Standing, Vault
from kb.vault.citations import ProblemKind
from kb.wording import count, listing, shorten

_MOST_LISTED = 20
_DEEPEST_INDENT = 80  # characters; a longer chain goes on at that indent
_PREMISE_HEADINGS = {Direction.OUT: "Rests on", Direction.IN: "Rested on by"}
_RELATION_HEADINGS = {Direction.OUT: "Cites as", Direction.IN: "Cited as"}
_OTHER_HEADINGS = {Direction.OUT: "Also cites", Direction.IN: "Cited by"}


class Tree:
    """Draws a note's neighbourhood as text, with a section for each direction."""

    def __init__(self, vault: Vault, show_all: bool) -> None:
        self._vault = vault
        self._most = None if show_all else _MOST_LISTED
        self._width = columns()

    def lines(self, around: Neighbourhood, relations: list[str] | None) -> Iterator[str]:
        """Yield the subject's header, and then each section that has rows."""
        yield from self._header(around.subject)
        is_empty = True
        for title, detail, rows in self._sections(around, relations):
            if rows:
                is_empty = False
                yield from ("", join(paint(title, "bold"), paint(detail, "dim")), *rows)
        if is_empty and around.walks[0].depth:
            yield from ("", "No other note is linked to it in this way.")

    def _header(self, subject: Note) -> Iterator[str]:
        subject_badges = paint_badges(badges(subject, self._vault))
        yield join(paint(subject.id, "bold", "cyan"), "  ", subject_badges)
        for line in textwrap.wrap(subject.title, self._width or 10_000):
            yield paint(line, "bold")
        yield paint(subject.path, "dim")
        yield from inherited_lines(subject, self._vault)

    def _sections(
        self, around: Neighbourhood, relations: list[str] | None
    ) -> Iterator[tuple[str, str, list[str]]]:
        """Yield a title, a detail and rows for each walk, and for the edges that it passes over."""
        subject = around.subject
        for walk in around.walks:
            way = walk.direction
            if relations is None:
                heading = _PREMISE_HEADINGS[way]
            else:
                heading = f"{_RELATION_HEADINGS[way]} {listing(relations, 'or')}"
            followed: list[str] = []
            if walk.depth:
                followed += self._tree_rows(walk, subject)
                followed += self._beyond_vault(subject, way, relations, walked=True)
            yield heading, _reach(walk), followed

            # A premise is not listed again for being mentioned.
            unshown = [
                c
                for c in around.others.get(way, [])
                if c.relation != MENTIONS or walk.distances.get(way.far_end(c)) != 1
            ]
            others = [*self._flat_rows(unshown, way)]
            if way in around.others:
                others += self._beyond_vault(subject, way, relations, walked=False)
            yield _OTHER_HEADINGS[way], "", others

    def _tree_rows(self, walk: Walk, subject: Note) -> Iterator[str]:
        """Yield the walk as a tree, in which each note is expanded once, at its shortest distance.

        It uses a stack, since a long chain would exceed the recursion limit.
        """
        stack = self._branches(walk, subject, "")[::-1]
        while stack:
            item, indent, is_last = stack.pop()
            stem = indent + ("└── " if is_last else "├── ")
            if isinstance(item, str):
                yield paint(stem + item, "dim")
                continue
            note = walk.direction.far_end(item)
            is_first = walk.reached_by.get(note) == item
            yield self._row(stem, item.relation, note, repeated=not is_first)
            if is_first and walk.distances[note] < walk.depth:
                deeper = indent
                if len(indent) < _DEEPEST_INDENT:
                    deeper += "    " if is_last else "│   "
                stack += self._branches(walk, note, deeper)[::-1]

    def _branches(
        self, walk: Walk, note: Note, indent: str
    ) -> list[tuple[Citation | str, str, bool]]:
        """Return each child of a note in the tree, with its indent and whether it is the last."""
        own_row, repeated = [], []
        for citation in walk.edges_of(note):
            other = walk.direction.far_end(citation)
            # Below the first level, notes that are shown elsewhere share one line.
            if indent and walk.reached_by.get(other) != citation:
                repeated.append(other.id)
            else:
                own_row.append(citation)
        items = self._cut(own_row)
        if repeated:
            room = max(40, (self._width or 10_000) - len(indent) - 4)
            names = listing(repeated, limit=self._most or len(repeated))
            items.append(shorten(f"also {names}", room))
        return [(item, indent, item is items[-1]) for item in items]

    def _flat_rows(self, citations: list[Citation], way: Direction) -> Iterator[str]:
        """Yield a row for each citation, but none for a mention of a note that a field relates."""
        by_note = defaultdict(list)
        for citation in sorted(citations, key=lambda c: (c.relation == MENTIONS, c.relation)):
            by_note[way.far_end(citation)].append(citation)
        kept = []
        for first, *rest in by_note.values():
            kept.append(first)
            kept += [citation for citation in rest if citation.relation != MENTIONS]
        items = self._cut(kept)
        for item in items:
            stem = "└── " if item is items[-1] else "├── "
            if isinstance(item, str):
                yield paint(stem + item, "dim")
            else:
                yield self._row(stem, item.relation, way.far_end(item))

    def _cut(self, citations: list[Citation]) -> list[Citation | str]:
        """Return the citations, with the end of a long list replaced by a line that counts it."""
        if self._most is None or len(citations) <= self._most + 1:
            return [*citations]
        return [*citations[: self._most], more_text(len(citations) - self._most)]

    def _beyond_vault(
        self, note: Note, way: Direction, relations: list[str] | None, *, walked: bool
    ) -> Iterator[str]:
        """Yield rows for references to outside the vault, and to notes that do not exist.

        `walked` chooses between the relations that the walk follows and all the others.
        """
        if way is Direction.IN:
            return
        references = self._vault.references(note)
        specs = note.kind.references if note.kind else {}
        followed = relations or [name for name, spec in specs.items() if spec.premise]
        for outside in dict.fromkeys(references.outside + self._vault.links(note).outside):
            if (outside.relation in followed) == walked:
                lead = paint(f"  ↗ {outside.relation} ", "dim")
                yield join(lead, outside.name, "  ", paint(outside.url, "dim"))
        for miss in references.misses:
            if miss.kind is ProblemKind.MISSING and (miss.field in followed) == walked:
                lead = paint(f"  ? {miss.field} ", "dim")
                yield join(lead, shorten(miss.written), "  ", paint("[no such note]", "red"))

    def _row(self, stem: str, relation: str, note: Note, *, repeated: bool = False) -> str:
        return note_row(f"{stem}{relation} ", note, self._vault, with_title=not repeated)


def _reach(walk: Walk) -> str:
    """Return how many notes a walk reaches directly, within its depth and in all, for a heading."""
    direct, shown, total = walk.count(1), walk.count(walk.depth), len(walk.distances) - 1
    parts = [f"{direct:,} directly"] if total else []
    if direct < shown < total:
        parts.append(f"{shown:,} within {walk.depth:g} steps")
    if total > direct:
        parts.append(f"{total:,} in all")
    return f"  {', '.join(parts)}" if parts else ""


def overview(graph: GraphResult, root: Path) -> Iterator[str]:
    """Yield a summary of the whole graph: its kinds, its relations and its most cited notes."""
    nodes, edges = graph.nodes, graph.edges
    yield join(
        paint(count(len(nodes), "note"), "bold"), f" and {count(len(edges), 'edge')} in {root}"
    )
    kinds = Counter(node.kind or "plain" for node in nodes)
    standings = Counter((node.kind, node.standing) for node in nodes)
    yield from ("", paint("Kinds", "bold"))
    for kind, total in kinds.most_common():
        split = [f"{n:,} {s.replace('_', ' ')}" for s in Standing if (n := standings[kind, s])]
        yield join(f"{total:>8,}  {kind:<16}", paint(", ".join(split), "dim"))
    if edges:
        yield from ("", paint("Relations", "bold"))
        for name, total in Counter(c.relation for c in edges).most_common(_MOST_LISTED):
            yield f"{total:>8,}  {name}"
        yield from ("", paint("Most cited, by how many notes", "bold"))
        citers = Counter(target for _, target in dict.fromkeys((c.source, c.target) for c in edges))
        titles = {node.id: node.title for node in nodes}
        for id, total in citers.most_common(10):
            title = shorten(titles[id], max(20, (columns() or 120) - len(id) - 12))
            yield join(f"{total:>8,}  ", paint(id, "cyan"), "  ", title)
    yield ""
    yield paint("`kb graph ID` shows one note's tree, and --format json every edge.", "dim")
