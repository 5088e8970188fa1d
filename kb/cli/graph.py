"""`kb graph`."""

import math
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.cli.options import VaultOption, comma_separated, complete_note, open_vault
from kb.cli.terminal import json_text, print_lines
from kb.errors import KbError
from kb.graph.formats import FORMATS, render
from kb.spelling import suggest_or_list
from kb.vault.relations import relation_names
from kb.wording import listing

_NAMES = ["text", "json", *FORMATS]
_BY_EXTENSION = {"json": "json"} | {e: name for name in FORMATS for e in FORMATS[name].extensions}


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
    reduce: Annotated[
        bool, typer.Option("--reduce", help="Leave out each premise that a longer chain implies.")
    ] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="Do not cut long lists or columns short.")
    ] = False,
    format: Annotated[
        str | None,
        typer.Option(metavar=f"<{'|'.join(_NAMES)}>", help="By default text, or what -o ends in."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it to this file.")
    ] = None,
    vault: VaultOption = None,
) -> None:
    """Show or draw what a note rests on, and what cites it."""
    from kb.graph.edges import Direction
    from kb.graph.neighbourhood import neighbourhood, reduced

    steps, form = _steps(depth), _format(format, output)
    opened = open_vault(context, vault)
    relations = [name.lower() for name in comma_separated(relation)] or None
    for name in relations or ():
        if name not in (known := relation_names(opened)):
            raise KbError(f"there is no relation named {name}", suggest_or_list(name, known))
    directions = list(Direction) if direction == "both" else [Direction(direction)]
    around = neighbourhood(opened, opened.require(id), directions, steps, relations) if id else None
    if around:
        around = around.reduced() if reduce else around
        notes, edges = around.notes, around.edges
    else:
        notes = list(opened.notes)
        edges = [
            c
            for note in notes
            for c in opened.edges_from(note)
            if not relations or c.relation in relations
        ]
        edges = reduced(edges) if reduce else edges
    if form == "text":
        from kb.cli.graph_text import Tree, overview

        print_lines(
            Tree(opened, show_all).lines(around, relations) if around else overview(opened, edges)
        )
        return
    from kb.graph.export import node_link, to_networkx

    network = to_networkx(opened, notes, edges)
    base = Path(
        os.path.relpath(opened.root, output.absolute().parent if output else Path.cwd())
    ).as_posix()
    subject = next(iter(network)) if around else None
    lines = (
        json_text(node_link(network)).split("\n")
        if form == "json"
        else render(network, form, subject, base, show_all=show_all)
    )
    if output is None:
        print_lines(lines)
        return
    try:
        output.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    except OSError as error:
        raise KbError(f"cannot write {output}: {error.strerror}") from None


def _steps(depth: str | None) -> float | None:
    if depth is None or depth.isdecimal():
        return float(depth) if depth else None
    if depth.lower() != "all":
        raise KbError(f"--depth takes a whole number or `all`, not {depth}")
    return math.inf


def _format(format: str | None, output: Path | None) -> str:
    if format not in (None, *_NAMES):
        raise KbError(f"there is no format {format}", suggest_or_list(str(format), _NAMES))
    if output is None:
        return format or "text"
    extension = output.suffix.lower().lstrip(".")
    if extension == "md" and output.exists():
        raise KbError(f"{output} may be a note, and kb overwrites none")
    if (found := format or _BY_EXTENSION.get(extension, "text")) == "text":
        raise KbError(
            f"cannot tell a format from {output.name}",
            f"end it in {listing((f'.{name}' for name in _BY_EXTENSION), 'or', limit=20)}",
        )
    return found
