"""A change of status, or why it was refused."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kb.api.results import NoteRow
from kb.cli.terminal import columns, join, paint
from kb.status.conditions import Readiness
from kb.wording import shorten

if TYPE_CHECKING:  # `kb next` uses this module too, and should not load the writing operations
    from kb.api.status import StatusResult

_MOST_LISTED = 30


def _fitted(text: str, used: int) -> str:
    """Shorten the text to fit a line of which `used` columns are taken."""
    return shorten(text, max((columns() or 120) - used, 30))


def note_line(note: NoteRow, text: str | None = None) -> str:
    """Return an indented line with the note's id and `text`, by default its title."""
    fitted = _fitted(note.title if text is None else text, len(note.id) + 4)
    return join("  ", paint(note.id, "cyan"), "  ", fitted)


def readiness_lines(found: Readiness, *, whole: bool) -> Iterator[str]:
    """Yield the obstacles to a promotion, or else the prose conditions that need a sign-off.

    With `whole`, yield both, and cut nothing short.
    """
    for shortfall in found.obstacles:
        clause = shortfall.clause if whole else _fitted(shortfall.clause, 6)
        yield join("    ", paint("✗ ", "red"), clause)
        if shortfall.why:
            yield paint(f"      {shortfall.why}", "dim")
    if found.obstacles and not whole:
        return
    for prose in found.prose:
        yield join("    ", paint("? ", "yellow"), prose if whole else _fitted(prose, 6))


def status_lines(result: "StatusResult", *, among_several: bool = False) -> Iterator[str]:
    """Yield each change of status and the notes that it affects, or the reasons for a refusal."""
    if result.is_refused:
        others = ", so neither are the others" if among_several else ""
        yield f"{result.id} is not promoted{others}:"
        yield from readiness_lines(result.readiness, whole=True)
        yield result.next_step
        return
    for change in result.notes:
        if change.status != change.was or not result.repointed:
            yield f"{change.id}: {change.was} → {change.status}"
    yield from _titled_list("These now rest on its successor:", result.repointed)
    yield from _titled_list("These rest on it:", result.dependents)


def _titled_list(title: str, rows: list[NoteRow]) -> Iterator[str]:
    """Yield a title and the first notes under it, or nothing if there are no notes."""
    if rows:
        yield title
    yield from (note_line(row, f"[{row.status}]  {row.title}") for row in rows[:_MOST_LISTED])
    if len(rows) > _MOST_LISTED:
        yield f"  … and {len(rows) - _MOST_LISTED:,} more"
