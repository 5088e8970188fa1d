"""The panel of a note's properties."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from kb.parse.records import Field, Link, LinkStyle, Span
from kb.query.profile import citers
from kb.site import library
from kb.site.addresses import address, list_path
from kb.site.body import Page, Renderer
from kb.site.links import outside
from kb.site.publication import Publication
from kb.site.references import chip
from kb.vault import Note
from kb.vault.citations import ProblemKind
from kb.wording import shorten

# Shown elsewhere on the page, or only kb's business.
_NOT_LISTED = {
    "title",
    "summary",
    "status",
    "version",
    "tags",
    "history",
    "draft",
    "publish",
    "dg-publish",
}
_NOT_LISTED_IF_TYPED = {"id", "number", "status_note", "promote_when"}
_OUTSIDE_FIELDS = {"arxiv": "ARXIV-", "doi": "DOI:"}
_LABELS = {"arxiv": "arXiv", "doi": "DOI", "url": "URL"}
_ADDRESS = re.compile(r"https?://\S+")


class Property(NamedTuple):
    """One row of the panel. With `as_rows`, its values are a list and not one line."""

    name: str
    values: list[Markup]
    as_rows: bool = False


def properties(note: Note, page: Page, renderer: Renderer) -> list[Property]:
    """Return the rows of a note's panel that have a value."""
    found = [
        *_standard(note, page, renderer),
        *_fields(note, page, renderer),
        *_outgoing_relations(note, page),
        *_incoming_relations(note, page),
    ]
    return [row for row in found if row.values]


def _standard(note: Note, page: Page, renderer: Renderer) -> Iterator[Property]:
    """Yield the note's status, version and tags."""
    if note.status and note.kind:
        remark = renderer.inline(note.parsed.text("status_note"))
        yield Property(
            "Status", [Markup(" ").join([chip(page.references.badges(note)[0]), remark])]
        )
    elif note.status:
        yield Property("Status", [renderer.inline(note.status)])
    if version := note.parsed.text("version"):
        yield Property("Version", [escape(version)])
    elif note.kind and note.kind.versioned:
        yield Property("Version", [Markup("1")])
    link = Markup('<a class="tag" href="{}">{}</a>')
    tags = [link.format(address(list_path("tag", tag)), tag) for tag in note.tags]
    if tags:
        yield Property("Tags", [Markup(" ").join(tags)])


def _fields(note: Note, page: Page, renderer: Renderer) -> Iterator[Property]:
    """Yield each frontmatter field that the page does not show elsewhere."""
    kind, vault = note.kind, page.publication.vault
    elsewhere: set[str | None] = set()
    if kind:
        elsewhere |= {*_NOT_LISTED_IF_TYPED, *kind.references, kind.shown_as}
        elsewhere.update(name for name, _ in kind.fields_with("is_id"))
    if not note.parsed.text("summary"):
        elsewhere.add("description")
    if library.is_result(note):
        elsewhere.update(library.SHOWN_FIELDS)
    links = []
    if "[[" in str(note.parsed.fields):
        links = [link for link in note.parsed.links if link.field]
    for name, field in note.parsed.fields.items():
        if name in _NOT_LISTED or name in elsewhere:
            continue
        values = []
        for value in _published_values(field, links, renderer):
            url = name in _OUTSIDE_FIELDS and vault.names.outside(_OUTSIDE_FIELDS[name] + value)
            if url or _ADDRESS.fullmatch(value):
                tags = outside(url[1] if url else value)
                values.append(Markup(str(escape(shorten(value, 60))).join(tags)))
            else:
                values.append(renderer.inline(value))
        yield Property(_LABELS.get(name) or _label(name), values)


def searched_values(note: Note, publication: Publication) -> Iterator[str]:
    """Yield the Markdown of the fields that a reader of the note's page sees, for search.

    A value that holds a wikilink counts only if it is a link to a published or an unwritten note.
    """
    parsed, kind = note.parsed, note.kind
    unsearched = {*_NOT_LISTED, *_NOT_LISTED_IF_TYPED, *kind.references} if kind else _NOT_LISTED
    for name, field in parsed.fields.items():
        if name in ("summary", "status_note") or name not in unsearched:
            for value, span in zip(field.items, field.spans, strict=False):
                if isinstance(value, str) and (
                    "[[" not in value or _is_public(span, note, publication)
                ):
                    yield value
    if note.status:
        yield note.status


def _is_public(place: Span, note: Note, publication: Publication) -> bool:
    links = publication.vault.links(note)
    spans = [citation.span for citation in links.citations if citation.target in publication]
    spans += [miss.span for miss in links.misses if miss.kind is ProblemKind.MISSING]
    return any(span.plain() == place for span in spans)


def _published_values(field: Field, links: list[Link], renderer: Renderer) -> Iterator[str]:
    """Yield a field's strings, but no nested table and no mere link to something withheld."""
    items: list[Any] = field.items
    for value, span in zip(items, field.spans, strict=False):
        link = next((k for k in links if (k.line, k.column) == (span.line, span.column)), None)
        is_withheld = (
            link
            and (LinkStyle.WIKI, link.target) not in renderer.links.targets
            and link not in renderer.links.missing
        )
        if isinstance(value, str) and not is_withheld:
            yield value


def _outgoing_relations(note: Note, page: Page) -> Iterator[Property]:
    """Yield what the note cites in each of its kind's reference fields."""
    if not note.kind:
        return
    publication, row = page.publication, page.references.row
    # A result's page has sections for its premises, and a library page for its items.
    in_sections = library.listing_fields(note)
    is_result = library.is_result(note)
    for name in note.kind.references:
        if name in in_sections:
            continue
        cited = [
            c
            for c in publication.citations(note)
            if c.relation == name and not (is_result and c.premise)
        ]
        external = [o for o in publication.vault.references(note).outside if o.relation == name]
        values = [row(c.target) for c in cited] + [
            Markup(str(escape(o.name)).join(outside(o.url))) for o in external
        ]
        yield Property(_label(name), values, as_rows=True)


def _incoming_relations(note: Note, page: Page) -> Iterator[Property]:
    """Yield the notes that cite this one, by relation, unless the page shows them elsewhere."""
    publication, row = page.publication, page.references.row
    is_result = library.is_result(note)
    incoming = (
        c
        for c in publication.cited_by(note)
        if not (is_result and c.premise) and c.relation not in library.listing_fields(c.source)
    )
    for relation, notes in citers(incoming).by_relation.items():
        yield Property(f"Cited as “{relation}” by", list(map(row, notes)), as_rows=True)


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
