"""A note's neighbourhood as a tree, and the whole graph in figures."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from kb.api.graph import GraphResult
from kb.cli.labels import inherited_lines, note_row, paint_badges
from kb.cli.terminal import columns, join, paint
from kb.graph.edges import Direction
from kb.graph.neighbourhood import Neighbourhood, Walk
from kb.query.badges import badges
from kb.vault import MENTIONS, Citation, Note, Standing, Vault
from kb.vault.citations import Trouble
from kb.wording import count, listing, shorten

_MOST_LISTED = 20
_DEEPEST_INDENT = 80  # characters; a longer chain goes on at that indent
_PREMISE_HEADINGS = {Direction.OUT: "Rests on", Direction.IN: "Rested on by"}
_RELATION_HEADINGS = {Direction.OUT: "Cites as", Direction.IN: "Cited as"}
_OTHER_HEADINGS = {Direction.OUT: "Also cites", Direction.IN: "Cited by"}


class Tree:
    def __init__(self, vault: Vault, show_all: bool) -> None:
        self._vault = vault
        self._most = None if show_all else _MOST_LISTED
        self._width = columns()

    def lines(self, around: Neighbourhood, relations: list[str] | None) -> Iterator[str]:
        subject = around.subject
        yield join(
            paint(subject.id, "bold", "cyan"),
            "  ",
            paint_badges(badges(subject, self._vault)),
        )
        yield from (
            paint(line, "bold") for line in textwrap.wrap(subject.title, self._width or 10_000)
        )
        yield paint(subject.path, "dim")
        yield from inherited_lines(subject, self._vault)
        sections = 0
        for walk in around.walks:
            way = walk.direction
            heading = (
                _PREMISE_HEADINGS[way]
                if relations is None
                else f"{_RELATION_HEADINGS[way]} {listing(relations, 'or')}"
            )
            followed = (
                [
                    *self._walk(walk, subject),
                    *self._beyond_vault(subject, way, relations, walked=True),
                ]
                if walk.depth
                else []
            )
            # A premise is not listed again for being mentioned.
            unshown = [
                c
                for c in around.others.get(way, [])
                if c.relation != MENTIONS or walk.distances.get(way.far_end(c)) != 1
            ]
            others = [*self._list(unshown, way)]
            others += (
                self._beyond_vault(subject, way, relations, walked=False)
                if way in around.others
                else ()
            )
            for title, detail, rows in (
                (heading, _reach(walk), followed),
                (_OTHER_HEADINGS[way], "", others),
            ):
                if rows:
                    sections += 1
                    yield from ("", join(paint(title, "bold"), paint(detail, "dim")), *rows)
        if not sections and around.walks[0].depth:
            yield from ("", "No other note is linked to it in this way.")

    def _walk(self, walk: Walk, subject: Note) -> Iterator[str]:
        """Each note is unfolded once, at its shortest distance; by a stack, for long chains."""
        stack = self._branches(walk, subject, "")[::-1]
        while stack:
            item, indent, is_last = stack.pop()
            stem = indent + ("└── " if is_last else "├── ")
            if isinstance(item, str):
                yield join(paint(stem + item, "dim"))
                continue
            note = walk.direction.far_end(item)
            is_first = walk.reached_by.get(note) == item
            yield self._row(stem, item.relation, note, repeated=not is_first)
            if is_first and walk.distances[note] < walk.depth:
                deeper = (
                    indent + ("    " if is_last else "│   ")
                    if len(indent) < _DEEPEST_INDENT
                    else indent
                )
                stack += self._branches(walk, note, deeper)[::-1]

    def _branches(
        self, walk: Walk, note: Note, indent: str
    ) -> list[tuple[Citation | str, str, bool]]:
        edges = walk.edges_of(note)
        # Below the first level, notes that are shown elsewhere share one line.
        first = [
            c for c in edges if not indent or walk.reached_by.get(walk.direction.far_end(c)) == c
        ]
        again = [
            walk.direction.far_end(c).id
            for c in edges
            if indent and walk.reached_by.get(walk.direction.far_end(c)) != c
        ]
        items = self._cut(first)
        if again:
            items.append(
                shorten(
                    f"also {listing(again, limit=self._most or len(again))}",
                    max(40, (self._width or 10_000) - len(indent) - 4),
                )
            )
        return [(item, indent, item is items[-1]) for item in items]

    def _list(self, citations: list[Citation], way: Direction) -> Iterator[str]:
        """A note that is related by a field is not listed again for being mentioned."""
        by_note = defaultdict(list)
        for citation in sorted(citations, key=lambda c: (c.relation == MENTIONS, c.relation)):
            by_note[way.far_end(citation)].append(citation)
        items = self._cut(
            [
                c
                for first, *rest in by_note.values()
                for c in (first, *(r for r in rest if r.relation != MENTIONS))
            ]
        )
        for item in items:
            stem = "└── " if item is items[-1] else "├── "
            yield (
                paint(stem + item, "dim")
                if isinstance(item, str)
                else self._row(stem, item.relation, way.far_end(item))
            )

    def _cut(self, citations: list[Citation]) -> list[Citation | str]:
        if self._most is None or len(citations) <= self._most + 1:
            return [*citations]
        return [
            *citations[: self._most],
            f"… and {len(citations) - self._most:,} more (--all shows them)",
        ]

    def _beyond_vault(
        self, note: Note, way: Direction, relations: list[str] | None, *, walked: bool
    ) -> Iterator[str]:
        """Outside references, and references to notes that do not exist."""
        if way is Direction.IN:
            return
        references = self._vault.references(note)
        followed = relations or [
            name
            for name, spec in (note.kind.references if note.kind else {}).items()
            if spec.premise
        ]
        for outside in dict.fromkeys(references.outside + self._vault.links(note).outside):
            if (outside.relation in followed) == walked:
                yield join(
                    paint(f"  ↗ {outside.relation} ", "dim"),
                    outside.name,
                    "  ",
                    paint(outside.url, "dim"),
                )
        for miss in references.misses:
            if miss.trouble is Trouble.MISSING and (miss.field in followed) == walked:
                yield join(
                    paint(f"  ? {miss.field} ", "dim"),
                    shorten(miss.written),
                    "  ",
                    paint("[no such note]", "red"),
                )

    def _row(self, stem: str, relation: str, note: Note, *, repeated: bool = False) -> str:
        return note_row(f"{stem}{relation} ", note, self._vault, with_title=not repeated)


def _reach(walk: Walk) -> str:
    direct, shown, total = walk.count(1), walk.count(walk.depth), len(walk.distances) - 1
    parts = [f"{direct:,} directly"] if total else []
    if direct < shown < total:
        parts.append(f"{shown:,} within {walk.depth:g} steps")
    if total > direct:
        parts.append(f"{total:,} in all")
    return f"  {', '.join(parts)}" if parts else ""


def overview(graph: GraphResult, root: Path) -> Iterator[str]:
    """Yield the whole graph in figures: its kinds, its relations and its most cited notes."""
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
        yield from (
            f"{total:>8,}  {name}"
            for name, total in Counter(c.relation for c in edges).most_common(_MOST_LISTED)
        )
        yield from ("", paint("Most cited, by how many notes", "bold"))
        citers = Counter(target for _, target in dict.fromkeys((c.source, c.target) for c in edges))
        titles = {node.id: node.title for node in nodes}
        for id, total in citers.most_common(10):
            title = shorten(titles[id], max(20, (columns() or 120) - len(id) - 12))
            yield join(f"{total:>8,}  ", paint(id, "cyan"), "  ", title)
    yield from (
        "",
        paint("`kb graph ID` shows one note's tree, and --format json every edge.", "dim"),
    )
