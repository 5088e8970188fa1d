"""`kb show`."""

from typing import Annotated

import typer

from kb.cli.options import Format, VaultOption, complete_note, open_vault
from kb.cli.terminal import print_json, print_lines


def show(
    context: typer.Context,
    id: Annotated[
        str, typer.Argument(metavar="ID", autocompletion=complete_note, help="The note.")
    ],
    show_all: Annotated[bool, typer.Option("--all", help="Do not cut long lists short.")] = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Show a note, how it stands, and what cites it."""
    from kb.cli.show_text import Page

    opened = open_vault(context, vault)
    page = Page(opened, opened.require(id))
    if format == "json":
        print_json(page.as_json())
    else:
        print_lines(page.lines(show_all))
