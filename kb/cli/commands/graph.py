"""`kb graph`."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer

from kb.cli.options import (
    VaultOption,
    comma_separated,
    complete_note,
    open_vault,
    require_format,
)
from kb.cli.terminal import print_lines
from kb.errors import KbError
from kb.graph.formats import FORMATS, render
from kb.wording import listing

_NAMES = ["text", "json", *FORMATS]
_BY_EXTENSION = {"json": "json"} | {e: name for name in FORMATS for e in FORMATS[name].extensions}


def command(
    context: typer.Context,
    id: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]",
            autocompletion=complete_note,
            help="The note to start from. By default the whole vault is shown.",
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
        typer.Option(metavar="NAMES", help="Follow only these relations. By default premises."),
    ] = None,
    reduce: Annotated[
        bool, typer.Option("--reduce", help="Leave out each premise that a longer chain implies.")
    ] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="Do not cut long lists or columns short.")
    ] = False,
    format: Annotated[
        str | None,
        typer.Option(
            metavar=f"<{'|'.join(_NAMES)}>",
            help="By default text; with -o, the format of the file's extension.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the graph to this file."),
    ] = None,
    vault: VaultOption = None,
) -> None:
    """Show or draw what a note rests on, and what cites it."""
    from kb.api.graph import graph

    steps, form, opened = (
        _parse_depth(depth),
        _choose_format(format, output),
        open_vault(context, vault),
    )
    relations = [name.lower() for name in comma_separated(relation)]
    result = graph(opened, id, depth=steps, direction=direction, relations=relations, reduce=reduce)
    lines: Iterable[str]
    if form == "text":
        from kb.cli.text.graph import Tree, overview

        if result.neighbourhood:
            lines = Tree(opened, show_all).lines(result.neighbourhood, relations or None)
        else:
            lines = overview(result, opened.root)
    elif form == "json":
        from kb.json_text import json_text

        lines = json_text(result).split("\n")
    else:
        folder = output.absolute().parent if output else Path.cwd()
        base = Path(os.path.relpath(opened.root, folder)).as_posix()
        subject = result.nodes[0].id if id else None
        lines = render(result.as_networkx(), form, subject, base, show_all=show_all)
    if output is None:
        print_lines(lines)
        return
    try:
        output.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    except OSError as error:
        raise KbError(f"cannot write {output}: {error.strerror}") from None


def _parse_depth(depth: str | None) -> float | None:
    """Return --depth as a number of steps: infinity for `all`, and None if it is not given."""
    if depth is None or depth.isdecimal():
        return float(depth) if depth else None
    if depth.lower() != "all":
        raise KbError(f"--depth takes a whole number or `all`, not {depth}")
    return math.inf


def _choose_format(format: str | None, output: Path | None) -> str:
    """Return the format that --format or the output file's extension names.

    Raise KbError if a file would get the text view, or if it is an existing Markdown file.
    """
    require_format(format or "text", _NAMES)
    if output is None:
        return format or "text"
    extension = output.suffix.lower().lstrip(".")
    if extension == "md" and output.exists():
        raise KbError(f"{output} exists and may be a note, so kb will not overwrite it")
    if (found := format or _BY_EXTENSION.get(extension, "text")) == "text":
        raise KbError(
            f"cannot tell a format from {output.name}",
            f"end it in {listing((f'.{name}' for name in _BY_EXTENSION), 'or', limit=20)}",
        )
    return found
