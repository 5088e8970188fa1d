"""The edges of a vault, followed forwards or backwards."""

from collections.abc import Callable, Collection
from enum import StrEnum

from kb.vault import Citation, Note, Vault


class Direction(StrEnum):
    OUT = "out"  # to what a note cites
    IN = "in"  # to what cites it

    def far_end(self, citation: Citation) -> Note:
        """Return the note that a citation leads to when it is followed in this direction."""
        return citation.target if self is Direction.OUT else citation.source


Follow = Callable[[Note], list[Citation]]


def follow(vault: Vault, direction: Direction, relations: Collection[str] | None) -> Follow:
    """Return a function that gives a note's edges of these relations, or else of premises."""
    if relations is None:
        return vault.premises if direction is Direction.OUT else vault.dependents
    edges_of = vault.edges_from if direction is Direction.OUT else vault.edges_to
    return lambda note: [edge for name in dict.fromkeys(relations) for edge in edges_of(note, name)]
