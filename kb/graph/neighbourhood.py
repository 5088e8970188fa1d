"""What `kb graph ID` shows: the notes within reach of one, and the edges among them."""

import math
from collections import deque
from collections.abc import Collection
from functools import reduce
from operator import or_

from msgspec import Struct

from kb.graph.edges import Direction, Follow, follow
from kb.vault import Citation, Note, Vault

# What a note rests on is worth a second level; what rests on it soon runs to hundreds.
_USUAL_DEPTH = {Direction.OUT: 2, Direction.IN: 1}


class Walk(Struct, frozen=True):
    """A breadth-first walk, so each note is met at its shortest distance."""

    direction: Direction
    depth: float
    edges_of: Follow
    distances: dict[Note, int]  # of everything in reach, however far; the subject is at 0
    reached_by: dict[Note, Citation]

    @property
    def shown(self) -> list[Note]:
        """Return the notes within the walk's depth, the subject included."""
        return [note for note, distance in self.distances.items() if distance <= self.depth]

    def count(self, steps: float) -> int:
        """Return how many notes are within `steps` of the subject, not counting the subject."""
        return sum(0 < distance <= steps for distance in self.distances.values())


class Neighbourhood(Struct, frozen=True):
    """A note, the walks from it, and its other edges."""

    subject: Note
    walks: list[Walk]
    others: dict[Direction, list[Citation]]  # the subject's own edges that no walk follows

    @property
    def notes(self) -> list[Note]:
        walked = [note for walk in self.walks for note in walk.shown]
        beside = [
            way.far_end(citation)
            for way, citations in self.others.items()
            for citation in citations
        ]
        return list(dict.fromkeys([self.subject, *walked, *beside]))

    @property
    def edges(self) -> list[Citation]:
        """Return the edges to show, one for each source, target and relation."""
        edges = [citation for citations in self.others.values() for citation in citations]
        for walk in self.walks:
            shown = dict.fromkeys(walk.shown)
            edges += [
                c
                for note in shown
                for c in walk.edges_of(note)
                if walk.direction.far_end(c) in shown
            ]
        return list({(c.source, c.target, c.relation): c for c in edges}.values())

    def reduced(self) -> "Neighbourhood":
        """Return the same notes without implied edges, at their distances along those left."""
        kept, walks = set(reduced(self.edges)), []
        for old in self.walks:
            edges = {note: [c for c in old.edges_of(note) if c in kept] for note in old.shown}
            walks.append(walk(self.subject, old.direction, math.inf, edges.__getitem__))
        return Neighbourhood(
            self.subject,
            walks,
            {way: [c for c in found if c in kept] for way, found in self.others.items()},
        )


def reduced(edges: list[Citation]) -> list[Citation]:
    """Return the edges without those that a longer chain implies: the transitive reduction.

    Only premises are reduced, or all edges if none is a premise. Cycles stay.
    """
    import networkx as nx

    pairs = {(c.source, c.target) for c in edges if c.premise}
    if not pairs:
        pairs = {(c.source, c.target) for c in edges}
    condensed = nx.condensation(nx.DiGraph(pairs))
    # What lies two steps or more below each note, as bits: nx.transitive_reduction walks anew from
    # every note, which takes seconds on a long chain.
    component, below, far = condensed.graph["mapping"], dict[int, int](), dict[int, int]()
    for node in reversed(list(nx.topological_sort(condensed))):
        far[node] = reduce(or_, (below[premise] for premise in condensed[node]), 0)
        below[node] = far[node] | sum(1 << premise for premise in condensed[node])
    implied = {(a, b) for a, b in pairs if far[component[a]] >> component[b] & 1}
    return [c for c in edges if (c.source, c.target) not in implied]


def neighbourhood(
    vault: Vault,
    subject: Note,
    directions: Collection[Direction] = tuple(Direction),
    depth: float | None = None,
    relations: Collection[str] | None = None,
) -> Neighbourhood:
    """Return the notes that premises lead to from `subject`, and the subject's other edges.

    If `relations` is given, follow only those, and add no other edges.
    """
    walks, others = [], {}
    for way in directions:
        steps = depth if depth is not None else _USUAL_DEPTH[way]
        walks.append(walk(subject, way, steps, follow(vault, way, relations)))
        if relations is None and steps:
            edges = vault.edges_from(subject) if way is Direction.OUT else vault.edges_to(subject)
            others[way] = [citation for citation in edges if not citation.premise]
    return Neighbourhood(subject, walks, others)


def walk(subject: Note, direction: Direction, depth: float, edges_of: Follow) -> Walk:
    """Visit every note in reach, breadth first. `depth` limits only which ones are shown."""
    distances, reached_by = {subject: 0}, {}
    waiting = deque([subject])
    while waiting:
        note = waiting.popleft()
        for citation in edges_of(note):
            if (other := direction.far_end(citation)) not in distances:
                distances[other], reached_by[other] = distances[note] + 1, citation
                waiting.append(other)
    return Walk(direction, depth, edges_of, distances, reached_by)
