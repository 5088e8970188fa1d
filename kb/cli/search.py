"""`kb search`."""

from typing import Annotated, Literal

import typer

from kb.cli.filters import Kinds, Orphans, Statuses, Tags, Where, chosen, summary
from kb.cli.options import VaultOption, open_vault
from kb.cli.terminal import join, paint, print_json, print_lines, print_note
from kb.wording import shorten


def search(
    context: typer.Context,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="WORDS", help='All must occur. "A phrase" is in quotes, and a prefix ends in *.'
        ),
    ],
    where: Where = None,
    kinds: Kinds = None,
    statuses: Statuses = None,
    tags: Tags = None,
    orphans: Orphans = False,
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="How many to show.")] = 20,
    format: Annotated[
        Literal["text", "json", "paths"], typer.Option(help="How to print them.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Find notes by their words, the best first."""
    from kb.query.search import search as find

    opened = open_vault(context, vault)
    hits, total = find(
        opened,
        " ".join(words),
        lambda notes: chosen(opened, where, kinds, statuses, tags, orphans, notes)[0],
        limit,
    )
    if format == "json":
        print_json(
            {
                "notes": [
                    summary(hit.note) | {"snippet": hit.snippet, "matches": hit.parts[1::2]}
                    for hit in hits
                ],
                "total": total,
            }
        )
        return
    for note, parts in hits if format == "text" else ():
        snippet = (
            paint(part, "bold", "yellow") if number % 2 else part
            for number, part in enumerate(parts)
        )
        status = f"[{note.status}]  " if note.status else ""
        print_lines(
            [
                join(paint(note.id, "cyan"), "  ", status, paint(shorten(note.title, 100), "bold")),
                join("    ", *snippet),
            ]
        )
    print_lines(hit.note.path for hit in hits if format == "paths")
    if total != len(hits) or not total:
        print_note(
            f"{len(hits):,} of {total:,} shown; --limit shows more" if total else "no note matches"
        )
