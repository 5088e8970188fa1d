"""Notes and citations as nodes and edges, and those as a networkx graph."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import Struct, structs

from kb.evidence import Verdict
from kb.evidence.store import assess
from kb.graph.inheritance import inherited, is_unproved
from kb.vault import Citation, Note, Standing, Vault

if TYPE_CHECKING:
    import networkx as nx

Graph: TypeAlias = "nx.MultiDiGraph[str]"


class Node(Struct, gc=False):
    """A note, as exported graphs describe it."""

    id: str
    path: str
    kind: str | None
    title: str
    status: str | None
    standing: Standing | None
    tags: list[str]
    verdict: Verdict | None
    unproved: bool
    rests_on: dict[str, str]  # each weakness below it, and the nearest note that has that
    stale: bool


class Edge(Struct, gc=False):
    """A citation, from the note that cites. `key` repeats the relation, as networkx wants."""

    source: str
    target: str
    key: str
    relation: str
    premise: bool


def nodes_and_edges(
    vault: Vault, notes: Iterable[Note], citations: Iterable[Citation]
) -> tuple[list[Node], list[Edge]]:
    """Return a node for each note, and an edge for each citation among them."""
    # A second file with a note's id must not merge into that note.
    ids = {note: note.path if vault.names.original_of(note) else note.id for note in notes}
    edges = [
        Edge(ids[c.source], ids[c.target], c.relation, c.relation, c.premise) for c in citations
    ]
    return [_node(vault, note, id) for note, id in ids.items()], edges


def _node(vault: Vault, note: Note, id: str) -> Node:
    assessment = assess(vault, note)
    return Node(
        id=id,
        path=note.path,
        kind=note.kind_name,
        title=note.title,
        status=note.status,
        standing=note.standing,
        tags=note.tags,
        verdict=assessment.verdict,
        unproved=is_unproved(note, vault),
        rests_on={weakness.value: origin.id for weakness, origin in inherited(vault, note).items()},
        stale=bool(assessment.changes),
    )


def to_networkx(nodes: list[Node], edges: list[Edge]) -> Graph:
    import networkx as nx

    graph: Graph = nx.MultiDiGraph()
    for node in nodes:
        attributes = structs.asdict(node)
        graph.add_node(attributes.pop("id"), **attributes)
    for edge in edges:
        graph.add_edge(
            edge.source, edge.target, edge.key, relation=edge.relation, premise=edge.premise
        )
    return graph


def kind_and_status(id: str, node: dict[str, Any]) -> list[str]:
    """Return the kind and the status for a node's label, but no kind that its id starts with."""
    return [
        word for word in (node["kind"], node["status"]) if word and not id.startswith(f"{word}-")
    ]
