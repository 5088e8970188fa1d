"""What rests on a note, and a chain between two, for a person to read."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from kb.api.impact import ImpactResult, WhyResult
from kb.cli.labels import note_row
from kb.cli.tables import as_markdown as table
from kb.cli.terminal import join, more_line, paint
from kb.edit.markup import as_text as escaped
from kb.vault import Vault
from kb.wording import count, listing, shorten

_AT_EACH_DISTANCE, _DISTANCES = 15, 8
_MOST_ROWS = 100  # a comment on a pull request may hold about 65,000 characters


def _totals(found: ImpactResult, subject: str) -> str:
    """Return a sentence that counts the notes that rest on `subject`."""
    dependents = found.notes
    if not dependents:
        return f"Nothing rests on {subject}."
    direct = sum(d.distance == 1 for d in dependents)
    in_force = sum(d.note.in_force for d in dependents)
    verb = "rests" if len(dependents) == 1 else "rest"
    detail = f"{direct:,} directly, and {in_force:,} in force"
    return f"{count(len(dependents), 'note')} {verb} on {subject}: {detail}."


def as_text(found: ImpactResult, vault: Vault, show_all: bool) -> Iterator[str]:
    """Yield the totals, and then the dependent notes grouped by distance."""
    subject = listing([*(note.id for note in found.changed), *found.deleted]) or "this branch"
    yield paint(_totals(found, subject), "bold")
    shown = 0
    for distance, group in groupby(found.notes, key=lambda dependent: dependent.distance):
        if distance > _DISTANCES and not show_all:
            break
        notes = [dependent.note for dependent in group]
        heading = "Directly" if distance == 1 else f"{distance} steps away"
        yield ""
        yield join(paint(heading, "bold"), f"  {len(notes):,}")
        rows = notes if show_all else notes[:_AT_EACH_DISTANCE]
        shown += len(rows)
        yield from (note_row("  ", note, vault) for note in rows)
    if shown < len(found.notes):
        yield ""
        yield more_line(len(found.notes) - shown)


def as_markdown(found: ImpactResult, since: str | None, show_all: bool) -> Iterator[str]:
    """Yield the totals and a table of the dependent notes, for a comment on a pull request."""
    most = None if show_all else _MOST_ROWS
    names = [note.id for note in found.changed] + [f"{path} (deleted)" for path in found.deleted]
    listed = escaped(listing(names, limit=most or len(names)), keep_codes=True)
    if since:
        yield from (f"### Notes changed since {escaped(since)}", "", f"{listed or 'None'}.", "")
    yield _totals(found, "these changes" if since else listed)
    if found.notes:
        rows = [
            (row.id, row.status, shorten(row.title, 120), row.distance, row.through)
            for row in found.notes[:most]
        ]
        yield from ("", *table(["Note", "Status", "Title", "Steps", "Through"], rows))
        if len(rows) < len(found.notes):
            yield from ("", f"… and {len(found.notes) - len(rows):,} more.")


def chain_lines(result: WhyResult) -> Iterator[str]:
    """Yield a sentence that says how two notes are connected, and a line for each step."""
    (start, end), hops = result.ends, result.hops
    if not hops:
        yield f"No chain of links joins {start} and {end}."
        return
    verb, outer = "shares links with", (hops[0].source_id, hops[-1].target_id)
    if {*outer} == {start, end} and all(a.target is b.source for a, b in pairwise(hops)):
        start, end = outer
        verb = "rests on" if all(hop.premise for hop in hops) else "does not rest on, but links to,"
    yield paint(f"{start} {verb} {end}, in {count(len(hops), 'step')}:", "bold")
    for hop in hops:
        source, target = paint(hop.source_id, "cyan"), paint(hop.target_id, "cyan")
        place = paint(f"  {hop.path}:{hop.line}", "dim")
        yield join("  ", source, f" —{hop.relation}→ ", target, place)
