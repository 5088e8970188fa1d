"""`kb mv`."""

from typing import Annotated

import typer

from kb.cli.options import Format, VaultOption, complete_note
from kb.cli.writing import DryRun, carry_out, vault_to_write
from kb.errors import KbError
from kb.wording import count


def mv(
    context: typer.Context,
    old: Annotated[
        str | None,
        typer.Argument(
            metavar="OLD",
            autocompletion=complete_note,
            help="A note's id, or the path of a note, an attachment or a folder.",
        ),
    ] = None,
    new: Annotated[
        str | None, typer.Argument(metavar="NEW", help="A code, a name, a path or a folder.")
    ] = None,
    number: Annotated[
        bool,
        typer.Option("--number", help="Give every temporary note the next number of its kind."),
    ] = False,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Rename, renumber or move, and rewrite every reference."""
    from kb.edit.move.planning import plan_move, plan_numbering, report_mentions
    from kb.lint.baseline import follow_move

    if (old is not None) if number else not (old and new):
        raise KbError("give OLD and NEW, or --number alone")
    with vault_to_write(context, vault, dry_run) as opened:
        move = plan_move(opened, old, new) if old and new else plan_numbering(opened)
        follow_move(move)
        plan, mentions = move.plan, report_mentions(move)
        lines = [f"{was} → {now}" for was, now in plan.moves.items()]
        lines.append(
            f"Rewrote {count(len(plan.rewrites), 'file')}."
            if plan.moves
            else "No note is temporary."
        )
        carry_out(
            plan,
            dry_run,
            format,
            lines,
            ids=move.ids,
            ambiguous=[m._asdict() for m in move.ambiguous],
            mentions=[m._asdict() for m in mentions],
        )
