"""Changing parts of a note's text, and nothing around them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kb.parse.records import Span

_LINE_END = re.compile(r"\r\n|\r|\n")
BYTE_ORDER_MARK = "\ufeff"


class Edit(NamedTuple):
    """The replacement of the characters from `start` up to `end` by `text`."""

    start: int
    end: int
    text: str


class Source:
    """A note's text as it is on disk, with its byte-order mark and its own line ends."""

    def __init__(self, text: str) -> None:
        self.text = text
        start = len(BYTE_ORDER_MARK) if text.startswith(BYTE_ORDER_MARK) else 0
        self._starts = [start, *(end.end() for end in _LINE_END.finditer(text))]
        first = _LINE_END.search(text)
        self.newline = first[0] if first else "\n"

    def offset(self, line: int, column: int = 1) -> int:
        """Return the offset of a line and a column, which both count from 1."""
        return self._starts[line - 1] + column - 1 if line <= len(self._starts) else len(self.text)

    def range(self, span: Span) -> tuple[int, int]:
        """Return the offsets of a span's start and end."""
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def line_start(self, offset: int) -> int:
        return max(
            self.text.rfind("\n", 0, offset) + 1,
            self.text.rfind("\r", 0, offset) + 1,
            self._starts[0],
        )

    def line_end(self, offset: int) -> int:
        """Return the offset of the end of the line, before its line break."""
        end = _LINE_END.search(self.text, offset)
        return end.start() if end else len(self.text)

    def next_line(self, offset: int) -> int:
        """Return the offset at which the next line starts, or the end of the text."""
        end = _LINE_END.search(self.text, offset)
        return end.end() if end else len(self.text)

    def deletion(self, span: Span) -> Edit:
        """Return the edit that deletes a span, with its lines if they hold nothing else."""
        start, end = self.range(span)
        before = self.text[self.line_start(start) : start]
        after = self.text[end : self.line_end(end)]
        if before.strip():
            if before.endswith(" ") and after[:1] in ("", " "):
                start -= 1  # leave no doubled or trailing space
            return Edit(start, end, "")
        if after.strip():
            return Edit(start, end + len(after) - len(after.lstrip()), "")
        first, last = self.line_start(start), self.next_line(end)
        above = self.text[self.line_start(max(first - len(self.newline), 0)) : first]
        below = self.text[last : self.line_end(last)]
        if above.strip() and below.strip() and self.text[start] == "<":
            # The HTML comment kept two blocks apart, so a blank line takes its place.
            return Edit(first, self.line_end(end), "")
        return Edit(first, last, "")

    def apply(self, edits: Iterable[Edit]) -> str:
        """Return the text with the edits made. Inserted text takes the note's line ends."""
        parts, position = [], 0
        for start, end, text in sorted(set(edits)):
            if start < position:
                raise ValueError("two edits overlap")
            parts += [self.text[position:start], text.replace("\n", self.newline)]
            position = end
        return "".join([*parts, self.text[position:]])
