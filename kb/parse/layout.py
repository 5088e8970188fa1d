"""Where the parts of a Markdown text are, as ranges of its bytes."""

from typing import Any, NamedTuple

from msgspec import Struct

# Stands in for each hidden byte. Markdown treats it as a letter, and no pattern of kb's does.
BLANK = b"\x1a"
_KEEP_LINES = bytes(byte if byte == ord("\n") else BLANK[0] for byte in range(256))

Range = tuple[int, int]


class RawLink(Struct, gc=False):
    """A link or an image as the Markdown parser reports it, before kb interprets it."""

    start: int
    end: int
    data: dict[str, Any]  # pyromark's: link_type, dest_url and id
    embed: bool


class Fence(NamedTuple):
    """A fenced code block. `info` is the text after its opening fence."""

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
    """A Markdown text in three versions of equal length, and the byte ranges of its parts."""

    source: bytes  # the text, with comments that CommonMark would show blanked out
    plain: bytearray  # the same, with links, code, math and HTML blanked out too
    masked: bytes  # what the parser read: see `kb.parse.masks`
    links: list[RawLink] = []
    headings: list[tuple[int, int, int]] = []  # start, end and level
    code_blocks: list[Range] = []
    code_spans: list[Range] = []
    fences: list[Fence] = []  # code blocks whose opening line has more than a language
    block_quotes: list[Range] = []
    html: list[Range] = []
    tables: list[Table] = []
    formulas: list[Formula] = []  # all of its math
    long_formulas: list[Range] = []  # math that CommonMark does not know, or would break up
    hidden: list[Range] = []  # the comments blanked in `source`
    long_rows: list[LongRow] = []
    text_bars: list[int] = []  # offsets of the `|` in those rows that are read as text


def blank_out(data: bytes, ranges: list[Range]) -> bytes:
    """Return `data` with the ranges filled with `BLANK`. Offsets and line breaks are kept."""
    result = bytearray(data)
    for start, end in ranges:
        result[start:end] = data[start:end].translate(_KEEP_LINES)
    return bytes(result)
