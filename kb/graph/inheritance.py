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
    UNPROVED = "unproved"
    PENDING = "pending"
    RETIRED = "retired"
    REFUTED = "refuted"


def is_unproved(note: Note, vault: Vault) -> bool:
    return (
        note.kind is not None and value_that_meets(vault, note, note.kind.unproved_when) is not None
    )


_HAS: dict[Weakness, Callable[[Note, Vault], bool]] = {
    Weakness.UNPROVED: is_unproved,
    Weakness.PENDING: lambda note, _: note.pending,
    Weakness.RETIRED: lambda note, _: note.retired,
    Weakness.REFUTED: lambda note, vault: assess(vault, note).verdict is Verdict.REFUTED,
}


def inherited(vault: Vault, note: Note) -> dict[Weakness, Note]:
    """Each weakness that lies below the note, with the nearest note that has it."""
    return {
        weakness: origins[note]
        for weakness, origins in vault.analysis(_origins).items()
        if note in origins
    }


def _origins(vault: Vault) -> dict[Weakness, dict[Note, Note]]:
    dependents = vault.dependents
    found: dict[Weakness, dict[Note, Note]] = {}
    for weakness, has in _HAS.items():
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
    """However far. Only a note higher than `other` can lead to it, which keeps this short."""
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
