"""`kb values`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kb.cli.options import VaultOption, complete_note, open_vault
from kb.cli.terminal import print_error, print_json, print_lines, print_note

if TYPE_CHECKING:
    from kb.evidence.values import Reported


def values(
    context: typer.Context,
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[IDS]",
            autocompletion=complete_note,
            help="By default every note that reports a value and is not retired.",
        ),
    ] = None,
    digits: Annotated[
        int | None,
        typer.Option(min=1, max=17, metavar="N", help="Round to N significant digits."),
    ] = None,
    format: Annotated[
        Literal["text", "json", "latex", "quarto"], typer.Option(help="How to print them.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Print the numbers that checks have stored with expect.report, for a manuscript.

    It runs no check. If a note's evidence is stale or does not support it, the exit code is 1, and
    no LaTeX or Quarto is printed.
    """
    from kb.cli.tables import as_table
    from kb.evidence.values import reported_values
    from kb.exchange import manuscripts

    opened = open_vault(context, vault)
    found, problems = reported_values(opened, [opened.require(id) for id in ids or ()])
    if format == "json":
        print_json(
            {"values": list(map(_as_json, found))} | ({"problems": problems} if problems else {})
        )
    elif format == "text" and found:
        rows = [
            (note.id, value.name, manuscripts.in_words(value, digits), "; ".join(caveats))
            for note, value, caveats in found
        ]
        print_lines(as_table(("note", "name", "value", "given"), rows))
    elif format != "text" and not problems:
        write = manuscripts.as_latex if format == "latex" else manuscripts.as_quarto
        print_lines(write(found, digits))
    if not (found or problems):
        print_note('no check here reports a value: call expect.report("name", value) in one')
    for problem in problems:
        print_error(problem)
    raise typer.Exit(bool(problems))


def _as_json(reported: "Reported") -> dict[str, Any]:
    note, value, _ = reported
    row = {"note": note.id, "name": value.name, "value": value.value}
    ends = {"low": value.low, "high": value.high}
    return row | ends | ({"level": value.level} if value.level else {})
