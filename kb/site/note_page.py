"""The values that fill the template of a note's page."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from markupsafe import Markup

from kb.evidence.claims import claims_of, sub_claims
from kb.evidence.store import Assessment
from kb.exchange.manuscripts import in_words
from kb.graph.pictures.labels import readable
from kb.parse.records import Block, Role
from kb.query.profile import citers, reading_minutes, stated_summary
from kb.site import library, plots
from kb.site.addresses import record_path
from kb.site.body import Page, Renderer
from kb.site.code import highlighted
from kb.site.excerpts import claim_lines, context, title_heading
from kb.site.links import heading_ids
from kb.site.local_graph import local_graph
from kb.site.properties import properties
from kb.site.publication import Publication
from kb.site.redaction import REDACTED
from kb.site.references import References, has_code
from kb.site.status import NoteStatus
from kb.site.templating import fill
from kb.vault import Note
from kb.vault.relations import successors_of
from kb.verify.formats import assertion_details, title

BACKLINKS_QUOTED = 40

_OTHER_IN_HISTORY = re.compile(r"(?:(?<= by )|(?<=^Supersedes ))[^:]+?(?=: |\.\)$)")


def note_values(note: Note, publication: Publication, references: References) -> dict[str, Any]:
    """Return the variables of the template `note.html`."""
    vault, note_status = publication.vault, references.status_reader.status_of(note)
    page = Page(publication, references, partial(_check_html, assessment=note_status.assessment))
    renderer, is_result = Renderer(page, note), library.is_result(note)
    is_library_page = bool(library.listing_fields(note))
    incoming = publication.cited_by(note)
    used_by = publication.among(c.source for c in incoming if c.premise and is_result)
    users = set(used_by)
    backlinks = [link for link in citers(incoming).backlinks if link.source not in users]
    has_graph = not (is_result or is_library_page)
    own_title = title_heading(note)
    headings = heading_ids(note, vault).items()
    return {
        "title": f"{note.id}: {readable(note.title)}" if has_code(note) else readable(note.title),
        "note": note,
        "code": note.id if has_code(note) else "",
        "inline": renderer.inline,
        "body": renderer.body(),
        "minutes": reading_minutes(publication.texts.body(note).replace(REDACTED, "")),
        "summary": renderer.inline(stated_summary(note)),
        "outline": [(h, id) for h, id in headings if h.level <= 3 and h is not own_title][:60],
        "properties": properties(note, page, renderer),
        "note_status": note_status,
        "successors": publication.among(successors_of(vault, note)),
        "evidence": _evidence_values(note, note_status),
        "history": list(history(note, publication))[::-1],
        "graph": local_graph(note, publication, references) if has_graph else None,
        "backlinks": [
            (b.source, context(b, note, publication)) for b in backlinks[:BACKLINKS_QUOTED]
        ],
        "more_backlinks": [link.source for link in backlinks[BACKLINKS_QUOTED:]],
        "result": _result_values(note, used_by, page) if is_result else None,
        "library": _library_values(note, page) if is_library_page else None,
    }


def history(note: Note, publication: Publication) -> Iterator[str | dict[str, Any]]:
    """Yield the entries of a note's history, without the ids of withheld notes.

    `kb supersede` writes the other note's id there.
    """

    def public_name(match: re.Match[str]) -> str:
        other = publication.vault.find(match[0])
        return "a note that is not published" if other and other not in publication else match[0]

    for item in note.parsed.items("history"):
        if isinstance(item, dict):
            yield item | {"note": _OTHER_IN_HISTORY.sub(public_name, str(item.get("note") or ""))}
        elif isinstance(item, str):
            yield item


def _result_values(note: Note, used_by: list[Note], page: Page) -> dict[str, Any]:
    """Return the values for the sections that only a result's page has."""
    publication = page.publication
    return {
        "provenance": list(library.provenance_chips(note)),
        "explanations": library.PROVENANCE.values(),
        "stamps": list(library.stamp_chips(note)),
        "pages": library.listed_in(note, publication),
        "depends_on": publication.among(c.target for c in publication.premises(note)),
        "has_premises": bool(publication.vault.premises(note)),
        "used_by": used_by,
        "tree": library.dependency_tree(note, publication, page.references),
        "sources": list(library.sources(note)),
    }


def _library_values(note: Note, page: Page) -> dict[str, Any]:
    """Return the values for the sections that only a library page has."""

    def claim(item: Note) -> Markup:
        lines = claim_lines(item, page.publication)
        return page.excerpt(item, lines[0]) if lines else Markup()

    listed = library.listed(note, page.publication)
    return {
        "presupposes": library.presupposed(note, page.publication),
        "chart": library.landmark_chart(note, page.publication, page.references),
        "sections": {
            name: [(item, claim(item)) for item in items] for name, items in listed.items() if items
        },
    }


def _evidence_values(note: Note, note_status: NoteStatus) -> dict[str, Any] | None:
    """Return the values for the verdict panel, with checks grouped by claim, or None if empty."""
    assessment, claims = note_status.assessment, sub_claims(note.parsed)
    if not (assessment.has_checks or assessment.evidence or claims):
        return None
    results = assessment.results
    checks = [
        (b, results.get(b.id), claims_of(b, note.parsed))
        for b in note.parsed.blocks
        if b.role is not Role.SETUP
    ]
    groups = [(name, text, [c for c in checks if name in c[2]]) for name, text in claims.items()]
    if rest := [check for check in checks if claims.keys().isdisjoint(check[2])]:
        groups.append(("", "Other checks and controls" if claims else "", rest))
    return {
        "groups": groups,
        "stale": note_status.stale_evidence,
        "record": record_path(note) if assessment.fresh else None,
    }


def _check_html(block: Block, assessment: Assessment) -> str:
    """Render a check's block with its recorded result."""
    result = assessment.results.get(block.id)
    assertions = result.assertions if result else ()
    return fill(
        "check",
        block=block,
        result=result,
        stale=bool(assessment.changes),
        code=highlighted(block.code, "python"),
        assertions=[(a, title(a), list(assertion_details(a))) for a in assertions],
        values=[(value.name, in_words(value)) for value in result.values] if result else [],
        plots=list(map(plots.plot_svg, result.plots)) if result else [],
    ).strip()
