"""What every plan must pass before it is shown, applied or handed to an editor."""

from kb.edit.file_names import require_possible, why_invalid_on_windows
from kb.edit.plan import Notice, Plan
from kb.edit.safety.exposure import refuse_exposure
from kb.edit.safety.invariant import check_invariant


def check_plan(plan: Plan) -> None:
    """Raise KbError unless the plan is safe. Add a notice for a name that Windows refuses."""
    created = {path: "" for path, rewrite in plan.rewrites.items() if rewrite.before is None}
    for new, old in (created | {new: old for old, new in plan.moves.items()}).items():
        require_possible(plan.root, new)
        if (why := why_invalid_on_windows(new)) and why != why_invalid_on_windows(old):
            plan.notices.append(Notice(f"{new} is not a valid file name on every system: {why}"))
    if plan.rewrites or plan.moves:
        refuse_exposure(plan)
        check_invariant(plan)
