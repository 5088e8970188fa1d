"""`kb impact`."""

from typing import Annotated, Literal

import typer

from kb.cli.options import (
    VaultOption,
    complete_note,
    open_vault,
)
from kb.cli.terminal import print_json, print_lines


def command(
    context: typer.Context,
    id: Annotated[
        str | None, typer.Argument(metavar="[ID]", autocompletion=complete_note, help="The note.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="GIT_REF",
            help="Start from every note changed since the branch diverged from this ref.",
        ),
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Do not cut long lists short.")] = False,
    format: Annotated[
        Literal["text", "markdown", "json"] | None,
        typer.Option(help="By default text; with --since, markdown."),
    ] = None,
    vault: VaultOption = None,
) -> None:
    """List every note that rests on a note, or on the notes that a branch changed."""
    from kb.api.impact import impact
    from kb.cli.text.impact import as_markdown, as_text

    opened = open_vault(context, vault)
    result = impact(opened, id, since=since)
    if format == "json":
        print_json(result)
    elif format == "markdown" or (since and not format):
        print_lines(as_markdown(result, since, show_all))
    else:
        print_lines(as_text(result, opened, show_all))
