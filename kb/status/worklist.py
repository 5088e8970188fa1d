"""What can be promoted now, and what holds back the rest."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from kb.evidence.premises import refuted_premises
from kb.evidence.records import Verdict
from kb.evidence.reviews import review_changes, standing_failure
from kb.evidence.store import assess
from kb.status.conditions import FIELD, Readiness, readiness
from kb.vault import Note, Standing, Vault
from kb.vault.relations import premises_that_are


class Blocker(NamedTuple):
    note: Note
    alone: list[Note]  # those that would be clear of every rule if this one note were settled
    with_others: list[Note]


@dataclass(frozen=True)
class Worklist:
    ready: list[Readiness]
    sign_off: list[Readiness]
    blocked: list[Readiness]  # the nearest to ready first
    blockers: list[Blocker]
    stale_evidence: dict[Note, list[str]]
    stale_reviews: dict[Note, list[str]]
    unsound: dict[Note, list[str]]  # in force, though something now speaks against them


def worklist(vault: Vault) -> Worklist:
    """Of the pending notes that have conditions."""
    waiting = [
        readiness(vault, note)
        for note in vault.matching(standing=Standing.PENDING)
        if note.kind and (note.parsed.items(FIELD) or note.kind.promote_when)
    ]
    blocked = sorted(
        (found for found in waiting if found.obstacles), key=lambda found: len(found.obstacles)
    )
    current = [note for note in vault.notes if not note.retired]
    return Worklist(
        ready=[found for found in waiting if not found.obstacles and not found.prose],
        sign_off=[found for found in waiting if not found.obstacles and found.prose],
        blocked=blocked,
        blockers=_blockers(blocked),
        stale_evidence={
            note: changes for note in current if (changes := assess(vault, note).changes)
        },
        stale_reviews={
            note: changes for note in current if (changes := review_changes(vault, note))
        },
        unsound={n: found for n in current if n.in_force and (found := _objections(vault, n))},
    )


def _objections(vault: Vault, note: Note) -> list[str]:
    retired = (c.target for c in premises_that_are(vault, Standing.RETIRED, note))
    found = [f"rests on {premise.id}, which is {premise.status}" for premise in retired]
    refuted = (citation.target for citation in refuted_premises(vault, note))
    found += [f"rests on {premise.id}, which its evidence refutes" for premise in refuted]
    if assess(vault, note).verdict is Verdict.REFUTED:
        found.append("its evidence refutes it")
    return found + list(filter(None, [standing_failure(vault, note)]))


def _blockers(blocked: list[Readiness]) -> list[Blocker]:
    held: dict[Note, tuple[list[Note], list[Note]]] = defaultdict(lambda: ([], []))
    for found in blocked:
        enough = [
            set(s.notes) if s.any_will_do or len(s.notes) == 1 else set() for s in found.obstacles
        ]
        sufficient = set.intersection(*enough)
        for note in dict.fromkeys(
            note for shortfall in found.obstacles for note in shortfall.notes
        ):
            held[note][note not in sufficient].append(found.note)
    blockers = [Blocker(note, *lists) for note, lists in held.items()]
    return sorted(
        blockers,
        key=lambda blocker: (-len(blocker.alone), -len(blocker.with_others), blocker.note.path),
    )
