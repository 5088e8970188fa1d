"""Finding the commands, and the options that come before one."""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import kb
from kb.cli import commands
from kb.cli.options import VaultOption

_LISTED_FIRST = ("lint", "graph", "verify")


def command_names() -> list[str]:
    """Return the name of each module in `kb.cli.commands`, in the order that --help lists them."""
    files = os.listdir(os.path.dirname(commands.__file__))
    names = {
        file.removesuffix(".py") for file in files if file[0].isalpha() and file.endswith(".py")
    }
    return [*_LISTED_FIRST, *sorted(names.difference(_LISTED_FIRST))]


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """Return the application. If `arguments` start with a command, only that one is loaded."""
    app = typer.Typer(
        rich_markup_mode=None,  # rich would double the time that --help takes
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    names = command_names()
    if arguments and arguments[0] in names:
        names = [arguments[0]]
    for name in names:
        module = import_module(f"{commands.__name__}.{name}")
        if isinstance(module.command, typer.Typer):
            app.add_typer(module.command, name=name)
        else:
            settings, parser = getattr(module, "SETTINGS", None), getattr(module, "Command", None)
            app.command(name, cls=parser, context_settings=settings)(module.command)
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
