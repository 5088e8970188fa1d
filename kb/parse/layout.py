"""Where the parts of a Markdown text are, as ranges of its bytes."""

from typing import Any, NamedTuple

from msgspec import Struct

# Stands in for each hidden byte. Markdown treats it as a letter, and no pattern of kb's does.
BLANK = b"\x1a"
_KEEP_LINES = bytes(byte if byte == ord("\n") else BLANK[0] for byte in range(256))

Range = tuple[int, int]


class RawLink(Struct, gc=False):
    start: int
    end: int
    data: dict[str, Any]  # pyromark's: link_type, dest_url and id
    embed: bool


class Fence(NamedTuple):
    start: int
    end: int
    info: str
    code: str


class Formula(Struct, gc=False):
    start: int
    end: int
    latex: str
    display: bool


class Table(NamedTuple):
    start: int
    end: int
    columns: int


class LongRow(NamedTuple):
    """A row with more cells than its table has columns. The range is of the cells left over."""

    start: int
    end: int
    cells: int
    columns: int


class Layout(Struct, gc=False):
    source: bytes  # the text, with comments that CommonMark would show blanked out
    plain: bytearray  # the same, with links, code, math and HTML blanked out too
    masked: bytes  # what the parser read: see `kb.parse.masks`
    links: list[RawLink] = []
    headings: list[tuple[int, int, int]] = []  # start, end and level
    code_blocks: list[Range] = []
    code_spans: list[Range] = []
    fences: list[Fence] = []  # those with more than a language
    block_quotes: list[Range] = []
    html: list[Range] = []
    tables: list[Table] = []
    formulas: list[Formula] = []  # all of its math
    long_formulas: list[Range] = []  # those that CommonMark does not know, or would break up
    hidden: list[Range] = []  # the comments blanked in `source`
    long_rows: list[LongRow] = []
    text_bars: list[int] = []  # the `|` in those rows that part no cells


def blank_out(data: bytes, ranges: list[Range]) -> bytes:
    """`data` with the ranges blanked; offsets and lines stay as they are."""
    result = bytearray(data)
    for start, end in ranges:
        result[start:end] = data[start:end].translate(_KEEP_LINES)
    return bytes(result)
