"""`kb new`."""

import os
import shlex
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kb.cli.options import (
    Format,
    VaultOption,
    shown_path,
    vault_root,
)
from kb.cli.writing import (
    Assignments,
    DryRun,
    Temporary,
    print_write,
    run_write,
)
from kb.errors import KbError


def command(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="KIND TITLE",
            help='A kind and a title, such as: theory "Redundant views suffice".',
        ),
    ] = None,
    assignments: Assignments = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Make a note of no kind. Give only its title.")
    ] = False,
    journal: Annotated[
        bool, typer.Option("--journal", help="Make today's journal entry, unless it exists.")
    ] = False,
    temporary: Temporary = False,
    edit: Annotated[
        bool, typer.Option("--edit", help="Open the note in $VISUAL or $EDITOR.")
    ] = False,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Make a note with its kind's next number, and print its path.

    \b
    The built-in kinds, and what --set should give each:
      lit       a paper             (`kb add` makes these from BibTeX)
      note      notes on a paper    paper=LIT-1
      theory    a claim             source=LIT-1, and rests_on=THEORY-2 for another premise
      adr       a decision
      question  an open question
      definition, lemma, theorem and the like: an item of a proof library, with deps=ID
    """
    from kb.api.new import new

    kind, title = _kind_and_title(words or [], plain, journal)
    editor = _editor_command() if edit else None
    root = vault_root(context, vault)
    propose = partial(
        new,
        title=title,
        kind=kind,
        journal=journal,
        fields=assignments or [],
        temporary=temporary,
    )
    result = run_write(root, propose, dry_run)
    print_write(result, format, [shown_path(root, result.path)])
    if editor and result.written:
        _open_in_editor(editor, root / result.path)


def _kind_and_title(words: list[str], plain: bool, journal: bool) -> tuple[str | None, str]:
    """Return the kind and the title in the arguments. Raise KbError if they do not fit the mode."""
    if journal and not plain and len(words) <= 1:
        return None, "".join(words)
    if plain and not journal and len(words) == 1:
        return None, words[0]
    if not (plain or journal) and len(words) == 2:
        return words[0], words[1]
    raise KbError(
        "give a kind and a title, --plain and a title, or --journal",
        'put the title in quotes: kb new theory "A title"',
    )


def _editor_command() -> list[str]:
    if not (command := os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise KbError("--edit needs an editor", "set VISUAL or EDITOR")
    return shlex.split(command, posix=os.name == "posix")


def _open_in_editor(editor: list[str], file: Path) -> None:
    import subprocess

    try:
        subprocess.run([*editor, file], check=False)
    except OSError as error:
        raise KbError(
            f"the note is written, but {editor[0]} did not start: {error.strerror}"
        ) from None
