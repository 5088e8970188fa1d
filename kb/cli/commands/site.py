"""`kb site`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    VaultOption,
    open_vault,
)
from kb.cli.terminal import print_json, print_lines


def command(
    context: typer.Context,
    out: Annotated[
        Path | None,
        typer.Argument(metavar="[OUT]", help="The output folder. By default _site in the vault."),
    ] = None,
    # Accepted in place of OUT, since `kb graph` has this option.
    output: Annotated[Path | None, typer.Option("--output", "-o", hidden=True)] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would be published, and write nothing.")
    ] = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Write the vault as a static site, without its private notes.

    To keep a note private, set `publish: false`, `draft: true` or `private: true`. Once any note
    says `publish: true`, only such notes are published. To choose the mode yourself, set `publish`
    under `[site]` in kb.toml to "marked" or "all".
    """
    from kb.cli.progress import Progress
    from kb.cli.text.site import site_lines
    from kb.site.operation import publish

    opened = open_vault(context, vault)
    with Progress("Writing the site", auto_refresh=False) as progress:
        result = publish(opened, out or output, dry_run=dry_run, on_progress=progress.show)
    if format == "json":
        print_json(result)
    else:
        print_lines(site_lines(result))
