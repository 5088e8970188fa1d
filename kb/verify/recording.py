"""A note's results as evidence, and when that replaces what is stored."""

from datetime import date

from msgspec.structs import replace

import kb
from kb.evidence.fingerprints import fingerprint
from kb.evidence.records import FORMAT, CheckResult, Evidence, Verdict
from kb.evidence.store import assess, write_evidence
from kb.vault import Note, Vault
from kb.verify.reports import CheckReport, Storage


def record(
    vault: Vault, note: Note, verdict: Verdict, checks: list[CheckReport], *, write: bool
) -> Storage:
    stated = {phrase: there for check in checks for phrase, there in check.run.stated.items()}
    files = {path: digest for check in checks for path, digest in check.run.files.items()}
    results = [_without_lines(check.result) for check in checks]
    new = Evidence(
        FORMAT,
        note.id,
        verdict,
        date.today(),
        kb.__version__,
        fingerprint(note, stated, files),
        results,
    )
    assessment = assess(vault, note)
    stored = assessment.evidence
    if stored and _gist(stored) == _gist(new):
        return Storage.UNCHANGED
    if verdict in (Verdict.ERROR, Verdict.UNCHECKED) and assessment.verdict is Verdict.REFUTED:
        return Storage.REFUTATION_KEPT
    # A damaged file may hold a refutation too.
    if verdict is Verdict.UNCHECKED or (verdict is Verdict.ERROR and assessment.error):
        return Storage.NOT_STORED
    if not write:
        return Storage.OUTDATED
    write_evidence(vault.root, note, new)
    return Storage.WRITTEN


def _gist(evidence: Evidence) -> object:
    """Dates, and the last digits of floats on another machine, are no reason to touch the file."""
    outcomes = [(check.id, check.outcome, check.proof) for check in evidence.checks]
    return evidence.note, evidence.verdict, evidence.fingerprint, outcomes


def _without_lines(result: CheckResult) -> CheckResult:
    return replace(
        result, assertions=[replace(assertion, line=0) for assertion in result.assertions]
    )
