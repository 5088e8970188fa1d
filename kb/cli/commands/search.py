"""`kb search`."""

import os
import re
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from kb.cli.filters import Kinds, Orphans, Statuses, Tags, Where, print_problems, read_filters
from kb.cli.options import (
    Meaning,
    VaultOption,
    open_vault,
)
from kb.cli.terminal import join, paint, print_json, print_lines, print_note
from kb.errors import KbError
from kb.spelling import nearest
from kb.wording import shorten

if TYPE_CHECKING:
    from kb.api.search import HitRow

SETTINGS = {"ignore_unknown_options": True}  # any text is a query, even one like an option


class Command(TyperCommand):
    """Tells a query's `-word` from an option, and a misspelt option from a word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [name for parameter in self.get_params(ctx) for name in parameter.opts]
        ours = list(takewhile(lambda argument: argument != "--", args))
        for position, argument in enumerate(ours):
            name = argument.partition("=")[0]
            if name.startswith("--") and name not in options and (meant := nearest(name, options)):
                raise KbError(
                    f"there is no option {name}",
                    f"did you mean {meant}? To search for it, put -- before it",
                )
            names_a_vault = argument.startswith("-C") and os.path.isdir(argument[2:])
            is_a_value = position > 0 and ours[position - 1] in ("-C", "--vault")
            if re.match(r"-[^-].", argument) and not (names_a_vault or is_a_value):
                args[position] = f" {argument}"  # or the h of -harbour would ask for help
        return super().parse_args(ctx, args)


def command(
    context: typer.Context,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="WORDS",
            help='Words, "exact phrases", prefixes such as dens*, A OR B, and -unwanted words.',
        ),
    ],
    meaning: Meaning = False,
    sources: Annotated[
        bool, typer.Option("--sources", help="Also search the source texts of papers.")
    ] = False,
    where: Where = None,
    kinds: Kinds = None,
    statuses: Statuses = None,
    tags: Tags = None,
    orphans: Orphans = False,
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="Show at most N notes.")] = 20,
    show_all: Annotated[bool, typer.Option("--all", help="Show every note that matches.")] = False,
    format: Annotated[
        Literal["text", "json", "paths"], typer.Option(help="How to print the notes.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Search the text of notes, and list the best matches first."""
    from kb.api.search import search

    filters = read_filters(where, kinds, statuses, tags, orphans)
    result = search(
        open_vault(context, vault),
        " ".join(words),
        filters,
        limit=None if show_all else limit,
        sources=sources,
        meaning=meaning,
        tell=print_note,
    )
    if format == "json":
        print_json(result)
    else:
        for hit in result.notes:
            print_lines([hit.path] if format == "paths" else _hit_lines(hit))
        for remark in result.remarks:
            print_note(remark)
        if not result.total:
            print_note("no note matches")
        if result.partial:
            print_note("no note has all of those words, so these have only some")
        if result.total > len(result.notes):
            print_note(f"{len(result.notes):,} of {result.total:,} shown; --limit shows more")
    print_problems(result.problems)
    raise typer.Exit(bool(result.problems))


def _hit_lines(hit: "HitRow") -> list[str]:
    """Return lines that name the note, give its best passage, and say where that is."""
    parts = list(hit.parts)
    parts[1::2] = [paint(match, "bold", "yellow") for match in hit.matches]
    status = f"[{hit.status}]  " if hit.status else ""
    title = paint(shorten(hit.title, 100), "bold")
    place = [
        hit.source or f"{hit.path}:{hit.line}",
        hit.heading,
        f"page {hit.page}" if hit.page else "",
    ]
    return [
        join(paint(hit.id, "cyan"), "  ", status, title),
        *([join("    ", *parts)] if hit.snippet not in ("", hit.title) else []),
        join("    ", paint(" · ".join(filter(None, place)), "dim")),
    ]
