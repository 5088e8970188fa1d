"""Changing parts of a note's text, and nothing around them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kb.parse.records import Span

_LINE_END = re.compile(r"\r\n|\r|\n")
MARK = "\ufeff"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    """A note's text as it is on disk, with its byte-order mark and its own line ends."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [
            int(text.startswith(MARK)),
            *(end.end() for end in _LINE_END.finditer(text)),
        ]
        first = _LINE_END.search(text)
        self.newline = first[0] if first else "\n"

    def offset(self, line: int, column: int = 1) -> int:
        return self._starts[line - 1] + column - 1 if line <= len(self._starts) else len(self.text)

    def range(self, span: Span) -> tuple[int, int]:
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def line_start(self, offset: int) -> int:
        return max(
            self.text.rfind("\n", 0, offset) + 1,
            self.text.rfind("\r", 0, offset) + 1,
            self._starts[0],
        )

    def line_end(self, offset: int) -> int:
        """Before the line's break."""
        end = _LINE_END.search(self.text, offset)
        return end.start() if end else len(self.text)

    def next_line(self, offset: int) -> int:
        end = _LINE_END.search(self.text, offset)
        return end.end() if end else len(self.text)

    def deletion(self, span: Span) -> Edit:
        """Takes the span's lines with it if they hold nothing else."""
        start, end = self.range(span)
        before, after = (
            self.text[self.line_start(start) : start],
            self.text[end : self.line_end(end)],
        )
        if before.strip():
            return Edit(start - (before.endswith(" ") and after[:1] in ("", " ")), end, "")
        if after.strip():
            return Edit(start, end + len(after) - len(after.lstrip()), "")
        first, last = self.line_start(start), self.next_line(end)
        above = self.text[self.line_start(max(first - len(self.newline), 0)) : first]
        if (
            above.strip()
            and self.text[last : self.line_end(last)].strip()
            and self.text[start] == "<"
        ):
            return Edit(
                first, self.line_end(end), ""
            )  # it kept two blocks apart, as a blank line does
        return Edit(first, last, "")

    def apply(self, edits: Iterable[Edit]) -> str:
        """New text takes the note's line ends."""
        parts, position = [], 0
        for start, end, text in sorted(set(edits)):
            if start < position:
                raise ValueError("two edits overlap")
            parts += [self.text[position:start], text.replace("\n", self.newline)]
            position = end
        return "".join([*parts, self.text[position:]])
