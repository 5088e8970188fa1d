"""`kb similar`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kb.cli.filters import Kinds, Orphans, Statuses, Tags, Where, print_problems, read_filters
from kb.cli.options import Meaning, VaultOption, complete_note, open_vault
from kb.cli.terminal import join, paint, print_json, print_lines, print_note
from kb.errors import KbError
from kb.wording import listing, shorten

if TYPE_CHECKING:
    from kb.api.search import DuplicatesResult, PairRow, SimilarResult, SimilarRow

_USUAL_LIMIT = 10


def command(
    context: typer.Context,
    id: Annotated[
        str | None, typer.Argument(metavar="[ID]", autocompletion=complete_note, help="The note.")
    ] = None,
    text: Annotated[
        str | None,
        typer.Option("--text", metavar="TEXT", help="A title or an abstract, in place of a note."),
    ] = None,
    meaning: Meaning = False,
    unlinked: Annotated[
        bool, typer.Option("--unlinked", help="Leave out the notes that are linked already.")
    ] = False,
    duplicates: Annotated[
        bool, typer.Option("--duplicates", help="List the vault's pairs of near-identical notes.")
    ] = False,
    where: Where = None,
    kinds: Kinds = None,
    statuses: Statuses = None,
    tags: Tags = None,
    orphans: Orphans = False,
    limit: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Show at most N. By default 10 notes, or all pairs."),
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Show every note that is near.")] = False,
    format: Annotated[
        Literal["text", "json", "paths"], typer.Option(help="How to print the notes.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """List the notes most like a note or a text, and say why."""
    from kb.api import search

    if duplicates and (id or text or meaning):
        raise KbError(
            "--duplicates compares all notes by their text", "leave out ID, --text and --meaning"
        )
    filters, opened = (
        read_filters(where, kinds, statuses, tags, orphans),
        open_vault(context, vault),
    )
    result: SimilarResult | DuplicatesResult
    if duplicates:
        result = search.duplicates(opened, filters, limit=limit, unlinked=unlinked)
        shown, nothing = len(result.pairs), "no two notes are nearly the same"
        lines = [line for pair in result.pairs for line in _pair_lines(pair, format)]
    else:
        limit = _USUAL_LIMIT if limit is None and not show_all else limit
        result = search.similar(
            opened,
            id,
            filters,
            text=text,
            limit=limit,
            unlinked=unlinked,
            meaning=meaning,
            tell=print_note,
        )
        shown, nothing = len(result.notes), "no note is like it"
        lines = [line for row in result.notes for line in _note_lines(row, format)]
    if format == "json":
        print_json(result)
    else:
        print_lines(lines)
        if not result.total:
            print_note(nothing)
        elif result.total > shown:
            print_note(f"{shown:,} of {result.total:,} shown; --limit shows more")
    print_problems(result.problems)
    raise typer.Exit(bool(result.problems))


def _note_lines(row: "SimilarRow", format: str) -> Iterator[str]:
    """Yield a line that names the note, and one that says why it is near."""
    if format == "paths":
        yield row.path
        return
    status = f"[{row.status}]  " if row.status else ""
    linked = paint("  (linked)", "green") if row.linked else ""
    yield join(paint(row.id, "cyan"), "  ", status, paint(shorten(row.title, 100), "bold"), linked)
    reasons = [
        f"words: {', '.join(row.words)}" if row.words else "",
        f"shared links: {listing(row.citations, limit=3)}" if row.citations else "",
        "" if row.meaning is None else f"meaning: {row.meaning:.2f}",
    ]
    yield join("    ", paint(" · ".join(filter(None, reasons)), "dim"))


def _pair_lines(pair: "PairRow", format: str) -> Iterator[str]:
    if format == "paths":
        yield from (pair.first.path, pair.second.path)
        return
    linked = paint("  (linked)", "green") if pair.linked else ""
    names = paint(pair.first.id, "cyan"), "  ", paint(pair.second.id, "cyan")
    yield join(f"{pair.overlap:4.0%}  ", *names, "  ", shorten(pair.first.title, 60), linked)
