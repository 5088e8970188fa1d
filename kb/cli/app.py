"""The table of commands, and the options that come before one."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import kb
from kb.cli.options import VaultOption

# Each command, with the module of `kb.cli` and the function that it is.
COMMANDS = {
    "lint": "lint.lint",
    "graph": "graph.graph",
    "verify": "verify.verify",
    "values": "values.values",
    "show": "show.show",
    "list": "listing.list_notes",
    "search": "search.search",
    "impact": "impact.impact",
    "why": "impact.why",
    "next": "next.next_steps",
    "promote": "status.promote",
    "supersede": "status.supersede",
    "status": "status.status",
    "review": "status.review",
    "init": "init.init",
    "new": "new.new",
    "add": "add.add",
    "mv": "mv.mv",
    "site": "site.site",
    "serve": "site.serve",
    "lsp": "lsp.lsp",
    "rule": "rule.rule",
    "prov": "prov.app",
}


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """With only the command that `arguments` start with, if they start with one."""
    app = typer.Typer(
        rich_markup_mode=None,  # rich would double the time that --help takes
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        module, _, attribute = COMMANDS[name].partition(".")
        command = getattr(import_module(f"kb.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:  # any text is a query, even if it looks like an option
            app.command(name, context_settings={"ignore_unknown_options": name == "search"})(
                command
            )
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"kb {kb.__version__}")
        raise typer.Exit


def _root(
    context: typer.Context,
    vault: VaultOption = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Lint, graph and verify a Markdown knowledge base."""
    context.obj = vault
