"""`kb lint --fix`: the findings that come with a change that cannot alter meaning."""

from collections import defaultdict
from functools import partial

from kb.edit.apply_changes import apply_changes
from kb.edit.changes import Deletion, NewPremise
from kb.edit.digests import update_digests
from kb.edit.fields import add_item
from kb.edit.plan import Notice, Plan
from kb.edit.shared_ids import require_one
from kb.errors import KbError
from kb.graph.edges import Direction
from kb.graph.neighbourhood import walk
from kb.lint.findings import Finding
from kb.parse.records import TOP
from kb.vault import Citation, Note, Vault


def plan_fixes(vault: Vault, fixable: list[Finding]) -> tuple[Plan, list[Finding]]:
    """Return the plan, and the findings that it fixes.

    A note that cannot be changed safely is passed over, with a notice.
    """
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in fixable:
        by_path[finding.path].append(finding)
    plan, mended = Plan(vault), list[Finding]()
    added: dict[Note, list[Citation]] = defaultdict(list)
    for path, findings in by_path.items():
        note = vault.at(path)
        text_fixes = [f for f in findings if not isinstance(f.fix[0], NewPremise)]
        try:
            _plan_text_fixes(plan, note, text_fixes)
            mended += text_fixes
            for finding in findings:
                new = finding.fix[0]
                if isinstance(new, NewPremise) and _plan_new_premise(plan, note, new, added):
                    mended.append(finding)
        except KbError as error:
            plan.notices.append(Notice(f"a fix was not applied: {error}"))
    update_digests(plan)
    return plan, mended


def _plan_text_fixes(plan: Plan, note: Note, findings: list[Finding]) -> None:
    """Add to the plan the changes of text that fix these findings in one note."""
    changes = [c for finding in findings for c in finding.fix if not isinstance(c, NewPremise)]
    if not changes:
        return
    apply_changes(plan, note, changes)
    intent = plan.intents[note.path]
    intent.acknowledgements = any(isinstance(change, Deletion) for change in changes)
    intent.fixed_links = {(change.span.line, change.span.column) for change in changes}


def _plan_new_premise(
    plan: Plan, note: Note, new: NewPremise, added: dict[Note, list[Citation]]
) -> bool:
    """Add a premise to a note unless it would close a cycle, and return whether it was added.

    Premises that are each harmless may close a cycle together, so `added` holds those so far.
    """
    vault = plan.vault
    premise = require_one(vault, new.id)
    if note in walk(premise, Direction.OUT, 0, lambda n: vault.premises(n) + added[n]).distances:
        return False
    plan.change_fields(note, [new.field], partial(add_item, name=new.field, item=new.id))
    added[note].append(Citation(note, premise, new.field, TOP))
    return True
