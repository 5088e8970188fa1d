"""`kb review`."""

from functools import partial
from typing import Annotated, Literal

import typer

from kb.cli.options import (
    Format,
    NoteId,
    VaultOption,
    vault_root,
)
from kb.cli.writing import (
    DryRun,
    print_write,
    run_write,
)


def command(
    context: typer.Context,
    id: NoteId,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who reviewed the note.")],
    verdict: Annotated[
        Literal["pass", "fail"], typer.Option(help="The reviewer's verdict.")
    ] = "pass",
    remark: Annotated[
        str | None,
        typer.Option(
            "--note", "--because", metavar="TEXT", help="A remark to store with the review."
        ),
    ] = None,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Record a review of a note, which holds until the note or a premise changes."""
    from kb.api.status import review

    propose = partial(review, id=id, by=by, verdict=verdict, remark=remark)
    result = run_write(vault_root(context, vault), propose, dry_run)
    print_write(result, format, [f"Stamped {result.id}: {verdict}, by {by}."])
