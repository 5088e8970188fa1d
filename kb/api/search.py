"""The operations behind `kb search` and `kb similar`."""

import weakref
from typing import TYPE_CHECKING

from kb.api.opening import Tell
from kb.api.results import Attached, NoteRow, Result, ids_of, require_at_least
from kb.errors import KbError
from kb.query.listing import Filters, choose
from kb.search import finding
from kb.vault import Note, Vault

if TYPE_CHECKING:
    from kb.search.meaning.vectors import Meanings


class HitRow(NoteRow):
    snippet: str  # of its best passage
    matches: list[str]  # the words of the snippet that match
    line: int
    heading: str  # of the section that the passage is in, if any
    source: str | None  # the source text, if the passage is in that
    page: int | None  # of the source text

    parts = Attached[list[str]]()  # of the snippet: every second one is a match


class SearchResult(Result):
    notes: list[HitRow]  # the best first
    total: int
    problems: list[str]  # one for each note that `where` does not fit
    partial: bool  # no note has all of the words, and these have some
    remarks: list[str]  # why some notes or source texts were not searched


class SimilarRow(NoteRow):
    words: list[str]  # the shared ones that weigh most
    citations: list[str]  # the notes that both cite, or that cite both
    meaning: float | None  # the cosine between the two, if meaning was asked for
    linked: bool  # one of the two cites the other


class PairRow(Result):
    first: NoteRow
    second: NoteRow
    overlap: float  # the share of their runs of three words that both have
    linked: bool


class SimilarResult(Result):
    notes: list[SimilarRow]  # the nearest first
    total: int
    problems: list[str]


class DuplicatesResult(Result):
    pairs: list[PairRow]  # the most alike first
    total: int
    problems: list[str]


class _Chooser:
    """A function that applies the filters to some notes, and keeps the problems that it met."""

    def __init__(self, vault: Vault, filters: Filters) -> None:
        self._vault, self._filters = vault, filters
        _, self.problems = choose(vault, filters, [])  # a bad filter is an error even with no notes

    def __call__(self, notes: list[Note]) -> list[Note]:
        chosen, self.problems = choose(self._vault, self._filters, notes)
        return chosen


def search(
    vault: Vault,
    query: str,
    filters: Filters,
    *,
    limit: int | None = 20,
    sources: bool = False,
    meaning: bool = False,
    tell: Tell = print,
) -> SearchResult:
    """Return the notes that pass the filters and have all of the query's words, or else some."""
    require_at_least(0, "limit", limit)
    keep = _Chooser(vault, filters)
    meanings = _meanings(vault, tell) if meaning else None
    found = finding.search(vault, query, keep, limit, sources=sources, meanings=meanings)
    rows = list(map(_hit_row, found.hits))
    return SearchResult(rows, found.total, keep.problems, found.is_partial, found.unsearched)


def _hit_row(hit: finding.Hit) -> HitRow:
    note, passage = hit
    row = HitRow.of(
        note,
        snippet="".join(passage.parts),
        matches=passage.parts[1::2],
        line=passage.line,
        heading=passage.heading,
        source=note.source_name if passage.in_source else None,
        page=passage.page,
    )
    row.parts = passage.parts
    return row


def similar(
    vault: Vault,
    id: str | None,
    filters: Filters,
    *,
    text: str | None = None,
    limit: int | None = 10,
    unlinked: bool = False,
    meaning: bool = False,
    tell: Tell = print,
) -> SimilarResult:
    """Return the notes nearest to one note or to a text, by words and shared citations."""
    from kb.search.similar import similar as find

    require_at_least(0, "limit", limit)
    if (id is None) == (text is None):
        raise KbError("give either a note's id or some text", "--duplicates needs neither")
    subject = vault.require(id) if id is not None else text or ""
    linked = _linked_to(vault, subject) if isinstance(subject, Note) else set()
    passing, meanings = _Chooser(vault, filters), _meanings(vault, tell) if meaning else None

    def keep(notes: list[Note]) -> list[Note]:
        return passing([note for note in notes if not (unlinked and note in linked)])

    near, total = finding.with_matcher(
        vault, lambda m: find(vault, subject, m, keep, limit, meanings)
    )
    rows = [
        SimilarRow.of(
            each.note,
            words=each.words,
            citations=ids_of(each.citations),
            meaning=None if each.meaning is None else round(each.meaning, 3),
            linked=each.note in linked,
        )
        for each in near
    ]
    return SimilarResult(rows, total, passing.problems)


def duplicates(
    vault: Vault, filters: Filters, *, limit: int | None = None, unlinked: bool = False
) -> DuplicatesResult:
    """Return the pairs of nearly identical notes of which one or both pass the filters."""
    from kb.search.duplicates import duplicates as find

    require_at_least(0, "limit", limit)
    notes, problems = choose(vault, filters)
    rows = [
        PairRow(NoteRow.of(a), NoteRow.of(b), round(overlap, 3), b in _linked_to(vault, a))
        for a, b, overlap in find(vault, notes)
    ]
    rows = [row for row in rows if not (unlinked and row.linked)]
    return DuplicatesResult(rows[:limit], len(rows), problems)


def _linked_to(vault: Vault, note: Note) -> set[Note]:
    return {e.target for e in vault.edges_from(note)} | {e.source for e in vault.edges_to(note)}


def _meanings(vault: Vault, tell: Tell) -> "Meanings":
    """Return the vault's vectors. They are worked out once for it."""
    from kb.search.meaning.vectors import Meanings

    held = vault.analysis(_no_meanings_yet)
    if not held:
        held.append(Meanings(weakref.proxy(vault), tell))
    return held[0]


def _no_meanings_yet(_: Vault) -> list["Meanings"]:
    return []
