"""The operation behind `kb values`."""

from collections.abc import Sequence

from kb.api.results import Attached, Result
from kb.evidence.values import Reported, reported_values
from kb.vault import Vault


class ValueRow(Result):
    note: str
    name: str
    value: int | float
    low: float | None  # an estimate's interval, at `level`
    high: float | None
    level: float | None
    caveats: list[str]  # what its check takes for granted


class ValuesResult(Result):
    values: list[ValueRow]
    problems: list[str]  # each note whose values are withheld, with the reason

    reported = Attached[list[Reported]]()


def values(vault: Vault, ids: Sequence[str] = ()) -> ValuesResult:
    """Return what these notes' checks have reported, or all notes'. It runs no check."""
    found, problems = reported_values(vault, [vault.require(id) for id in ids])
    rows = [
        ValueRow(note.id, value.name, value.value, value.low, value.high, value.level, caveats)
        for note, value, caveats in found
    ]
    result = ValuesResult(rows, problems)
    result.reported = found
    return result
