"""`kb list`."""

from typing import Annotated, Literal

import typer

from kb.cli.filters import Kinds, Orphans, Statuses, Tags, Where, print_problems, read_filters
from kb.cli.options import (
    VaultOption,
    open_vault,
)
from kb.cli.tables import as_csv, as_markdown, as_table
from kb.cli.terminal import print_json, print_lines, print_note

_TABLES = {"text": as_table, "table": as_table, "csv": as_csv, "markdown": as_markdown}


def command(
    context: typer.Context,
    where: Where = None,
    kinds: Kinds = None,
    statuses: Statuses = None,
    tags: Tags = None,
    orphans: Orphans = False,
    sort: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELDS", help="Order by these fields or expressions; -FIELD is descending."
        ),
    ] = None,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            "--fields",
            metavar="FIELDS",
            help="The columns: fields or expressions. By default id, status and title.",
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="List only the first N notes.")
    ] = None,
    format: Annotated[
        Literal["text", "table", "json", "csv", "markdown", "paths", "bibtex"],
        typer.Option(help="How to print the notes. text and table are the same."),
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """List notes, filtered by kind, status, tag or expression."""
    from kb.api.listing import list_notes
    from kb.query.columns import split_columns

    columns = split_columns(fields or [])
    if not columns and format in _TABLES:
        columns = ["id", "status", "title"]
    result = list_notes(
        open_vault(context, vault),
        read_filters(where, kinds, statuses, tags, orphans),
        sort=split_columns(sort or []),
        fields=columns,
        limit=limit,
    )
    if format == "json":
        print_json(result)
    elif format == "paths":
        print_lines(note.path for note in result.chosen)
    elif format == "bibtex":
        from kb.exchange.bibtex_export import as_bibtex

        print_lines(as_bibtex(result.chosen))
    elif result.notes or format in ("csv", "markdown"):
        cells = [[row[name] for name in result.columns] for row in result.notes]
        print_lines(_TABLES[format](result.columns, cells))
    else:
        print_note("no note matches")
    print_problems(result.problems)
    raise typer.Exit(bool(result.problems))
