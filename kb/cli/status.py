"""`kb promote`, `kb status`, `kb supersede` and `kb review`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer

from kb.cli.filters import summary
from kb.cli.options import Format, VaultOption, complete_note
from kb.cli.terminal import print_json, print_lines, print_note
from kb.cli.writing import DryRun, carry_out, vault_to_write

if TYPE_CHECKING:
    from kb.edit.plan import Plan
    from kb.status.conditions import Readiness
    from kb.vault import Note, Vault

Id = Annotated[str, typer.Argument(metavar="ID", autocompletion=complete_note, help="The note.")]
Because = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes into the note's history.")]

_DEPENDENTS_SHOWN = 30


def promote(
    context: typer.Context,
    ids: Annotated[
        list[str], typer.Argument(metavar="IDS", autocompletion=complete_note, help="The notes.")
    ],
    because: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="Your sign-off on its prose conditions, or your reason to force it.",
        ),
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Promote it all the same, and record that. Needs --because."),
    ] = False,
    to: Annotated[
        str | None,
        typer.Option(metavar="STATUS", help="If the kind has several statuses in force."),
    ] = None,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Put pending notes in force, if all their conditions are met."""
    from kb.edit.plan import Plan
    from kb.edit.shared_ids import require_one
    from kb.status import changes

    with vault_to_write(context, vault, dry_run) as opened:
        plan, notes = Plan(opened), dict.fromkeys(require_one(opened, id) for id in ids)
        try:
            new = {n: changes.promote(opened, plan, n, because, force=force, to=to) for n in notes}
        except changes.NotReadyError as refusal:
            _refuse(refusal.readiness, opened, format, among_several=len(notes) > 1)
        if len(new) == 1:
            _report(plan, dry_run, format, *new.popitem(), [])
        else:
            lines = [f"{note.id}: {note.status} → {status}" for note, status in new.items()]
            carry_out(
                plan,
                dry_run,
                format,
                lines,
                notes=[{"id": n.id, "status": s} for n, s in new.items()],
            )


def status(
    context: typer.Context,
    id: Id,
    status: Annotated[str, typer.Argument(metavar="STATUS", help="Its new status.")],
    because: Because,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Change a note's status, and list what rests on it."""
    from kb.edit.plan import Plan
    from kb.edit.shared_ids import require_one
    from kb.status import changes
    from kb.status.premises import dependents

    with vault_to_write(context, vault, dry_run) as opened:
        plan, note = Plan(opened), require_one(opened, id)
        try:
            new = changes.change_status(opened, plan, note, status, because)
        except changes.NotReadyError as refusal:
            _refuse(refusal.readiness, opened, format)
        _report(plan, dry_run, format, note, new, [c.source for c in dependents(opened, note)])


def supersede(
    context: typer.Context,
    old: Annotated[
        str, typer.Argument(metavar="OLD", autocompletion=complete_note, help="The note to retire.")
    ],
    new: Annotated[
        str,
        typer.Argument(
            metavar="NEW", autocompletion=complete_note, help="The note that replaces it."
        ),
    ],
    because: Because,
    repoint: Annotated[
        bool, typer.Option("--repoint", help="Make what rests on OLD rest on NEW.")
    ] = False,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Replace one note by another, and list what rests on it."""
    from kb.edit.plan import Plan
    from kb.edit.shared_ids import require_one
    from kb.status import changes
    from kb.status.premises import dependents

    with vault_to_write(context, vault, dry_run) as opened:
        plan, was, now = Plan(opened), require_one(opened, old), require_one(opened, new)
        retired, moved = changes.supersede(opened, plan, was, now, because, repoint=repoint)
        left = [
            c.source
            for c in dependents(opened, was)
            if c.source not in moved and c.source is not now
        ]
        _report(plan, dry_run, format, was, retired, left, moved)
    if left and not (repoint or dry_run):
        print_note(f"the same command with --repoint makes them rest on {now.id}")


def review(
    context: typer.Context,
    id: Id,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who read it.")],
    verdict: Annotated[Literal["pass", "fail"], typer.Option(help="What they found.")] = "pass",
    remark: Annotated[
        str | None,
        typer.Option(
            "--note", "--because", metavar="TEXT", help="A remark to keep with the stamp."
        ),
    ] = None,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Stamp a note as reviewed, until it or a premise changes."""
    from kb.edit.plan import Plan
    from kb.edit.shared_ids import require_one
    from kb.status.reviewing import stamp

    with vault_to_write(context, vault, dry_run) as opened:
        plan, note = Plan(opened), require_one(opened, id)
        stamp(opened, plan, note, by, verdict, remark)
        carry_out(
            plan,
            dry_run,
            format,
            [f"Stamped {note.id}: {verdict}, by {by}."],
            id=note.id,
            verdict=verdict,
        )


def _refuse(
    found: Readiness, vault: Vault, format: str, *, among_several: bool = False
) -> NoReturn:
    from kb.cli.status_text import next_step, readiness_lines

    id = found.note.id
    if format == "json":
        print_json(
            {
                "id": id,
                "written": False,
                "unmet": list(map(str, found.obstacles)),
                "sign_off": found.prose,
            }
        )
    else:
        head = f"{id} is not promoted{', and so none is' * among_several}:"
        print_lines([head, *readiness_lines(found, whole=True), next_step(found, vault)])
    raise typer.Exit(1)


def _report(
    plan: Plan,
    dry_run: bool,
    format: str,
    note: Note,
    new: str,
    resting: list[Note],
    moved: list[Note] | None = None,
) -> None:
    from kb.cli.status_text import note_line

    lines = [f"{note.id}: {note.status} → {new}"] * (new != note.status or not moved)
    report: dict[str, Any] = {"id": note.id, "status": new}
    for key, title, notes in (
        ("repointed", "These now rest on its successor:", moved or []),
        ("dependents", "These rest on it:", resting),
    ):
        ordered = sorted(dict.fromkeys(notes), key=lambda other: not other.in_force)
        report[key] = list(map(summary, ordered))
        lines += [title] * bool(ordered) + [
            note_line(n, f"[{n.status}]  {n.title}") for n in ordered[:_DEPENDENTS_SHOWN]
        ]
        if len(ordered) > _DEPENDENTS_SHOWN:
            lines.append(f"  … and {len(ordered) - _DEPENDENTS_SHOWN:,} more")
    carry_out(plan, dry_run, format, lines, **report)
