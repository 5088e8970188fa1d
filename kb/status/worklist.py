"""What can be promoted now, and what holds back the rest."""

from typing import NamedTuple

from msgspec import Struct

from kb.evidence import Verdict
from kb.evidence.premises import refuted_premises
from kb.evidence.reviews import FIELD as REVIEW_FIELD
from kb.evidence.reviews import current_review_failure, review_changes
from kb.evidence.store import assess, may_have_evidence
from kb.status.conditions import FIELD, Readiness, readiness
from kb.vault import Note, Standing, Vault
from kb.vault.relations import premises_that_are


class Blocker(NamedTuple):
    """A note that keeps pending notes from being promoted, alone or with others."""

    note: Note
    alone: list[Note]  # those that would be clear of every rule if this one note were settled
    with_others: list[Note]


class Worklist(Struct, frozen=True):
    """The pending notes by readiness, and the notes that need another look."""

    ready: list[Readiness]
    sign_off: list[Readiness]
    blocked: list[Readiness]  # the nearest to ready first
    blockers: list[Blocker]
    stale_evidence: dict[Note, list[str]]
    stale_reviews: dict[Note, list[str]]
    unsound: dict[Note, list[str]]  # in force, though something now speaks against them


def worklist(vault: Vault) -> Worklist:
    """Return the vault's worklist. Pending notes are in it only if they have conditions.

    Any note that is not retired is listed if its evidence or its review is stale.
    """
    waiting = [
        readiness(vault, note)
        for note in vault.matching(standing=Standing.PENDING)
        if note.kind and (note.parsed.items(FIELD) or note.kind.promote_when)
    ]
    blocked = sorted(
        (found for found in waiting if found.obstacles), key=lambda found: len(found.obstacles)
    )
    verified = [note for note in vault.notes if may_have_evidence(vault, note)]
    reviewed = vault.matching(field=REVIEW_FIELD)
    # Only these can have an objection, and they are few.
    doubtful = (*vault.matching(standing=Standing.RETIRED), *verified)
    suspects = {edge.source for note in doubtful for edge in vault.field_edges_to(note)}
    in_force = sorted(
        (n for n in {*suspects, *verified, *reviewed} if n.in_force), key=lambda n: n.path
    )
    return Worklist(
        ready=[found for found in waiting if not found.obstacles and not found.prose],
        sign_off=[found for found in waiting if not found.obstacles and found.prose],
        blocked=blocked,
        blockers=_blockers(blocked),
        stale_evidence={
            n: changes for n in verified if not n.retired and (changes := assess(vault, n).changes)
        },
        stale_reviews={
            n: changes for n in reviewed if not n.retired and (changes := review_changes(vault, n))
        },
        unsound={note: found for note in in_force if (found := _objections(vault, note))},
    )


def _objections(vault: Vault, note: Note) -> list[str]:
    """Return a phrase for each thing that speaks against keeping a note in force."""
    retired = (c.target for c in premises_that_are(vault, Standing.RETIRED, note))
    found = [f"rests on {premise.id}, which is {premise.status}" for premise in retired]
    refuted = (citation.target for citation in refuted_premises(vault, note))
    found += [f"rests on {premise.id}, which its evidence refutes" for premise in refuted]
    if assess(vault, note).verdict is Verdict.REFUTED:
        found.append("its evidence refutes it")
    if failure := current_review_failure(vault, note):
        found.append(failure)
    return found


def _blockers(blocked: list[Readiness]) -> list[Blocker]:
    """Return the notes that hold back the blocked ones, first those that would free the most."""
    blockers: dict[Note, Blocker] = {}
    for found in blocked:
        enough = [
            set(s.notes) if s.any_will_do or len(s.notes) == 1 else set() for s in found.obstacles
        ]
        sufficient = set.intersection(*enough)
        involved = (note for shortfall in found.obstacles for note in shortfall.notes)
        for note in dict.fromkeys(involved):
            blocker = blockers.setdefault(note, Blocker(note, [], []))
            if note in sufficient:
                blocker.alone.append(found.note)
            else:
                blocker.with_others.append(found.note)
    return sorted(
        blockers.values(),
        key=lambda blocker: (-len(blocker.alone), -len(blocker.with_others), blocker.note.path),
    )
