"""`kb promote`."""

from functools import partial
from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    VaultOption,
    complete_note,
    vault_root,
)
from kb.cli.writing import (
    DryRun,
    print_write,
    run_write,
)


def command(
    context: typer.Context,
    ids: Annotated[
        list[str],
        typer.Argument(metavar="IDS", autocompletion=complete_note, help="The notes to promote."),
    ],
    because: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="Your sign-off on conditions written in prose, or your reason for --force.",
        ),
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Promote despite unmet conditions, and record that. Needs --because."
        ),
    ] = False,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="STATUS", help="The new status, if the kind has several that are in force."
        ),
    ] = None,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Put pending notes in force, if all their conditions are met."""
    from kb.api.status import promote
    from kb.cli.text.status import status_lines

    propose = partial(promote, ids=ids, because=because, force=force, to=to)
    result = run_write(vault_root(context, vault), propose, dry_run)
    print_write(result, format, status_lines(result, among_several=len(set(ids)) > 1))
    raise typer.Exit(result.is_refused)
