"""A line of a note, with the part in question marked."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from kb.cli.terminal import join, paint, safe, width_of
from kb.parse.records import Span
from kb.vault.lines import FileLines

_WIDTH = 110


class Excerpts:
    """Shows the paths and the source lines of a vault's files."""

    def __init__(self, root: Path, *, from_here: bool) -> None:
        """Start paths at the current folder if `from_here`, so that a terminal can open them."""
        here = Path.cwd()
        self._from_here = from_here and (root.is_relative_to(here) or here.is_relative_to(root))
        self._sources = FileLines(root)
        self._folder = cache(lambda folder: os.path.relpath(root / folder, here))

    def path(self, path: str) -> str:
        """Return a path in the vault as it should be printed."""
        if not self._from_here:
            return path
        folder, _, name = path.rpartition("/")
        return name if (shown := self._folder(folder)) == "." else os.path.join(shown, name)

    def line(self, path: str, number: int) -> str:
        return self._sources.line(path, number)

    def marked(self, path: str, span: Span, colour: str) -> Iterator[str]:
        """Yield the span's first line, cut to fit, and then a line of carets under the span."""
        text = self.line(path, span.line)
        start = span.column - 1
        end = span.end_column - 1 if span.end_line == span.line else len(text)
        if not text.strip() or (end <= start and span.line == 1):
            return
        cut = max(0, start - _WIDTH // 3) if min(end, start + _WIDTH // 2) > _WIDTH else 0
        lead = "…" if cut else ""
        tail = "…" if len(text) > cut + _WIDTH else ""
        shown = safe(text[cut : cut + _WIDTH])
        before, marked = lead + shown[: start - cut], shown[start - cut : end - cut]
        number, blank = _gutters(span.line)
        yield join(number, " ", lead, shown, tail)
        carets = paint("^" * max(1, width_of(marked)), "bold", colour)
        yield join(blank, " " * (width_of(before) + 1), carets)


@cache
def _gutters(line: int) -> tuple[str, str]:
    """Return the left margin with a line's number, and a blank margin of the same width."""
    return paint(f"  {line} |", "blue"), paint(f"  {' ' * len(str(line))} |", "blue")
