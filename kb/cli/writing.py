"""What every command that writes has in common: take turns, plan, then show or apply."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb.cli.options import load, named_vault
from kb.cli.terminal import paint, print_json, print_lines, print_note

if TYPE_CHECKING:
    from kb.edit.plan import Plan
    from kb.vault import Note, Vault

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the diff, and write nothing.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Give a field a value.")
]
Temporary = Annotated[
    bool,
    typer.Option(
        "--temporary",
        help="On a branch: give a code that `kb mv --number` replaces after the merge.",
    ),
]

_MOST_LISTED = 100
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


@contextmanager
def turn_at(root: Path, dry_run: bool) -> Iterator[None]:
    from kb.edit.transaction import writing

    if dry_run:
        yield
        return
    with writing(root) as settled:
        for message in settled:
            print_note(message)
        yield


@contextmanager
def vault_to_write(context: typer.Context, option: Path | None, dry_run: bool) -> Iterator[Vault]:
    """The vault is read only once it is this process's turn."""
    from kb.vault import find_root

    root = find_root(named_vault(context, option))
    with turn_at(root, dry_run):
        yield load(root)


def carry_out(
    plan: Plan, dry_run: bool, format: str, lines: Iterable[str], /, **report: Any
) -> None:
    """Prints `lines` once the plan is applied; in JSON, `report`."""
    settle(plan, dry_run)
    if format == "json":
        changed = [plan.destination(path) for path in plan.rewrites]
        diff = {"diff": "".join(f"{line}\n" for line in plan.diff())} if dry_run else {}
        print_json(
            report | {"written": not dry_run, "changed": changed, "moved": plan.moves} | diff
        )
    elif dry_run:
        print_diff(plan)
    else:
        print_lines(lines)
    print_notices(plan)


def settle(plan: Plan, dry_run: bool) -> None:
    """Applies the plan. A dry run is refused whenever the real one would be."""
    from kb.edit.safety.check import check_plan
    from kb.edit.transaction import apply

    if dry_run:
        check_plan(plan)
    else:
        apply(plan)


def print_notices(plan: Plan) -> None:
    for text, lines in plan.notices:
        shown = list(lines[:_MOST_LISTED])
        if len(lines) > _MOST_LISTED:
            shown.append(f"… and {len(lines) - _MOST_LISTED:,} more, which --format json lists")
        print_note(text, shown)


def print_diff(plan: Plan) -> None:
    lines = (paint(line, *filter(None, [_DIFF_COLOURS.get(line[0])])) for line in plan.diff())
    print_lines(lines, trim=False)


def remind_of_blanks(note: Note) -> None:
    from kb.wording import listing

    kind = note.kind
    blanks = [
        name
        for name, spec in (kind.fields.items() if kind else ())
        if not note.parsed.items(name)
        and not (spec.derive or spec.default)
        and (
            spec.required
            or spec.required_while is note.standing
            or note.status in spec.required_when.get("status", ())
        )
    ]
    for group in kind.field_groups.values() if kind else ():
        if group.require in ("at-least-one", "exactly-one") and not any(
            map(note.parsed.items, group.fields)
        ):
            blanks.append(listing(group.fields, "or"))
    if blanks:
        print_note(f"{note.id} still needs {listing(blanks)}")
