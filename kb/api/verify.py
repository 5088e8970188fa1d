"""The operation behind `kb verify`. It is the only one that runs a vault's code."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import count
from typing import Any

from kb.api.results import Attached, Result, require_at_least
from kb.errors import KbError
from kb.evidence import Verdict
from kb.evidence.records import CheckResult
from kb.expect.results import Assertion, Outcome, Plot, Value
from kb.parse.records import Role
from kb.runner.jobs import Failure
from kb.vault import Note, Vault
from kb.verify import session
from kb.verify.interpreters import Interpreter
from kb.verify.reports import CheckReport, NoteReport, Storage
from kb.verify.selection import Shard, select


class CheckRow(Result):
    """What the evidence stores of a check, and what only this run can tell."""

    id: str
    role: Role
    outcome: Outcome
    assertions: list[Assertion]
    claims: list[str]
    method: str
    seed: int | None
    proof: bool
    plots: list[Plot]
    unseen: list[str]
    alpha: float
    assumes: list[str]
    values: list[Value]
    error: Failure | None
    line: int
    seconds: float
    no_proof: str
    reruns: int
    output: str

    result = Attached[CheckResult]()


class VerifiedRow(Result):
    id: str
    path: str
    verdict: Verdict
    whole: bool  # every check of the note was run
    evidence: Storage
    unchecked_claims: list[str]
    checks: list[CheckRow]

    note = Attached[Note]()


class VerifyResult(Result):
    python: str | None  # the interpreter's path; None on a cluster
    notes: list[VerifiedRow]
    failed: list[str]  # the ids of the notes that make the run fail

    reports = Attached[list[NoteReport]]()
    interpreter = Attached[Interpreter | None]()


def verify(
    vault: Vault,
    names: Sequence[str] = (),
    *,
    stale: bool = False,
    store: bool = True,
    strict: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    shard: str | None = None,
    python: str | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    on_report: Callable[[NoteReport], object] = lambda report: None,
) -> VerifyResult:
    """Run the checks of these notes, or of all. A name may also be one check: `NOTE:CHECK`.

    `on_progress` hears how many checks have ended, and `on_report` of each note, in order.
    """
    require_at_least(1, "jobs", jobs)
    options = session.Options(seed, store, jobs, scheduler, python, stores_versions=stale)
    share = _read_shard(shard) if shard else None
    interpreter = session.interpreter_for(vault, options)
    selection = select(vault, names, stale=stale, shard=share, interpreter=interpreter)
    total, done, reports = sum(len(selected.blocks) for selected in selection), count(1), []
    on_progress(0, total)
    running = session.verify(
        vault, selection, options, interpreter, lambda: on_progress(next(done), total)
    )
    with closing(running):
        for report in running:
            reports.append(report)
            on_report(report)
    result = VerifyResult(
        python=interpreter.path if interpreter else None,
        notes=list(map(_note_row, reports)),
        failed=[report.note.id for report in reports if report.fails(strict=strict)],
    )
    result.reports, result.interpreter = reports, interpreter
    return result


def _read_shard(text: str) -> Shard:
    match = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise KbError(f"--shard takes K/N with K from 1 to N, such as 2/8, not {text}")
    return Shard(int(match[1]), int(match[2]))


def _note_row(report: NoteReport) -> VerifiedRow:
    note, checks = report.note, list(map(_check_row, report.checks))
    row = VerifiedRow(
        note.id,
        note.path,
        report.verdict,
        report.whole,
        report.storage,
        report.unchecked_claims,
        checks,
    )
    row.note = note
    return row


def _check_row(check: CheckReport) -> CheckRow:
    run = check.run
    stored: dict[str, Any] = vars(check.result) | {"error": run.failure}
    row = CheckRow(
        **stored,
        line=check.line,
        seconds=round(run.seconds, 4),
        no_proof=run.no_proof,
        reruns=run.reruns,
        output=run.output,
    )
    row.result = check.result
    return row
