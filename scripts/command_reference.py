"""Prints docs/commands.md, from the commands' own help."""

import sys
from collections.abc import Iterator
from typing import Any

import typer

from kb.cli.app import build_app

HEAD = """\
# Commands

<!-- Generated from `kb COMMAND --help` by `make docs`. -->

Exit code 0 means fine; 1, that errors were found or a check did not hold; 2, that kb could not run.
With `--format json`, that last case prints `{"error": {"message": …, "help": …}}`.
Results go to standard output, and progress to standard error. Colour is used only on a terminal,
and not if `NO_COLOR` is set. `KB_VAULT` names the vault, and `KB_CACHE_DIR` the cache's folder.

| Command | Does |
|---|---|"""


def contexts(command: Any, name: str, parent: Any = None) -> Iterator[Any]:
    context = command.context_class(command, parent, name, terminal_width=98)
    if inner := getattr(command, "commands", None):
        for inner_name, inner_command in inner.items():
            yield from contexts(inner_command, inner_name, context)
    else:
        yield context


def page() -> str:
    found = {c.command_path: c for c in contexts(typer.main.get_command(build_app()), "kb")}
    rows = [
        f"| [`{name}`](#{name.replace(' ', '-')}) | {context.command.get_short_help_str(200)} |"
        for name, context in found.items()
    ]
    sections = [f"\n## {name}\n\n````text\n{c.get_help()}\n````" for name, c in found.items()]
    return "\n".join([HEAD, *rows, *sections, ""])


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
