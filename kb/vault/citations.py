"""What a note cites, and what it tries to cite and does not."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from msgspec import Struct

from kb.parse.destinations import split_destination
from kb.parse.records import Link, LinkStyle, Span
from kb.vault.names import Names
from kb.vault.notes import Note
from kb.vault.resolver import Match, Resolver
from kb.vault.schema import ANY_KIND, Config, FieldSpec

MENTIONS = "mentions"

_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\]\(<?([^<>]*)>?\)")
_WIKILINK = re.compile(r"\[\[([^|#\[\]]+)[^\n]*\]\]")
_STATED_EDGE = "ref::"


class Citation(Struct, frozen=True, gc=False):
    """An edge, and where it is written: in `source`, or in `target` if that stores the converse."""

    source: Note
    target: Note
    relation: str
    span: Span
    premise: bool = False
    converse: bool = False


class Trouble(Enum):
    MISSING = auto()
    AMBIGUOUS = auto()
    OTHER_CASE = auto()
    WRONG_KIND = auto()


class Miss(Struct, frozen=True, gc=False):
    """A link or a value of the reference field `field` that does not resolve cleanly."""

    trouble: Trouble
    span: Span
    written: str
    field: str = ""
    match: Match | None = None


class OutsideCitation(Struct, frozen=True, gc=False):
    name: str
    url: str
    relation: str


class Resolved(Struct, gc=False):
    citations: list[Citation] = []
    misses: list[Miss] = []
    outside: list[OutsideCitation] = []


class CitationReader:
    def __init__(self, config: Config, names: Names, resolver: Resolver) -> None:
        self._config, self._names, self._resolver = config, names, resolver
        # Most links repeat one that another note in the same folder has.
        self._seen: dict[tuple[str, LinkStyle], dict[str, Match | None]] = defaultdict(dict)

    def references(self, note: Note, folder: str) -> Resolved:
        """What the note's reference fields say."""
        found = Resolved()
        if note.kind:
            for name, spec, value, span in self._reference_values(note):
                self._reference(note, folder, name, spec, value, span, found)
        return found

    def _reference_values(self, note: Note) -> Iterator[tuple[str, FieldSpec, Any, Span]]:
        assert note.kind
        specs = note.kind.references
        for name, field in note.parsed.fields.items():
            if spec := specs.get(name):
                for value, span in zip(field.items, field.spans, strict=True):
                    yield name, spec, value, span
        for directive in note.parsed.directives:
            if directive.name.startswith(_STATED_EDGE) and (
                spec := specs.get(name := directive.name[len(_STATED_EDGE) :])
            ):
                for value in directive.arguments.replace(",", " ").split():
                    yield name, spec, value, directive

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
        written = value.strip() if isinstance(value, str) else str(value)
        if (target := self._names.by_id.get(written)) is None:
            match, written = self._follow_value(written, folder)
            target = match.note if match else None
            if match and match.rivals:
                found.misses.append(Miss(Trouble.AMBIGUOUS, span, written, name, match))
        if target is None:
            outside = self._names.outside(written)
            if outside and _takes(spec, outside[0]):
                found.outside.append(OutsideCitation(written, outside[1], name))
            else:
                found.misses.append(
                    Miss(Trouble.WRONG_KIND if outside else Trouble.MISSING, span, written, name)
                )
            return
        # A damaged note's kind is in doubt, and it has its own finding.
        if not _takes(spec, target.kind.name if target.kind else "") and not target.parsed.damaged:
            found.misses.append(
                Miss(Trouble.WRONG_KIND, span, written, name, Match(target.path, target))
            )
        if spec.converse_of:
            forward = target.kind.references.get(spec.converse_of) if target.kind else None
            premise = bool(forward and forward.premise)
            found.citations.append(Citation(target, note, spec.converse_of, span, premise, True))
        else:
            found.citations.append(Citation(note, target, name, span, spec.premise))

    def _follow_value(self, written: str, folder: str) -> tuple[Match | None, str]:
        """A value is a name, a wikilink, or a Markdown link to a note."""
        resolver = self._resolver
        if link := _WIKILINK.fullmatch(written):
            name = link[1].strip()
            return resolver.wikilink(name, folder), name
        if link := _MARKDOWN_LINK.fullmatch(written):
            parts = split_destination(link[2])
            return resolver.code(link[1]) or (
                resolver.markdown(parts[0], folder) if parts else None
            ), link[1]
        return resolver.name(written, folder), written

    def links(self, note: Note, folder: str) -> Resolved:
        """What its links and bare codes say. A link to the note itself is kept, for its anchor."""
        found = Resolved()
        cite = found.citations.append
        specs = note.kind.references if note.kind else {}
        successor_line = note.status_span.line if note.status_says_by else 0
        seen_markdown = self._seen[folder, LinkStyle.MARKDOWN]
        markdown = LinkStyle.MARKDOWN  # looking up an enum's member is slow, and this loop is hot
        for link in note.parsed.links:
            style = link.style
            match = seen_markdown.get(link.target) if style is markdown else None
            if match is None:
                if link.field in specs or not self._counts(link, found):
                    continue
                match = self._follow(link, folder) if link.target else Match(note.path, note)
            if match is None:
                found.misses.append(Miss(Trouble.MISSING, link, link.target))
                continue
            if match.rivals:
                found.misses.append(Miss(Trouble.AMBIGUOUS, link, link.target, "", match))
            elif match.other_case and style is markdown:
                found.misses.append(Miss(Trouble.OTHER_CASE, link, link.target, "", match))
            if match.note is not None:
                relation = link.field or MENTIONS
                if link.line == successor_line and note.kind:
                    relation = note.kind.successor_field or relation
                cite(Citation(note, match.note, relation, link))
        return found

    def _counts(self, link: Link, found: Resolved) -> bool:
        """Whether this is meant as a link to a note. An outside reference goes to `found`."""
        if link.style is LinkStyle.MARKDOWN:
            return True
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
        resolver = self._resolver
        if link.style is LinkStyle.WIKI and link.definition:  # Foam writes down what it means
            parts = split_destination(link.definition.text)
            if (
                match := resolver.markdown(parts[0], folder)
                if parts
                else Match(link.definition.text)
            ):
                return match
        seen = self._seen[folder, link.style]
        if link.target not in seen:
            if link.style is LinkStyle.MARKDOWN:
                seen[link.target] = resolver.markdown(link.target, folder)
            elif link.style is LinkStyle.WIKI:
                seen[link.target] = resolver.wikilink(link.target, folder)
            else:
                seen[link.target] = resolver.code(link.target)
        return seen[link.target]


def _takes(spec: FieldSpec, kind: str) -> bool:
    return kind in spec.refers_to or ANY_KIND in spec.refers_to
