"""Ids that several files have, as when two branches each took the next number.

A citation of such an id is ambiguous. git's history can often tell which file its author knew.
"""

import re
from functools import cache
from typing import NamedTuple

from kb.edit.plan import Plan
from kb.edit.references import Form, Reference
from kb.errors import KbError
from kb.parse.note import parse_bytes
from kb.vault import Note, Vault
from kb.vault.classifier import Classifier
from kb.vault.git import GitError, ask_git
from kb.wording import listing

_BLAMED_LINE = re.compile(r"(?m)^([0-9a-f]{40,64}) \d+ (\d+).*\n(?:[^\t].*\n)*\t(.*)")


def notes_sharing_id(reference: Reference, vault: Vault) -> list[Note]:
    """Return the notes that share the id which a reference names; none if it names a file."""
    if reference.form in (Form.PATH, Form.CITEKEY, Form.SOURCE_TEXT, Form.FILE_NAME):
        return []
    return vault.names.holders(reference.written.lstrip("[").partition("]")[0])


def require_one(vault: Vault, name: str) -> Note:
    """Return the note with this name. Raise KbError if there is none, or several have that id."""
    if holders := vault.names.holders(name.strip()):
        paths = listing(note.path for note in holders)
        raise KbError(f"{name} is the id of {paths}", "name the one that you mean by its path")
    return vault.require(name)


def id_to_cite(vault: Vault, note: Note) -> str:
    """Return the id to write in a new citation of `note`. Raise KbError if it is shared."""
    if note.kind and (holders := vault.names.holders(note.id)):
        paths = listing(holder.path for holder in holders)
        raise KbError(
            f"{note.id} is the id of {paths}, so a citation of it would be ambiguous",
            "first give one of them a free number with `kb mv`",
        )
    return note.id


class PastNote(NamedTuple):
    """A note, with the path that it had in an earlier commit."""

    note: Note
    path: str


class SharedIdHistory:
    """A reader of git's history, which tells what note a citation of a shared id meant."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._root = plan, plan.root
        self._classifier = Classifier(plan.vault.config)
        self._blame, self._known_at = cache(self._read_blame), cache(self._find_known_at)

    def known(self, note: Note, reference: Reference, holders: list[Note]) -> PastNote | None:
        """Return the one of `holders` that existed when the reference's line was last committed.

        Return None if git cannot tell.
        """
        try:
            commit, text = self._blame(note).get(reference.span.line, ("", ""))
            if reference.written not in text or not commit.strip("0"):  # zeros: not committed
                return None
            return self._known_at(commit, tuple(holders))
        except GitError:
            return None

    def _read_blame(self, note: Note) -> dict[int, tuple[str, str]]:
        """Return the commit and the text of each line of a note, by line number."""
        if note.path not in self._plan.vault:
            return {}
        options = "--porcelain", "--no-textconv", "--ignore-revs-file=", "--contents", "-"
        blame = ask_git(
            self._root, "blame", *options, "--", note.path, input=self._plan.read_note(note)
        )
        return {int(line): (commit, text) for commit, line, text in _BLAMED_LINE.findall(blame)}

    def _find_known_at(self, commit: str, holders: tuple[Note, ...]) -> PastNote | None:
        """Return the one of `holders` that had their id in `commit`, or None if that is unclear.

        Both branches may have used one file name, so the text must tell which is which.
        """
        paths = ask_git(self._root, "ls-tree", "-r", "--name-only", "-z", commit).split("\0")
        first = holders[0]
        found = [
            path
            for path in filter(self._plan.vault.config.is_note_name, paths)
            if self._classifier.note(path, first.parsed).id.casefold() == first.id.casefold()
        ]
        if len(found) != 1:
            return None
        text = ask_git(self._root, "cat-file", "blob", f"{commit}:./{found[0]}")
        then = self._classifier.note(found[0], parse_bytes(text.encode()))
        same_text = [note for note in holders if note.parsed.digest == then.parsed.digest]
        same_title = [note for note in holders if note.stated_title == then.stated_title != ""]
        same = same_text or same_title
        return PastNote(same[0], found[0]) if len(same) == 1 else None
