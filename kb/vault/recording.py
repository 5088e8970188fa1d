"""A view of a vault that records what is read through it. Lint gives one to each rule."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from kb.vault.citations import Citation, Resolved
from kb.vault.notes import Note
from kb.vault.vault import Vault

T = TypeVar("T")


class RecordingVault(Vault):
    """A vault that records which notes' edges were read, and whether the whole vault was.

    One note leads to another only through the vault, so this tells what a result depends on.
    """

    def __init__(self, vault: Vault, unrecorded: Collection[object] = ()) -> None:
        """Wrap a vault. The caller itself watches the inputs of the `unrecorded` analyses."""
        super().__init__(vault._index)
        self._vault, self._unrecorded = vault, unrecorded
        self._links: dict[Note, Resolved] = {}
        self.followed: set[Note] = set()  # the notes whose edges were asked for
        self.has_read_whole_vault = False  # or a file that is no note

    @property
    def notes(self) -> tuple[Note, ...]:
        self.has_read_whole_vault = True
        return self._index.notes

    def __contains__(self, path: str) -> bool:
        return self.get(path) is not None

    def at(self, path: str) -> Note:
        self.followed.add(note := super().at(path))
        return note

    def get(self, path: str) -> Note | None:
        self.has_read_whole_vault = True  # a note that is missing now may be added later
        return super().get(path)

    def references(self, note: Note) -> Resolved:
        self.followed.add(note)
        return self._index.references(note)

    def links(self, note: Note) -> Resolved:
        if (found := self._links.get(note)) is None:
            self.followed.add(note)
            found = self._links[note] = self._index.links(note, keep=False)
        return found

    def field_edges(self, note: Note) -> list[Citation]:
        self.followed.add(note)
        return self._index.field_edges(note)

    def matching(self, **conditions: Any) -> list[Note]:
        self.has_read_whole_vault = True
        return self._vault.matching(**conditions)

    def edges_to(self, note: Note, relation: str | None = None) -> list[Citation]:
        self.has_read_whole_vault = True
        return self._vault.edges_to(note, relation)

    def dependents(self, note: Note) -> list[Citation]:
        self.has_read_whole_vault = True
        return self._vault.dependents(note)

    def analysis(self, analyse: Callable[[Vault], T], *, of_frontmatter: bool = False) -> T:
        if analyse not in self._unrecorded:
            self.has_read_whole_vault = True
        return self._vault.analysis(analyse, of_frontmatter=of_frontmatter)

    def note_analysis(self, note: Note, analyse: Callable[[Note, Vault], T]) -> T:
        """Return the analysis, and count what it read when it ran as read again now."""
        known, key = self._vault._analyses, (RecordingVault, analyse, note)
        if key not in known:
            inner = RecordingVault(self._vault, self._unrecorded)
            known[key] = analyse(note, inner), inner.followed | {note}, inner.has_read_whole_vault
        result: T
        result, followed, has_read_whole_vault = known[key]
        self.followed |= followed
        self.has_read_whole_vault |= has_read_whole_vault
        return result
