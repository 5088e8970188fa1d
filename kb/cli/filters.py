"""The options that choose notes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb.cli.options import comma_separated
from kb.cli.terminal import print_error
from kb.errors import KbError

if TYPE_CHECKING:
    from kb.vault import Note, Vault

Where = Annotated[
    str | None, typer.Option(metavar="EXPR", help="Only notes for which this is true.")
]
Kinds = Annotated[
    list[str] | None,
    typer.Option("--kind", metavar="KINDS", help="Only notes of one of these kinds, or `plain`."),
]
Statuses = Annotated[
    list[str] | None,
    typer.Option("--status", metavar="STATUSES", help="Only notes with one of these."),
]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", metavar="TAGS", help="Only notes with all of these.")
]
Orphans = Annotated[bool, typer.Option("--orphans", help="Only notes that no other note cites.")]

_PROBLEMS_SHOWN = 5


def chosen(
    vault: Vault,
    where: str | None,
    kinds: list[str] | None,
    statuses: list[str] | None,
    tags: list[str] | None,
    orphans: bool,
    among: Iterable[Note] | None = None,
) -> tuple[list[Note], bool]:
    """The notes, and whether `where` failed on any, which it says on stderr."""
    from kb.query.expressions import ExpressionError
    from kb.query.listing import Filters, choose

    filters = Filters(
        where, comma_separated(kinds), comma_separated(statuses), comma_separated(tags), orphans
    )
    try:
        notes, problems = choose(vault, filters, among)
    except ExpressionError as error:
        raise KbError(f"--where, at character {error.start + 1}: {error}", error.help) from None
    print_problems(problems)
    return notes, bool(problems)


def print_problems(problems: list[str]) -> None:
    for problem in problems[:_PROBLEMS_SHOWN]:
        print_error(problem)
    if len(problems) > _PROBLEMS_SHOWN:
        print_error(f"the expression does not fit {len(problems) - _PROBLEMS_SHOWN:,} more notes")


def summary(note: Note) -> dict[str, Any]:
    """The keys that every note has in JSON."""
    return {
        "id": note.id,
        "path": note.path,
        "kind": note.kind_name,
        "title": note.title,
        "status": note.status,
    }
