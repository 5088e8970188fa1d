"""What a run of `kb verify` found."""

from enum import StrEnum

from msgspec import Struct

from kb.evidence import Verdict
from kb.evidence.records import CheckResult
from kb.runner.jobs import Run
from kb.vault import Note


class Storage(StrEnum):
    """What became of a note's evidence file."""

    UNCHANGED = "unchanged"
    WRITTEN = "written"
    OUTDATED = "outdated"  # it would be written, but the run only compares
    REFUTATION_KEPT = "refutation-kept"
    MODULE_MISSING = "module-missing"  # which says nothing about the claim
    NOT_STORED = "not-stored"


class CheckReport(Struct, frozen=True):
    """One check's result, the run that gave it, and its line in the note."""

    result: CheckResult
    run: Run
    line: int


class NoteReport(Struct, frozen=True):
    """One note's verdict, and the results of its checks."""

    note: Note
    verdict: Verdict
    checks: list[CheckReport]
    unchecked_claims: list[str]
    whole: bool  # every check was run
    storage: Storage

    def fails(self, *, strict: bool) -> bool:
        """Return whether this note makes the run fail.

        An undetermined or partial verdict fails only a note in force, unless `strict` is set.
        """
        has_error = any(check.result.outcome == "error" for check in self.checks)
        if self.storage is Storage.OUTDATED or has_error:
            return True
        if self.verdict is Verdict.REFUTED:
            return not self.note.retired
        if self.verdict is Verdict.PARTIAL and not self.whole:
            return False
        is_inconclusive = self.verdict in (Verdict.UNDETERMINED, Verdict.PARTIAL)
        return is_inconclusive and (self.note.in_force or strict)
