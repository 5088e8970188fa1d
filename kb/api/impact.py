"""The operations behind `kb impact` and `kb why`."""

from msgspec import field

from kb.api.results import Attached, NoteRow, Result
from kb.errors import KbError
from kb.graph.impact import chain
from kb.graph.impact import impact as dependents_of
from kb.parse.records import Span
from kb.vault import Citation, Note, Vault


class DependentRow(NoteRow):
    distance: int
    through: str  # the id of its premise on a shortest chain


class ImpactResult(Result):
    notes: list[DependentRow]  # the nearest first
    changed: list[NoteRow]  # the notes that they rest on: the one named, or a branch's
    deleted: list[str]  # the paths of the notes that the branch has deleted


def impact(vault: Vault, id: str | None = None, *, since: str | None = None) -> ImpactResult:
    """Return all that rests on a note, or on the changes since the branch left a git reference."""
    deleted: list[str] = []
    if since and not id:
        from kb.graph.branch import branch_impact

        changed, deleted, dependents = branch_impact(vault, since)
    elif id and not since:
        changed = [vault.require(id)]
        dependents = dependents_of(vault, changed)
    else:
        raise KbError("give either a note's id, or --since and a git reference")
    rows = [DependentRow.of(d.note, distance=d.distance, through=d.through) for d in dependents]
    return ImpactResult(rows, list(map(NoteRow.of, changed)), deleted)


class Hop(Result):
    """One edge of a chain, and the place where it is written."""

    source_id: str = field(name="source")
    target_id: str = field(name="target")
    relation: str
    premise: bool
    path: str
    line: int

    source = Attached[Note]()
    target = Attached[Note]()
    span = Attached[Span]()


class WhyResult(Result):
    ends: tuple[str, str]  # the ids of the two notes
    hops: list[Hop]  # none, if no chain joins them


def why(vault: Vault, a: str, b: str) -> WhyResult:
    """Return the shortest chain of premises between two notes, or else of any links."""
    first, second = vault.require(a), vault.require(b)
    if first is second:
        raise KbError(f"both names mean {first.id}: give two different notes")
    return WhyResult((first.id, second.id), list(map(_hop, chain(vault, first, second))))


def _hop(edge: Citation) -> Hop:
    source, target = edge.source, edge.target
    hop = Hop(
        source.id, target.id, edge.relation, edge.premise, edge.written_in.path, edge.span.line
    )
    hop.source, hop.target, hop.span = source, target, edge.span
    return hop
