"""Rows of values as a table for a person, for Markdown, or for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from kb.cli.terminal import columns, join, paint, width_of
from kb.edit.markup import as_text
from kb.wording import shorten

Rows = Sequence[Sequence[Any]]

# What a spreadsheet would run, or turn into a number that loses digits: 007, 2008.10150, 1e5.
_NOT_TEXT = re.compile(r"\s*[=+@-]|0\d+$|\d+\.\d*0$|\d+[eE][-+]?\d+$|\d{16,}$")


def cell(value: Any) -> str:
    """Return a value as the text of a table cell, on one line."""
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {cell(item)}" for key, item in value.items())
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return " ".join(str(value).split())


def as_table(header: Sequence[str], rows: Rows) -> Iterator[str]:
    """Yield the lines of an aligned table, with the last column cut to fit the terminal."""
    texts = [[cell(value) for value in row] for row in (header, *rows)]
    widths = [min(max(map(width_of, column)), 60) for column in zip(*texts, strict=True)]
    room = max((columns() or 10_000) - sum(widths[:-1]) - 2 * len(widths), 20)
    for number, (*cells, last) in enumerate(texts):
        padded = [
            text + " " * (max(width - width_of(text), 0) + 2)
            for text, width in zip(cells, widths, strict=False)
        ]
        padded.append(last if len(last) <= room else shorten(last, room))
        if number == 0:
            yield paint("".join(padded), "bold")
        else:
            yield join(paint(padded[0], "cyan"), *padded[1:])


def as_markdown(header: Sequence[str], rows: Rows) -> Iterator[str]:
    """Yield the lines of a Markdown table."""
    yield f"| {' | '.join(name.replace('|', '&#124;') for name in header)} |"
    yield f"|{'---|' * len(header)}"
    for row in rows:
        yield f"| {' | '.join(as_text(cell(value), keep_codes=True) for value in row)} |"


def as_csv(header: Sequence[str], rows: Rows) -> list[str]:
    """Return the lines of a CSV file, with `'` before each cell that a spreadsheet would alter."""
    buffer = io.StringIO()
    texts = ([cell(value) for value in row] for row in (header, *rows))
    csv.writer(buffer, lineterminator="\n").writerows(
        [f"'{text}" if _NOT_TEXT.match(text) else text for text in row] for row in texts
    )
    return buffer.getvalue().split("\n")[:-1]
