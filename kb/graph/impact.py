"""What rests on some notes, and why one note leads to another."""

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from kb.graph.edges import Follow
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
            if hops := _shortest_chain(start, end, edges_of):
                return hops
    return _shortest_chain(a, b, lambda note: vault.edges_from(note) + vault.edges_to(note))


def _shortest_chain(start: Note, end: Note, edges_of: Follow) -> list[Citation]:
    """Search breadth first until `end` is met, and return the edges that lead there, if any do."""
    reached_by: dict[Note, tuple[Citation, Note]] = {}
    waiting = deque([start])
    while waiting and end not in reached_by:
        note = waiting.popleft()
        for edge in edges_of(note):
            other = edge.target if edge.source is note else edge.source
            if other is not start and other not in reached_by:
                reached_by[other] = edge, note
                waiting.append(other)
    hops = []
    while end in reached_by:
        edge, end = reached_by[end]
        hops.append(edge)
    return hops[::-1]
