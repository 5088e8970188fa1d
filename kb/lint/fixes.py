"""`kb lint --fix`: the findings that come with a change that cannot alter meaning."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial

from kb.edit.changes import Change, NewPremise
from kb.edit.fields import add_item
from kb.edit.plan import Plan
from kb.edit.respelling import respell
from kb.edit.restamping import restamp
from kb.graph.edges import Direction
from kb.graph.neighbourhood import walk
from kb.lint.engine import lint
from kb.lint.findings import Finding
from kb.vault import Citation, Note, Vault


def plan_fixes(
    vault: Vault, notes: Collection[Note] | None, select: Iterable[str], ignore: Iterable[str]
) -> tuple[Plan, list[Finding]]:
    """The plan, and the findings that it mends."""
    found = lint(vault, notes, select=select, ignore=ignore, fixing=True)
    return plan_mending(vault, [finding for finding in found if finding.fix])


def plan_mending(vault: Vault, fixable: list[Finding]) -> tuple[Plan, list[Finding]]:
    changes: dict[str, list[Change]] = defaultdict(list)
    for finding in fixable:
        changes[finding.path] += [
            change for change in finding.fix if not isinstance(change, NewPremise)
        ]
    plan = Plan(vault.root, vault.unsaved)
    for path, found in changes.items():
        if found:
            respell(plan, vault, vault.by_path[path], found)
    added: dict[Note, list[Citation]] = defaultdict(list)
    mended = []
    for finding in fixable:
        if isinstance(new := finding.fix[0], NewPremise):
            note, premise = vault.by_path[finding.path], vault.require(new.id)
            # Premises that are each harmless may close a cycle together.
            if (
                note
                in walk(premise, Direction.OUT, 0, lambda n: vault.premises(n) + added[n]).distances
            ):
                continue
            added[note].append(Citation(note, premise, new.field, finding.span))
            plan.change(vault, note, partial(add_item, name=new.field, item=new.id))
        mended.append(finding)
    restamp(plan, vault)
    return plan, mended
