"""A small picture of a note's neighbours: what it cites on the left, what cites it on the right."""

from collections.abc import Iterator

from markupsafe import Markup, escape

from kb.graph.edges import Direction
from kb.graph.pictures.labels import readable, wrapped
from kb.site.publication import Publication
from kb.site.references import References, has_code
from kb.vault import MENTIONS, Citation, Note

_WIDTH, _ROW, _REACH, _MOST = 300, 24, 34, 8


def local_graph(note: Note, publication: Publication, references: References) -> Markup | None:
    """Draw a note's published neighbours as SVG. Return None if it has none."""
    edges = {Direction.OUT: publication.citations(note), Direction.IN: publication.cited_by(note)}
    sides = {direction: _strongest_first(found, direction) for direction, found in edges.items()}
    if not any(sides.values()):
        return None
    height = _ROW * (min(max(map(len, sides.values())), _MOST + 1) + 1) + 10
    middle = _WIDTH // 2, (height + _ROW) // 2
    parts = [
        part
        for direction, side in sides.items()
        for part in _side(side, direction, middle, references)
    ]
    return Markup(
        f'<svg class="local" viewBox="0 0 {_WIDTH} {height}" role="group" aria-label="Neighbours">'
        f'{"".join(parts)}<circle class="self" cx="{middle[0]}" cy="{middle[1]}" r="7"/></svg>'
    )


def _strongest_first(citations: list[Citation], direction: Direction) -> list[Citation]:
    """Return one citation for each neighbour, with premises first and mere mentions last."""
    first: dict[Note, Citation] = {}
    for citation in sorted(citations, key=lambda c: (not c.premise, c.relation == MENTIONS)):
        first.setdefault(direction.far_end(citation), citation)
    return list(first.values())


def _side(
    citations: list[Citation], direction: Direction, middle: tuple[int, int], references: References
) -> Iterator[str]:
    """Yield the SVG elements of the neighbours on one side of the picture."""
    x, y = middle
    sign, align = (-1, "end") if direction is Direction.OUT else (1, "start")
    shown = citations if len(citations) <= _MOST + 1 else citations[:_MOST]
    rows = min(len(citations), _MOST + 1)
    dot, text = x + sign * _REACH, x + sign * (_REACH + 9)
    heights = [y + (2 * row + 1 - rows) * _ROW // 2 for row in range(rows)]
    if citations:
        title = "cites" if direction is Direction.OUT else "cited by"
        yield f'<text class="side" x="{text}" y="14" text-anchor="{align}">{title}</text>'
    for citation, height in zip(shown, heights, strict=False):
        other = direction.far_end(citation)
        style = "edge" if citation.premise else "edge loose"
        name = other.id if has_code(other) else "".join(wrapped(readable(other.title), 8.2, 1))
        bend = (x + dot) // 2
        yield (
            f'<path class="{style}" d="M{x} {y}C{bend} {y} {bend} {height} {dot} {height}"/>'
            f"{references.opening_tag(other)}"
            f'<circle class="{other.standing or ""}" cx="{dot}" cy="{height}" r="4"/>'
            f'<text x="{text}" y="{height + 4}" text-anchor="{align}">{escape(name)}</text></a>'
        )
    if more := len(citations) - len(shown):
        last = heights[-1] + 4
        yield f'<text class="side" x="{text}" y="{last}" text-anchor="{align}">{more:,} more</text>'
