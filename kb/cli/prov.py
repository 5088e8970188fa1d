"""`kb prov export` and `kb prov import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.cli.options import Format, VaultOption, complete_note, open_vault, shown_path
from kb.cli.terminal import print_json
from kb.cli.writing import Assignments, DryRun, carry_out, remind_of_blanks, vault_to_write

app = typer.Typer(
    help="Exchange a claim and its evidence as W3C PROV-JSON.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def export(
    context: typer.Context,
    id: Annotated[
        str, typer.Argument(metavar="ID", autocompletion=complete_note, help="The note.")
    ],
    format: Annotated[Literal["json"], typer.Option(help="PROV-JSON is the only form.")] = "json",
    vault: VaultOption = None,
) -> None:
    """Print a note's claim, stored evidence and verdict. Runs no check."""
    from kb.exchange.prov_export import export_prov

    opened = open_vault(context, vault)
    print_json(export_prov(opened, opened.require(id)))


@app.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A PROV-JSON record of a claim.")],
    assignments: Assignments = None,
    kind: Annotated[str, typer.Option(help="The kind of note to make.")] = "THEORY",
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Make a pending note from a record. Its verdict is kept as someone else's word."""
    from kb.edit.assignments import read_assignments
    from kb.edit.new_notes import choose_kind
    from kb.edit.plan import Plan
    from kb.exchange.prov_import import import_prov

    with vault_to_write(context, vault, dry_run) as opened:
        plan, choice = Plan(opened), choose_kind(opened, kind)
        note = import_prov(
            opened, plan, choice, file, read_assignments(assignments or [], choice.kind, opened)
        )
        carry_out(
            plan, dry_run, format, [shown_path(opened.root, note.path)], id=note.id, path=note.path
        )
    remind_of_blanks(note)
