"""A view of a vault that records what is read through it. Lint gives one to each rule."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast

from kb.vault.citations import Citation, LinkProblem, Resolved
from kb.vault.index.tables import Reads
from kb.vault.keys import ANY_NAME, converses_number, number_of
from kb.vault.names import Match, Names
from kb.vault.notes import Note
from kb.vault.vault import Vault

T = TypeVar("T")

# The methods of `Names`, by what their answers depend on. Any other reads the whole vault.
_OF_THE_SETTING = ("prefixes", "has_citekeys", "outside")
_OF_AN_ID = ("typed", "with_exact_id", "holders", "aliased", "with_citekey", "code")
_OF_A_PATH = ("name", "wikilink", "markdown")
_OF_A_SLIP = ("suggest", "suggest_path")


class RecordingVault(Vault):
    """A vault that records which notes and names were read, and whether the whole vault was.

    One note leads to another only through the vault, so this tells what a result depends on.
    """

    def __init__(self, vault: Vault, unrecorded: Collection[object] = ()) -> None:
        """Wrap a vault. The caller itself watches the inputs of the `unrecorded` analyses."""
        super().__init__(vault._snapshot)
        self._vault, self._unrecorded = vault, unrecorded
        self._links: dict[Note, Resolved] = {}
        self._references: dict[Note, Resolved] = {}
        self._field_edges: dict[Note, list[Citation]] = {}
        self._reads = Reads()
        self.has_read_whole_vault = False  # or a file that is no note

    def reads(self) -> Reads:
        """Return all that has been read so far."""
        reads, numbers = self._reads, self._reads.numbers
        for table in self._links, self._references:
            for note, resolved in table.items():
                numbers.add(note.number)
                reads.add_resolved(resolved)
        for note, edges in self._field_edges.items():
            numbers.add(converses_number(note.number))
            numbers.update([edge.target.number for edge in edges])
        return reads

    @property
    def names(self) -> Names:
        return cast(Names, _RecordingNames(self))

    @property
    def notes(self) -> tuple[Note, ...]:
        self.has_read_whole_vault = True
        return self._snapshot.notes

    def __contains__(self, path: str) -> bool:
        return self.get(path) is not None

    def at(self, path: str) -> Note:
        self._reads.numbers.add(number_of(path))
        return super().at(path)

    def get(self, path: str) -> Note | None:
        self._reads.numbers.add(number_of(path))
        return super().get(path)

    def matching(self, **conditions: Any) -> list[Note]:
        self.has_read_whole_vault = True
        return super().matching(**conditions)

    def references(self, note: Note) -> Resolved:
        if (found := self._references.get(note)) is None:
            found = self._references[note] = self._snapshot.references(note)
        return found

    def missed_references(self, note: Note) -> list[LinkProblem]:
        return self.references(note).misses

    def links(self, note: Note) -> Resolved:
        if (found := self._links.get(note)) is None:
            found = self._links[note] = self._snapshot.links(note, keep=False)
        return found

    def _link_edges(self, note: Note) -> list[Citation]:
        return self.links(note).citations

    def field_edges(self, note: Note) -> list[Citation]:
        if (found := self._field_edges.get(note)) is None:
            self.references(note)
            found = self._field_edges[note] = self._snapshot.edges.fields_from(note)
        return found

    def edges_to(self, note: Note, relation: str | None = None) -> list[Citation]:
        self.has_read_whole_vault = True
        return self._vault.edges_to(note, relation)

    def field_edges_to(self, note: Note) -> list[Citation]:
        self.has_read_whole_vault = True
        return self._vault.field_edges_to(note)

    def analysis(self, analyse: Callable[[Vault], T]) -> T:
        if analyse not in self._unrecorded:
            self.has_read_whole_vault = True
        return self._vault.analysis(analyse)

    def note_analysis(self, note: Note, analyse: Callable[[Note, Vault], T]) -> T:
        """Return the analysis, and count what it read when it ran as read again now."""
        known, key = self._vault._analyses, (RecordingVault, analyse, note)
        if key not in known:
            inner = RecordingVault(self._vault, self._unrecorded)
            inner._reads.numbers.add(note.number)
            known[key] = analyse(note, inner), inner.reads(), inner.has_read_whole_vault
        result: T
        result, reads, has_read_whole_vault = known[key]
        self._reads.numbers |= reads.numbers
        self._reads.misspelt |= reads.misspelt
        self.has_read_whole_vault |= has_read_whole_vault
        return result


class _RecordingNames:
    """A stand-in for `Names`, which records each name that is looked up and the note it gives."""

    def __init__(self, vault: RecordingVault) -> None:
        self._vault, self._names, self._reads = vault, vault._snapshot.names, vault._reads

    def original_of(self, note: Note) -> Note | None:
        self._reads.numbers.add(note.number)  # which stands for all who share a name with it, too
        return self._record(self._names.original_of(note))

    def with_unique_value(self, number: int) -> Any:
        self._reads.numbers.add(number)
        return self._names.with_unique_value(number)

    def citekeys(self) -> Collection[str]:
        self._reads.numbers.add(ANY_NAME)
        return self._names.citekeys()

    def __getattr__(self, attribute: str) -> Any:
        found = getattr(self._names, attribute)
        if attribute not in (*_OF_AN_ID, *_OF_A_PATH, *_OF_A_SLIP):
            self._vault.has_read_whole_vault |= attribute not in _OF_THE_SETTING
            return found

        def look_up(name: str, *arguments: Any, **options: Any) -> Any:
            self._reads.add_name(name)
            if attribute in _OF_A_SLIP:
                self._reads.misspelt.add(name)
                self._reads.numbers.add(number_of(self._names.closest_file(name) or ""))
            return self._record(found(name, *arguments, **options))

        return look_up

    def _record(self, answer: T) -> T:
        note = answer.note if isinstance(answer, Match) else answer
        if isinstance(note, Note):
            self._reads.numbers.add(note.number)
        return answer
