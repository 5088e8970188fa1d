"""Which notes a picture shows, in which column, and in which order.

A note's column is its shortest distance from the subject. A general layout engine would choose
columns of its own, so only the order within each is left to find.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import Any

import networkx as nx

from kb.graph.export import Graph
from kb.vault import MENTIONS, Standing

TALLEST = 20
_SMALL = 12  # in a picture of more notes, mentions would bury the premises
_MOST_OF_A_VAULT = 60
_WIDEST = 40
_SWEEPS = 8
_MOST_EDGES_COMPARED = 600


@dataclass
class Columns:
    """The ids in each column, from left to right. What a note cites stands to its left."""

    columns: list[list[str]]
    left_out: list[list[str]]  # for each column, the notes that do not fit in it
    not_drawn: Counter[str] = field(default_factory=Counter)  # other notes, by the reason


def arrange(graph: Graph, subject: str | None, *, show_all: bool) -> Columns:
    """Return the columns of a picture around `subject`, or of the whole vault without one."""
    not_drawn: Counter[str] = Counter()
    if subject:
        ranked = _subject_columns(graph, subject, show_all, not_drawn)
    else:
        ranked = _vault_columns(graph, show_all, not_drawn)
    found = Columns([shown for shown, _ in ranked], [hidden for _, hidden in ranked], +not_drawn)
    _reduce_crossings(graph, found.columns)
    return found


def _split(graph: Graph, ids: list[str], show_all: bool) -> tuple[list[str], list[str]]:
    """Return the notes to show and to leave out. Those in force and best connected are shown."""
    if show_all or len(ids) <= TALLEST + 1:
        return ids, []
    ordered = sorted(
        ids,
        key=lambda id: (
            graph.nodes[id]["standing"] is not Standing.IN_FORCE,
            -graph.degree(id),
            id,
        ),
    )
    return ordered[:TALLEST], ordered[TALLEST:]


def _subject_columns(
    graph: Graph, subject: str, show_all: bool, not_drawn: Counter[str]
) -> list[tuple[list[str], list[str]]]:
    """Return the shown and the left-out notes of each column, and count others in `not_drawn`."""
    stated = {
        end for *ends, relation in graph.edges(keys=True) if relation != MENTIONS for end in ends
    }
    mentioned = set(graph) - stated - {subject}
    if stated and len(graph) > _SMALL and not show_all:
        not_drawn["linked only in prose"] = len(mentioned)
    else:
        mentioned = set()
    by_column = _by_distance(graph, subject, mentioned)
    ranked = {0: ([subject], list[str]())}
    for column in sorted(by_column.keys() - {0}, key=abs):
        if abs(column) > _WIDEST and not show_all:
            not_drawn["farther away"] += len(by_column[column])
            continue
        nearer = set(ranked[column - (1 if column > 0 else -1)][0])
        attached = [
            id for id in by_column[column] if not nearer.isdisjoint(nx.all_neighbors(graph, id))
        ]
        shown, hidden = _split(graph, attached, show_all)
        ranked[column] = shown, hidden + sorted(set(by_column[column]) - set(attached))
    return [ranked[column] for column in sorted(ranked)]


def _strength(edge: dict[str, Any]) -> int:
    """Return 2 for a premise, 1 for any other field, and 0 for a mention in prose."""
    strength = 0 if edge["relation"] == MENTIONS else 1
    return strength + 1 if edge["premise"] else strength


def _by_distance(graph: Graph, subject: str, skipped: set[str]) -> dict[int, list[str]]:
    """Return the notes at each distance from the subject, which is negative for what it cites.

    A note may lie on both sides. Its strongest relation decides: a premise, then any field.
    """
    placed, by_column = {subject, *skipped}, {0: [subject]}
    for strength in 2, 1, 0:
        for step, neighbours in (-1, graph.succ), (1, graph.pred):
            frontier, column = [subject], 0
            while frontier:
                reached = (
                    other
                    for id in frontier
                    for other, edges in neighbours[id].items()
                    if any(_strength(edge) >= strength for edge in edges.values())
                )
                frontier = [id for id in dict.fromkeys(reached) if id not in placed]
                column += step
                placed.update(frontier)
                if frontier:
                    by_column.setdefault(column, []).extend(frontier)
    return by_column


def _vault_columns(
    graph: Graph, show_all: bool, not_drawn: Counter[str]
) -> list[tuple[list[str], list[str]]]:
    """Return columns in which each note stands to the right of all that it rests on."""
    kept = sorted(graph, key=lambda id: (-graph.degree(id), id))
    if not show_all:
        kept = kept[:_MOST_OF_A_VAULT]
    not_drawn["less connected"] = len(graph) - len(kept)
    among = [(a, b, edge["premise"]) for a, b, edge in graph.subgraph(kept).edges(data=True)]
    order: nx.DiGraph[str] = nx.DiGraph()
    order.add_nodes_from(kept)
    order.add_edges_from(
        [(b, a) for a, b, premise in among if premise] or [(b, a) for a, b, _ in among]
    )
    condensed = nx.condensation(order)
    layers = (
        [id for component in layer for id in sorted(condensed.nodes[component]["members"])]
        for layer in nx.topological_generations(condensed)
    )
    return [_split(graph, layer, show_all) for layer in layers]


def _reduce_crossings(graph: Graph, columns: list[list[str]]) -> None:
    """Reorder each column in place so that fewer edges cross, by the barycentre method.

    It sweeps to and fro, moves each note to its neighbours' mean height, and keeps the best order.
    """
    column_of = {id: index for index, column in enumerate(columns) for id in column}
    neighbours = {
        id: [
            o
            for o in dict.fromkeys(nx.all_neighbors(graph, id))
            if abs(column_of.get(o, -9) - at) == 1
        ]
        for id, at in column_of.items()
    }
    edges = [
        (id, other)
        for id, others in neighbours.items()
        for other in others
        if column_of[other] > column_of[id]
    ]

    def heights() -> dict[str, float]:
        return {id: row - len(column) / 2 for column in columns for row, id in enumerate(column)}

    def crossings() -> int:
        y = heights()
        pairs = combinations(edges[:_MOST_EDGES_COMPARED], 2)
        return sum(
            column_of[a] == column_of[c] and (y[a] - y[c]) * (y[b] - y[d]) < 0
            for (a, b), (c, d) in pairs
        )

    best, fewest = [list(column) for column in columns], crossings()
    if not fewest:
        return
    for sweep in range(_SWEEPS):
        y = heights()
        in_sweep_order = columns if sweep % 2 else columns[::-1]
        for column in in_sweep_order:
            column.sort(key=lambda id: fmean([y[other] for other in neighbours[id]] or [y[id]]))
            y |= {id: row - len(column) / 2 for row, id in enumerate(column)}
        if (count := crossings()) < fewest:
            best, fewest = [list(column) for column in columns], count
    columns[:] = best
