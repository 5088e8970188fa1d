"""What rests on a note, and a chain between two, for a person to read."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from kb.cli.labels import note_row
from kb.cli.tables import as_markdown as table
from kb.cli.terminal import join, paint
from kb.edit.markup import as_text as escaped
from kb.graph.branch import BranchImpact
from kb.vault import Citation, Note, Vault
from kb.wording import count, listing, shorten

_AT_EACH_DISTANCE, _DISTANCES = 15, 8
_MOST_ROWS = 100  # a comment on a pull request may hold about 65,000 characters


def _totals(found: BranchImpact, subject: str) -> str:
    dependents = found.dependents
    if not dependents:
        return f"Nothing rests on {subject}."
    direct, in_force = (
        sum(d.distance == 1 for d in dependents),
        sum(d.note.in_force for d in dependents),
    )
    verb = "rests" if len(dependents) == 1 else "rest"
    detail = f"{direct:,} directly, and {in_force:,} in force"
    return f"{count(len(dependents), 'note')} {verb} on {subject}: {detail}."


def as_text(found: BranchImpact, vault: Vault, show_all: bool) -> Iterator[str]:
    yield paint(
        _totals(
            found, listing([*(note.id for note in found.changed), *found.deleted]) or "this branch"
        ),
        "bold",
    )
    shown = 0
    for distance, group in groupby(found.dependents, key=lambda dependent: dependent.distance):
        if distance > _DISTANCES and not show_all:
            break
        notes = [dependent.note for dependent in group]
        yield from (
            "",
            join(
                paint("Directly" if distance == 1 else f"{distance} steps away", "bold"),
                f"  {len(notes):,}",
            ),
        )
        rows = notes if show_all else notes[:_AT_EACH_DISTANCE]
        shown += len(rows)
        yield from (note_row("  ", note, vault) for note in rows)
    if shown < len(found.dependents):
        yield from (
            "",
            paint(f"… and {len(found.dependents) - shown:,} more (--all shows them)", "dim"),
        )


def as_markdown(found: BranchImpact, since: str | None, show_all: bool) -> Iterator[str]:
    most = None if show_all else _MOST_ROWS
    names = [note.id for note in found.changed] + [f"{path} (deleted)" for path in found.deleted]
    listed = escaped(listing(names, limit=most or len(names)), keep_codes=True)
    if since:
        yield from (f"### Notes changed since {escaped(since)}", "", f"{listed or 'None'}.", "")
    yield _totals(found, "these changes" if since else listed)
    if found.dependents:
        rows = [
            (n.id, n.status, shorten(n.title, 120), distance, through)
            for n, distance, through in found.dependents[:most]
        ]
        yield from ("", *table(["Note", "Status", "Title", "Steps", "Through"], rows))
        if len(rows) < len(found.dependents):
            yield from ("", f"… and {len(found.dependents) - len(rows):,} more.")


def chain_lines(a: Note, b: Note, hops: list[Citation]) -> Iterator[str]:
    if not hops:
        yield f"No chain of links joins {a.id} and {b.id}."
        return
    is_one_way = all(x.target is y.source for x, y in pairwise(hops)) and {
        hops[0].source,
        hops[-1].target,
    } == {a, b}
    start, end = (hops[0].source, hops[-1].target) if is_one_way else (a, b)
    verb = (
        "shares links with"
        if not is_one_way
        else "rests on"
        if all(hop.premise for hop in hops)
        else "does not rest on, but links to,"
    )
    yield paint(f"{start.id} {verb} {end.id}, in {count(len(hops), 'step')}:", "bold")
    for hop in hops:
        place = paint(f"  {hop.written_in.path}:{hop.span.line}", "dim")
        yield join(
            "  ",
            paint(hop.source.id, "cyan"),
            f" —{hop.relation}→ ",
            paint(hop.target.id, "cyan"),
            place,
        )
