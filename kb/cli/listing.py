"""`kb list`."""

from typing import Annotated, Literal

import typer

from kb.cli.filters import Kinds, Orphans, Statuses, Tags, Where, chosen, print_problems, summary
from kb.cli.options import VaultOption, open_vault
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
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Only the first N.")] = None,
    format: Annotated[
        Literal["text", "table", "json", "csv", "markdown", "paths", "bibtex"],
        typer.Option(help="How to print them. text and table are the same."),
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """List the notes that match."""
    from kb.cli import tables
    from kb.query.columns import Column, in_order, split_columns

    opened = open_vault(context, vault)
    columns = [Column(text, opened) for text in split_columns(fields or [])]
    notes, failed = chosen(opened, where, kinds, statuses, tags, orphans)
    notes, problems = in_order(opened, notes, split_columns(sort or []))
    notes = notes[:limit]
    if format == "json":
        rows = [summary(note) | {c.name: c.value(note) for c in columns} for note in notes]
        print_json({"notes": rows})
    elif format == "paths":
        print_lines(note.path for note in notes)
    elif format == "bibtex":
        from kb.exchange.bibtex_export import as_bibtex

        print_lines(as_bibtex(notes))
    elif notes or format not in ("text", "table"):
        columns = columns or [Column(name, opened) for name in ("id", "status", "title")]
        render = {"csv": tables.as_csv, "markdown": tables.as_markdown}.get(format, tables.as_table)
        cells = [[column.value(note) for column in columns] for note in notes]
        print_lines(render([column.name for column in columns], cells))
    else:
        print_note("no note matches")
    problems += [problem for column in columns for problem in column.problems.values()]
    print_problems(problems)
    raise typer.Exit(failed or bool(problems))
