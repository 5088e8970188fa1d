"""The options that choose notes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from kb.cli.options import comma_separated
from kb.cli.terminal import print_error

if TYPE_CHECKING:
    from kb.query.listing import Filters

Where = Annotated[
    str | None, typer.Option(metavar="EXPR", help="Only notes for which this expression is true.")
]
Kinds = Annotated[
    list[str] | None,
    typer.Option(
        "--kind", metavar="KINDS", help="Only notes of one of these kinds. `plain` means no kind."
    ),
]
Statuses = Annotated[
    list[str] | None,
    typer.Option("--status", metavar="STATUSES", help="Only notes with one of these statuses."),
]
Tags = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="TAGS", help="Only notes with all of these tags."),
]
Orphans = Annotated[bool, typer.Option("--orphans", help="Only notes that no other note cites.")]

_PROBLEMS_SHOWN = 5


def read_filters(
    where: str | None,
    kinds: list[str] | None,
    statuses: list[str] | None,
    tags: list[str] | None,
    orphans: bool,
) -> Filters:
    """Return the filters that the options give, with comma-separated lists split."""
    from kb.query.listing import Filters

    return Filters(
        where, comma_separated(kinds), comma_separated(statuses), comma_separated(tags), orphans
    )


def print_problems(problems: list[str]) -> None:
    """Print the first few errors from evaluating an expression, and count the rest."""
    for problem in problems[:_PROBLEMS_SHOWN]:
        print_error(problem)
    if len(problems) > _PROBLEMS_SHOWN:
        print_error(f"the expression does not fit {len(problems) - _PROBLEMS_SHOWN:,} more notes")
