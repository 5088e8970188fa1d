"""`kb values`."""

from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, complete_note, open_vault
from kb.cli.terminal import print_error, print_json, print_lines, print_note


def command(
    context: typer.Context,
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[IDS]",
            autocompletion=complete_note,
            help="The notes. By default every note that reports a value and is not retired.",
        ),
    ] = None,
    digits: Annotated[
        int | None,
        typer.Option(min=1, max=17, metavar="N", help="Round to N significant digits."),
    ] = None,
    format: Annotated[
        Literal["text", "json", "latex", "quarto"], typer.Option(help="How to print the values.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Print the numbers that checks have stored with expect.report, for a manuscript.

    It runs no check. If a note's evidence is stale or does not support it, the exit code is 1, and
    no LaTeX or Quarto is printed.
    """
    from kb.api.values import values
    from kb.cli.tables import as_table
    from kb.exchange import manuscripts

    result = values(open_vault(context, vault), ids or [])
    if format == "json":
        print_json(result)
    elif format == "text" and result.values:
        rows = [
            (note.id, value.name, manuscripts.in_words(value, digits), "; ".join(caveats))
            for note, value, caveats in result.reported
        ]
        print_lines(as_table(("note", "name", "value", "given"), rows))
    elif format != "text" and not result.problems:
        write = manuscripts.as_latex if format == "latex" else manuscripts.as_quarto
        print_lines(write(result.reported, digits))
    if not (result.values or result.problems):
        print_note('no check here reports a value: call expect.report("name", value) in one')
    for problem in result.problems:
        print_error(problem)
    raise typer.Exit(bool(result.problems))
