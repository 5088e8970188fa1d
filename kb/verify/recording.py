"""Turning a note's results into evidence, and deciding when that replaces what is stored."""

import math
from dataclasses import replace
from datetime import date

import kb
from kb.evidence import Verdict
from kb.evidence.files import write_evidence
from kb.evidence.fingerprints import fingerprint
from kb.evidence.records import FORMAT, CheckResult, Evidence
from kb.evidence.store import assess, evidence_path
from kb.runner.jobs import MISSING_MODULE
from kb.vault import Note, Vault
from kb.verify.reports import CheckReport, Storage


def record(
    vault: Vault,
    note: Note,
    verdict: Verdict,
    checks: list[CheckReport],
    *,
    write: bool,
    stores_versions: bool,
) -> Storage:
    """Store a note's results if they should replace its evidence, and return what was done.

    Without `write`, only compare. With `stores_versions`, a change in the versions of Python or of
    libraries is by itself a reason to write.
    """
    assessment = assess(vault, note)
    fresh = assessment.evidence if assessment.fresh else None
    # A check that now finds its result in a cache still depends on what filled that cache.
    known_files = fresh.fingerprint.files if fresh else {}
    new = _evidence(note, verdict, checks, known_files)
    if verdict is not Verdict.REFUTED and any(c.error == MISSING_MODULE for c in new.checks):
        return Storage.MODULE_MISSING
    if fresh and _outcomes(fresh) == _outcomes(new) and _same_values(fresh, new):
        has_new_versions = stores_versions and fresh.versions != new.versions
        is_worth_writing = _inputs(fresh) != _inputs(new) or has_new_versions
        if not (write and is_worth_writing):
            return Storage.UNCHANGED
    if verdict in (Verdict.ERROR, Verdict.UNCHECKED) and assessment.verdict is Verdict.REFUTED:
        return Storage.REFUTATION_KEPT
    # A damaged file may hold a refutation too.
    if verdict is Verdict.UNCHECKED or (verdict is Verdict.ERROR and assessment.error):
        return Storage.NOT_STORED
    if not write:
        return Storage.OUTDATED
    write_evidence(vault.root, evidence_path(note), new)
    return Storage.WRITTEN


def _evidence(
    note: Note, verdict: Verdict, checks: list[CheckReport], known_files: dict[str, str]
) -> Evidence:
    """Build the evidence for a run. `known_files` are inputs to carry over from earlier runs."""
    runs = [check.run for check in checks]
    stated = {phrase: there for run in runs for phrase, there in run.stated.items()}
    files = known_files | {path: digest for run in runs for path, digest in run.files.items()}
    files.pop(evidence_path(note), None)
    versions = sorted(pair for run in runs for pair in run.versions.items())
    return Evidence(
        FORMAT,
        note.id,
        verdict,
        date.today(),
        kb.__version__,
        fingerprint(note, stated, files),
        [_without_lines(check.result) for check in checks],
        dict(versions),
    )


def _outcomes(evidence: Evidence) -> object:
    """Return the verdict and outcomes, for comparing new evidence with what is stored.

    Dates, and the last digits of floats on another machine, are no reason to touch the file.
    """
    outcomes = [(check.id, check.outcome, check.proof, check.assumes) for check in evidence.checks]
    return evidence.note, evidence.verdict, outcomes


def _same_values(stored: Evidence, new: Evidence) -> bool:
    """Return whether the reported values are the same, apart from floating-point noise.

    Another version of a library may give other numbers from the same code and data.
    """
    before, now = (
        [n or 0 for check in each.checks for v in check.values for n in (v.value, v.low, v.high)]
        for each in (stored, new)
    )
    return len(before) == len(now) and all(
        a == b if type(a) is int else math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-300)
        for a, b in zip(before, now, strict=True)
    )


def _inputs(evidence: Evidence) -> object:
    """Return what the evidence depends on, both tracked and untracked."""
    return evidence.fingerprint, [check.unseen for check in evidence.checks]


def _without_lines(result: CheckResult) -> CheckResult:
    return replace(
        result, assertions=[replace(assertion, line=0) for assertion in result.assertions]
    )
