"""Telling the user that a new note has a title which the vault has already."""

from collections.abc import Collection

from kb.edit.plan import Notice, Plan
from kb.search.titles import close_titles
from kb.vault import Note
from kb.wording import shorten


def mention_close_notes(plan: Plan, new: Collection[Note]) -> None:
    for note, close in close_titles(new, plan.vault.notes).items():
        lines = [f"{other.id}  {shorten(other.title, 100)}" for other in close]
        plan.notices.append(Notice(f"the vault may already have what {note.id} is about:", lines))
