"""`kb prov export` and `kb prov import`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.cli.options import (
    Format,
    NoteId,
    VaultOption,
    open_vault,
    shown_path,
    vault_root,
)
from kb.cli.terminal import print_json
from kb.cli.writing import (
    Assignments,
    DryRun,
    print_write,
    run_write,
)

command = typer.Typer(
    help="Exchange a claim and its evidence as W3C PROV-JSON.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@command.command()
def export(
    context: typer.Context,
    id: NoteId,
    format: Annotated[Literal["json"], typer.Option(help="PROV-JSON is the only format.")] = "json",
    vault: VaultOption = None,
) -> None:
    """Print a note's claim, stored evidence and verdict. Runs no check."""
    from kb.api.prov import export_prov

    print_json(export_prov(open_vault(context, vault), id))


@command.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A PROV-JSON record of a claim.")],
    assignments: Assignments = None,
    kind: Annotated[str, typer.Option(help="The kind of note to make.")] = "THEORY",
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Make a pending note from a PROV-JSON record.

    The record's verdict is kept as its author's report, and does not count as evidence.
    """
    from kb.api.prov import import_prov

    root = vault_root(context, vault)
    propose = partial(import_prov, file=file, kind=kind, fields=assignments or [])
    result = run_write(root, propose, dry_run)
    print_write(result, format, [shown_path(root, result.path)])
