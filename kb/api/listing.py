"""The operation behind `kb list`."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from kb.api.results import Attached, NoteRow, Result, require_at_least
from kb.query.columns import Column, sort_notes
from kb.query.listing import Filters, choose
from kb.vault import Note, Vault


class ListResult(Result):
    notes: list[dict[str, Any]]  # the keys of a `NoteRow`, and one for each column
    columns: list[str]  # those that were asked for
    problems: list[str]  # one for each note that an expression does not fit

    chosen = Attached[list[Note]]()


def list_notes(
    vault: Vault,
    filters: Filters,
    *,
    sort: Sequence[str] = (),
    fields: Sequence[str] = (),
    limit: int | None = None,
) -> ListResult:
    """Return the notes that pass the filters. `sort` and `fields` hold names or expressions."""
    require_at_least(0, "limit", limit)
    columns = [Column(text, vault) for text in fields]
    notes, problems = choose(vault, filters)
    notes, sorting_problems = sort_notes(vault, notes, list(sort))
    notes = notes[:limit]
    rows = [structs.asdict(NoteRow.of(note)) for note in notes]
    for column in columns:
        if column.name not in ("id", "path", "title"):  # which the row has, with the same values
            for row, note in zip(rows, notes, strict=True):
                row[column.name] = column.value(note)
    problems += sorting_problems
    problems += [problem for column in columns for problem in column.problems.values()]
    result = ListResult(rows, [column.name for column in columns], problems)
    result.chosen = notes
    return result
