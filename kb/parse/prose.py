"""A note's words apart from its code and comments, and the part of them that is its claim."""

import hashlib
import re
from functools import lru_cache

from kb.parse.comments import all_comments, html_comments
from kb.parse.markdown import BLANK, Layout, Range, blank_out, lay_out
from kb.parse.outline import sections
from kb.parse.records import Heading, Prose, Text

CLAIM_HEADING = re.compile(
    r"(?:\d+\.? |the |main |false )?"
    r"(?:claim|statement|definition|example)s?(?: refuted| \d+)?(?:[:.].*)?",
    re.I,
)
_QUOTE_MARKS = re.compile(rb"^[ \t]*(?:> ?)+", re.MULTILINE)


_heads_a_claim = lru_cache(maxsize=1_000)(CLAIM_HEADING.fullmatch)


def read_prose(layout: Layout, headings: list[Heading]) -> Prose:
    comments = html_comments(layout)
    words = blank_out(layout.source, comments + layout.code_blocks)
    return Prose(_tidy(words), _tidy(_claim(layout, headings, comments)))


def running_text(markdown: str) -> str:
    """The Markdown without its headings, code blocks and comments."""
    layout = lay_out(data := markdown.encode(errors="replace"))
    headings = [(start, end) for start, end, _ in layout.headings]
    words = blank_out(data, all_comments(layout, data) + layout.code_blocks + headings)
    return words.replace(BLANK, b"").decode().strip()


def read_digests(
    layout: Layout, headings: list[Heading], status_line: Text | None, first_line: int
) -> tuple[str, str]:
    """Of the body, and of the claim if there is one."""
    comments = html_comments(layout)
    body = blank_out(layout.source, comments) if comments else layout.source
    if status_line:
        lines = body.split(b"\n")
        body = b"\n".join(
            lines[: status_line.line - first_line] + lines[status_line.end_line - first_line + 1 :]
        )
    claim = _claim(layout, headings, comments)
    return _digest(body), _digest(claim) if claim.strip() else ""


def _digest(data: bytes) -> str:
    if b">" in data and b"\n>" in data:
        data = _QUOTE_MARKS.sub(b"", data)
    if BLANK in data:
        data = data.replace(BLANK, b"")
    # The same as joining its words, and for most notes several times quicker.
    data = b" ".join(filter(None, map(bytes.strip, data.split(b"\n"))))
    if b"\t" in data or data.rfind(b"  ") >= 0:
        data = b" ".join(data.split())
    return hashlib.sha256(data).hexdigest()[:32]


def _claim(layout: Layout, headings: list[Heading], comments: list[Range]) -> bytes:
    """Code under a Claim heading is part of the claim, unless it is there to test it."""
    if not any(map(_heads_a_claim, [heading.text for heading in headings])):
        return b""
    found = sections(layout, headings, CLAIM_HEADING)
    left_out = comments + [(fence.start, fence.end) for fence in layout.fences]
    source = blank_out(layout.source, left_out) if left_out else layout.source
    return b"\n".join(source[start:end] for start, end in found)


def _tidy(data: bytes) -> str:
    """One line, so that rewrapping a paragraph or a quotation changes nothing."""
    return " ".join(_QUOTE_MARKS.sub(b"", data.replace(BLANK, b"")).decode().split())
