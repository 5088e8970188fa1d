"""The values that checks have reported, as far as their evidence still stands."""

from collections.abc import Sequence
from typing import NamedTuple

from kb.evidence import Verdict
from kb.evidence.store import Assessment, assess, blocking_faults
from kb.expect.results import Value
from kb.vault import Note, Vault
from kb.wording import listing


class Reported(NamedTuple):
    """A value that a check reported, with its note."""

    note: Note
    value: Value
    caveats: list[str]  # what its check assumes


class Values(NamedTuple):
    """The values that can be relied on, and why any others cannot."""

    values: list[Reported]
    problems: list[str]  # each note whose values are withheld, with the reason


def reported_values(vault: Vault, named: Sequence[Note] = ()) -> Values:
    """Return the values of the `named` notes, or else of all notes that are not retired."""
    found = Values([], [])
    for note in dict.fromkeys(named) or (n for n in vault.notes if _may_report(vault, n)):
        assessment = assess(vault, note)
        checks = assessment.evidence.checks if assessment.evidence else []
        values = [
            Reported(note, value, check.caveats) for check in checks for value in check.values
        ]
        if doubt := _why_unreliable(note, assessment) or _conflict(values):
            found.problems.append(f"{note.id}: {doubt}")
        elif named and not values:
            found.problems.append(f"{note.id}: its checks report no value: call expect.report")
        else:
            found.values.extend({each.value.name: each for each in values}.values())
    return found


def _may_report(vault: Vault, note: Note) -> bool:
    """Return whether a note that is not retired has stored values, or code that reports one.

    A check that has not been run, or that failed early, has stored no value yet.
    """
    if note.retired:
        return False
    assessment = assess(vault, note)
    is_stored = any(check.values for check in assessment.results.values())
    return is_stored or any("expect.report" in block.code for block in note.parsed.blocks)


def _why_unreliable(note: Note, assessment: Assessment) -> str:
    """Return why the note's values cannot be relied on, or "" if they can."""
    verify = f"run `kb verify {note.id}`"
    if assessment.error:
        return f"{assessment.error}: {assessment.error.help}"
    if note.retired:
        return f"it is {note.status}"
    if assessment.evidence is None:
        return f"it has no evidence: {verify}" if assessment.has_checks else "it has no check"
    if assessment.changes:
        return f"its evidence is stale, since {listing(assessment.changes)}: {verify}"
    if assessment.verdict not in (Verdict.PROVED, Verdict.SUPPORTED):
        return f"its verdict is {assessment.verdict}: {verify} to see why"
    for check in assessment.evidence.checks:
        if check.values and check.unseen:
            return f"kb cannot see all that {check.id} reads: name its files with reads="
    return next((f"line {fault.span.line}: {fault.message}" for fault in blocking_faults(note)), "")


def _conflict(values: list[Reported]) -> str:
    """Return a message if two different values have the same name, or else ""."""
    first: dict[str, Value] = {}
    for _, value, _ in values:
        if first.setdefault(value.name, value) != value:
            return f"two of its checks report different values as {value.name}: rename one"
    return ""
