"""`kb lint --fix`: the findings that come with a change that cannot alter meaning."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from kb.edit.changes import Change
from kb.edit.plan import Plan
from kb.edit.respelling import respell
from kb.edit.restamping import restamp
from kb.lint.engine import lint
from kb.lint.findings import Finding
from kb.vault import Note, Vault


def plan_fixes(
    vault: Vault, notes: Collection[Note] | None, select: Iterable[str], ignore: Iterable[str]
) -> tuple[Plan, list[Finding]]:
    """The plan, and the findings that it mends."""
    fixable = [f for f in lint(vault, notes, select=select, ignore=ignore, fixing=True) if f.fix]
    changes: dict[str, list[Change]] = defaultdict(list)
    for finding in fixable:
        changes[finding.path] += finding.fix
    plan = Plan(vault.root)
    for path, found in changes.items():
        respell(plan, vault, vault.by_path[path], found)
    restamp(plan, vault)
    return plan, fixable
