"""Resolving a note's links and reference fields to citations, or to the reasons that they fail."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from msgspec import Struct

from kb.parse.codes import as_code
from kb.parse.destinations import is_relative_path, split_destination
from kb.parse.records import REFERENCE_DIRECTIVE, Link, LinkStyle, Span
from kb.vault.names import Match, Names
from kb.vault.notes import Note
from kb.vault.schema import Config, FieldSpec

MENTIONS = "mentions"

_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\]\(<?([^<>]*)>?\)")
_WIKILINK = re.compile(r"\[\[([^|#\[\]]+)[^\n]*\]\]")
_SUCCESSOR_IN_WORDS = re.compile(r"([A-Za-z]+[- ])?[0-9]+")


class Citation(Struct, frozen=True, gc=False):
    """An edge, and where it is written: in `source`, or in `target` if that stores the converse."""

    source: Note
    target: Note
    relation: str
    span: Span
    premise: bool = False
    converse: bool = False

    @property
    def written_in(self) -> Note:
        return self.target if self.converse else self.source

    @property
    def named(self) -> Note:
        """Return the note that the written words name: the other end from `written_in`."""
        return self.source if self.converse else self.target

    @property
    def place(self) -> Span:
        """Return where to report it in `source`: at its status, if only the target states it."""
        return self.source.status_span if self.converse else self.span


class ProblemKind(Enum):
    """The way in which a link or a reference fails to resolve cleanly."""

    MISSING = auto()
    DOUBTFUL = auto()  # it leads nowhere, and may not be meant to lead to a note or a file
    AMBIGUOUS = auto()
    OTHER_CASE = auto()
    WRONG_KIND = auto()
    OTHER_LABEL = auto()


class LinkProblem(Struct, frozen=True, gc=False):
    """A link or a value of the reference field `field` that does not resolve cleanly."""

    kind: ProblemKind
    span: Span
    written: str
    field: str = ""
    match: Match | None = None


class OutsideCitation(Struct, frozen=True, gc=False):
    """A citation of something outside the vault, such as ARXIV-2008.10150."""

    name: str
    url: str
    relation: str


class Resolved(Struct, gc=False):
    """Where a note's links, or the values of its reference fields, lead."""

    citations: list[Citation] = []
    misses: list[LinkProblem] = []
    outside: list[OutsideCitation] = []
    files: list[tuple[Link, str]] = []  # links to what is no note, each with that path
    open_names: list[str] = []  # those that were looked up, and did not simply lead to a note

    def notes(self) -> list[Note]:
        """Return every note that these links or references lead to."""
        ends = [c.source if c.converse else c.target for c in self.citations]
        if self.misses:
            ends += [miss.match.note for miss in self.misses if miss.match and miss.match.note]
        return ends


