"""A note's words apart from its code and comments, and the part of them that is its claim."""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from kb import lazy_re
from kb.parse.comments import all_comments, html_comments
from kb.parse.layout import BLANK, Layout, Range, blank_out
from kb.parse.markdown import parse_layout
from kb.parse.outline import sections
from kb.parse.records import Heading, Prose, Text

CLAIM_HEADING = lazy_re.compile(
    r"(?:\d+\.? |the |main |false )?"
    r"(?:claim|statement|definition|example)s?(?: refuted| \d+)?(?:[:.].*)?",
    re.I,
)
_MARKED_CLAIM = lazy_re.compile(rf"(?!.*?\b(?:definition|example)){CLAIM_HEADING.pattern}", re.I)
_THEOREM_HEADING = lazy_re.compile(
    r"(?:[\d.]+ |the |main |\w+ (?:&|and) )*"
    r"(?:theorem|lemma|proposition|corollar(?:y|ie)|conjecture|assumption|hypothes[ie])s?\b.*",
    re.I,
)
_QUOTE_MARKS = lazy_re.compile(rb"^[ \t]*(?:> ?)+", re.MULTILINE)


_is_claim_heading = lru_cache(maxsize=1_000)(CLAIM_HEADING.fullmatch)


def read_prose(layout: Layout, headings: list[Heading]) -> Prose:
    """Return a note's words and those of its claim, each on one line."""
    comments = html_comments(layout)
    words = blank_out(layout.source, comments + layout.code_blocks)
    return Prose(_on_one_line(words), _on_one_line(_claim_text(layout, headings, comments)))


def running_text(markdown: str) -> str:
    """Return the Markdown without its headings, code blocks and comments."""
    layout = parse_layout(data := markdown.encode(errors="replace"))
    headings = [(start, end) for start, end, _ in layout.headings]
    words = blank_out(data, all_comments(layout, data) + layout.code_blocks + headings)
    return words.replace(BLANK, b"").decode().strip()


class Digests(NamedTuple):
    """The digests of a note's body. `ParsedNote` says what each one covers."""

    body: str
    claim: str
    claimed_prose: str
    long_formulas: str


def read_digests(
    layout: Layout, headings: list[Heading], status_line: Text | None, first_line: int
) -> Digests:
    """Return the digests of a note's body and of its claim.

    Unless a Claim or Statement section marks it out, the claim is all but the checks' code.

    `body` and `claim` leave out long `$$` formulas, as they did when the first reviews and evidence
    were stored. The other two digests cover those.
    """

    def digest_without(left_out: list[Range]) -> str:
        body = blank_out(layout.source, left_out) if left_out else layout.source
        if status_line:
            lines = body.split(b"\n")
            del lines[status_line.line - first_line : status_line.end_line - first_line + 1]
            body = b"\n".join(lines)
        return _digest(body)

    source, comments = layout.source, html_comments(layout)
    formulas = [(a, b) for a, b in layout.long_formulas if source.startswith(b"$$", a)]
    body = digest_without(comments + formulas)
    claim = _claim_text(layout, headings, comments + formulas)
    if claim.strip() and _sections_text(layout, headings, comments, _MARKED_CLAIM).strip():
        texts = (heading.text for heading in headings)
        titles = [
            text for text in texts if _is_claim_heading(text) or _THEOREM_HEADING.fullmatch(text)
        ]
        theorems = _sections_text(layout, headings, comments, _THEOREM_HEADING)
        if formulas:
            theorems += _claim_text(layout, headings, comments)
        prose = _digest("\n".join(titles).encode(errors="replace") + b"\n" + theorems)
    elif layout.fences or formulas:
        prose = digest_without(comments + [(fence.start, fence.end) for fence in layout.fences])
    else:
        prose = body
    return Digests(
        body,
        _digest(claim) if claim.strip() else "",
        prose,
        _digest(b"\n".join(source[a:b] for a, b in formulas)) if formulas else "",
    )


def _digest(data: bytes) -> str:
    """Return a digest of the words in `data`, ignoring spacing, quote marks and blanked bytes."""
    if b">" in data and b"\n>" in data:
        data = _QUOTE_MARKS.sub(b"", data)
    if BLANK in data:
        data = data.replace(BLANK, b"")
    # The same as joining its words, and for most notes several times quicker.
    data = b" ".join(filter(None, map(bytes.strip, data.split(b"\n"))))
    if b"\t" in data or data.rfind(b"  ") >= 0:
        data = b" ".join(data.split())
    return hashlib.sha256(data).hexdigest()[:32]


def _claim_text(layout: Layout, headings: list[Heading], comments: list[Range]) -> bytes:
    """Return the text of the Claim, Statement, Definition and Example sections."""
    if not any(map(_is_claim_heading, [heading.text for heading in headings])):
        return b""
    return _sections_text(layout, headings, comments, CLAIM_HEADING)


def _sections_text(
    layout: Layout, headings: list[Heading], comments: list[Range], heading: re.Pattern[str]
) -> bytes:
    """Return the text of the sections that match `heading`, without `comments` and checks.

    Code under a Claim heading is part of the claim, unless it is there to test it.
    """
    if not (found := sections(layout, headings, heading)):
        return b""
    left_out = comments + [(fence.start, fence.end) for fence in layout.fences]
    source = blank_out(layout.source, left_out) if left_out else layout.source
    return b"\n".join(source[start:end] for start, end in found)


def _on_one_line(data: bytes) -> str:
    """Return the words on one line, so that rewrapping a paragraph or a quote changes nothing."""
    return " ".join(_QUOTE_MARKS.sub(b"", data.replace(BLANK, b"")).decode().split())
