"""The passage of a note that answers a query best, and where it is."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, islice
from typing import NamedTuple

from kb.folding import folded
from kb.search.matching import Matcher
from kb.search.queries import Pattern, Query, Term
from kb.search.texts import NoteText, Stretch
from kb.vault import Note
from kb.vault.notes import SOURCE_FIELD

_LENGTH, _LEAD = 170, 40  # characters of a passage, and before its first match
_BREAK = re.compile(r"\n\n|\f")  # between paragraphs or pages
_MOST_MATCHES = 300  # of each term in one text


class Passage(NamedTuple):
    parts: list[str]  # every second one is a match
    line: int  # in the note
    heading: str = ""  # of the section that it is in
    page: int | None = None  # in the source text, if that has pages
    in_source: bool = False
    weight: float = 0  # of the terms in it


class _Match(NamedTuple):
    start: int
    end: int
    term: int


class _Window(NamedTuple):
    weight: float
    matches: list[_Match]


class PassageFinder:
    """A finder of passages for one query."""

    def __init__(self, query: Query, matcher: Matcher) -> None:
        terms = [term for term in query.terms if not term.is_common] or query.terms
        self._patterns = [_pattern(term, matcher) for term in terms]
        self._weights = [matcher.rarity(len(matcher.having(term))) for term in terms]

    def best(self, note: Note, text: NoteText, source: str = "") -> Passage:
        """Return the passage with the rarest terms. Of equals, prose comes first and code last."""
        prose = text.prose()
        places = [prose, *text.fields, Stretch(source, 0), *[text.body] * (prose != text.body)]
        windows = [self._window(place.text) for place in places]
        best = max(range(len(places)), key=lambda position: windows[position].weight)
        place, (weight, matches) = places[best], windows[best]
        in_title = self._window(text.title)
        if in_title.matches and in_title.weight >= weight and not windows[0].matches:
            return Passage(_parts(text.title, in_title.matches), _title_line(note))
        if not matches:
            return opening(note, prose)
        parts, start = _parts(place.text, matches), matches[0].start
        if place is prose or place is text.body:
            line = place.line + place.text.count("\n", 0, start)
            return Passage(parts, line, heading_at(note, line), weight=weight)
        if place.line:
            return Passage(parts, place.line, weight=weight)
        is_paged = "\f" in source or note.source_name.lower().endswith(".pdf")
        page = source.count("\f", 0, start) + 1 if is_paged else None
        return Passage(parts, note.parsed.span(SOURCE_FIELD).line, "", page, True, weight)

    def has_all(self, passage: Passage) -> bool:
        return passage.weight >= sum(self._weights)

    def within(self, note: Note, place: Stretch) -> Passage:
        """Return the best passage in one stretch of the body, or else its start."""
        return self.best(note, NoteText("", [], place, ""))

    def _window(self, text: str) -> _Window:
        """Return the stretch with the most weight of distinct terms, and of those the shortest."""
        searched = folded(text)
        matches = sorted(
            _Match(*place, term)
            for term, pattern in enumerate(self._patterns)
            for place in islice(pattern.places(searched), _MOST_MATCHES)
        )
        best, best_rank, starts = _Window(0, []), (0.0, 0), [match.start for match in matches]
        for first, match in enumerate(matches):
            within = matches[first : bisect_left(starts, match.start + _LENGTH - _LEAD)]
            ends = {each.term: each.end for each in reversed(within)}
            rank = (
                sum(self._weights[term] for term in sorted(ends)),
                match.start - max(ends.values()),
            )
            if rank > best_rank:
                best, best_rank = _Window(rank[0], within), rank
        return best if text.isascii() else best._replace(matches=_unfolded(text, best.matches))


def _pattern(term: Term, matcher: Matcher) -> Pattern:
    if term.is_quoted:
        return term.pattern()
    return term.pattern(term.words[-1:] if term.is_prefix else matcher.forms(term.words[-1]))


def _unfolded(text: str, matches: list[_Match]) -> list[_Match]:
    """Return the places in a text of matches that were found in its folded form."""
    if not matches:
        return []
    lengths = {character: len(folded(character)) for character in set(text)}
    ends = list(accumulate(map(lengths.__getitem__, text)))
    return [
        _Match(
            bisect_right(ends, m.start),
            max(bisect_right(ends, m.end), bisect_left(ends, m.end) + 1),
            m.term,
        )
        for m in matches
    ]


def _parts(text: str, matches: list[_Match]) -> list[str]:
    """Return the passage around some matches, on one line, split at the edges of each match."""
    first, last = matches[0].start, matches[-1].end
    breaks = [
        found.start() for found in _BREAK.finditer(text, max(first - _LEAD, 0), last + _LENGTH)
    ]
    start = max(first - _LEAD, 0, *(at for at in breaks if at < first))
    text = text[: min((at for at in breaks if at >= last), default=len(text))]
    is_cut = start > 0 and start == first - _LEAD
    if is_cut and (space := re.search(r"\s", text[start:first])):
        start += space.end()
    end = min(max(start + _LENGTH, last), len(text))
    if end < len(text):
        end = max(text.rfind(" ", last, end), 0) or end
    edges = [start]
    for match in matches:
        if match.start >= edges[-1]:
            edges += match.start, match.end
    parts = [re.sub(r"\s+", " ", text[a:b]) for a, b in zip(edges, [*edges[1:], end], strict=True)]
    parts[0] = "…" * is_cut + parts[0].lstrip()
    parts[-1] = parts[-1].rstrip() + "…" * bool(text[end:].strip())
    return parts


def opening(note: Note, place: Stretch) -> Passage:
    """Return the start of some text of the body, as a passage without matches."""
    text = place.text.lstrip()
    line = place.line + place.text.count("\n", 0, len(place.text) - len(text))
    if not text:
        return Passage([""], _title_line(note))
    before, _, after = _parts(text, [_Match(0, 0, 0)])
    return Passage([before + after], line, heading_at(note, line))


def heading_at(note: Note, line: int) -> str:
    """Return the last heading at or above a line, unless it is the note's title."""
    above = [heading for heading in note.parsed.headings if heading.line <= line]
    return above[-1].text if above and not note.repeats_title(above[-1].text) else ""


def _title_line(note: Note) -> int:
    parsed = note.parsed
    if "title" in parsed.fields:
        return parsed.span("title").line
    return parsed.headings[0].line if parsed.starts_with_title else 1
