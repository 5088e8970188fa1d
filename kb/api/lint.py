"""The operation behind `kb lint`."""

from collections import Counter
from collections.abc import Collection, Sequence

from kb.api.findings import FindingRow
from kb.api.results import Attached, Result
from kb.errors import KbError
from kb.lint import baseline, engine
from kb.lint.findings import Finding, Severity
from kb.lint.scope import notes_at, remarks
from kb.vault import Note, Vault


class LintResult(Result):
    notes: int  # how many were linted
    findings: list[FindingRow]
    in_baseline: int  # how many more findings the baseline accounts for
    statistics: dict[str, int]  # how many findings each rule has, most first
    remarks: list[str]  # why something that the user expects to be checked may not be
    failed: bool  # there is an error or, if the run is strict, a warning
    fixed: list[FindingRow]  # by `--fix`, just before this run

    found = Attached[list[Finding]]()  # the findings, with their fixes


def lint(
    vault: Vault,
    paths: Sequence[str] = (),
    *,
    select: Collection[str] = (),
    ignore: Collection[str] = (),
    strict: bool = False,
    fixed: Sequence[FindingRow] = (),
    use_baseline: bool = True,
    write_baseline: bool = False,
) -> LintResult:
    """Lint these files, folders or ids, or else the whole vault."""
    if write_baseline and (paths or select or ignore):
        raise KbError("a baseline is of the whole vault", "leave out paths, --select and --ignore")
    notes = notes_at(vault, paths) if paths else None
    doubts = list(remarks(vault, notes))
    everything = engine.lint(vault, notes, select=select, ignore=ignore)
    if write_baseline:
        baseline.write_baseline(vault.root, everything)
    found = baseline.new_findings(vault, everything) if use_baseline else everything
    result = LintResult(
        notes=len(vault.notes if notes is None else notes),
        findings=list(map(FindingRow.of, found)),
        in_baseline=len(everything) - len(found),
        statistics=dict(Counter([finding.rule for finding in found]).most_common()),
        remarks=doubts,
        failed=bool(found) and (strict or Severity.ERROR in [each.severity for each in found]),
        fixed=list(fixed),
    )
    result.found = found
    return result


def findings_in(vault: Vault, notes: Collection[Note] | None = None) -> list[Finding]:
    """Return what `lint` finds by default, for a view that has its notes at hand."""
    return baseline.new_findings(vault, engine.lint(vault, notes))
