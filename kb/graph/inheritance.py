"""What a note inherits through its premises, however far down. Worked out once for a vault."""

from collections import deque
from collections.abc import Callable
from enum import StrEnum

from kb.evidence.records import Verdict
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
    return {
        weakness: origins[note]
        for weakness, origins in vault.analysis(_origins).items()
        if note in origins
    }


def _origins(vault: Vault) -> dict[Weakness, dict[Note, Note]]:
    """Return, for each weakness, the notes that inherit it and the nearest note that has it."""
    dependents = vault.dependents
    found: dict[Weakness, dict[Note, Note]] = {}
    for weakness, has in _WEAKNESS_TESTS.items():
        origins = found[weakness] = {}
        waiting = deque(
            (note, note) for note in vault.notes if dependents(note) and has(note, vault)
        )
        while waiting:
            note, origin = waiting.popleft()
            for citation in dependents(note):
                if citation.source not in origins and standing_matters(vault, citation):
                    origins[citation.source] = origin
                    waiting.append((citation.source, origin))
    return found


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
