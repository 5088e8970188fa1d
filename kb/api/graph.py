"""The operation behind `kb graph`."""

from collections.abc import Collection
from typing import Literal

from kb.api.results import Attached, Result, require_at_least
from kb.errors import KbError
from kb.graph.edges import Direction
from kb.graph.export import Edge, Graph, Node, nodes_and_edges, to_networkx
from kb.graph.neighbourhood import Neighbourhood, neighbourhood, reduced
from kb.spelling import suggest_or_list
from kb.vault import MENTIONS, Vault
from kb.vault.relations import relation_names


class GraphResult(Result):
    """It has networkx's node-link form."""

    nodes: list[Node]  # the subject comes first
    edges: list[Edge]
    directed: bool = True
    multigraph: bool = True
    graph: dict[str, str] = {}

    neighbourhood = Attached[Neighbourhood | None]()  # None for the whole vault

    def as_networkx(self) -> Graph:
        return to_networkx(self.nodes, self.edges)


def graph(
    vault: Vault,
    id: str | None = None,
    *,
    depth: float | None = None,
    direction: Literal["out", "in", "both"] = "both",
    relations: Collection[str] = (),
    reduce: bool = False,
    premises_only: bool = False,
) -> GraphResult:
    """Return the notes and edges around one note, or all of them.

    `relations` are followed in place of premises. `reduce` leaves out each premise that a longer
    chain implies.
    """
    require_at_least(0, "depth", depth)
    if direction not in ("out", "in", "both"):
        raise KbError(f"the direction is out, in or both, not {direction}")
    wanted, around = _known_relations(vault, relations), None
    if id:
        directions = list(Direction) if direction == "both" else [Direction(direction)]
        around = neighbourhood(vault, vault.require(id), directions, depth, wanted or None)
        if reduce:
            around = around.reduced()
        notes, edges = around.notes, around.edges
    else:
        edges_of = vault.premises if premises_only else vault.edges_from
        notes, edges = list(vault.notes), [edge for note in vault.notes for edge in edges_of(note)]
        if wanted:
            edges = [edge for edge in edges if edge.relation in wanted]
        if reduce:
            edges = reduced(edges)
    if premises_only:
        edges = [edge for edge in edges if edge.premise]
    result = GraphResult(*nodes_and_edges(vault, notes, edges))
    result.neighbourhood = around
    return result


def _known_relations(vault: Vault, relations: Collection[str]) -> list[str]:
    names = [name.lower() for name in relations]
    for name in names:
        is_usual = name == MENTIONS or name in vault.config.reference_fields
        if not is_usual and name not in (known := relation_names(vault)):
            raise KbError(f"there is no relation named {name}", suggest_or_list(name, known))
    return names
