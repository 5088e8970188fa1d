"""A note's words apart from its code and comments, and the part of them that is its claim."""

import re

from kb.parse.markdown import BLANK, Layout, blank_out
from kb.parse.records import Heading, Prose

_CLAIM_HEADING = re.compile(
    r"(?:\d+\.? |the |main )?(?:claim|statement|definition|example)s?(?: refuted| \d+)?(?:[:.].*)?",
    re.I,
)
_COMMENT = re.compile(rb"<!--(?:(?!-->).)*(?:-->)?", re.DOTALL)


def read_prose(layout: Layout, headings: list[Heading]) -> Prose:
    comments = [
        match.span()
        for start, end in layout.html
        for match in _COMMENT.finditer(layout.source, start, end)
    ]
    # Code under a Claim heading is part of the claim, unless it is there to test it.
    runnable = [(fence.start, fence.end) for fence in layout.fences]
    claim_source = blank_out(layout.source, comments + runnable)
    sections = [claim_source[start:end] for start, end in _claim_sections(layout, headings)]
    words = blank_out(layout.source, comments + layout.code_blocks)
    return Prose(_tidy(words), _tidy(b"\n".join(sections)))


def _claim_sections(layout: Layout, headings: list[Heading]) -> list[tuple[int, int]]:
    sections: list[tuple[int, int]] = []
    open_level = 0
    for (start, end, level), heading in zip(layout.headings, headings, strict=True):
        if open_level and level <= open_level:
            sections[-1], open_level = (sections[-1][0], start), 0
        if not open_level and _CLAIM_HEADING.fullmatch(heading.text):
            sections.append((end, len(layout.source)))
            open_level = level
    return sections


def _tidy(data: bytes) -> str:
    """One line, so that rewrapping a paragraph or a quotation changes nothing."""
    text = re.sub(r"(?m)^[ \t]*(?:> ?)+", "", data.replace(BLANK, b"").decode())
    return " ".join(text.split())
