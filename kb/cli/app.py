"""The table of commands, and the options that come before one."""

from typing import Annotated

import typer

import kb
from kb.cli import (
    add,
    graph,
    impact,
    init,
    lint,
    listing,
    mv,
    new,
    next,
    prov,
    rule,
    search,
    show,
    status,
    verify,
)
from kb.cli.options import VaultOption

app = typer.Typer(
    rich_markup_mode=None,  # rich would double the time that --help takes
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"kb {kb.__version__}")
        raise typer.Exit


@app.callback()
def root(
    context: typer.Context,
    vault: VaultOption = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Lint, graph and verify a Markdown knowledge base."""
    context.obj = vault


app.command()(lint.lint)
app.command()(graph.graph)
app.command()(verify.verify)
app.command()(show.show)
app.command("list")(listing.list_notes)
app.command(context_settings={"ignore_unknown_options": True})(search.search)  # any text is a query
app.command()(impact.impact)
app.command()(impact.why)
app.command("next")(next.next_steps)
app.command()(status.promote)
app.command()(status.supersede)
app.command()(status.status)
app.command()(status.review)
app.command()(init.init)
app.command()(new.new)
app.command()(add.add)
app.command()(mv.mv)
app.command()(rule.rule)
app.add_typer(prov.app, name="prov")
