"""What a note inherits through its premises, however far down."""

from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum
from functools import cache, partial
from heapq import heapify, heappop, heappush

from kb.evidence import Verdict
from kb.evidence.store import assess
from kb.graph.cycles import premise_heights
from kb.vault import Note, Vault
from kb.vault.field_values import value_that_meets
from kb.vault.relations import standing_matters


class Weakness(StrEnum):
    """A state of a note that also weakens every note that rests on it."""

    UNPROVED = "unproved"
    PENDING = "pending"
    RETIRED = "retired"
    REFUTED = "refuted"


def is_unproved(note: Note, vault: Vault) -> bool:
    """Return whether the note meets its kind's `unproved_when` condition."""
    return (
        note.kind is not None and value_that_meets(vault, note, note.kind.unproved_when) is not None
    )


_WEAKNESS_TESTS: dict[Weakness, Callable[[Note, Vault], bool]] = {
    Weakness.UNPROVED: is_unproved,
    Weakness.PENDING: lambda note, _: note.pending,
    Weakness.RETIRED: lambda note, _: note.retired,
    Weakness.REFUTED: lambda note, vault: assess(vault, note).verdict is Verdict.REFUTED,
}


def inherited(vault: Vault, note: Note) -> dict[Weakness, Note]:
    """Return each weakness among the note's premises, however deep, and its nearest source."""
    return vault.analysis(_Inheritance).of(note)


class _Inheritance:
    """What the notes of one vault inherit. Only the premises below those asked about are read."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        # For each weakness below a note: the steps to its nearest source, and that source's path.
        self._below: dict[Note, dict[Weakness, tuple[int, str]]] = {}
        self._own = cache(partial(_own_weaknesses, vault))

    def of(self, note: Note) -> dict[Weakness, Note]:
        if note not in self._below:
            self._work_out(note)
        below = self._below[note]
        return (
            {w: self._vault.at(below[w][1]) for w in _WEAKNESS_TESTS if w in below} if below else {}
        )

    def _work_out(self, top: Note) -> None:
        """Find the notes below `top` that are new, and pass weaknesses up them, nearest first."""
        vault, below = self._vault, self._below
        new, citers = [top], defaultdict(list)
        passing: list[tuple[int, str, Weakness, str]] = []
        below[top] = {}
        for note in new:
            for edge in vault.premises(note):
                if not standing_matters(vault, edge):
                    continue
                if (premise := edge.target) not in below:
                    below[premise] = {}
                    new.append(premise)
                citers[premise.path].append(note.path)
                passing += [
                    (1, premise.path, weakness, note.path) for weakness in self._own(premise)
                ]
                passing += [
                    (n + 1, origin, w, note.path) for w, (n, origin) in below[premise].items()
                ]
        heapify(passing)
        while passing:
            steps, origin, weakness, path = heappop(passing)
            if weakness not in (found := below[vault.at(path)]):
                found[weakness] = steps, origin
                for citer in citers[path]:
                    heappush(passing, (steps + 1, origin, weakness, citer))


def _own_weaknesses(vault: Vault, note: Note) -> list[Weakness]:
    return [weakness for weakness, has in _WEAKNESS_TESTS.items() if has(note, vault)]


def rests_on(vault: Vault, note: Note, other: Note) -> bool:
    """Return whether `note` rests on `other`, directly or through any chain of premises.

    Only a note higher than `other` (see `premise_heights`) can lead to it, which prunes the search.
    """
    heights = vault.analysis(premise_heights)
    seen, waiting = {note}, [note]
    while waiting:
        for citation in vault.premises(waiting.pop()):
            premise = citation.target
            if premise is other:
                return True
            if premise not in seen and (
                heights is None or heights[premise] > heights.get(other, 0)
            ):
                seen.add(premise)
                waiting.append(premise)
    return False
