"""Drawing the dependency picture."""

import posixpath
from collections import Counter
from importlib.resources import files
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from kb.graph.export import Graph, kind_and_status
from kb.graph.pictures import geometry
from kb.graph.pictures.columns import Columns, arrange
from kb.graph.pictures.geometry import GAP, LINE, MARGIN, PAD, WIDTH
from kb.graph.pictures.labels import readable, wrapped
from kb.vault import MENTIONS
from kb.wording import count, in_xml, listing

_TITLE_EMS, _SMALL_EMS = (WIDTH - 2 * PAD) / 12, (WIDTH - 2 * PAD) / 10


def _add(
    parent: Element, tag: str, text: str = "", style: str = "", **attributes: object
) -> Element:
    named = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, {"class": style} | named if style else named)
    element.text = in_xml(text) or None
    return element


def as_svg(
    graph: Graph, subject: str | None, base: str, *, show_all: bool = False, styled: bool = True
) -> str:
    """`base` is the vault's root, seen from where the picture will be: nodes link to notes.

    A node's `href` takes the place of that. Unless `styled`, the page around it gives its look.
    """
    svg = _Drawing(graph, subject, arrange(graph, subject, show_all=show_all), base).svg
    if styled:
        svg.insert(1, style := Element("style"))
        style.text = (files(__package__) / "picture.css").read_text("utf-8")
    return tostring(svg, encoding="unicode")


def as_html(graph: Graph, subject: str | None, base: str, *, show_all: bool = False) -> str:
    from html import escape

    head, _, tail = (
        (files(__package__) / "viewer.html").read_text("utf-8").partition("<!-- picture -->")
    )
    title = escape(in_xml(subject or "The vault"))
    return (
        head.replace("<title>", f"<title>{title}")
        + as_svg(graph, subject, base, show_all=show_all)
        + tail.rstrip()
    )


