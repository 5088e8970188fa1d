"""The errors that a planned write would add to those that a vault already has."""

from collections import Counter

from kb.edit.plan import Plan
from kb.lint.baseline import new_findings
from kb.lint.engine import lint
from kb.lint.findings import Finding, Severity
from kb.lint.rules.checks import stale_evidence
from kb.lint.rules.quotations import unreadable_source
from kb.vault.root import CONFIG_FILE

# These read files that are no notes, which a plan has not yet rewritten or moved on disk.
_RULES_OF_OTHER_FILES = (stale_evidence.name, unreadable_source.name)


def new_errors(plan: Plan) -> list[Finding]:
    """Lint the vault as it will be, and return the errors that it does not have now."""
    touched = [*plan.rewrites, *plan.moves]
    if not touched or CONFIG_FILE in touched:  # a new vault has no earlier state to compare
        return []
    before, after = plan.vault, plan.outcome()
    errors = [found for found in lint(after) if found.severity is Severity.ERROR]
    errors = [found for found in errors if found.path in after]
    if any(plan.destination(path) not in after for path in touched):
        errors = [found for found in errors if found.rule not in _RULES_OF_OTHER_FILES]
    if not errors:
        return []

    def key(finding: Finding, path: str) -> tuple[str, ...]:
        """Return what identifies a finding. A move may rename its target, so that is left out."""
        return (path, finding.rule) if plan.moves else (path, finding.rule, finding.target)

    paths = {finding.path for finding in errors}
    notes = [note for note in before.notes if plan.destination(note.path) in paths]
    earlier = lint(before, notes, select={finding.rule for finding in errors}) if notes else []
    known = Counter(key(finding, plan.destination(finding.path)) for finding in earlier)
    new, outside_baseline = [], set(map(id, new_findings(after, errors)))
    for finding in errors:
        known[key(finding, finding.path)] -= 1
        if known[key(finding, finding.path)] < 0 and id(finding) in outside_baseline:
            new.append(finding)
    return new
