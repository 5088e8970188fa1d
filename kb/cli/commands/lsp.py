"""`kb lsp`."""

from typing import Annotated

import typer

from kb.cli.options import VaultOption, named_vault


def command(
    context: typer.Context,
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,  # some editors add it
    vault: VaultOption = None,
) -> None:
    """Run the language server, for an editor to start.

    It communicates over standard input and output. A file belongs to the vault that contains it.
    """
    from kb.lsp.server import serve
    from kb.vault import find_root

    named = named_vault(context, vault)
    serve(find_root(named) if named else None)