class _Drawing:
    def __init__(self, graph: Graph, subject: str | None, columns: Columns, base: str) -> None:
        self._graph, self._subject, self._base = graph, subject, base
        shown = [id for column in columns.columns for id in column]
        self._numbers = {id: number for number, id in enumerate(shown)}
        self._titles = {
            id: wrapped(
                readable(graph.nodes[id]["title"]),
                _TITLE_EMS,
                4 if id == subject else 2 if len(shown) > 12 else 3,
            )
            for id in shown
        }
        self._boxes, bottom = geometry.place(columns, self._titles)
        width = max(2 * MARGIN + len(columns.columns) * (WIDTH + GAP) - GAP + 40, 640)
        self.svg = Element("svg", xmlns="http://www.w3.org/2000/svg")
        _add(self.svg, "title", f"The notes around {subject}" if subject else "The vault")
        marker = _add(
            self.svg,
            "marker",
            id="arrow",
            viewBox="0 0 8 8",
            refX=7,
            refY=4,
            markerWidth=7,
            markerHeight=7,
            markerUnits="userSpaceOnUse",
            orient="auto",
        )
        _add(marker, "path", d="M0,0.5 L8,4 L0,7.5 z")
        background = _add(self.svg, "rect", style="paper", width=width)
        captions = self._draw_edges(columns)
        for id in shown:
            self._draw_note(id)
        for index, hidden in enumerate(columns.left_out):
            if hidden:
                self._draw_summary(index, hidden)
        lines = [
            line for caption in captions for line in wrapped(caption, (width - 2 * MARGIN) / 11, 3)
        ]
        for number, line in enumerate(lines):
            _add(self.svg, "text", line, "caption", x=MARGIN, y=bottom + 30 + number * LINE)
        height = round(bottom + 30 + len(lines) * LINE)
        background.set("height", str(height))
        self.svg.attrib |= {
            "viewBox": f"0 0 {width} {height}",
            "width": str(width),
            "height": str(height),
        }

    def _draw_edges(self, columns: Columns) -> list[str]:
        """Gives the caption, which says what was not drawn."""
        boxes, edges = self._boxes, {}
        stands_for: dict[str, str | int] = {
            id: index for index, hidden in enumerate(columns.left_out) for id in hidden
        }
        for source, target, edge in sorted(
            self._graph.edges(data=True),
            key=lambda e: (e[2]["premise"], e[2]["relation"] != MENTIONS),
        ):
            ends = stands_for.get(target, target), stands_for.get(source, source)
            if all(end in boxes for end in ends) and ends[0] != ends[1]:
                edges[ends] = edge  # the firmest relation stands for the pair
        across = [ends for ends in edges if boxes[ends[0]].column < boxes[ends[1]].column]
        ports = geometry.ports(boxes, across)
        for cited, citing in across:
            self._draw_edge(
                cited,
                citing,
                edges[cited, citing],
                geometry.curve(
                    boxes[cited].x + WIDTH,
                    ports[cited, citing, 0],
                    boxes[citing].x,
                    ports[cited, citing, 1],
                ),
            )
        others = [
            ends
            for ends, edge in edges.items()
            if (*ends, 0) not in ports
            and edge["relation"] != MENTIONS
            and all(isinstance(end, str) for end in ends)
        ]
        for cited, citing in others:
            self._draw_edge(
                cited,
                citing,
                edges[cited, citing],
                geometry.detour(
                    boxes[cited], boxes[citing], boxes[cited].column == len(columns.columns) - 1
                ),
                "aside",
            )
        legend = (
            "An arrow runs from a premise to what uses it."
            + " Dashed arrows are other relations."
            * any(not e["premise"] for e in map(edges.get, across + others) if e)
        )
        legend += " Faint ones run within a column, or back." * bool(others)
        missing = [f"{count(total, 'note')} {why}" for why, total in columns.not_drawn.items()]
        return [legend] + [f"Not drawn: {listing(missing)}."] * bool(missing)

    def _draw_edge(
        self, cited: Any, citing: Any, edge: dict[str, Any], path: str, style: str = ""
    ) -> None:
        styles = " ".join(filter(None, ("edge", style, "loose" * (not edge["premise"]))))
        ends = f"{self._numbers.get(cited, -1)} {self._numbers.get(citing, -1)}"
        _add(_add(self.svg, "path", "", styles, d=path, data_ends=ends), "title", edge["relation"])
        if not (style or edge["premise"]) and edge["relation"] != MENTIONS:
            is_left = citing == self._subject or cited != self._subject
            box = self._boxes[cited if is_left else citing]
            x = box.x + WIDTH + 6 if is_left else box.x - 12
            _add(
                self.svg,
                "text",
                edge["relation"][:16],
                "relation",
                x=x,
                y=box.middle - 6,
                text_anchor="start" if is_left else "end",
            )

    def _draw_note(self, id: str) -> None:
        node, box = self._graph.nodes[id], self._boxes[id]
        styles = " ".join(
            filter(None, ("note", node["standing"], "subject" * (id == self._subject)))
        )
        address = node.get("href") or quote(
            posixpath.normpath(posixpath.join(self._base, node["path"]))
        )
        link = _add(self.svg, "a", "", styles, href=address, data_number=self._numbers[id])
        _add(link, "title", f"{id}: {node['title']}")
        _add(link, "rect", x=box.x, y=box.y, width=WIDTH, height=box.height, rx=7)
        x, y = box.x + PAD, box.y + PAD + 7
        _add(link, "text", "".join(wrapped(id, _SMALL_EMS * 0.93, 1)), "id", x=x, y=y)
        for number, line in enumerate(self._titles[id], 1):
            _add(link, "text", line, "title", x=x, y=y + number * LINE)
        verdict = node["verdict"] if node["verdict"] != "unchecked" else None
        marks = (
            *(kind_and_status(id, node) or ["plain"]),
            verdict,
            "stale" * node["stale"],
            "unproved" * node["unproved"],
            "rests on unproved" * ("unproved" in node["rests_on"]),
        )
        _add(
            link,
            "text",
            "".join(wrapped(" · ".join(filter(None, marks)), _SMALL_EMS, 1)),
            "about",
            x=x,
            y=box.y + box.height - PAD + 1,
        )

    def _draw_summary(self, index: int, hidden: list[str]) -> None:
        box, group = self._boxes[index], _add(self.svg, "g", style="summary")
        kinds = Counter(self._graph.nodes[id]["kind"] or "plain" for id in hidden)
        _add(group, "rect", x=box.x, y=box.y, width=WIDTH, height=box.height, rx=7)
        _add(
            group,
            "text",
            f"… and {len(hidden):,} more, not drawn",
            "title",
            x=box.x + PAD,
            y=box.y + PAD + 9,
        )
        for number, line in enumerate(
            wrapped(", ".join(f"{n:,} {kind}" for kind, n in kinds.most_common()), _SMALL_EMS, 2), 1
        ):
            _add(group, "text", line, "about", x=box.x + PAD, y=box.y + PAD + 11 + number * 13)
