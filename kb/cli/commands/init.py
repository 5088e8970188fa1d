"""`kb init`."""

from pathlib import Path
from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    named_vault,
)
from kb.cli.terminal import print_note
from kb.cli.writing import (
    DryRun,
    print_write,
)


def command(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="The vault's folder. By default the current one."),
    ] = None,
    example: Annotated[
        bool, typer.Option("--example", help="Write the example vault into the folder.")
    ] = False,
    dry_run: DryRun = False,
    format: Format = "text",
) -> None:
    """Make a folder a vault, by writing a short kb.toml. Overwrites nothing."""
    from kb.api.init import init

    folder = folder or named_vault(context, None) or Path()
    result = init(folder, example=example, dry_run=dry_run, tell=print_note)
    if example:
        line = f"Wrote the example vault to {folder}. Its README says where to start."
    else:
        line = f"Wrote {folder / 'kb.toml'}. Next, try `kb lint` or `kb new`."
    print_write(result, format, [line])
