"""`kb init`."""

from pathlib import Path
from typing import Annotated

import typer

from kb.cli.options import Format, load, named_vault
from kb.cli.writing import DryRun, carry_out, turn_at


def init(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default the current folder.")
    ] = None,
    example: Annotated[
        bool, typer.Option("--example", help="Write the example vault there.")
    ] = False,
    dry_run: DryRun = False,
    format: Format = "text",
) -> None:
    """Make a folder a vault, by writing a short kb.toml. Overwrites nothing."""
    from kb.edit.new_vault import plan_config, plan_example

    folder = folder or named_vault(context, None) or Path()
    root = folder.resolve()
    if not dry_run:
        root.mkdir(parents=True, exist_ok=True)
    with turn_at(root, dry_run):
        plan = plan_example(load(root)) if example else plan_config(load(root))
        if example:
            lines = [f"Wrote the example vault to {folder}. Its README says where to start."]
        else:
            lines = [f"Wrote {folder / 'kb.toml'}. Next, try `kb lint` or `kb new`."]
        carry_out(plan, dry_run, format, lines, root=str(root))
