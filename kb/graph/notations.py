"""A graph as DOT, Mermaid or GraphML. In the first two, arrows run from the cited note."""

import io
import re
import textwrap
from collections.abc import Iterator

import networkx as nx

from kb.graph.export import Graph, kind_and_status
from kb.vault import Standing
from kb.wording import shorten, xml_safe

_DOT_STYLES = {Standing.PENDING: "rounded,dashed", Standing.RETIRED: "rounded,dotted"}


def _label(graph: Graph, id: str) -> list[str]:
    """Return the lines of a node's label: its id, its wrapped title, and its kind and status."""
    node = graph.nodes[id]
    about = " · ".join(kind_and_status(id, node))
    title = textwrap.wrap(shorten(node["title"], 120), 40) if node["title"] != id else []
    return [xml_safe(line) for line in (id, *title, about) if line]


def as_dot(graph: Graph, subject: str | None) -> Iterator[str]:
    """Yield the lines of a Graphviz file, with a thick outline around the subject."""

    def quoted(*lines: str) -> str:
        escaped = (
            xml_safe(line).replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ")
            for line in lines
        )
        return '"' + "\\n".join(escaped) + '"'

    yield from (
        "digraph kb {",
        "  rankdir=LR;",
        '  node [shape=box, fontname="Helvetica", fontsize=10];',
        '  edge [fontname="Helvetica", fontsize=9];',
    )
    for id, node in graph.nodes(data=True):
        label = quoted(*(line.replace("&", "&amp;") for line in _label(graph, id)))
        outline = f'style="{_DOT_STYLES.get(node["standing"], "rounded")}"'
        if id == subject:
            outline += ", penwidth=3"
        yield f"  {quoted(id)} [label={label}, {outline}];"
    for source, target, edge in graph.edges(data=True):
        style = ""
        if not edge["premise"]:
            style = f" [style=dashed, label={quoted(edge['relation'].replace('&', '&amp;'))}]"
        yield f"  {quoted(target)} -> {quoted(source)}{style};"
    yield "}"


def as_mermaid(graph: Graph, subject: str | None) -> Iterator[str]:
    """Yield the lines of a Mermaid flowchart, with a thick outline around the subject."""

    def quoted(*lines: str) -> str:
        """Return a label with its punctuation as numeric character codes.

        Mermaid would otherwise read Markdown, HTML and math in it.
        """
        escaped = (
            re.sub(r"[!-,/:-@\[-`{-~\n]|^[-\d]", lambda c: f"#{ord(c[0])};", line) for line in lines
        )
        return '"' + "<br>".join(escaped) + '"'

    names = {id: f"n{number}" for number, id in enumerate(graph)}
    yield "flowchart LR"
    for id, node in graph.nodes(data=True):
        standing = node["standing"]
        style = f":::{standing}" if standing in _DOT_STYLES else ""
        yield f"  {names[id]}[{quoted(*_label(graph, id))}]{style}"
    for source, target, edge in graph.edges(data=True):
        arrow = "-->" if edge["premise"] else f"-.->|{quoted(xml_safe(edge['relation']))}|"
        yield f"  {names[target]} {arrow} {names[source]}"
    yield from (
        "  classDef pending stroke-dasharray: 6 4",
        "  classDef retired stroke-dasharray: 2 3,color:#888",
    )
    if subject:
        yield f"  style {names[subject]} stroke-width:4px"


def as_graphml(graph: Graph, subject: str | None) -> Iterator[str]:
    """Yield the lines of a GraphML file.

    It is data rather than a picture, so an edge runs from the note that cites, as in JSON.
    """

    def scalar(value: object) -> bool | str:
        if isinstance(value, bool):
            return value
        return xml_safe(", ".join(value) if isinstance(value, list | dict) else f"{value}")

    def flat(attributes: dict[str, object]) -> dict[str, object]:
        return {name: scalar(value) for name, value in attributes.items() if value is not None}

    plain: Graph = nx.MultiDiGraph()
    plain.add_nodes_from((xml_safe(id), flat(node)) for id, node in graph.nodes(data=True))
    for number, (source, target, edge) in enumerate(graph.edges(data=True)):
        plain.add_edge(xml_safe(source), xml_safe(target), f"e{number}", **flat(edge))
    file = io.BytesIO()
    nx.write_graphml_xml(plain, file)
    yield from file.getvalue().decode().rstrip("\n").split("\n")
