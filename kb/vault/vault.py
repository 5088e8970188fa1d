"""The questions that other packages may ask of a vault. No question changes a later answer."""

import os
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from kb.errors import KbError
from kb.parse.records import ParsedNote
from kb.vault.citations import Citation, LinkProblem, Resolved
from kb.vault.index.edges import distinct_edges
from kb.vault.index.snapshot import Snapshot
from kb.vault.moves import Moves
from kb.vault.names import Match, Names
from kb.vault.notes import Note
from kb.vault.schema import Kind, Standing
from kb.wording import listing

T = TypeVar("T")


class Vault:
    """The notes of a folder as they were when it was read. `load_vault` gives one."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.root, self.config = snapshot.root, snapshot.config
        self.files = snapshot.files  # all that is in the folder, notes or not
        self.unsupported_settings = snapshot.settings.unsupported
        self._snapshot = snapshot
        self._analyses: dict[object, Any] = {}

    @property
    def names(self) -> Names:
        """Return the names of the files, for following one as a link or a field would."""
        return self._snapshot.names

    # A note by its name

    def __contains__(self, path: str) -> bool:
        return path in self._snapshot.by_path

    def at(self, path: str) -> Note:
        """Return the note at a path from the root. Raise KeyError if there is none."""
        return self._snapshot.by_path[path]

    def get(self, path: str) -> Note | None:
        """Return the note at a path from the root, if there is one."""
        return self._snapshot.by_path.get(path)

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
        if path.startswith("/") and (note := self.get(path[1:])):
            return Match(note.path, note)
        return self.names.name(name.strip())

    # The notes that match

    @property
    def notes(self) -> tuple[Note, ...]:
        """All notes, in order of path."""
        return self._snapshot.notes

    def matching(
        self, *, kind: Kind | None = None, standing: Standing | None = None, field: str = ""
    ) -> list[Note]:
        """Return the notes of this kind, with this standing, that have this field."""
        notes = self._snapshot.with_field(field) if field else self.notes
        if standing:
            notes = [note for note in notes if note.standing is standing]
        return [note for note in notes if kind is None or note.kind is kind]

    # The edges from a note

    def edges_from(self, note: Note, relation: str | None = None) -> list[Citation]:
        """Return one edge for each note that it cites and each relation, or for one relation."""
        links = self._link_edges(note) if self._may_link_as(note, relation) else []
        return _of_relation(distinct_edges(self.field_edges(note), links), relation)

    def _link_edges(self, note: Note) -> list[Citation]:
        return self._snapshot.edges.links_from(note)

    def _may_link_as(self, note: Note, relation: str | None) -> bool:
        """Return whether a link in the note can have this relation."""
        if relation not in self.config.reference_fields or note.successor_in_status:
            return True
        return relation in note.traits.fields and not (
            note.kind and relation in note.kind.references
        )

    def field_edges(self, note: Note) -> list[Citation]:
        """Return the edges that reference fields give it, whichever of the ends stores them."""
        return self._snapshot.edges.fields_from(note)

    def premises(self, note: Note) -> list[Citation]:
        """Return the edges to the notes that it rests on directly."""
        return [edge for edge in self.field_edges(note) if edge.premise]

    def references(self, note: Note) -> Resolved:
        """Return where each value of its reference fields leads, or why it leads nowhere."""
        return self._snapshot.references(note)

    def missed_references(self, note: Note) -> list[LinkProblem]:
        """Return the `misses` among its `references`. Unless there are some, this is quicker."""
        return self.references(note).misses if self._snapshot.edges.misses_a_reference(note) else []

    def links(self, note: Note) -> Resolved:
        """Return where each of its links and bare codes leads, or why it leads nowhere."""
        return self._snapshot.links(note)

    # The edges to a note

    def edges_to(self, note: Note, relation: str | None = None) -> list[Citation]:
        """Return one edge for each note that cites it and each relation, or for one relation."""
        return _of_relation(self._snapshot.edges.all_to(note), relation)

    def field_edges_to(self, note: Note) -> list[Citation]:
        """Return the edges to it that reference fields give, in order of their sources."""
        return self._snapshot.edges.fields_to(note)

    def dependents(self, note: Note) -> list[Citation]:
        """Return the edges from the notes that rest on it directly."""
        return [edge for edge in self.field_edges_to(note) if edge.premise]

    # Work that a higher layer does once

    def analysis(self, analyse: Callable[["Vault"], T]) -> T:
        """Return `analyse(vault)`, which is computed only once."""
        if analyse not in self._analyses:
            # A result that held the vault itself would keep both in memory: kb collects no cycles.
            self._analyses[analyse] = analyse(weakref.proxy(self))
        result: T = self._analyses[analyse]
        return result

    def note_analysis(self, note: Note, analyse: Callable[[Note, "Vault"], T]) -> T:
        """Return `analyse(note, vault)`, which is computed only once."""
        if (analyse, note) not in self._analyses:
            self._analyses[analyse, note] = analyse(note, self)
        result: T = self._analyses[analyse, note]
        return result


def _of_relation(edges: list[Citation], relation: str | None) -> list[Citation]:
    return edges if relation is None else [edge for edge in edges if edge.relation == relation]


def with_unsaved(vault: Vault, texts: dict[str, str]) -> Vault:
    """Return the vault with an editor's texts in place of, or beside, its own notes."""
    from kb.parse.note import parse_bytes

    parsed = {path: parse_bytes(text.encode(errors="replace")) for path, text in texts.items()}
    return Vault(vault._snapshot.with_parsed(parsed, Moves(), texts))


def with_changes(vault: Vault, parsed: dict[str, ParsedNote], moves: Moves) -> Vault:
    """Return the vault with these notes changed or added, and then the moves made."""
    return Vault(vault._snapshot.with_parsed(parsed, moves, {}))


def with_versions(vault: Vault, versions: dict[Note, Note]) -> Vault:
    """Return the vault with new versions of some notes, each under the names of the old one."""
    return Vault(vault._snapshot.with_stand_ins(versions))
