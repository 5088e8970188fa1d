"""`kb list`."""

from typing import Annotated, Literal

import typer

from kb.cli.filters import Kinds, Orphans, Statuses, Tags, Where, chosen, summary
from kb.cli.options import VaultOption, comma_separated, open_vault
from kb.cli.terminal import print_json, print_lines, print_note


def list_notes(
    context: typer.Context,
    where: Where = None,
    kinds: Kinds = None,
    statuses: Statuses = None,
    tags: Tags = None,
    orphans: Orphans = False,
    sort: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELDS", help="Order by these; -FIELD is descending."),
    ] = None,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            "--fields", metavar="FIELDS", help="The columns. By default id, status and title."
        ),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Only the first N.")] = None,
    format: Annotated[
        Literal["text", "table", "json", "csv", "markdown", "paths", "bibtex"],
        typer.Option(help="How to print them. text and table are the same."),
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """List the notes that match."""
    from kb.cli import tables
    from kb.query.listing import in_order, require_fields, value_of

    opened = open_vault(context, vault)
    names = require_fields(opened, comma_separated(fields))
    notes, failed = chosen(opened, where, kinds, statuses, tags, orphans)
    notes = in_order(opened, notes, comma_separated(sort))[:limit]
    if format == "json":
        print_json(
            {
                "notes": [
                    summary(note) | {name: value_of(note, name, opened) for name in names}
                    for note in notes
                ]
            }
        )
    elif format == "paths":
        print_lines(note.path for note in notes)
    elif format == "bibtex":
        from kb.exchange.bibtex_export import as_bibtex

        print_lines(as_bibtex(notes))
    elif notes or format not in ("text", "table"):
        names = names or ["id", "status", "title"]
        render = {"csv": tables.as_csv, "markdown": tables.as_markdown}.get(format, tables.as_table)
        print_lines(
            render(names, [[value_of(note, name, opened) for name in names] for note in notes])
        )
    else:
        print_note("no note matches")
    raise typer.Exit(failed)
