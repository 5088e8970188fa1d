"""What `kb next` prints."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from kb.api.worklist import BlockerRow, PendingRow, StaleRow, UnsoundRow, WorklistResult
from kb.cli.terminal import join, more_line, paint
from kb.cli.text.status import note_line, readiness_lines
from kb.wording import count, listing

_MOST_LISTED = 5


def worklist_lines(work: WorklistResult, show_all: bool) -> Iterator[str]:
    """Yield each section of the worklist that has rows, with a hint on what to do."""
    pending = partial(_pending, whole=show_all)
    # Each has a title, a hint, its rows, and the function that gives a row's lines.
    sections: list[tuple[str, str, Sequence[Any], Callable[[Any], list[str]]]] = [
        ("In force, and unsound", "kb lint says how to mend them", work.unsound, _unsound),
        ("Ready", "kb promote ID", work.ready, pending),
        ("Needs only a sign-off", "kb promote ID --because TEXT", work.sign_off, pending),
        ("Blocked", "", work.blocked, pending),
        ("Blockers", "settle the first to free the most", work.blockers, _blocker),
        ("Stale evidence", "kb verify --stale", work.stale_evidence, _stale),
        ("Stale reviews", "kb review ID --by NAME", work.stale_reviews, _stale),
    ]
    sections = [section for section in sections if section[2]]
    if not sections:
        yield "No pending note has a condition, and nothing is stale."
    for number, (title, hint, rows, lines_of) in enumerate(sections):
        if number:
            yield ""
        yield join(paint(f"{title} ({len(rows):,})", "bold"), "  ", paint(hint, "dim"))
        shown = rows if show_all else rows[:_MOST_LISTED]
        for row in shown:
            yield from lines_of(row)
        if len(shown) < len(rows):
            yield more_line(len(rows) - len(shown), "  ")


def _pending(row: PendingRow, *, whole: bool) -> list[str]:
    return [note_line(row), *readiness_lines(row.readiness, whole=whole)]


def _unsound(row: UnsoundRow) -> list[str]:
    return [note_line(row, listing(row.reasons))]


def _stale(row: StaleRow) -> list[str]:
    return [note_line(row, listing(row.changes))]


def _blocker(row: BlockerRow) -> list[str]:
    """Return a line that says which notes a blocker holds back, alone or with others."""
    parts = []
    if row.blocks:
        parts.append(f"alone holds back {listing(row.blocks, limit=3)}")
    if row.blocks_with_others:
        parts.append(f"with others, {count(len(row.blocks_with_others), 'note')}")
    return [note_line(row, f"[{row.status or 'plain'}]  {'; '.join(parts)}")]
