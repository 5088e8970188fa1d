"""Notes that rest on themselves."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from kb.vault import Note, Vault

Premises = dict[Note, list[Note]]

_MOST_TRIED = 100


def premise_cycles(vault: Vault, notes: Iterable[Note]) -> list[list[Note]]:
    """Return a short cycle for each strongly connected component that the notes are in or rest on.

    A cycle starts with an edge whose removal makes its whole component acyclic, if there is one.
    """
    premises = _premises(vault, notes)
    # Only a note that has premises and is one can lie on a cycle.
    inner = premises.keys() & {premise for found in premises.values() for premise in found}
    among = {note: [p for p in premises[note] if p in inner] for note in inner}
    return _cycles(premises) if _heights(among) is None else []


def premise_heights(vault: Vault) -> dict[Note, int] | None:
    """Return the length of the longest chain of premises below each note, or None for a cycle."""
    return _heights(_premises(vault, vault.notes))


def _premises(vault: Vault, notes: Iterable[Note]) -> Premises:
    """Return the premises of these notes and of all that they rest on, for those that have any."""
    found, waiting = {}, list(notes)
    seen = set(waiting)
    for note in waiting:
        if premises := [edge.target for edge in vault.field_edges(note) if edge.premise]:
            found[note] = premises
            waiting += [premise for premise in premises if premise not in seen]
            seen.update(premises)
    return found


def _heights(premises: Premises) -> dict[Note, int] | None:
    """Return each note's level in a topological sort, or None if there is a cycle."""
    heights: dict[Note, int] = {}
    sorter = TopologicalSorter(premises)
    try:
        sorter.prepare()
    except CycleError:
        return None
    height = 0
    while ready := sorter.get_ready():
        heights |= dict.fromkeys(ready, height)
        sorter.done(*ready)
        height += 1
    return heights


def _cycles(premises: Premises) -> list[list[Note]]:
    """Return a cycle in each strongly connected component, as `premise_cycles` describes."""
    import networkx as nx

    cycles = []
    edges = [(note, premise) for note in premises for premise in premises[note]]
    for notes in nx.strongly_connected_components(nx.DiGraph(edges)):
        ordered = sorted(notes, key=lambda note: note.path)
        component = {note: [p for p in premises.get(note, ()) if p in notes] for note in ordered}
        if not component[ordered[0]]:
            continue
        graph: nx.DiGraph[Note] = nx.DiGraph([(a, b) for a in component for b in component[a]])
        # A single wrong edge lies on every cycle, so any one cycle holds all the suspects.
        suspects = [(edge[0], edge[1]) for edge in nx.find_cycle(graph, ordered[0])]
        cycle_breakers = (
            (source, target)
            for source, target in suspects[:_MOST_TRIED]
            if _heights(component | {source: [p for p in component[source] if p is not target]})
        )
        source, target = next(cycle_breakers, suspects[0])
        cycles.append([source, *nx.shortest_path(graph, target, source)[:-1]])
    return cycles
