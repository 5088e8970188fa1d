"""Where the boxes of the picture stand, and the paths of its arrows."""

from collections import defaultdict
from typing import Any, NamedTuple

from kb.graph.pictures.columns import Columns

WIDTH, GAP, _SPACING, MARGIN, PAD, LINE = 236, 120, 12, 28, 10, 15


class Box(NamedTuple):
    column: int
    x: float
    y: float
    height: float

    @property
    def middle(self) -> float:
        return self.y + self.height / 2


Boxes = dict[str | int, Box]  # a column's number stands for the notes that it leaves out


def place(columns: Columns, titles: dict[str, list[str]]) -> tuple[Boxes, float]:
    """Return the boxes, with the columns centred on each other, and the y of the lowest edge."""
    boxes: Boxes = {}
    heights: list[dict[str | int, float]] = [
        {id: 2 * PAD + 22 + LINE * len(titles[id]) for id in column} for column in columns.columns
    ]
    for index, hidden in enumerate(columns.left_out):
        if hidden:
            heights[index][index] = 2 * PAD + 38
    tallest = max(
        (sum(column.values()) + _SPACING * (len(column) - 1) for column in heights), default=0
    )
    for index, column in enumerate(heights):
        # A short column beside a tall one spreads out, so that its edges stay flat.
        spacing = min(
            max((tallest * 0.7 - sum(column.values())) / max(len(column) - 1, 1), _SPACING), 110
        )
        y = MARGIN + (tallest - sum(column.values()) - spacing * (len(column) - 1)) / 2
        for id, height in column.items():
            boxes[id] = Box(index, MARGIN + 20 + index * (WIDTH + GAP), y, height)
            y += height + spacing
    return boxes, MARGIN + tallest


def ports(boxes: Boxes, across: list[tuple[Any, Any]]) -> dict[tuple[Any, Any, int], float]:
    """Return the y at which each edge meets a box, by its two ends and the side (0 or 1).

    Edges meet a box in the order of their other ends, so that they do not cross beside it.
    """
    sides, heights = defaultdict(list), {}
    for ends in across:
        sides[ends[0], 0].append(ends)
        sides[ends[1], 1].append(ends)
    for (id, side), found in sides.items():
        box = boxes[id]
        step = min(8, (box.height - 16) / max(len(found) - 1, 1))
        for rank, ends in enumerate(sorted(found, key=lambda ends: boxes[ends[1 - side]].middle)):
            heights[*ends, side] = box.middle + (rank - (len(found) - 1) / 2) * step
    return heights


def _bezier(*points: tuple[float, float]) -> str:
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in points)
    return f"M{start} C{' '.join(rest)}"


def curve(x1: float, y1: float, x2: float, y2: float) -> str:
    """Return the SVG path of an arrow from one column to a later one."""
    bend = min((x2 - x1) / 2, GAP)
    return _bezier((x1, y1), (x1 + bend, y1), (x2 - bend, y2), (x2 - 8, y2)) + " h7"


def detour(cited: Box, citing: Box, is_last: bool) -> str:
    """Return the SVG path of an arrow that does not run to a later column.

    Within a column it is an arc beside it. Back to an earlier column, it curves through the gap.
    """
    x1, y1, y2 = cited.x, cited.y + cited.height - 9, citing.y + 9
    if cited.column == citing.column:
        x1, outward = (x1 + WIDTH, 1) if is_last else (x1, -1)
        bulge = x1 + outward * min(12 + abs(y2 - y1) / 14, 52)
        return _bezier((x1, y1), (bulge, y1), (bulge, y2), (x1 + outward, y2))
    x2 = citing.x + WIDTH
    return _bezier((x1, y1), (x1 - GAP / 2, y1), (x2 + GAP / 2, y2), (x2 + 1, y2))
