"""Options that several commands share, and opening the vault that they name."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from kb.cli.terminal import print_note
from kb.errors import KbError
from kb.spelling import suggest_or_list

if TYPE_CHECKING:
    from kb.vault import Vault

T = TypeVar("T")

Format = Annotated[Literal["text", "json"], typer.Option(help="How to print the result.")]
Meaning = Annotated[
    bool,
    typer.Option("--meaning", help="Rank by meaning too. The first use downloads a small model."),
]
VaultOption = Annotated[
    Path | None,
    typer.Option(
        "--vault",
        "-C",
        metavar="DIR",
        help="The vault. By default $KB_VAULT, or the one you are in.",
    ),
]


# Freeing a large vault at exit would take a tenth of the run. A list that holds itself is left to
# the garbage collector, which `main` turns off.
_NEVER_FREED: list[object] = []
_NEVER_FREED.append(_NEVER_FREED)


def named_vault(context: typer.Context, option: Path | None) -> Path | None:
    """Return the folder that --vault names, before or after the command, or else KB_VAULT."""
    named = option or context.find_root().obj or os.environ.get("KB_VAULT")
    return Path(named) if named else None


def vault_root(context: typer.Context, option: Path | None) -> Path:
    """Return the root of the named vault, or else of the one around the current folder."""
    from kb.vault import find_root

    return find_root(named_vault(context, option))


def open_vault(context: typer.Context, option: Path | None) -> Vault:
    return load(vault_root(context, option))


def load(root: Path) -> Vault:
    """Read the vault at `root`, and keep it in memory until the process exits."""
    from kb.api.opening import read_vault

    return never_freed(read_vault(root, print_note))


def never_freed(value: T) -> T:
    """Return `value`, and keep it alive so that no time goes into freeing it at exit."""
    _NEVER_FREED.append(value)
    return value


def require_format(name: str, known: list[str]) -> None:
    """Raise KbError unless `name` is a known format. Typer cannot check a table by itself."""
    if name not in known:
        raise KbError(f"there is no format {name}", suggest_or_list(name, known))


def shown_path(root: Path, path: str) -> str:
    """Return a path in the vault as one that works from the current folder."""
    here = Path.cwd()
    is_near = root.is_relative_to(here) or here.is_relative_to(root)
    return os.path.relpath(root / path) if is_near else str(root / path)


def comma_separated(values: Iterable[str] | None) -> list[str]:
    """Return the items of an option that may be repeated, or hold several between commas."""
    return [item for value in values or () for item in map(str.strip, value.split(",")) if item]


def complete_note(context: typer.Context, incomplete: str) -> list[str]:
    """Return the note ids that start with `incomplete`, for shell completion."""
    from kb.vault import find_root, load_vault

    named = context.params.get("vault") or context.find_root().params.get("vault")
    try:
        vault = load_vault(find_root(Path(named) if named else None))
    except KbError:
        return []
    return [
        note.id for note in vault.notes if note.id.startswith(incomplete) and note.id.isprintable()
    ]


NoteId = Annotated[
    str, typer.Argument(metavar="ID", autocompletion=complete_note, help="The note.")
]


def complete_rule(incomplete: str) -> list[str]:
    """Return the rule names that start with `incomplete`, for shell completion."""
    from kb.lint.registry import all_rules

    return [name for name in all_rules() if name.startswith(incomplete)]
