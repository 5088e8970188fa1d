"""`kb graph`."""

import math
from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, comma_separated, complete_note, open_vault
from kb.cli.terminal import print_json, print_lines
from kb.errors import KbError
from kb.spelling import suggest_or_list


def graph(
    context: typer.Context,
    id: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]",
            autocompletion=complete_note,
            help="A note. Without one, the whole vault.",
        ),
    ] = None,
    depth: Annotated[
        str | None,
        typer.Option(metavar="N|all", help="How many steps to follow. By default 2 out and 1 in."),
    ] = None,
    direction: Annotated[
        Literal["out", "in", "both"],
        typer.Option(help="out: what the note cites. in: what cites it."),
    ] = "both",
    relation: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Follow only these relations, in place of premises."),
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Do not cut long lists short.")] = False,
    format: Annotated[
        Literal["text", "json"], typer.Option(help="json is networkx's node-link form.")
    ] = "text",
    vault: VaultOption = None,
) -> None:
    """Show what a note rests on, its other relations, and what cites it."""
    from kb.cli import graph_text
    from kb.graph.edges import Direction
    from kb.graph.neighbourhood import neighbourhood

    steps = _steps(depth)
    opened = open_vault(context, vault)
    relations = [name.lower() for name in comma_separated(relation)] or None
    for name in relations or ():
        if name not in (known := opened.relations()):
            raise KbError(f"there is no relation named {name}", suggest_or_list(name, known))
    if id is None:
        notes = list(opened.notes)
        edges = [
            c
            for note in notes
            for c in opened.citations(note)
            if not relations or c.relation in relations
        ]
        lines = graph_text.overview(opened, edges)
    else:
        directions = list(Direction) if direction == "both" else [Direction(direction)]
        around = neighbourhood(opened, opened.require(id), directions, steps, relations)
        notes, edges = around.notes, around.edges
        lines = graph_text.Tree(opened, show_all).lines(around, relations)
    if format == "json":
        from kb.graph.export import node_link, to_networkx

        print_json(node_link(to_networkx(opened, notes, edges)))
    else:
        print_lines(lines)


def _steps(depth: str | None) -> float | None:
    if depth is None or depth.isdecimal():
        return float(depth) if depth else None
    if depth.lower() != "all":
        raise KbError(f"--depth takes a whole number or `all`, not {depth}")
    return math.inf
