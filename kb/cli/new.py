"""`kb new`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from kb.cli.options import Format, VaultOption, shown_path
from kb.cli.writing import (
    Assignments,
    DryRun,
    Temporary,
    carry_out,
    remind_of_blanks,
    vault_to_write,
)
from kb.errors import KbError


def new(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="KIND TITLE", help='Such as: theory "Redundant views suffice".'),
    ] = None,
    assignments: Assignments = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Make a note of no kind. Give only its title.")
    ] = False,
    journal: Annotated[
        bool, typer.Option("--journal", help="Make today's journal entry, unless it exists.")
    ] = False,
    temporary: Temporary = False,
    edit: Annotated[bool, typer.Option("--edit", help="Open it in $VISUAL or $EDITOR.")] = False,
    dry_run: DryRun = False,
    format: Format = "text",
    vault: VaultOption = None,
) -> None:
    """Make a note with its kind's next number, and print its path.

    \b
    The built-in kinds, and what --set should give each:
      lit       a paper             (`kb add` makes these from BibTeX)
      note      a reading of one    paper=LIT-1
      theory    a claim             source=LIT-1, and rests_on=THEORY-2 for another premise
      adr       a decision
      question  an open question
      definition, lemma, theorem and the like: an item of a proof library, with deps=ID
    """
    from kb.edit.assignments import read_assignments
    from kb.edit.new_notes import Creator, choose_kind
    from kb.edit.plan import Plan

    words = words or []
    if plain + journal + temporary > 1 or len(words) not in (
        (0, 1) if journal else (1,) if plain else (2,)
    ):
        raise KbError(
            "give a kind and a title, --plain and a title, or --journal",
            'put the title in quotes: kb new theory "A title"',
        )
    editor = _editor() if edit else None
    with vault_to_write(context, vault, dry_run) as opened:
        plan = Plan(opened)
        creator = Creator(plan)
        choice = None if plain or journal else choose_kind(opened, words[0])
        fields = read_assignments(assignments or [], choice.kind if choice else None, opened)
        if choice:
            note = creator.typed(choice, words[1], fields, temporary=temporary)
        else:
            note = (
                creator.plain(words[0], fields)
                if plain
                else creator.journal("".join(words), fields)
            )
        carry_out(
            plan, dry_run, format, [shown_path(opened.root, note.path)], id=note.id, path=note.path
        )
    if editor and not dry_run:
        _open(editor, opened.root / note.path)
    else:
        remind_of_blanks(note)


def _editor() -> list[str]:
    if not (command := os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise KbError("--edit needs an editor", "set VISUAL or EDITOR")
    return shlex.split(command, posix=os.name == "posix")


def _open(editor: list[str], file: Path) -> None:
    import subprocess

    try:
        subprocess.run([*editor, file], check=False)
    except OSError as error:
        raise KbError(
            f"the note is written, but {editor[0]} did not start: {error.strerror}"
        ) from None
