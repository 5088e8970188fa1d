"""One state of a vault: as it was read, or as an editor or a planned write would have it."""

import copy
import hashlib
import weakref
from collections.abc import Mapping
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from kb.parse.records import ParsedNote
from kb.vault.citations import CitationReader, Resolved
from kb.vault.classifier import Classifier, reclassified, under_old_names
from kb.vault.files import Listing
from kb.vault.grouping import Groups, Versions, grouped
from kb.vault.index.catalogue import Catalogue, all_facts
from kb.vault.index.edges import Edges
from kb.vault.index.facts import facts_of_other_files, names_in
from kb.vault.index.store import Store
from kb.vault.index.tables import Basis, Table
from kb.vault.moves import Moves
from kb.vault.names import Names
from kb.vault.notes import Note
from kb.vault.settings import Settings

# What a revision works out for itself.
_OWN_PROPERTIES = ("notes", "by_number", "facts", "state", "setting")


class Snapshot:
    """The notes, names and edges behind a `Vault`. Little is worked out before it is asked for."""

    def __init__(
        self, store: Store, settings: Settings, files: Listing, catalogue: Catalogue
    ) -> None:
        self.store, self.root, self.files = store, store.root, files
        self.settings, self.config = settings, settings.config
        self.catalogue = catalogue  # of the files on disk, even in a revision
        self.is_on_disk = True
        # All revisions of a vault share these, since any table can be brought to any state.
        self.latest_tables: dict[str, tuple[Table, Basis | None]] = {}
        self._other_facts = catalogue.other_facts
        self._adopt(catalogue.notes, Names(self.root, self.config, files, catalogue.notes))

    def _adopt(self, by_path: dict[str, Note], names: Names) -> None:
        self.by_path, self.names = by_path, names
        self.edges = Edges(weakref.proxy(self))  # kb collects no cycles
        self._reader = CitationReader(self.config, names)
        self._references: dict[Note, Resolved] = {}
        self._links: dict[Note, Resolved] = {}
        self._with_field: dict[str, Groups[str]] = {}

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return tuple(self.by_path.values())

    @cached_property
    def by_number(self) -> dict[int, Note]:
        return dict(zip(map(attrgetter("number"), self.notes), self.notes, strict=True))

    @cached_property
    def facts(self) -> bytes:
        return all_facts(self.notes, self._other_facts)

    @cached_property
    def state(self) -> bytes:
        """Return a digest of the facts."""
        return self.catalogue.state if self.is_on_disk else hashlib.sha256(self.facts).digest()

    @cached_property
    def setting(self) -> bytes:
        """Return a digest of all that, if it changes, may change where any link leads."""
        decides_links = sorted(self.names.prefixes), self.names.has_citekeys, self.files.symlinks
        return hashlib.sha256(self.settings.digest + ascii(decides_links).encode()).digest()

    def with_field(self, name: str) -> list[Note]:
        if name not in self._with_field:
            having = [note for note in self.notes if name in note.traits.fields]
            self._with_field[name] = grouped(having, lambda note: note.traits.fields & {name})
        return [self.by_path[path] for path in self._with_field[name].paths.get(name, ())]

    def references(self, note: Note) -> Resolved:
        if (found := self._references.get(note)) is None:
            found = self._reader.references(note, self.config.link_folder(note.path))
            self._references[note] = found
        return found

    def links(self, note: Note, *, keep: bool = True) -> Resolved:
        """Return the note's resolved links.

        A single pass over all notes is quicker and smaller if it does not `keep` its results.
        """
        if (found := self._links.get(note)) is None:
            found = self._reader.links(note, self.config.link_folder(note.path))
            if keep:
                self._links[note] = found
        return found

    def with_parsed(
        self, parsed: Mapping[str, ParsedNote], moves: Moves, unsaved: dict[str, str]
    ) -> "Snapshot":
        """Return the vault with these notes changed or added, and then the moves made."""
        files = replace(self.files, unsaved=self.files.unsaved | unsaved)
        classifier = Classifier(self.config, self.by_path)
        notes = {path: classifier.note(path, text) for path, text in parsed.items()}
        pairs = [(self.by_path[path], notes[path]) for path in notes if path in self.by_path]
        keeps_ids = all((old.id, old.kind) == (new.id, new.kind) for old, new in pairs)
        if keeps_ids and not moves and len(pairs) == len(notes):
            renamed = [
                (old, new) for old, new in pairs if names_in(old.facts) != names_in(new.facts)
            ]
            return self._with_versions(pairs, renamed, files)
        notes = self.by_path | notes
        revision = self._revision(files)
        if moves:
            notes = {moves.destination(path): note for path, note in notes.items()}
            revision.files = files.after(moves)
            revision._other_facts = facts_of_other_files(revision.files.others)
        notes = reclassified(notes, self.config)
        revision._adopt(notes, Names(self.root, self.config, revision.files, notes))
        if not moves:
            revision.names.probes = self.names.probes  # by which an editor knows what to watch
        return revision

    def with_stand_ins(self, copies: Mapping[Note, Note]) -> "Snapshot":
        """Return the vault with copies in place of some notes, each found by the old names."""
        pairs = [(old, under_old_names(new, old)) for old, new in copies.items()]
        return self._with_versions(pairs, [], self.files)

    def _with_versions(self, versions: Versions, renamed: Versions, files: Listing) -> "Snapshot":
        """Return the vault with new versions of some notes, whose ids and kinds are the same."""
        revision, by_path = self._revision(files), self.by_path.copy()
        revision.by_number = self.by_number.copy()  # which is far quicker than building it
        for _, note in versions:
            by_path[note.path] = revision.by_number[note.number] = note
        revision._adopt(by_path, self.names.revised(by_path, renamed))
        revision._with_field = {name: g.revised(versions) for name, g in self._with_field.items()}
        return revision

    def _revision(self, files: Listing) -> "Snapshot":
        revision = copy.copy(self)
        revision.files, revision.is_on_disk = files, False
        for name in _OWN_PROPERTIES:
            vars(revision).pop(name, None)
        return revision
