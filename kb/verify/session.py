"""One run of `kb verify`: from selected checks to a report on each note."""

import hashlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from kb.evidence import Verdict
from kb.evidence.claims import claims_of, prose_of, sub_claims, unknown_claims
from kb.evidence.fingerprints import alpha_of
from kb.evidence.records import CheckResult, are_all_theorems, uses_alpha
from kb.evidence.store import assess, blocking_faults
from kb.evidence.verdicts import outcome_of, unchecked_claims, verdict
from kb.expect.results import ALPHA, Outcome
from kb.parse.records import Block, Role
from kb.parse.sizes import read_seconds, read_size
from kb.runner.jobs import Failure, Job, Run
from kb.vault import Note, Vault
from kb.vault.pool import usable_cores
from kb.verify.interpreters import Interpreter, choose
from kb.verify.recording import record
from kb.verify.reports import CheckReport, NoteReport, Storage
from kb.verify.selection import Selected


@dataclass(frozen=True)
class Options:
    """The settings of one run."""

    seed: int | None = None  # gives other random draws than usual, so nothing is stored
    write: bool = True
    jobs: int | None = None
    scheduler: str | None = None
    python: str | None = None  # as --python gives it
    stores_versions: bool = False  # write evidence even if only library versions changed


def interpreter_for(vault: Vault, options: Options) -> Interpreter | None:
    """Return the Python to run checks in, or None on a cluster, where each worker has its own."""
    if options.scheduler:
        return None
    return choose(vault.root, options.python, vault.config.verify.python)


def verify(
    vault: Vault,
    selection: Sequence[Selected],
    options: Options,
    interpreter: Interpreter | None,
    on_check: Callable[[], object] = lambda: None,
) -> Generator[NoteReport, None, None]:
    """Run the selected checks, store their evidence, and yield a report on each note.

    Reports come in the order of `selection`, each as soon as its checks have ended.
    """
    for selected in selection:
        if (error := assess(vault, selected.note).error) and error.newer:
            raise error
    jobs = [
        _job(vault, selected.note, block, options.seed)
        for selected in selection
        for block in selected.blocks
    ]
    with closing(_run(jobs, options, interpreter)) as finished:
        runs = _in_order(finished, on_check)
        pending = iter(jobs)
        for selected in selection:
            checks = [
                _check_report(selected.note, block, next(pending), next(runs))
                for block in selected.blocks
            ]
            yield _note_report(
                vault, selected, checks + list(_faults_as_errors(vault, selected.note)), options
            )


def seed_for(check_id: str, other: int | None = None) -> int:
    """Return a check's random seed. `other` is the user's own seed, if any.

    It comes from the check's id, so that moving or renaming its note changes no draw.
    """
    key = check_id if other is None else f"{check_id} {other}"
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4])


def _job(vault: Vault, note: Note, block: Block, seed: int | None) -> Job:
    """Build the job that runs one block after the note's setup blocks."""
    limits = vault.config.verify
    setup = [other for other in note.parsed.blocks if other.role is Role.SETUP]
    return Job(
        root=str(vault.root),
        path=note.path,
        id=block.id,
        line=block.line,
        blocks=[(each.line, each.code) for each in (*setup, block)],
        exhaustive=block.exhaustive,
        reads=list(block.reads),
        prose=prose_of(note),
        seed=seed_for(block.id, seed),
        seconds=block.seconds or read_seconds(str(limits.timeout)),
        memory=block.memory or read_size(limits.memory),
        alpha=alpha_of(block, note, vault.config),
    )


def _run(
    jobs: Sequence[Job], options: Options, interpreter: Interpreter | None
) -> Generator[tuple[int, Run], None, None]:
    """Run the jobs locally, or on the cluster if there is no interpreter."""
    if interpreter is None:
        from kb.verify.cluster import run_on_cluster

        return run_on_cluster(jobs, str(options.scheduler), options.python)
    from kb.verify.workers import run_locally

    return run_locally(jobs, interpreter, options.jobs or usable_cores())


def _in_order(finished: Iterator[tuple[int, Run]], on_check: Callable[[], object]) -> Iterator[Run]:
    """Yield the runs in the order of their jobs, and call `on_check` as each one ends."""
    early: dict[int, Run] = {}
    due = 0
    for index, run in finished:
        on_check()
        early[index] = run
        while due in early:
            yield early.pop(due)
            due += 1


def _check_report(note: Note, block: Block, job: Job, run: Run) -> CheckReport:
    """Work out a check's result from its run."""
    outcome = outcome_of(block.role, run.assertions, failed=run.failure is not None)
    covers_every_case = block.exhaustive or are_all_theorems(run.assertions)
    values = run.values if block.role is Role.CHECK else []  # a control is false on purpose
    result = CheckResult(
        id=block.id,
        role=block.role,
        outcome=outcome,
        assertions=run.assertions,
        claims=claims_of(block, note.parsed),
        method=block.method,
        seed=job.seed,
        proof=covers_every_case and outcome is Outcome.HOLDS and not run.no_proof,
        error=run.failure.kind if run.failure else "",
        plots=run.plots,
        unseen=run.unseen,
        alpha=job.alpha if uses_alpha(run.assertions, values) else ALPHA,
        assumes=run.assumes,
        values=values,
    )
    return CheckReport(result, run, block.line)


def _faults_as_errors(vault: Vault, note: Note) -> Iterator[CheckReport]:
    """Yield each fault outside the checks that prevents a verdict, as a check that had an error."""
    parsed = note.parsed
    in_code = {
        line for b in parsed.blocks for line in range(b.line + 1, b.line + b.code.count("\n") + 2)
    }
    found = [
        Failure(f.kind, f.message, f.span.line)
        for f in blocking_faults(note)
        if f.span.line not in in_code
    ]
    found += [
        Failure("bad-check", message, block.line) for block, message, _ in unknown_claims(parsed)
    ]
    if original := vault.names.original_of(note):
        found.append(Failure("duplicate-id", f"{original.path} also has the id {note.id}", 1))
    for failure in found:
        result = CheckResult(failure.kind, Role.CHECK, Outcome.ERROR, [], error=failure.kind)
        yield CheckReport(result, Run(failure=failure), failure.line)


def _note_report(
    vault: Vault, selected: Selected, checks: list[CheckReport], options: Options
) -> NoteReport:
    """Work out a note's verdict, and store its evidence if the run was a full and usual one."""
    note, results = selected.note, [check.result for check in checks]
    claims = sub_claims(note.parsed)
    found = verdict(results, claims)
    if not selected.whole:  # some of the checks can refute a claim, but cannot bear it out
        if not all(result.as_intended for result in results) and found is Verdict.UNCHECKED:
            found = Verdict.UNDETERMINED
        elif found in (Verdict.PROVED, Verdict.SUPPORTED, Verdict.UNCHECKED):
            found = Verdict.PARTIAL
    storable = selected.whole and options.seed is None and not vault.names.original_of(note)
    storage = Storage.NOT_STORED
    if storable:
        storage = record(
            vault, note, found, checks, write=options.write, stores_versions=options.stores_versions
        )
    missing = unchecked_claims(results, claims) if selected.whole else []
    return NoteReport(note, found, checks, missing, selected.whole, storage)
