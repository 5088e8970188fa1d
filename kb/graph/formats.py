"""Each form that `kb graph` can write a graph in."""

from collections.abc import Iterable

from kb.graph import notations
from kb.graph.export import Graph

_NOTATIONS = {
    "dot": notations.as_dot,
    "mermaid": notations.as_mermaid,
    "graphml": notations.as_graphml,
}


def render(
    graph: Graph, format: str, subject: str | None, base: str, *, show_all: bool
) -> Iterable[str]:
    """The lines of the file. `base` is the vault's root, seen from where that will be."""
    if format in _NOTATIONS:
        return _NOTATIONS[format](graph, subject)
    from kb.graph.pictures.svg import as_html, as_svg

    return (as_svg if format == "svg" else as_html)(graph, subject, base, show_all=show_all).split(
        "\n"
    )
