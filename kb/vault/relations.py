"""What the configuration makes of an edge: successors, and premises whose standing matters."""

from kb.vault.citations import MENTIONS, Citation
from kb.vault.notes import Note
from kb.vault.schema import Standing
from kb.vault.vault import Vault


def relation_names(vault: Vault) -> list[str]:
    """Return every relation that an edge of this vault can have."""
    linked = {link.field for note in vault.notes for link in note.parsed.links if link.field}
    return sorted({MENTIONS, *vault.config.reference_fields, *linked})


def successors_of(vault: Vault, note: Note) -> list[Note]:
    if not (note.kind and note.kind.successor_field):
        return []
    return [edge.target for edge in vault.edges_from(note, note.kind.successor_field)]


def standing_matters(vault: Vault, edge: Citation) -> bool:
    """Return whether the standing of a premise, or of a page's item, matters to its citer.

    It does not if the citer is the successor of a retired premise.
    """
    kind = edge.source.kind
    spec = kind.references.get(edge.relation) if kind else None
    if spec is None or not (spec.settled or (spec.premise and spec.status_rules)):
        return False
    return not edge.target.retired or edge.source not in successors_of(vault, edge.target)


def premises_that_are(vault: Vault, standing: Standing, note: Note) -> list[Citation]:
    """Return the edges to the premises that have this standing, where that matters."""
    return [
        edge
        for edge in vault.field_edges(note)
        if edge.target.standing is standing and standing_matters(vault, edge)
    ]
