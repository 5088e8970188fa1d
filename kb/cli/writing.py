"""The options and the output that all commands that write share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb.cli.options import never_freed, shown_path
from kb.cli.terminal import paint, print_json, print_lines, print_note
from kb.wording import count

if TYPE_CHECKING:
    from kb.api.writing import Proposal, R, WriteResult
    from kb.vault import Vault

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the diff, and write nothing.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a frontmatter field. May be repeated."),
]
Because = Annotated[
    str, typer.Option(metavar="TEXT", help="The reason, which goes into the note's history.")
]
Temporary = Annotated[
    bool,
    typer.Option(
        "--temporary",
        help="Use a temporary code, for work on a branch. `kb mv --number` replaces it "
        "after the merge.",
    ),
]

_MOST_LISTED = 100
_MOST_ERRORS = 10
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


def run_write(root: Path, propose: Callable[[Vault], Proposal[R]], dry_run: bool) -> R:
    """Plan a change with `propose`, write it unless `dry_run`, and return its result."""
    from kb.api.writing import write

    return never_freed(write(root, propose, dry_run=dry_run, tell=print_note))


def print_write(result: WriteResult, format: str, lines: Iterable[str]) -> None:
    """Print the result as JSON, or the diff of a dry run, or else `lines`."""
    if format == "json":
        print_json(result)
    elif result.diff is None or result.is_refused:
        print_lines(lines)
    else:
        print_diff(result.diff)
    print_remarks(result)


def print_diff(diff: str) -> None:
    """Print a unified diff in colour, keeping its trailing spaces."""
    lines = []
    for line in diff.split("\n")[:-1]:
        style = _DIFF_COLOURS.get(line[0])
        lines.append(paint(line, style) if style else paint(line))
    print_lines(lines, trim=False)


def print_remarks(result: WriteResult) -> None:
    """Print a write's notices, and the lint errors that it introduces, on standard error."""
    for notice in result.notices:
        print_note(notice.text, _cut_short(list(notice.lines), _MOST_LISTED))
    if errors := result.new_errors:
        root, verb = result.plan.root, "adds" if result.written else "would add"
        lines = [
            f"{shown_path(root, error.path)}:{error.line}: {error.message} [{error.rule}]"
            for error in errors
        ]
        text = f"this {verb} {count(len(errors), 'error')} to what `kb lint` finds:"
        print_note(text, _cut_short(lines, _MOST_ERRORS))


def _cut_short(lines: list[str], most: int) -> list[str]:
    """Return the first `most` lines, and then one that counts any others."""
    if len(lines) <= most:
        return lines
    return [*lines[:most], f"… and {len(lines) - most:,} more, which --format json lists"]
