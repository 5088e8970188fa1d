"""`kb prov export` and `kb prov import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, comma_separated, complete_note, open_vault
from kb.cli.terminal import print_json, print_lines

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
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="IDS", help="What the claim rests on. By default the record's DOI."),
    ] = None,
    kind: Annotated[str, typer.Option(help="The kind of note to make.")] = "THEORY",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the diff, and write nothing.")
    ] = False,
    format: Annotated[
        Literal["text", "json"], typer.Option(help="How to print the result.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Make a pending note from a record. Its verdict is kept as someone else's word."""
    from kb.exchange.prov_import import plan_import

    opened = open_vault(context, vault)
    new = plan_import(opened, file, kind, comma_separated(source))
    if not dry_run:
        new.write(opened.root)
    if format == "json":
        print_json(
            {"id": new.id, "path": new.path, "written": not dry_run, "diff": "\n".join(new.diff())}
        )
    else:
        print_lines(new.diff() if dry_run else [new.path])
