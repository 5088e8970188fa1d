"""`kb why`."""

from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    VaultOption,
    complete_note,
    open_vault,
)
from kb.cli.terminal import print_json, print_lines


def command(
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", autocompletion=complete_note, help="One note.")],
    b: Annotated[
        str, typer.Argument(metavar="B", autocompletion=complete_note, help="The other note.")
    ],
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Show the shortest chain of premises or links between two notes."""
    from kb.api.impact import why
    from kb.cli.text.impact import chain_lines

    result = why(open_vault(context, vault), a, b)
    if format == "json":
        print_json(result)
    else:
        print_lines(chain_lines(result))
    raise typer.Exit(not result.hops)
