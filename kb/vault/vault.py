"""The vault as a value: its notes, and what they cite. Answers are worked out on demand."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from kb.errors import KbError
from kb.parse.records import ParsedNote
from kb.spelling import fold
from kb.vault.citations import MENTIONS, Citation, CitationReader, Resolutions, Resolved
from kb.vault.converses import declared_edges, stored_converses
from kb.vault.files import Listing
from kb.vault.moves import Moves
from kb.vault.names import Names, identity
from kb.vault.notes import SOURCE_FIELD, Classifier, Note
from kb.vault.resolver import Resolver
from kb.vault.schema import Condition, Config, Folder, Standing
from kb.vault.suggestions import Suggestions
from kb.vault.templates import fill
from kb.vault.trace import Trace
from kb.wording import listing as in_words

T = TypeVar("T")

_ORDINARY = Folder()


class Vault:
    def __init__(
        self,
        root: Path,
        config: Config,
        listing: Listing,
        parsed: dict[str, ParsedNote],
        unsupported: list[str],
        known: Mapping[str, Note] | None = None,
    ) -> None:
        """A note in `known` is used again if its text is the same."""
        self.root, self.config, self.listing = root, config, listing
        self.unsupported_settings = unsupported
        self.unsaved: dict[str, str] = {}  # texts in an editor, which stand in for their files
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
        self.names = Names(self.notes, config)
        self.resolver = Resolver(root, config, listing, self.by_path, self.names)
        self.suggestions = Suggestions(self.notes, listing.others, config)
        self._folders = {path.strip("/"): folder for path, folder in config.folders.items()}
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.trace = Trace()
        self._reader = CitationReader(self.config, self.names, self.resolver)
        self._references, self._links = Resolutions(), Resolutions()
        self._declared: dict[Note, list[Citation]] = {}
        self._analyses: dict[object, object] = {}
        # Results that depend on notes' heads alone, and hold no `Note`, outlive an edit to prose.
        self.of_heads: dict[object, Any] = {}

    def revised(self, texts: dict[str, str]) -> "Vault":
        """The vault with these unsaved texts in place of, or beside, its own."""
        from kb.parse.note import parse_bytes

        parsed = {path: parse_bytes(text.encode(errors="replace")) for path, text in texts.items()}
        vault = self.with_parsed(parsed, Moves())
        vault.unsaved = self.unsaved | texts
        return vault

    def with_parsed(self, parsed: dict[str, ParsedNote], moves: Moves) -> "Vault":
        """The vault with these notes changed or added, and then the moves made.

        While every note keeps its names, what was resolved elsewhere is carried over.
        """
        classifier = Classifier(self.config, self.by_path)
        notes = {path: classifier.note(path, text) for path, text in parsed.items()}
        versions = {self.by_path[path]: notes[path] for path in notes.keys() & self.by_path.keys()}
        if (
            moves
            or len(versions) < len(notes)
            or any(identity(a) != identity(b) for a, b in versions.items())
        ):
            parsed = {note.path: note.parsed for note in self.notes} | parsed
            listing = self.listing
            if moves:
                parsed = {moves.destination(path): text for path, text in parsed.items()}
                listing = listing.after(moves)
            return Vault(
                self.root, self.config, listing, parsed, self.unsupported_settings, self.by_path
            )
        return self.with_versions(versions)

    def with_versions(self, versions: dict[Note, Note]) -> "Vault":
        """The vault with new versions of some notes, each found by the names of the old one."""
        notes = {note.path: note for note in versions.values()}
        vault = copy.copy(self)
        for name in "source_texts", "_converses":
            vars(vault).pop(name, None)
        vault.by_path = self.by_path | notes
        vault.notes = tuple(vault.by_path.values())
        vault.names = self.names.revised(vault.notes, versions)
        vault.resolver = self.resolver.revised(vault.by_path, vault.names)
        vault._start_afresh()
        if all(a.parsed.head_digest == b.parsed.head_digest != b"" for a, b in versions.items()):
            vault.of_heads = self.of_heads
        vault._references = self._references.unaffected(versions)
        vault._links = self._links.unaffected(versions)
        # A converse that a note stores, or did store, is an edge from the note that it names.
        named = [end for old in versions for end in self.references(old).notes()]
        named += [end for new in notes.values() for end in vault.references(new).notes()]
        vault._declared = {
            n: edges for n, edges in self._declared.items() if n in vault._references
        }
        for note in named:
            vault._declared.pop(note, None)
        return vault

    def analysis(self, analyse: Callable[["Vault"], T], *, traced: bool = True) -> T:
        """`analyse(self)`, computed once: for work that a higher layer does on the whole vault.

        With `traced` off, the caller tells `trace` when the result matters.
        """
        if traced:
            self.trace.is_wide = True
        if analyse not in self._analyses:
            self._analyses[analyse] = analyse(self)
        return cast(T, self._analyses[analyse])

    def about(self, note: Note, analyse: Callable[[Note, "Vault"], T]) -> T:
        """`analyse(note, self)`, computed once. What it read counts as read each time."""
        trace = self.trace
        if (known := self._analyses.get((analyse, note))) is None:
            self.trace = own = Trace()
            own.followed.add(note)
            known = self._analyses[analyse, note] = analyse(note, self), own
            self.trace = trace
        result, own = cast("tuple[T, Trace]", known)
        trace.followed |= own.followed
        trace.is_wide |= own.is_wide
        return result

    def forget_links(self, note: Note) -> None:
        """For a pass over all notes that will not come back to it."""
        self._links.forget(note)

    def forget_analyses(self) -> None:
        self._analyses.clear()

    def find(self, name: str) -> Note | None:
        """The note with this id, path, earlier code or alias."""
        match = self.resolver.name(name.strip())
        return match.note if match else None

    def require(self, name: str) -> Note:
        """The one note that a person means by `name`, or an error that helps them find it."""
        match = self.resolver.name(name.strip())
        if match and match.rivals:
            raise KbError(f"{name} fits {in_words(match.rivals)}", "give more of the path")
        if match and match.note:
            return match.note
        if (
            note := self.names.by_citekey.get(fold(name.strip().removeprefix("@")))
            if name.strip()
            else None
        ):
            return note
        help = self.suggestions.for_name(name, at_any_distance=True)
        raise KbError(f"there is no note {name} in {self.root}", help)

    def folder_settings(self, note: Note) -> Folder:
        if not self._folders:
            return _ORDINARY
        path = note.path
        while path and path not in self._folders:
            path = path.rpartition("/")[0]
        return self._folders.get(path, _ORDINARY)

    def link_folder(self, note: Note) -> str:
        """The folder that the note's relative links start from."""
        elsewhere = self.folder_settings(note).links_from
        return note.path.rpartition("/")[0] if elsewhere is None else elsewhere.strip("/")

    def references(self, note: Note) -> Resolved:
        """What the note's reference fields cite."""
        self.trace.followed.add(note)
        if (found := self._references.get(note)) is None:
            found = self._references[note] = self._reader.references(note, self.link_folder(note))
        return found

    def links(self, note: Note) -> Resolved:
        """What the note's links and bare codes cite."""
        self.trace.followed.add(note)
        if (found := self._links.get(note)) is None:
            found = self._links[note] = self._reader.links(note, self.link_folder(note))
        return found

    def declared(self, note: Note) -> list[Citation]:
        """The edges from a note by reference fields, whichever end stores them, each once."""
        self.trace.followed.add(note)
        if (found := self._declared.get(note)) is None:
            found = self._declared[note] = declared_edges(
                self.references(note), self._converses.get(note, [])
            )
        return found

    def premises(self, note: Note) -> list[Citation]:
        return [citation for citation in self.declared(note) if citation.premise]

    def answers_for(self, citation: Citation) -> bool:
        """Whether the standing of a premise, or a page's item, matters to the note naming it."""
        kind = citation.source.kind
        spec = kind.references.get(citation.relation) if kind else None
        if spec is None or not (spec.settled or (spec.premise and spec.status_rules)):
            return False
        return not citation.target.retired or citation.source not in self.successors(
            citation.target
        )

    def premises_that_are(self, standing: Standing, note: Note) -> list[Citation]:
        return [
            c for c in self.declared(note) if c.target.standing is standing and self.answers_for(c)
        ]

    def meets(self, note: Note, condition: Condition) -> tuple[str, str] | None:
        """The field and the value by which the note meets a condition of the configuration."""
        for name, wanted in condition.items():
            for value in map(str, self.values(note, name.lower())):
                if value.casefold() in map(str.casefold, wanted):
                    return name.lower(), value
        return None

    def source_path(self, note: Note) -> str | None:
        """The file that a note names as its source text."""
        match = (
            self.resolver.wikilink(note.source_name, note.path.rpartition("/")[0])
            if note.source_name
            else None
        )
        return match.path if match else None

    @cached_property
    def source_folders(self) -> list[Path]:
        """The folders besides the vault in which the PDFs of its papers may lie."""
        named = map(os.path.expanduser, self.config.source_folders)
        return [Path(os.path.realpath(self.root / folder)) for folder in named]

    @cached_property
    def source_texts(self) -> set[str]:
        """Other people's words: not linted if they are Markdown, and never to be published."""
        named = (
            self.source_path(note) for note in self.notes if SOURCE_FIELD in note.parsed.fields
        )
        return {
            path
            for path in named
            if path and not (path in self.by_path and self.by_path[path].kind)
        }

    def relations(self) -> list[str]:
        declared = {name for kind in self.config.kinds.values() for name in kind.references}
        linked = {link.field for note in self.notes for link in note.parsed.links if link.field}
        return sorted({MENTIONS, *declared, *linked})

    def citations(self, note: Note) -> list[Citation]:
        """The edges from a note: one for each target and relation."""
        edges = {(c.target, c.relation): c for c in self.declared(note)}
        for citation in self.links(note).citations:
            if citation.target is not note:
                edges.setdefault((citation.target, citation.relation), citation)
        return list(edges.values())

    def successors(self, note: Note) -> list[Note]:
        field = note.kind.successor_field if note.kind else None
        citations = self.citations(note) if note.status_says_by else self.declared(note)
        return [citation.target for citation in citations if citation.relation == field]

    def values(self, note: Note, name: str) -> list[Any]:
        """A field's values: as written, or else derived, or else the default."""
        spec = note.kind.fields.get(name) if note.kind else None
        if spec and spec.derive:
            origin = self._derives_from(note, spec.derive_from)
            fields = origin.parsed.fields if origin else {}
            value = fill(spec.derive, lambda key: fields[key].value)
        elif name == "status":
            value = note.status
        else:
            value = note.parsed.items(name) or (spec.default if spec else None)
        values = value if isinstance(value, list) else [value] if value else []
        return list(_split_tags(values)) if name == "tags" else values

    def _derives_from(self, note: Note, path: str) -> Note | None:
        if not path:
            return note
        field, _, index = path.rstrip("]").partition("[")
        targets = [c.target for c in self.references(note).citations if c.relation == field]
        return next(iter(targets[int(index or 0) :]), None)

    @cached_property
    def _converses(self) -> dict[Note, list[Citation]]:
        trace, self.trace = self.trace, Trace()  # it is no wide read: lint watches converses itself
        found = stored_converses(self.notes, self.config, self.references)
        self.trace = trace
        return found


def _split_tags(values: list[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, str) and "," in value:
            yield from filter(None, map(str.strip, value.split(",")))
        else:
            yield value
