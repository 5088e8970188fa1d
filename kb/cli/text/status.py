"""A change of status, or why it was refused."""

from collections.abc import Iterator

from kb.api.results import NoteRow
from kb.api.status import StatusResult
from kb.cli.terminal import columns, join, paint
from kb.status.conditions import Readiness
from kb.wording import shorten

_MOST_LISTED = 30


def _fitted(text: str, used: int) -> str:
    return shorten(text, max((columns() or 120) - used, 30))


def note_line(note: NoteRow, text: str | None = None) -> str:
    return join(
        "  ",
        paint(note.id, "cyan"),
        "  ",
        _fitted(note.title if text is None else text, len(note.id) + 4),
    )


def readiness_lines(found: Readiness, *, whole: bool) -> Iterator[str]:
    """`whole` cuts nothing short, and shows the prose of a note that is blocked as well."""
    for shortfall in found.obstacles:
        yield join(
            "    ", paint("✗ ", "red"), shortfall.clause if whole else _fitted(shortfall.clause, 6)
        )
        if shortfall.why:
            yield paint(f"      {shortfall.why}", "dim")
    for prose in found.prose if whole or not found.obstacles else ():
        yield join("    ", paint("? ", "yellow"), prose if whole else _fitted(prose, 6))


def status_lines(result: StatusResult, *, among_several: bool = False) -> Iterator[str]:
    if result.is_refused:
        others = ", and so none is" if among_several else ""
        yield f"{result.id} is not promoted{others}:"
        yield from readiness_lines(result.readiness, whole=True)
        yield result.next_step
        return
    for change in result.notes:
        if change.status != change.was or not result.repointed:
            yield f"{change.id}: {change.was} → {change.status}"
    yield from _titled("These now rest on its successor:", result.repointed)
    yield from _titled("These rest on it:", result.dependents)


def _titled(title: str, rows: list[NoteRow]) -> Iterator[str]:
    if rows:
        yield title
    yield from (note_line(row, f"[{row.status}]  {row.title}") for row in rows[:_MOST_LISTED])
    if len(rows) > _MOST_LISTED:
        yield f"  … and {len(rows) - _MOST_LISTED:,} more"
