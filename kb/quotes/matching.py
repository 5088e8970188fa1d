"""Finding a quotation in a text whose line breaks, hyphens and ligatures are a typesetter's."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from msgspec import Struct

PAGE_BREAK = "\f"

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f]|(?<=\d)\.(?=\d))+|[<>≤≥]|(?<![^\s(=])[-−](?=\d)")
# What a quotation leaves out or puts in; and math, which no two sources spell alike.
_GAP = re.compile(r"…|\. ?\. ?\.|\[[^\]]*\]|\$[^$]*\$")
# The lines that may part a sentence at a page break: footnotes and a footer, then a header.
_LINES_BELOW, _LINES_ABOVE = 20, 4
_CLOSE_ENOUGH = 60


def _letters(word: str) -> str:
    """Return a word without capitals, accents or ligatures."""
    if word == "−":
        return "-"
    if word.isascii():
        return word.lower()
    return "".join(
        c for c in unicodedata.normalize("NFKD", word).casefold() if not unicodedata.combining(c)
    )


class SourceText(Struct):
    """A source's text, indexed for finding quotations.

    `letters` is the text without spaces, punctuation, accents or capitals. The `*_starts` lists
    hold offsets into it.
    """

    text: str
    letters: str
    word_starts: list[int]
    places: list[int]  # where each word starts in `text`
    line_starts: list[int]
    page_starts: list[int]

    @classmethod
    def of(cls, text: str) -> "SourceText":
        """Index a text."""
        source, words, length, last = cls(text, "", [], [], [], []), [], 0, 0
        for word in _WORD.finditer(text):
            between, last = text[last : word.start()], word.end()
            if "\n" in between or PAGE_BREAK in between:
                source.line_starts.append(length)
            if PAGE_BREAK in between:
                source.page_starts.append(length)
            source.word_starts.append(length)
            source.places.append(word.start())
            words.append(_letters(word[0]))
            length += len(words[-1])
        source.word_starts.append(length)
        source.places.append(len(text))
        source.letters = "".join(words)
        return source

    def has(self, quotation: str) -> bool:
        """Return whether the quotation's parts between gaps occur in order, as whole words."""
        position = 0
        for letters, starts_word, ends_word in _segments(quotation):
            ends = (
                end
                for start, end in self._occurrences(letters, position)
                if (not starts_word or self._is_boundary(start))
                and (not ends_word or self._is_boundary(end))
            )
            if (position := next(ends, -1)) < 0:
                return False
        return True

    def nearest(self, quotation: str) -> str:
        """Return the passage most like the first part that is missing, or "" if none is close."""
        from rapidfuzz import fuzz

        segments = [letters for letters, _, _ in _segments(quotation)]
        missing = next((s for s in segments if not any(self._occurrences(s, 0))), "".join(segments))
        found = fuzz.partial_ratio_alignment(
            missing if len(missing) > 20 else "".join(segments),
            self.letters,
            score_cutoff=_CLOSE_ENOUGH,
        )
        if found is None:
            return ""
        first = max(bisect_right(self.word_starts, found.dest_start) - 2, 0)
        last = min(bisect_left(self.word_starts, found.dest_end) + 1, len(self.places) - 1)
        passage = self.text[self.places[first] : self.places[last]]
        return " ".join(re.sub(r"(?<=\w)[-\xad\ufffe]\s*\n\s*(?=[a-z])", "", passage).split())

    def _is_boundary(self, offset: int) -> bool:
        return self.word_starts[bisect_left(self.word_starts, offset)] == offset

    def _occurrences(self, letters: str, position: int) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each match of `letters` from `position` on.

        Plain matches come first, then those that skip the footer and header at a page break.
        """
        start = position - 1
        while (start := self.letters.find(letters, start + 1)) >= 0:
            yield start, start + len(letters)
        for page in self.page_starts[bisect_left(self.page_starts, position) :]:
            line = bisect_left(self.line_starts, page)
            for below in self.line_starts[max(line - _LINES_BELOW, 0) : line + 1]:
                head = self.letters[max(below - len(letters) + 1, position) : below]
                for above in self.line_starts[line : line + _LINES_ABOVE + 1]:
                    joined = head + self.letters[above : above + len(letters) - 1]
                    if (at := joined.find(letters)) >= 0:
                        yield below - len(head) + at, above + at + len(letters) - len(head)


def _segments(quotation: str) -> Iterator[tuple[str, bool, bool]]:
    """Yield the letters of each part of a quotation between gaps.

    Each comes with whether it must start, and whether it must end, at a word boundary. The "he" of
    "[t]he" need not start at one.
    """
    parts = _GAP.split(quotation)
    for index, part in enumerate(parts):
        if letters := "".join(map(_letters, _WORD.findall(part))):
            starts_word = index == 0 or not part[0].isalnum()
            ends_word = index == len(parts) - 1 or not part[-1].isalnum()
            yield letters, starts_word, ends_word
