"""The operation behind `kb lint --fix`."""

from collections.abc import Collection, Sequence

from kb.api.findings import FindingRow
from kb.api.writing import Proposal, WriteResult
from kb.lint import engine
from kb.lint.findings import Finding
from kb.lint.fixes import plan_fixes
from kb.lint.scope import notes_at
from kb.vault import Vault


class FixResult(WriteResult):
    fixed: list[FindingRow]


def fix(
    vault: Vault,
    paths: Sequence[str] = (),
    *,
    select: Collection[str] = (),
    ignore: Collection[str] = (),
) -> Proposal[FixResult]:
    """Make every fix that cannot change meaning, in these paths or in the whole vault."""
    notes = notes_at(vault, paths) if paths else None
    return fix_findings(vault, engine.lint(vault, notes, select=select, ignore=ignore, fixing=True))


def fix_findings(vault: Vault, findings: list[Finding]) -> Proposal[FixResult]:
    """Make the fixes of just these findings."""
    plan, fixed = plan_fixes(vault, [finding for finding in findings if finding.fix])
    return Proposal(plan, FixResult(list(map(FindingRow.of, fixed))))
