"""The operation behind `kb search`."""

from kb.api.results import Attached, NoteRow, Result, require_at_least
from kb.query.listing import Filters, choose
from kb.query.search import search as find
from kb.vault import Note, Vault


class HitRow(NoteRow):
    snippet: str
    matches: list[str]  # the words of the snippet that match

    parts = Attached[list[str]]()  # of the snippet: every second one is a match


class SearchResult(Result):
    notes: list[HitRow]  # the best first
    total: int
    problems: list[str]  # one for each note that `where` does not fit


def search(vault: Vault, query: str, filters: Filters, *, limit: int | None = 20) -> SearchResult:
    """Return the notes that have all of the query's words and pass the filters."""
    require_at_least(0, "limit", limit)
    _, problems = choose(vault, filters, [])  # a bad filter is an error even if nothing matches

    def passing(notes: list[Note]) -> list[Note]:
        chosen, problems[:] = choose(vault, filters, notes)
        return chosen

    hits, total = find(vault, query, passing, limit)
    rows = []
    for hit in hits:
        row = HitRow.of(hit.note, snippet=hit.snippet, matches=hit.parts[1::2])
        row.parts = hit.parts
        rows.append(row)
    return SearchResult(rows, total, problems)