class CitationReader:
    """A resolver of links and reference fields against the names of one vault."""

    def __init__(self, config: Config, names: Names) -> None:
        self._config, self._names = config, names
        # Most links repeat one that another note in the same folder has.
        self._seen: dict[tuple[str, LinkStyle], dict[str, Match | None]] = defaultdict(dict)

    def references(self, note: Note, folder: str) -> Resolved:
        """Resolve the values of a note's reference fields. Relative paths start at `folder`."""
        found = Resolved()
        if note.kind:
            for name, spec, value, span in reference_values(note):
                self._reference(note, folder, name, spec, value, span, found)
        return found

    def _reference(
        self,
        note: Note,
        folder: str,
        name: str,
        spec: FieldSpec,
        value: Any,
        span: Span,
        found: Resolved,
    ) -> None:
        """Resolve one value of the reference field `name`, and add the outcome to `found`."""
        written = value.strip() if type(value) is str else str(value)
        if (target := self._names.with_exact_id(written)) is None:
            found.open_names += _destinations_in(written)
            match, written, linked = follow_value(self._names, written, folder)
            found.open_names.append(written)
            if (
                linked
                and linked.note
                and linked.note.kind
                and match
                and linked.note is not match.note
            ):
                found.misses.append(
                    LinkProblem(ProblemKind.OTHER_LABEL, span, written, name, linked)
                )
            target = match.note if match else None
            if match and match.candidates:
                found.misses.append(LinkProblem(ProblemKind.AMBIGUOUS, span, written, name, match))
        if target is None:
            outside = self._names.outside(written)
            if outside and spec.takes(outside[0]):
                found.outside.append(OutsideCitation(written, outside[1], name))
            else:
                found.misses.append(
                    LinkProblem(
                        ProblemKind.WRONG_KIND if outside else ProblemKind.MISSING,
                        span,
                        written,
                        name,
                    )
                )
            return
        # A damaged note's kind is in doubt, and it has its own finding.
        if not spec.takes(target.kind) and not target.parsed.damaged:
            found.misses.append(
                LinkProblem(ProblemKind.WRONG_KIND, span, written, name, Match(target.path, target))
            )
        if spec.converse_of:
            forward = target.kind.references.get(spec.converse_of) if target.kind else None
            premise = bool(forward and forward.premise)
            found.citations.append(Citation(target, note, spec.converse_of, span, premise, True))
        else:
            found.citations.append(Citation(note, target, name, span, spec.premise))

    def links(self, note: Note, folder: str) -> Resolved:
        """Resolve a note's links and bare codes. A link to itself is kept, for its anchor."""
        found = Resolved()
        cite = found.citations.append
        specs = note.kind.references if note.kind else {}
        in_status = _links_in_status(note) if note.successor_in_status else ()
        # Looking up an enum's member is slow, and this loop is hot.
        markdown, wiki = LinkStyle.MARKDOWN, LinkStyle.WIKI
        seen_markdown, seen_wiki = self._seen[folder, markdown], self._seen[folder, wiki]
        for link in note.parsed.links:
            style, match = link.style, None
            if style is markdown:
                match = seen_markdown.get(link.target)
            elif style is wiki and not (link.field or link.definition):
                match = seen_wiki.get(link.target)
            if match is None:
                if link.field in specs or not self._is_note_link(link, found):
                    continue
                match = self._follow(link, folder) if link.target else Match(note.path, note)
                if link.definition and (parts := split_destination(link.definition.text)):
                    found.open_names.append(parts[0])
            if match is None:
                found.open_names.append(link.target)
                found.misses.append(LinkProblem(self._problem_kind(link, note), link, link.target))
                continue
            if match.candidates:
                found.misses.append(
                    LinkProblem(ProblemKind.AMBIGUOUS, link, link.target, "", match)
                )
            elif match.other_case and style is markdown:
                found.misses.append(
                    LinkProblem(ProblemKind.OTHER_CASE, link, link.target, "", match)
                )
            if match.note is not None:
                relation = link.field or MENTIONS
                if in_status and link in in_status and note.kind:
                    relation = note.kind.successor_field or relation
                cite(Citation(note, match.note, relation, link))
            else:
                found.files.append((link, match.path))
                found.open_names.append(link.target)
        return found

    def _problem_kind(self, link: Link, note: Note) -> ProblemKind:
        """Return whether a link that leads nowhere is missing its target, or only doubtful.

        HTML may name a page or a file of the built site.
        """
        if link.in_html:
            is_page = link.target.endswith(("/", ".html")) or "." not in link.target[-11:]
            # Most site generators make each note a folder, from which its HTML then starts.
            as_built = self._names.markdown(link.target, note.path.rpartition(".")[0])
            if is_page or as_built or not is_relative_path(link.target):
                return ProblemKind.DOUBTFUL
        if link.style is LinkStyle.CITEKEY and any(
            anchor.text == link.target for anchor in note.parsed.anchors
        ):
            return ProblemKind.DOUBTFUL
        return ProblemKind.DOUBTFUL if link.is_doubtful else ProblemKind.MISSING

    def _is_note_link(self, link: Link, found: Resolved) -> bool:
        """Return whether this is meant as a link to a note. Add an outside reference to `found`."""
        if link.style is LinkStyle.MARKDOWN:
            return True
        if link.style is LinkStyle.CITEKEY:
            return self._names.has_citekeys
        prefix = link.target.replace(" ", "-").partition("-")[0]
        if link.style is LinkStyle.SPACED_CODE:
            return self._config.spaced_codes and prefix in self._names.prefixes
        if link.style is LinkStyle.CODE and prefix in self._names.prefixes:
            return True
        if link.target[:2].isupper() and (outside := self._names.outside(link.target)):
            found.outside.append(OutsideCitation(link.target, outside[1], link.field or MENTIONS))
            return False
        return link.style is LinkStyle.WIKI

    def _follow(self, link: Link, folder: str) -> Match | None:
        """Return what a link leads to, and remember that for other links in the same folder."""
        names = self._names
        if link.style is LinkStyle.WIKI and link.definition:  # Foam writes down what it means
            parts = split_destination(link.definition.text)
            if match := names.markdown(parts[0], folder) if parts else Match(link.definition.text):
                return match
        seen = self._seen[folder, link.style]
        if link.target not in seen:
            if link.style is LinkStyle.MARKDOWN:
                seen[link.target] = names.markdown(link.target, folder)
            elif link.style is LinkStyle.WIKI:
                seen[link.target] = names.wikilink(link.target, folder)
            elif link.style is LinkStyle.CITEKEY:
                note = self._names.with_citekey(link.target)
                seen[link.target] = Match(note.path, note) if note else None
            else:
                seen[link.target] = names.code(link.target)
        return seen[link.target]


