"""What a proof library's pages have that others do not: provenance, trees and charts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from markupsafe import Markup

from kb.graph.neighbourhood import reduced
from kb.parse.records import TOP
from kb.query.badges import Badge, Tone
from kb.site.publication import Publication
from kb.site.references import References
from kb.vault import Citation, Note

PROVENANCE = {
    "literature-derived": (
        "Literature-sourced",
        "A cited source has it; at most the wording differs.",
    ),
    "ai-altered": (
        "AI-adapted",
        "A model restated what a source has, to fit this library's conventions.",
    ),
    "ai-generated": ("AI-generated", "A model came up with it, and no source has it."),
    "not-supplied": ("not supplied", "No proof is given here."),
}
SHOWN_FIELDS = ("provenance", "verification", "sources", "origin", "landmark", "proved_here")

_ORIGINS = {"pipeline": "Pipeline-generated", "session": "Written in a session"}
_STAMPS = ("judge", "verified", "audited")
_PASSES = ("pass", "certify")
_MOST_DRAWN_WHOLE = 45


class Picture(NamedTuple):
    """A drawing of a graph of notes."""

    svg: Markup
    notes: int  # how many are drawn, besides the subject


def is_result(note: Note) -> bool:
    """Return whether a note is shown as a result: its kind declares premises, or it has a proof."""
    proof = note.parsed.proof
    return bool(note.kind and (note.kind.declares_premises or (proof and proof.arguments)))


def listing_fields(note: Note) -> list[str]:
    """Return the fields in which a library page lists its items. Other notes have none."""
    return [name for name, _ in note.kind.fields_with("settled")] if note.kind else []


def listed(note: Note, publication: Publication) -> dict[str, list[Note]]:
    """Return the published items that a library page lists, by field."""
    return {
        name: publication.among(
            c.target for c in publication.vault.field_edges(note) if c.relation == name
        )
        for name in listing_fields(note)
    }


def _items(page: Note, publication: Publication) -> list[Note]:
    return [item for found in listed(page, publication).values() for item in found]


def provenance_chips(note: Note) -> Iterator[Badge]:
    """Yield the badges that say where a result's statement and proof came from."""
    for part in "statement", "proof":
        if known := PROVENANCE.get(note.parsed.text(f"provenance.{part}").lower()):
            yield Badge(f"{part.capitalize()}: {known[0]}", Tone.QUIET)
    if origin := _ORIGINS.get(note.parsed.text("origin").lower()):
        yield Badge(origin, Tone.QUIET)


def stamp_chips(note: Note) -> Iterator[Badge]:
    """Yield a badge for each judge, verified or audited stamp under `verification`."""
    for name in _STAMPS:
        for stamp in note.parsed.items(f"verification.{name}"):
            if isinstance(stamp, dict):
                verdict, model = str(stamp.get("verdict") or ""), stamp.get("model")
                words = f"{name} {verdict}".strip()
                if model:
                    words += f" ({model})"
                yield Badge(words, Tone.GOOD if verdict.lower() in _PASSES else Tone.CAUTION)
            else:
                yield Badge(f"{name} {stamp}", Tone.QUIET)


def sources(note: Note) -> Iterator[tuple[str, str, str]]:
    """Yield the title, the URL and the use of each source that a result names."""
    for name, use in ("references", "standard reference"), ("scraped", "scraped"):
        for item in note.parsed.items(f"sources.{name}"):
            source: dict[str, Any] = item if isinstance(item, dict) else {"title": item}
            url = str(source.get("url") or "")
            yield str(source.get("title") or url), url, use


def within_two_steps(note: Note, publication: Publication) -> list[Note]:
    """Return the note, its published premises and their published premises, each once."""
    near = [citation.target for citation in publication.premises(note)]
    far = [citation.target for other in near for citation in publication.premises(other)]
    return list(dict.fromkeys([note, *near, *far]))


def dependency_tree(note: Note, publication: Publication, references: References) -> Picture | None:
    """Draw two levels of a note's published premises. Return None if it has none."""
    notes = within_two_steps(note, publication)
    near = {note, *(citation.target for citation in publication.premises(note))}
    edges = [c for other in notes if other in near for c in publication.premises(other)]
    return _picture(notes, edges, note, references) if len(notes) > 1 else None


def landmark_edges(page: Note, publication: Publication) -> tuple[list[Note], list[Citation]]:
    """Return a library page's landmarks, and the edges between them.

    An edge means that one landmark rests on another with no landmark between.
    """
    items = _items(page, publication)
    landmarks = {item: None for item in items if item.parsed.text("landmark").lower() == "true"}
    edges = []
    for landmark in landmarks:
        seen, waiting = {landmark}, [landmark]
        while waiting:
            for citation in publication.premises(waiting.pop()):
                if (premise := citation.target) in seen:
                    continue
                seen.add(premise)
                if premise in landmarks:
                    edges.append(Citation(landmark, premise, citation.relation, TOP, premise=True))
                else:
                    waiting.append(premise)
    return list(landmarks), edges


def landmark_chart(page: Note, publication: Publication, references: References) -> Picture | None:
    """Draw how a page's landmarks rest on each other. Return None if it has fewer than two."""
    notes, edges = landmark_edges(page, publication)
    if len(notes) < 2:
        return None
    return _picture(notes, reduced(edges) if edges else [], None, references)


def presupposed(page: Note, publication: Publication) -> list[Note]:
    """Return the other library pages that list what this page's items rest on."""
    items = _items(page, publication)
    premises = {c.target: None for item in items for c in publication.premises(item)}
    below = (
        other
        for premise in premises
        if premise not in items
        for other in listed_in(premise, publication)
    )
    return [other for other in publication.among(below) if other is not page]


def listed_in(item: Note, publication: Publication) -> list[Note]:
    """Return the published library pages that list an item."""
    return [c.source for c in publication.cited_by(item) if c.relation in listing_fields(c.source)]


def _picture(
    notes: list[Note],
    edges: list[Citation],
    subject: Note | None,
    references: References,
) -> Picture:
    """Draw notes as SVG, each linked to its page. A `subject` must be the first of `notes`."""
    from kb.graph.pictures.svg import as_svg

    graph = references.status_reader.graph(notes, edges)
    for id, note in zip(graph, notes, strict=False):
        graph.nodes[id]["href"] = references.address(note)
    show_all = len(notes) <= _MOST_DRAWN_WHOLE
    svg = as_svg(graph, next(iter(graph)) if subject else None, "", show_all=show_all, styled=False)
    return Picture(Markup(svg), len(notes) - 1 if subject else len(notes))
