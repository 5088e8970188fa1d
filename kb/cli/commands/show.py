"""`kb show`."""

from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    NoteId,
    VaultOption,
    open_vault,
)
from kb.cli.terminal import print_json, print_lines


def command(
    context: typer.Context,
    id: NoteId,
    show_all: Annotated[bool, typer.Option("--all", help="Do not cut long lists short.")] = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Show a note with its status, its evidence and the notes that cite it."""
    from kb.api.show import show
    from kb.cli.text.show import MOST_LISTED, page_lines

    opened = open_vault(context, vault)
    most = None if show_all else MOST_LISTED
    if format == "json":
        print_json(show(opened, id))
    else:
        print_lines(page_lines(show(opened, id, backlink_limit=most), opened, most))
