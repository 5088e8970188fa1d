"""The edges of a vault, followed forwards or backwards."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum

from kb.vault import Citation, Note, Vault


class Direction(StrEnum):
    OUT = "out"  # to what a note cites
    IN = "in"  # to what cites it

    def far_end(self, citation: Citation) -> Note:
        return citation.target if self is Direction.OUT else citation.source


Follow = Callable[[Note], list[Citation]]


def follow(vault: Vault, direction: Direction, relations: Collection[str] | None) -> Follow:
    """A function that gives a note's edges of these relations; with None, its premise edges."""
    if relations is None:
        if direction is Direction.OUT:
            return vault.premises
        dependents = vault.analysis(_dependents)
        return lambda note: dependents.get(note, [])

    def wanted(note: Note) -> list[Citation]:
        return [citation for citation in vault.citations(note) if citation.relation in relations]

    if direction is Direction.OUT:
        return wanted
    backwards = by_target(citation for note in vault.notes for citation in wanted(note))
    return lambda note: backwards.get(note, [])


def cited_by(vault: Vault, note: Note, *, keep_links: bool = True) -> list[Citation]:
    """Every edge that ends at `note`. One pass is quicker than an index, for one note.

    A caller that asks only once saves time and memory with `keep_links` off.
    """
    first: dict[tuple[Note, str], Citation] = {}
    for other in vault.notes:
        linked = vault.links(other).citations if other is not note else []
        for citation in vault.declared(other) + linked:
            if citation.target is note:
                first.setdefault((other, citation.relation), citation)
        if not keep_links:
            vault.forget_links(other)
    return list(first.values())


def _dependents(vault: Vault) -> dict[Note, list[Citation]]:
    return by_target(citation for note in vault.notes for citation in vault.premises(note))


def by_target(citations: Iterable[Citation]) -> dict[Note, list[Citation]]:
    found = defaultdict(list)
    for citation in citations:
        found[citation.target].append(citation)
    return dict(found)
