"""`kb next`."""

from typing import Annotated

import typer

from kb.cli.options import Format, VaultOption, open_vault
from kb.cli.terminal import print_json, print_lines


def command(
    context: typer.Context,
    show_all: Annotated[
        bool, typer.Option("--all", help="Show every note, not the first few of each list.")
    ] = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """List the notes that are ready to promote, blocked or stale."""
    from kb.api.worklist import worklist
    from kb.cli.text.worklist import worklist_lines

    result = worklist(open_vault(context, vault))
    if format == "json":
        print_json(result)
    else:
        print_lines(worklist_lines(result, show_all))
