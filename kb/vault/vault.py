"""The questions that other packages may ask of a vault. No question changes a later answer."""

import os
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from kb.errors import KbError
from kb.parse.records import ParsedNote
from kb.vault.citations import Citation, Resolved
from kb.vault.index import Index, distinct_edges, may_link_as
from kb.vault.moves import Moves
from kb.vault.names import Match
from kb.vault.notes import Note
from kb.vault.schema import Kind, Standing
from kb.wording import listing

T = TypeVar("T")


class Vault:
    """The notes of a folder as they were when it was read. `load_vault` gives one."""

    def __init__(self, index: Index) -> None:
        self.root, self.config = index.root, index.config
        self.files = index.files  # all that is in the folder, notes or not
        self.names = index.names  # for following a name as a link or a field would
        self._index = index
        self._analyses: dict[object, Any] = {}

    # A note by its name

    def __contains__(self, path: str) -> bool:
        return path in self._index.by_path

    def at(self, path: str) -> Note:
        """Return the note at a path from the root. Raise KeyError if there is none."""
        return self._index.by_path[path]

    def get(self, path: str) -> Note | None:
        """Return the note at a path from the root, if there is one."""
        return self._index.by_path.get(path)

    def find(self, name: str) -> Note | None:
        """Return the note with this id, path, earlier code or alias, if there is one."""
        match = self._match(name)
        return match.note if match else None

    def require(self, name: str) -> Note:
        """Return the one note that a person means by `name`, or raise an error that helps."""
        match = self._match(name)
        if match and match.candidates:
            raise KbError(f"{name} fits {listing(match.candidates)}", "give more of the path")
        if match and match.note:
            return match.note
        if note := self.names.with_citekey(name.strip().removeprefix("@")):
            return note
        help = self.names.suggest(name, at_any_distance=True)
        raise KbError(f"there is no note {name} in {self.root}", help)

    def _match(self, name: str) -> Match | None:
        """Return what a name leads to. An absolute path, or one after a slash, outranks any id."""
        path = name.removeprefix(str(self.root)).replace(os.sep, "/")
        if path.startswith("/") and (note := self._index.by_path.get(path[1:])):
            return Match(note.path, note)
        return self.names.name(name.strip())

    # The notes that match

    @property
    def notes(self) -> tuple[Note, ...]:
        """All notes, in order of path."""
        return self._index.notes

    def matching(
        self, *, kind: Kind | None = None, standing: Standing | None = None, field: str = ""
    ) -> list[Note]:
        """Return the notes of this kind, with this standing, that have this field."""
        return [
            note
            for note in self.notes
            if (kind is None or note.kind is kind)
            and (standing is None or note.standing is standing)
            and (not field or field in note.parsed.fields)
        ]

    # The edges from a note

    def edges_from(self, note: Note, relation: str | None = None) -> list[Citation]:
        """Return one edge for each note that it cites and each relation, or for one relation."""
        links = self.links(note).citations if may_link_as(note, relation, self.config) else []
        return distinct_edges(self.field_edges(note), links, relation)

    def field_edges(self, note: Note) -> list[Citation]:
        """Return the edges that reference fields give it, whichever of the ends stores them."""
        return self._index.field_edges(note)

    def premises(self, note: Note) -> list[Citation]:
        """Return the edges to the notes that it rests on directly."""
        return [edge for edge in self.field_edges(note) if edge.premise]

    def references(self, note: Note) -> Resolved:
        """Return where each value of its reference fields leads, or why it leads nowhere."""
        return self._index.references(note)

    def links(self, note: Note) -> Resolved:
        """Return where each of its links and bare codes leads, or why it leads nowhere."""
        return self._index.links(note)

    # The edges to a note

    def edges_to(self, note: Note, relation: str | None = None) -> list[Citation]:
        """Return one edge for each note that cites it and each relation, or for one relation."""
        return self._index.edges_to(note, relation)

    def dependents(self, note: Note) -> list[Citation]:
        """Return the edges from the notes that rest on it directly."""
        return self._index.dependents(note)

    # Work that a higher layer does once

    def analysis(self, analyse: Callable[["Vault"], T], *, of_frontmatter: bool = False) -> T:
        """Return `analyse(vault)`, which is computed only once.

        A result `of_frontmatter` is kept through edits to prose, so it may hold no `Note`.
        """
        known = self._index.frontmatter_analyses if of_frontmatter else self._analyses
        if analyse not in known:
            # A result that held the vault itself would keep both in memory: kb collects no cycles.
            known[analyse] = analyse(weakref.proxy(self))
        result: T = known[analyse]
        return result

    def note_analysis(self, note: Note, analyse: Callable[[Note, "Vault"], T]) -> T:
        """Return `analyse(note, vault)`, which is computed only once."""
        if (analyse, note) not in self._analyses:
            self._analyses[analyse, note] = analyse(note, self)
        result: T = self._analyses[analyse, note]
        return result


def with_unsaved(vault: Vault, texts: dict[str, str]) -> Vault:
    """Return the vault with an editor's texts in place of, or beside, its own notes."""
    from kb.parse.note import parse_bytes

    parsed = {path: parse_bytes(text.encode(errors="replace")) for path, text in texts.items()}
    return Vault(vault._index.with_parsed(parsed, Moves(), texts))


def with_changes(vault: Vault, parsed: dict[str, ParsedNote], moves: Moves) -> Vault:
    """Return the vault with these notes changed or added, and then the moves made."""
    return Vault(vault._index.with_parsed(parsed, moves, {}))


def with_versions(vault: Vault, versions: dict[Note, Note]) -> Vault:
    """Return the vault with new versions of some notes, each under the names of the old one."""
    return Vault(vault._index.with_versions(versions))
