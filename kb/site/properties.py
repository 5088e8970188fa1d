"""The panel of a note's properties."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from kb.parse.records import Field, Link, LinkStyle
from kb.query.profile import citers
from kb.site import library
from kb.site.addresses import address, list_path
from kb.site.body import Page, Renderer
from kb.site.links import outside
from kb.site.references import chip
from kb.vault import Note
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
_ADDRESS = re.compile(r"https?://\S+")


class Property(NamedTuple):
    name: str
    values: list[Markup]
    as_rows: bool = False


def properties(note: Note, page: Page, renderer: Renderer) -> list[Property]:
    found = [*_usual(note, page, renderer), *_fields(note, page, renderer), *_relations(note, page)]
    return [row for row in found if row.values]


def _usual(note: Note, page: Page, renderer: Renderer) -> Iterator[Property]:
    if note.status and note.kind:
        remark = renderer.inline(note.parsed.text("status_note"))
        yield Property(
            "Status", [Markup(" ").join([chip(page.references.badges(note)[0]), remark])]
        )
    elif note.status:
        yield Property("Status", [renderer.inline(note.status)])
    version = note.parsed.text("version") or "1" * bool(note.kind and note.kind.versioned)
    yield Property("Version", [escape(version)] * bool(version))
    link = Markup('<a class="tag" href="{}">{}</a>')
    tags = [link.format(address(list_path("tag", tag)), tag) for tag in note.tags]
    yield Property("Tags", [Markup(" ").join(tags)] * bool(tags))


def _fields(note: Note, page: Page, renderer: Renderer) -> Iterator[Property]:
    kind, vault = note.kind, page.publication.vault
    elsewhere = (
        {*_NOT_LISTED_IF_TYPED, *kind.references, kind.shown_as, *dict(kind.fields_with("is_id"))}
        if kind
        else set()
    )
    elsewhere |= set() if note.parsed.text("summary") else {"description"}
    elsewhere |= {*library.SHOWN_FIELDS} if library.is_result(note) else set()
    links = (
        [link for link in note.parsed.links if link.field]
        if "[[" in str(note.parsed.fields)
        else []
    )
    for name, field in note.parsed.fields.items():
        if name in _NOT_LISTED or name in elsewhere:
            continue
        values = []
        for value in _published_values(field, links, renderer):
            url = name in _OUTSIDE_FIELDS and vault.names.outside(_OUTSIDE_FIELDS[name] + value)
            if url or _ADDRESS.fullmatch(value):
                values.append(
                    Markup(str(escape(shorten(value, 60))).join(outside(url[1] if url else value)))
                )
            else:
                values.append(renderer.inline(value))
        yield Property(
            {"arxiv": "arXiv", "doi": "DOI", "url": "URL"}.get(name) or _label(name), values
        )


def _published_values(field: Field, links: list[Link], renderer: Renderer) -> Iterator[str]:
    """A value that is only a link to something withheld is left out. So is any nested table."""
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


def _relations(note: Note, page: Page) -> Iterator[Property]:
    publication, row = page.publication, page.references.row
    # A result's page has sections for its premises, and a library page for its items.
    in_sections = library.listing_fields(note)
    is_result = library.is_result(note)
    for name in note.kind.references if note.kind else ():
        cited = [
            c
            for c in publication.citations(note)
            if c.relation == name and not (is_result and c.premise)
        ]
        beyond = [o for o in publication.vault.references(note).outside if o.relation == name]
        values = [row(c.target) for c in cited] + [
            Markup(str(escape(o.name)).join(outside(o.url))) for o in beyond
        ]
        yield Property(_label(name), values * (name not in in_sections), as_rows=True)
    incoming = (
        c
        for c in publication.cited_by(note)
        if not (is_result and c.premise) and c.relation not in library.listing_fields(c.source)
    )
    for relation, notes in citers(incoming).by_relation.items():
        yield Property(f"Cited as “{relation}” by", list(map(row, notes)), as_rows=True)


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
