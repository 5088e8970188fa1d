"""`kb impact` and `kb why`."""

from typing import Annotated, Literal

import typer

from kb.cli.filters import summary
from kb.cli.options import Format, VaultOption, complete_note, open_vault
from kb.cli.terminal import print_json, print_lines
from kb.errors import KbError


def impact(
    context: typer.Context,
    id: Annotated[
        str | None, typer.Argument(metavar="[ID]", autocompletion=complete_note, help="The note.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="GIT_REF", help="For every note changed since the branch left this."),
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Do not cut long lists short.")] = False,
    format: Annotated[
        Literal["text", "markdown", "json"] | None,
        typer.Option(help="By default text; with --since, markdown."),
    ] = None,
    vault: VaultOption = None,
) -> None:
    """List all that rests on a note, or on a branch's changes."""
    from kb.cli import impact_text
    from kb.graph.branch import BranchImpact, branch_impact
    from kb.graph.impact import impact as impact_of

    if bool(id) == bool(since):
        raise KbError("give a note's id, or --since and a git reference")
    opened = open_vault(context, vault)
    notes = [opened.require(id)] if id else []
    found = (
        branch_impact(opened, since) if since else BranchImpact(notes, [], impact_of(opened, notes))
    )
    if format == "json":
        dependents = [
            summary(note) | {"distance": distance, "through": through}
            for note, distance, through in found.dependents
        ]
        print_json(
            {"notes": dependents}
            | (
                {"changed": list(map(summary, found.changed)), "deleted": found.deleted}
                if since
                else {}
            )
        )
    elif format == "markdown" or (since and not format):
        print_lines(impact_text.as_markdown(found, since, show_all))
    else:
        print_lines(impact_text.as_text(found, opened, show_all))


def why(
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", autocompletion=complete_note, help="One note.")],
    b: Annotated[str, typer.Argument(metavar="B", autocompletion=complete_note, help="Another.")],
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Show the shortest chain of premises or links between two notes."""
    from kb.cli.impact_text import chain_lines
    from kb.graph.impact import chain

    opened = open_vault(context, vault)
    first, second = opened.require(a), opened.require(b)
    if first is second:
        raise KbError(f"{a} and {b} are the same note")
    hops = chain(opened, first, second)
    if format == "json":
        rows = [
            {
                "source": c.source.id,
                "target": c.target.id,
                "relation": c.relation,
                "premise": c.premise,
                "path": c.written_in.path,
                "line": c.span.line,
            }
            for c in hops
        ]
        print_json({"hops": rows})
    else:
        print_lines(chain_lines(first, second, hops))
    raise typer.Exit(not hops)
