"""`kb status`."""

from functools import partial
from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    NoteId,
    VaultOption,
    vault_root,
)
from kb.cli.writing import (
    Because,
    DryRun,
    print_write,
    run_write,
)


def command(
    context: typer.Context,
    id: NoteId,
    status: Annotated[str, typer.Argument(metavar="STATUS", help="The new status.")],
    because: Because,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Change a note's status, and list what rests on it."""
    from kb.api.status import set_status
    from kb.cli.text.status import status_lines

    propose = partial(set_status, id=id, status=status, because=because)
    result = run_write(vault_root(context, vault), propose, dry_run)
    print_write(result, format, status_lines(result))
    raise typer.Exit(result.is_refused)
