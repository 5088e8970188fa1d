"""Quotations that are followed at once by what may be a citation."""

import re
from collections.abc import Iterator

from kb import lazy_re
from kb.parse.layout import Layout
from kb.parse.markdown import plain_text
from kb.parse.positions import Locator
from kb.parse.records import Quotation

FEWEST_WORDS = 5
_LONGEST = 5_000  # bytes in one quotation

_AUTHOR = rb"(?:[^()\[\]\n\"]{1,40}?, )??"  # as in (Doe 2020, LIT-251)
_CITATION = rb"(?=\[|[A-Z][A-Z0-9]*-[0-9t])"
_DASH = "(?:—|–|--?)".encode()
_CLOSING = [
    re.compile(
        quote.encode()
        + rb"[*_]*[.,;]?[\s>]{0,4}(?:\(|"
        + _DASH
        + rb" ?)?(?:(?<=\()"
        + _AUTHOR
        + rb")?"
        + _CITATION
    )
    for quote in '"”'
]
_OPENING = lazy_re.compile(rb'(?<![A-Za-z0-9.,;!?)])"(?=\S)|' + "“".encode())
_BLANK_LINE = lazy_re.compile(rb"\n[ \t>]*\n")
_ATTRIBUTION = lazy_re.compile(
    rb"(?:\(|"
    + _DASH
    + rb" ?|(?=\[@))"
    + _AUTHOR
    + _CITATION
    + rb"(?:\[\[?[^\]\n]*\]\]?(?:\([^)\s]*\))?|[A-Z0-9]+-\w+)(?:,[^()\n]{0,60})?\)?\.?\s*\Z"
)


def read_quotations(layout: Layout, locator: Locator) -> Iterator[Quotation]:
    """Yield each inline or block quotation of `FEWEST_WORDS` or more that a citation may follow."""
    source, plain = layout.source, layout.plain
    if not layout.block_quotes and b'"' not in plain and b"\x9d" not in plain:  # the last byte of ”
        return
    found = []
    for closing in (match for pattern in _CLOSING for match in pattern.finditer(source)):
        end = closing.start()
        if plain[end] != source[end]:  # in code, math or a link
            continue
        floor = max(0, end - _LONGEST)
        for gap in _BLANK_LINE.finditer(plain, floor, end):  # a quotation lies in one paragraph
            floor = gap.end()
        is_curly = source[end] != ord('"')
        openings = [m for m in _OPENING.finditer(plain, floor, end) if (len(m[0]) > 1) is is_curly]
        if openings:
            found.append((openings[-1].end(), end, closing.end()))
    inline_citations = {citation for _, _, citation in found}
    for start, end in layout.block_quotes:
        ending = _ATTRIBUTION.search(source, max(start, end - 400), end)
        is_callout = source[start : start + 8].lstrip(b"> ").startswith(b"[!")
        if ending and not is_callout and end - start < _LONGEST:
            citation = re.compile(_CITATION).search(source, ending.start())
            if citation and citation.start() not in inline_citations:
                found.append((start, ending.start(), citation.start()))
    for start, end, citation_start in sorted(found):
        text = plain_text(re.sub(r"(?m)^[ \t>]+", "", source[start:end].decode()))
        if len(re.findall(r"[\u3040-\u9fff]{2}|\w[\w'’-]*", text)) >= FEWEST_WORDS:
            position = locator.locate(start, end)
            yield Quotation(*position, text, locator.locate(citation_start, citation_start)[:2])
