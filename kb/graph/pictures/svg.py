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
from kb.wording import count, listing, xml_safe

_TITLE_EMS, _SMALL_EMS = (WIDTH - 2 * PAD) / 12, (WIDTH - 2 * PAD) / 10


def _add(
    parent: Element, tag: str, text: str = "", style: str = "", **attributes: object
) -> Element:
    """Append a child element and return it. `style` is its class, and `_` in a name becomes `-`."""
    named = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, {"class": style} | named if style else named)
    element.text = xml_safe(text) or None
    return element


def as_svg(
    graph: Graph, subject: str | None, base: str, *, show_all: bool = False, styled: bool = True
) -> str:
    """Return the picture as SVG, in which each node links to its note.

    `base` is the path to the vault's root from where the picture will be. A node's `href` attribute
    overrides its link. Unless `styled`, the page around the picture must supply the CSS.
    """
    svg = _Drawing(graph, subject, arrange(graph, subject, show_all=show_all), base).svg
    if styled:
        svg.insert(1, style := Element("style"))
        style.text = (files(__package__) / "picture.css").read_text("utf-8")
    return tostring(svg, encoding="unicode")


def as_html(graph: Graph, subject: str | None, base: str, *, show_all: bool = False) -> str:
    """Return the picture as a page on which it can be panned and zoomed."""
    from html import escape

    template = (files(__package__) / "viewer.html").read_text("utf-8")
    head, _, tail = template.partition("<!-- picture -->")
    title = escape(xml_safe(subject or "The vault"))
    picture = as_svg(graph, subject, base, show_all=show_all)
    return head.replace("<title>", f"<title>{title}") + picture + tail.rstrip()


class _Drawing:
    """Builds the picture's elements, and leaves their root in `svg`."""

    def __init__(self, graph: Graph, subject: str | None, columns: Columns, base: str) -> None:
        self._graph, self._subject, self._base = graph, subject, base
        shown = [id for column in columns.columns for id in column]
        self._numbers = {id: number for number, id in enumerate(shown)}
        usual_lines = 2 if len(shown) > 12 else 3
        self._titles = {}
        for id in shown:
            most_lines = 4 if id == subject else usual_lines
            self._titles[id] = wrapped(readable(graph.nodes[id]["title"]), _TITLE_EMS, most_lines)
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
        """Draw the arrows, and return the captions that explain them and say what is not drawn."""
        boxes, edges = self._boxes, {}
        stands_for: dict[str, str | int] = {
            id: index for index, hidden in enumerate(columns.left_out) for id in hidden
        }
        weakest_first = sorted(
            self._graph.edges(data=True),
            key=lambda e: (e[2]["premise"], e[2]["relation"] != MENTIONS),
        )
        for source, target, edge in weakest_first:
            ends = stands_for.get(target, target), stands_for.get(source, source)
            if all(end in boxes for end in ends) and ends[0] != ends[1]:
                edges[ends] = edge  # the strongest relation stands for the pair
        across = [ends for ends in edges if boxes[ends[0]].column < boxes[ends[1]].column]
        ports = geometry.ports(boxes, across)
        for cited, citing in across:
            start = boxes[cited].x + WIDTH, ports[cited, citing, 0]
            end = boxes[citing].x, ports[cited, citing, 1]
            self._draw_edge(cited, citing, edges[cited, citing], geometry.curve(*start, *end))
        others = [
            ends
            for ends, edge in edges.items()
            if (*ends, 0) not in ports
            and edge["relation"] != MENTIONS
            and all(isinstance(end, str) for end in ends)
        ]
        for cited, citing in others:
            is_last = boxes[cited].column == len(columns.columns) - 1
            path = geometry.detour(boxes[cited], boxes[citing], is_last)
            self._draw_edge(cited, citing, edges[cited, citing], path, "aside")
        legend = "An arrow runs from a premise to what uses it."
        if any(not edges[ends]["premise"] for ends in across + others):
            legend += " Dashed arrows are other relations."
        if others:
            legend += " Faint ones run within a column, or back."
        missing = [f"{count(total, 'note')} {why}" for why, total in columns.not_drawn.items()]
        if not missing:
            return [legend]
        return [legend, f"Not drawn: {listing(missing)}."]

    def _draw_edge(
        self, cited: Any, citing: Any, edge: dict[str, Any], path: str, style: str = ""
    ) -> None:
        """Draw one arrow. Label it if it runs to a later column for a field that is no premise."""
        styles = f"edge {style}" if style else "edge"
        if not edge["premise"]:
            styles += " loose"
        ends = f"{self._numbers.get(cited, -1)} {self._numbers.get(citing, -1)}"
        _add(_add(self.svg, "path", "", styles, d=path, data_ends=ends), "title", edge["relation"])
        if not (style or edge["premise"]) and edge["relation"] != MENTIONS:
            is_left = citing == self._subject or cited != self._subject
            box = self._boxes[cited if is_left else citing]
            x = box.x + WIDTH + 6 if is_left else box.x - 12
            label, anchor = edge["relation"][:16], "start" if is_left else "end"
            _add(self.svg, "text", label, "relation", x=x, y=box.middle - 6, text_anchor=anchor)

    def _draw_note(self, id: str) -> None:
        node, box = self._graph.nodes[id], self._boxes[id]
        styles = "note"
        if node["standing"]:
            styles += f" {node['standing']}"
        if id == self._subject:
            styles += " subject"
        path = posixpath.normpath(posixpath.join(self._base, node["path"]))
        address = node.get("href") or quote(path)
        link = _add(self.svg, "a", "", styles, href=address, data_number=self._numbers[id])
        _add(link, "title", f"{id}: {node['title']}")
        _add(link, "rect", x=box.x, y=box.y, width=WIDTH, height=box.height, rx=7)
        x, y = box.x + PAD, box.y + PAD + 7
        _add(link, "text", "".join(wrapped(id, _SMALL_EMS * 0.93, 1)), "id", x=x, y=y)
        for number, line in enumerate(self._titles[id], 1):
            _add(link, "text", line, "title", x=x, y=y + number * LINE)
        about = "".join(wrapped(" · ".join(_marks(id, node)), _SMALL_EMS, 1))
        _add(link, "text", about, "about", x=x, y=box.y + box.height - PAD + 1)

    def _draw_summary(self, index: int, hidden: list[str]) -> None:
        """Draw the box that stands for the notes left out of a column."""
        box, group = self._boxes[index], _add(self.svg, "g", style="summary")
        kinds = Counter(self._graph.nodes[id]["kind"] or "plain" for id in hidden)
        _add(group, "rect", x=box.x, y=box.y, width=WIDTH, height=box.height, rx=7)
        x, y = box.x + PAD, box.y + PAD
        _add(group, "text", f"… and {len(hidden):,} more, not drawn", "title", x=x, y=y + 9)
        tally = ", ".join(f"{n:,} {kind}" for kind, n in kinds.most_common())
        for number, line in enumerate(wrapped(tally, _SMALL_EMS, 2), 1):
            _add(group, "text", line, "about", x=x, y=y + 11 + number * 13)


def _marks(id: str, node: dict[str, Any]) -> list[str]:
    """Return the words at the foot of a note's box: its kind, status, verdict and weaknesses."""
    marks = kind_and_status(id, node) or ["plain"]
    if node["verdict"] and node["verdict"] != "unchecked":
        marks.append(node["verdict"])
    if node["stale"]:
        marks.append("stale")
    if node["unproved"]:
        marks.append("unproved")
    if "unproved" in node["rests_on"]:
        marks.append("rests on unproved")
    return marks
