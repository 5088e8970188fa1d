"""Each form that `kb graph` can write a graph in. Its writer is loaded only when it is used."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from kb.graph.export import Graph


class Format(NamedTuple):
    writer: str  # in `kb.graph`
    extensions: tuple[str, ...]
    is_picture: bool = False  # kb lays it out, and its notes link to their files


FORMATS = {
    "svg": Format("pictures.svg.as_svg", ("svg",), is_picture=True),
    "html": Format("pictures.svg.as_html", ("html", "htm"), is_picture=True),
    "dot": Format("notations.as_dot", ("dot", "gv")),
    "mermaid": Format("notations.as_mermaid", ("mmd", "mermaid")),
    "graphml": Format("notations.as_graphml", ("graphml",)),
}


def render(
    graph: Graph, name: str, subject: str | None, base: str, *, show_all: bool
) -> Iterable[str]:
    """Return the lines of a graph in the named format.

    `base` is the path to the vault's root from the folder that the file will be in.
    """
    module, _, function = FORMATS[name].writer.rpartition(".")
    write = getattr(import_module(f"kb.graph.{module}"), function)
    if FORMATS[name].is_picture:
        picture: str = write(graph, subject, base, show_all=show_all)
        return picture.split("\n")
    lines: Iterable[str] = write(graph, subject)
    return lines
