"""Edges that a vault stores at their far end, as `extended_by` stores an `extends`."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from kb.vault.citations import Citation, Resolved
from kb.vault.notes import Note
from kb.vault.schema import Config


def declared_edges(own: Resolved, converses: list[Citation]) -> list[Citation]:
    """Return each edge from one note once: those in its own fields, then others' converses."""
    edges: dict[tuple[Note, str], Citation] = {}
    for citation in own.citations:
        if not citation.converse:
            edges.setdefault((citation.target, citation.relation), citation)
    for citation in converses:
        edges.setdefault((citation.target, citation.relation), citation)
    return list(edges.values())


def stored_converses(
    notes: Iterable[Note], config: Config, references: Callable[[Note], Resolved]
) -> dict[Note, list[Citation]]:
    """Return the edges that converse fields store, by the note that each runs from."""
    fields = {kind: dict(kind.fields_with("converse_of")).keys() for kind in config.kinds.values()}
    if not any(fields.values()):
        return {}
    found: dict[Note, list[Citation]] = defaultdict(list)
    symmetric = set()
    for note in notes:
        names = fields[note.kind] if note.kind else None
        if not names or (names.isdisjoint(note.parsed.fields) and not note.parsed.directives):
            continue
        for citation in references(note).citations:
            other, relation = citation.source, citation.relation
            if citation.converse and not _is_symmetric(citation):
                found[other].append(citation)
            elif citation.converse and (other, note, relation) not in symmetric:
                symmetric.add((note, other, relation))  # one edge, however many ends state it
                found[note].append(Citation(note, other, relation, citation.span))
    return dict(found)


def _is_symmetric(citation: Citation) -> bool:
    """Return whether the edge's relation is its own converse."""
    kind = citation.target.kind
    spec = kind.references.get(citation.relation) if kind else None
    return spec is not None and spec.converse_of == citation.relation
