"""A graph in other programs' languages. Arrows run from what is cited to what uses it."""

import io
import re
import textwrap
from collections.abc import Iterator

import networkx as nx

from kb.graph.export import Graph, kind_and_status
from kb.vault import Standing
from kb.wording import in_xml, shorten

_DOT_STYLES = {Standing.PENDING: "rounded,dashed", Standing.RETIRED: "rounded,dotted"}


def _label(graph: Graph, id: str) -> list[str]:
    node = graph.nodes[id]
    about = " · ".join(kind_and_status(id, node))
    title = textwrap.wrap(shorten(node["title"], 120), 40) if node["title"] != id else []
    return [in_xml(line) for line in (id, *title, about) if line]


def as_dot(graph: Graph, subject: str | None) -> Iterator[str]:
    def quoted(*lines: str) -> str:
        escaped = (
            in_xml(line).replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ")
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
        yield f"  {quoted(id)} [label={label}, {outline}{', penwidth=3' * (id == subject)}];"
    for source, target, edge in graph.edges(data=True):
        style = (
            ""
            if edge["premise"]
            else f" [style=dashed, label={quoted(edge['relation'].replace('&', '&amp;'))}]"
        )
        yield f"  {quoted(target)} -> {quoted(source)}{style};"
    yield "}"


def as_mermaid(graph: Graph, subject: str | None) -> Iterator[str]:
    def quoted(*lines: str) -> str:
        """Mermaid reads Markdown, HTML and math in a label, but not in numbered characters."""
        return (
            '"'
            + "<br>".join(
                re.sub(r"[!-,/:-@\[-`{-~\n]|^[-\d]", lambda c: f"#{ord(c[0])};", line)
                for line in lines
            )
            + '"'
        )

    names = {id: f"n{number}" for number, id in enumerate(graph)}
    yield "flowchart LR"
    for id, node in graph.nodes(data=True):
        standing = node["standing"]
        yield f"  {names[id]}[{quoted(*_label(graph, id))}]" + f":::{standing}" * (
            standing in _DOT_STYLES
        )
    for source, target, edge in graph.edges(data=True):
        arrow = "-->" if edge["premise"] else f"-.->|{quoted(in_xml(edge['relation']))}|"
        yield f"  {names[target]} {arrow} {names[source]}"
    yield from (
        "  classDef pending stroke-dasharray: 6 4",
        "  classDef retired stroke-dasharray: 2 3,color:#888",
    )
    if subject:
        yield f"  style {names[subject]} stroke-width:4px"


def as_graphml(graph: Graph, subject: str | None) -> Iterator[str]:
    """Data rather than a picture, so an edge runs from the note that cites, as in JSON."""

    def flat(attributes: dict[str, object]) -> dict[str, object]:
        return {
            name: value
            if isinstance(value, bool)
            else in_xml(", ".join(value) if isinstance(value, list | dict) else f"{value}")
            for name, value in attributes.items()
            if value is not None
        }

    plain: Graph = nx.MultiDiGraph()
    plain.add_nodes_from((in_xml(id), flat(node)) for id, node in graph.nodes(data=True))
    for number, (source, target, edge) in enumerate(graph.edges(data=True)):
        plain.add_edge(in_xml(source), in_xml(target), f"e{number}", **flat(edge))
    file = io.BytesIO()
    nx.write_graphml_xml(plain, file)
    yield from file.getvalue().decode().rstrip("\n").split("\n")
