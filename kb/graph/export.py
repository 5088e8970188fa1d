"""Notes and citations as a networkx graph, and as its node-link JSON."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import networkx as nx

from kb.evidence.store import assess
from kb.graph.inheritance import inherited, is_unproved
from kb.vault import Citation, Note, Vault

Graph: TypeAlias = "nx.MultiDiGraph[str]"


def to_networkx(vault: Vault, notes: Iterable[Note], citations: Iterable[Citation]) -> Graph:
    """Nodes are ids. An edge runs from the note that cites, and its key is its relation."""
    graph: Graph = nx.MultiDiGraph()
    # A second file with a note's id must not merge into that note.
    ids = {note: note.path if vault.names.original_of(note) else note.id for note in notes}
    for note, id in ids.items():
        assessment = assess(vault, note)
        graph.add_node(
            id,
            path=note.path,
            kind=note.kind_name,
            title=note.title,
            status=note.status,
            standing=note.standing,
            tags=note.tags,
            verdict=assessment.verdict,
            unproved=is_unproved(note, vault),
            rests_on={
                weakness.value: origin.id for weakness, origin in inherited(vault, note).items()
            },
            stale=bool(assessment.changes),
        )
    for c in citations:
        graph.add_edge(
            ids[c.source], ids[c.target], c.relation, relation=c.relation, premise=c.premise
        )
    return graph


def node_link(graph: Graph) -> dict[str, Any]:
    data: dict[str, Any] = nx.node_link_data(graph, edges="edges")
    return data


def kind_and_status(id: str, node: dict[str, Any]) -> list[str]:
    """What a label says beside the id. A code says its kind itself."""
    return [
        word for word in (node["kind"], node["status"]) if word and not id.startswith(f"{word}-")
    ]
