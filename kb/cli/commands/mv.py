"""`kb mv`."""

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
from kb.wording import count


def command(
    context: typer.Context,
    old: Annotated[
        str | None,
        typer.Argument(
            metavar="OLD",
            autocompletion=complete_note,
            help="A note's id, or the path of a note, an attachment or a folder.",
        ),
    ] = None,
    new: Annotated[
        str | None,
        typer.Argument(
            metavar="NEW", help="The new code, name or path, or the folder to move it into."
        ),
    ] = None,
    number: Annotated[
        bool,
        typer.Option("--number", help="Give every temporary note the next number of its kind."),
    ] = False,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Rename, renumber or move a note, file or folder, and rewrite every reference to it."""
    from kb.api.move import move

    propose = partial(move, old=old, new=new, number=number)
    result = run_write(vault_root(context, vault), propose, dry_run)
    lines = [f"{was} → {now}" for was, now in result.moved.items()]
    if lines:
        lines.append(f"Rewrote {count(len(result.changed), 'file')}.")
    print_write(result, format, lines or ["No note is temporary."])
