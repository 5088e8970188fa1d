"""The tables behind a `Vault`. Edges are resolved when they are first asked for."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kb.parse.records import ParsedNote
from kb.vault.citations import Citation, CitationReader, Resolutions, Resolved
from kb.vault.converses import declared_edges, stored_converses
from kb.vault.files import Listing
from kb.vault.ids import identity
from kb.vault.moves import Moves
from kb.vault.name_filter import NameFilter, names_of
from kb.vault.names import Names
from kb.vault.notes import Classifier, Note
from kb.vault.schema import Config

EdgesByNote = dict[Note, list[Citation]]


class Index:
    """The notes, names and edges of a vault."""

    def __init__(
        self,
        root: Path,
        config: Config,
        files: Listing,
        parsed: dict[str, ParsedNote],
        known: Mapping[str, Note] | None = None,
    ) -> None:
        """Build the index. A note in `known` is used again if its text is the same."""
        self.root, self.config, self.files = root, config, files
        classifier = Classifier(config, parsed)
        kept = {
            path: note
            for path, note in (known or {}).items()
            # The id of any other file depends on whether it has a twin.
            if parsed.get(path) is note.parsed and path.endswith(".md")
        }
        self.by_path = {
            path: kept.get(path) or classifier.note(path, parsed[path]) for path in sorted(parsed)
        }
        self.notes = tuple(self.by_path.values())
        self.names = Names(root, config, files, self.by_path)
        self._clear_edges()

    def _clear_edges(self) -> None:
        self._reader = CitationReader(self.config, self.names)
        self._references, self._links = Resolutions(), Resolutions()
        self._field_edges: EdgesByNote = {}
        self._converses: EdgesByNote | None = None
        self._incoming: dict[str | None, EdgesByNote] = {}  # by relation, and None for all
        self._dependents: EdgesByNote | None = None
        self._has_scanned = False
        self.frontmatter_analyses: dict[object, Any] = {}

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

    def field_edges(self, note: Note) -> list[Citation]:
        if (found := self._field_edges.get(note)) is None:
            if self._converses is None:
                self._converses = stored_converses(self.notes, self.config, self.references)
            found = declared_edges(self.references(note), self._converses.get(note, []))
            self._field_edges[note] = found
        return found

    def edges_to(self, note: Note, relation: str | None) -> list[Citation]:
        """Return the edges that end at a note.

        Most commands ask about one note only, so the table is built at the second question.
        """
        if relation is None and not self._has_scanned:
            self._has_scanned = True
            return self._scan_for_edges_to(note)
        if relation not in self._incoming:
            edges = (edge for source in self.notes for edge in self._edges_from(source, relation))
            self._incoming[relation] = _by_target(edges)
        return self._incoming[relation].get(note, [])

    def _edges_from(self, note: Note, relation: str | None) -> list[Citation]:
        links = self.links(note).citations if may_link_as(note, relation, self.config) else []
        return distinct_edges(self.field_edges(note), links, relation)

    def _scan_for_edges_to(self, note: Note) -> list[Citation]:
        names, found = NameFilter(names_of(note)), []
        for source in self.notes:
            in_fields = [edge for edge in self.field_edges(source) if edge.target is note]
            links = []
            # Through a symlink, a link may reach the note under any name.
            if source in self._links or self.files.symlinks or names.may_be_in(source):
                cited = self.links(source, keep=False).citations
                links = [edge for edge in cited if edge.target is note]
            if in_fields or links:
                found += distinct_edges(in_fields, links, None)
        return found

    def dependents(self, note: Note) -> list[Citation]:
        if self._dependents is None:
            edges = (edge for source in self.notes for edge in self.field_edges(source))
            self._dependents = _by_target(edge for edge in edges if edge.premise)
        return self._dependents.get(note, [])

    def with_parsed(
        self, parsed: dict[str, ParsedNote], moves: Moves, unsaved: dict[str, str]
    ) -> "Index":
        """Return the index with these notes changed or added, and then the moves made."""
        classifier = Classifier(self.config, self.by_path)
        notes = {path: classifier.note(path, text) for path, text in parsed.items()}
        versions = {self.by_path[path]: notes[path] for path in notes.keys() & self.by_path.keys()}
        files = replace(self.files, unsaved=self.files.unsaved | unsaved)
        keeps_names = all(identity(old) == identity(new) for old, new in versions.items())
        if keeps_names and not moves and len(versions) == len(notes):
            index = self.with_versions(versions)
            index.files = files
            return index
        parsed = {note.path: note.parsed for note in self.notes} | parsed
        if moves:
            parsed = {moves.destination(path): text for path, text in parsed.items()}
            files = files.after(moves)
        return Index(self.root, self.config, files, parsed, self.by_path)

    def with_versions(self, versions: dict[Note, Note]) -> "Index":
        """Return the index with new versions of some notes, each under the names of the old one.

        What was resolved in other notes is carried over.
        """
        index = copy.copy(self)
        index.by_path = self.by_path | {note.path: note for note in versions.values()}
        index.notes = tuple(index.by_path.values())
        index.names = self.names.with_versions(index.by_path, versions)
        index._clear_edges()
        if all(a.parsed.head_digest == b.parsed.head_digest != b"" for a, b in versions.items()):
            index.frontmatter_analyses = self.frontmatter_analyses
        index._references = self._references.unaffected(versions)
        index._links = self._links.unaffected(versions)
        # A converse that a note stores, or did store, is an edge from the note that it names.
        named = [end for old in versions for end in self.references(old).notes()]
        named += [end for new in versions.values() for end in index.references(new).notes()]
        index._field_edges = {
            note: edges for note, edges in self._field_edges.items() if note in index._references
        }
        for note in named:
            index._field_edges.pop(note, None)
        return index


def may_link_as(note: Note, relation: str | None, config: Config) -> bool:
    """Return whether a link in the note can have this relation. If not, none need be resolved."""
    if relation not in config.reference_fields or note.successor_in_status:
        return True
    return relation in note.parsed.fields and not (note.kind and relation in note.kind.references)


def distinct_edges(
    in_fields: list[Citation], links: list[Citation], relation: str | None
) -> list[Citation]:
    """Return one edge for each target and relation. A link within a note is no edge."""
    edges = {(edge.target, edge.relation): edge for edge in in_fields}
    for link in links:
        if link.target is not link.source:
            edges.setdefault((link.target, link.relation), link)
    if relation is None:
        return list(edges.values())
    return [edge for edge in edges.values() if edge.relation == relation]


def _by_target(edges: Iterable[Citation]) -> EdgesByNote:
    found = defaultdict(list)
    for edge in edges:
        found[edge.target].append(edge)
    return dict(found)
