"""`kb supersede`."""

from functools import partial
from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    VaultOption,
    complete_note,
    vault_root,
)
from kb.cli.terminal import print_note
from kb.cli.writing import (
    Because,
    DryRun,
    print_write,
    run_write,
)


def command(
    context: typer.Context,
    old: Annotated[
        str, typer.Argument(metavar="OLD", autocompletion=complete_note, help="The note to retire.")
    ],
    new: Annotated[
        str,
        typer.Argument(
            metavar="NEW", autocompletion=complete_note, help="The note that replaces it."
        ),
    ],
    because: Because,
    repoint: Annotated[
        bool, typer.Option("--repoint", help="Make the notes that rest on OLD rest on NEW instead.")
    ] = False,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Retire a note in favour of another, and list what rests on the old one."""
    from kb.api.status import supersede
    from kb.cli.text.status import status_lines

    propose = partial(supersede, old=old, new=new, because=because, repoint=repoint)
    result = run_write(vault_root(context, vault), propose, dry_run)
    print_write(result, format, status_lines(result))
    if result.dependents and result.written and not repoint:
        print_note(f"the same command with --repoint makes them rest on {new}")
