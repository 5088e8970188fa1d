"""`kb serve`."""

from typing import Annotated

import typer

from kb.cli.options import (
    VaultOption,
    vault_root,
)
from kb.cli.terminal import print_lines, print_note


def command(
    context: typer.Context,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="The port to listen on. 0 picks a free one."
        ),
    ] = 8319,
    vault: VaultOption = None,
) -> None:
    """Preview the site on this machine, and reload it whenever a file is saved."""
    from kb.site.server import SiteServer

    root = vault_root(context, vault)
    with SiteServer(root, port) as server:
        print_lines([f"http://127.0.0.1:{server.port}/"])
        print_note(f"serving {root}; Ctrl-C stops")
        server.run()