def reference_values(note: Note) -> Iterator[tuple[str, FieldSpec, Any, Span]]:
    """Yield the field's name, its spec, the value and its place for each reference of a note.

    The note must be typed. A successor named in the status counts, as does an edge stated in a
    comment.
    """
    assert note.kind
    specs = note.kind.references
    for name, field in note.parsed.fields.items():
        if spec := specs.get(name):
            for value, span in zip(field.items, field.spans, strict=True):
                yield name, spec, value, span
    successor = _SUCCESSOR_IN_WORDS.match(note.successor_in_status or "")
    if successor and (field_name := note.kind.successor_field) and not _links_in_status(note):
        code = successor[0] if successor[1] else f"{note.kind.name}-{successor[0]}"
        yield field_name, specs[field_name], code, note.status_span
    for directive in note.parsed.directives:
        if directive.name.startswith(REFERENCE_DIRECTIVE) and (
            spec := specs.get(name := directive.name[len(REFERENCE_DIRECTIVE) :])
        ):
            for value in directive.arguments.replace(",", " ").split():
                yield name, spec, value, directive


def follow_value(names: Names, written: str, folder: str) -> tuple[Match | None, str, Match | None]:
    """Return what a value names, that name, and, if it is a Markdown link, where that leads."""
    if link := _WIKILINK.fullmatch(written):
        name = link[1].strip()
        return names.wikilink(name, folder), name, None
    if link := _MARKDOWN_LINK.fullmatch(written):
        parts = split_destination(link[2])
        linked = names.markdown(parts[0], folder) if parts else None
        match = names.code(link[1]) if as_code(link[1]) else linked
        return match, link[1], linked
    return names.name(written, folder), written, None


def _destinations_in(value: str) -> list[str]:
    """Return the path that a field's value links to, if it is a Markdown link."""
    link = _MARKDOWN_LINK.fullmatch(value)
    parts = split_destination(link[2]) if link else None
    return [parts[0]] if parts else []


def _links_in_status(note: Note) -> list[Link]:
    """Return the Markdown links and wikilinks on the lines of a note's status."""
    status = note.status_span
    written = (LinkStyle.MARKDOWN, LinkStyle.WIKI)
    return [
        link
        for link in note.parsed.links
        if status.line <= link.line <= status.end_line and link.style in written
    ]
