"""The operations behind `kb promote`, `kb status`, `kb supersede` and `kb review`."""

from collections.abc import Iterable, Sequence
from typing import Literal

from kb.api.results import Attached, NoteRow, Result
from kb.api.writing import Proposal, WriteResult
from kb.edit.plan import Plan
from kb.edit.shared_ids import require_one
from kb.errors import KbError
from kb.status import changes
from kb.status.conditions import Readiness, next_step
from kb.status.premises import dependents
from kb.status.reviewing import stamp
from kb.vault import Note, Vault


class StatusChange(Result):
    id: str
    was: str | None
    status: str


class StatusResult(WriteResult):
    """`id` and `status` are of the note that was refused, or else of the first one named."""

    id: str
    status: str | None
    notes: list[StatusChange] = []  # none after a refusal
    unmet: list[str] = []  # why it was refused
    sign_off: list[str] = []  # the conditions that still need a person's sign-off
    next_step: str = ""  # after a refusal
    dependents: list[NoteRow] = []  # the notes that still rest on it, those in force first
    repointed: list[NoteRow] = []  # the notes that now rest on its successor

    readiness = Attached[Readiness]()  # only after a refusal

    @property
    def is_refused(self) -> bool:
        return not self.notes


class ReviewResult(WriteResult):
    id: str
    verdict: Literal["pass", "fail"]


def promote(
    vault: Vault,
    ids: Sequence[str],
    *,
    because: str | None = None,
    force: bool = False,
    to: str | None = None,
) -> Proposal[StatusResult]:
    """Put pending notes in force. If one does not meet its conditions, none is promoted."""
    if not ids:
        raise KbError("name at least one note to promote")
    plan, made = Plan(vault), []
    try:
        for note in dict.fromkeys(require_one(vault, id) for id in ids):
            status = changes.promote(vault, plan, note, because, force=force, to=to)
            made.append(StatusChange(note.id, note.status, status))
    except changes.NotReadyError as refusal:
        return _refusal(vault, refusal.readiness)
    return Proposal(plan, StatusResult(made[0].id, made[0].status, made))


def set_status(vault: Vault, id: str, status: str, *, because: str) -> Proposal[StatusResult]:
    """Change a note's status. To put it in force, it must meet its conditions."""
    plan, note = Plan(vault), require_one(vault, id)
    try:
        status = changes.change_status(vault, plan, note, status, because)
    except changes.NotReadyError as refusal:
        return _refusal(vault, refusal.readiness)
    return Proposal(plan, _result(note, status, [e.source for e in dependents(vault, note)], []))


def supersede(
    vault: Vault, old: str, new: str, *, because: str, repoint: bool = False
) -> Proposal[StatusResult]:
    """Retire one note in favour of another. With `repoint`, what rests on it moves over too."""
    plan, was, now = Plan(vault), require_one(vault, old), require_one(vault, new)
    status, repointed = changes.supersede(vault, plan, was, now, because, repoint=repoint)
    settled = {now, *repointed}
    resting = [edge.source for edge in dependents(vault, was) if edge.source not in settled]
    return Proposal(plan, _result(was, status, resting, repointed))


def review(
    vault: Vault,
    id: str,
    *,
    by: str,
    verdict: Literal["pass", "fail"] = "pass",
    remark: str | None = None,
) -> Proposal[ReviewResult]:
    """Stamp a note as reviewed. The stamp holds until the note or a premise changes."""
    if verdict not in ("pass", "fail"):
        raise KbError(f"a review's verdict is pass or fail, not {verdict}")
    plan, note = Plan(vault), require_one(vault, id)
    stamp(vault, plan, note, by, verdict, remark)
    return Proposal(plan, ReviewResult(note.id, verdict))


def _result(note: Note, status: str, resting: list[Note], repointed: list[Note]) -> StatusResult:
    change = StatusChange(note.id, note.status, status)
    return StatusResult(
        note.id, status, [change], dependents=_rows(resting), repointed=_rows(repointed)
    )


def _rows(notes: Iterable[Note]) -> list[NoteRow]:
    return list(map(NoteRow.of, sorted(dict.fromkeys(notes), key=lambda note: not note.in_force)))


def _refusal(vault: Vault, found: Readiness) -> Proposal[StatusResult]:
    result = StatusResult(
        found.note.id,
        found.note.status,
        unmet=list(map(str, found.obstacles)),
        sign_off=found.prose,
        next_step=next_step(found, vault),
    )
    result.readiness = found
    return Proposal(Plan(vault), result)
