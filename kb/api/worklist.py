"""The operation behind `kb next`."""

from kb.api.results import Attached, NoteRow, Result, ids_of
from kb.status.conditions import Readiness
from kb.status.worklist import worklist as find_work
from kb.vault import Note, Vault


class PendingRow(NoteRow):
    unmet: list[str]
    sign_off: list[str]  # the conditions that only a person can judge

    readiness = Attached[Readiness]()


class BlockerRow(NoteRow):
    blocks: list[str]  # the notes that would meet every rule if this one were settled
    blocks_with_others: list[str]

    blocked_notes = Attached[list[Note]]()  # of both lists


class StaleRow(NoteRow):
    changes: list[str]


class UnsoundRow(NoteRow):
    reasons: list[str]


class WorklistResult(Result):
    ready: list[PendingRow]
    sign_off: list[PendingRow]
    blocked: list[PendingRow]  # the nearest to ready first
    blockers: list[BlockerRow]
    stale_evidence: list[StaleRow]
    stale_reviews: list[StaleRow]
    unsound: list[UnsoundRow]  # in force, though something now speaks against them


def worklist(vault: Vault) -> WorklistResult:
    """Return what can be promoted now, what holds back the rest, and what has gone stale."""
    work = find_work(vault)
    return WorklistResult(
        ready=list(map(_pending, work.ready)),
        sign_off=list(map(_pending, work.sign_off)),
        blocked=list(map(_pending, work.blocked)),
        blockers=[_blocker(*blocker) for blocker in work.blockers],
        stale_evidence=[StaleRow.of(n, changes=why) for n, why in work.stale_evidence.items()],
        stale_reviews=[StaleRow.of(n, changes=why) for n, why in work.stale_reviews.items()],
        unsound=[UnsoundRow.of(note, reasons=why) for note, why in work.unsound.items()],
    )


def _pending(found: Readiness) -> PendingRow:
    row = PendingRow.of(found.note, unmet=list(map(str, found.obstacles)), sign_off=found.prose)
    row.readiness = found
    return row


def _blocker(note: Note, alone: list[Note], with_others: list[Note]) -> BlockerRow:
    row = BlockerRow.of(note, blocks=ids_of(alone), blocks_with_others=ids_of(with_others))
    row.blocked_notes = alone + with_others
    return row
