"""What rests on some notes, and why one note leads to another."""

from collections import deque
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from kb.graph.edges import Direction
from kb.graph.neighbourhood import walk
from kb.vault import Citation, Note, Vault


class Dependent(NamedTuple):
    note: Note
    distance: int
    through: str  # the id of its premise on a shortest chain


def impact(
    vault: Vault, notes: Collection[Note], orphaned: Collection[Dependent] = ()
) -> list[Dependent]:
    """Return all that rests on the notes, nearest first, and at each distance in force first.

    `orphaned` holds the notes that rest on a deleted note. They and their dependents are included.
    """
    dependents = vault.dependents
    found = {
        first.note: first for first in (*orphaned, *(Dependent(note, 0, "") for note in notes))
    }
    waiting = deque(sorted(found.values(), key=lambda dependent: dependent.distance))
    while waiting:
        note, distance, _ = waiting.popleft()
        for citation in dependents(note):
            if citation.source not in found:
                found[citation.source] = Dependent(citation.source, distance + 1, note.id)
                waiting.append(found[citation.source])
    return sorted(
        (d for d in found.values() if d.distance),
        key=lambda d: (d.distance, not d.note.in_force, d.note.path),
    )


def chain(vault: Vault, a: Note, b: Note) -> list[Citation]:
    """Return the shortest chain of premises between two notes, whichever rests on the other.

    Failing that, return a chain of any links in one direction, then one of links in either
    direction, and last an empty list.
    """
    for edges_of in vault.premises, vault.edges_from:
        for start, end in (a, b), (b, a):
            reached_by, hops = walk(start, Direction.OUT, 0, edges_of).reached_by, []
            while end in reached_by:
                hops.append(reached_by[end])
                end = hops[-1].source
            if hops:
                return hops[::-1]
    import networkx as nx

    graph: nx.Graph[Note] = nx.Graph()
    graph.add_nodes_from((a, b))
    graph.add_edges_from(
        (note, c.target, {"citation": c}) for note in vault.notes for c in vault.edges_from(note)
    )
    path = nx.shortest_path(graph, a, b) if nx.has_path(graph, a, b) else []
    return [graph.edges[hop]["citation"] for hop in pairwise(path)]
