"""The marks that CommonMark would misread, and what the parser is shown in their place.

A mask is as long as the bytes that it covers, so that every offset still holds.
"""

import re
from collections.abc import Iterator

from kb import lazy_re
from kb.parse.layout import BLANK, Formula, Layout, LongRow, RawLink, blank_out

Mask = tuple[int, bytes]  # an offset, and what is put there

TEXT = b"?"  # covers a mark that is only text

# MkDocs: `!!! note "Title"`, `??? note` or `=== "Tab"`, above lines that are indented further.
ADMONITION = (
    r"(?P<marker>!!!|\?\?\?\+?|===[!+]{0,2}(?= +\"))"
    r"(?=[ \t]+(?P<words>[\w\"][^\n]*)\n(?:[ \t]*\n)*(?P=indent)(?: {4}|\t))"
)
_ADMONITION = lazy_re.compile(rf"(?m)^(?P<indent>[ \t]*){ADMONITION}".encode())

# MkDocs reads Markdown within an element such as `<figure markdown>`.
MARKDOWN_IN_HTML = r"<\w+ (?:[^<>\n]* )?markdown\b(?!=[\"']?0)[^<>\n]*(>)[ \t]*(?=\n)"
_MARKDOWN_IN_HTML = lazy_re.compile(MARKDOWN_IN_HTML.encode())

_CODE_SPAN = lazy_re.compile(r"\\.|(`++).*?(?<!`)\1(?!`)", re.DOTALL)
_WORDS_ALONE = lazy_re.compile(r"(?=.*?[^\W\d]{2},? [^\W\d]{2})[^\\^_=\n]*")
_END_OF_A_LABEL = lazy_re.compile(rb"[^\[\]\n]{0,1000}\]\(")

# The heading in `[[note#heading]]` may hold brackets, or a whole wikilink.
BRACKETED_HEADING = r"(?:[^\[\]|\n]|\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\])*"
_WIKILINK_TO_HEADING = lazy_re.compile(
    rf"\[\[[^\[\]|#\n]*#(?=[^\[\]|\n]*\[)({BRACKETED_HEADING})(?:\|[^\[\]\n]*)?\]\]".encode()
)

_BAR = lazy_re.compile(rb"(?<!\\)\|")
_WIKILINK = lazy_re.compile(rb"\[\[[^\[\]\n]*\]\]")
_ROW = lazy_re.compile(rb"(?m)(?:[ \t]*>)*[ \t]*\|?(.*)$")
# What may follow the last cell without being a word: a comment, a block's id, or attributes.
_NO_WORDS = lazy_re.compile(rb"(?:[\s|\x1a]|<!--.*?-->|\^[\w-]+|\{:[^{}]*\})*+")


def admonitions(layout: Layout) -> Iterator[Mask]:
    """Yield masks that turn each MkDocs admonition into a list item, which indents just as far."""
    plain = layout.plain
    if not any(mark[:1] in plain and mark in plain for mark in (b"!!!", b"???", b"===")):
        return
    for match in _ADMONITION.finditer(layout.masked):
        start, end = match.span("marker")
        if plain[start] != BLANK[0]:
            yield start, (b"-   " + TEXT * 2)[: end + 1 - start]


def markdown_in_html(layout: Layout) -> Iterator[Mask]:
    """Yield a mask that ends the HTML block at each opening tag with a `markdown` attribute.

    It makes a blank line after the tag, so that the element's content is read as Markdown.
    """
    for start, end in layout.html:
        if tag := _MARKDOWN_IN_HTML.search(layout.masked, start, end):
            yield tag.start(1), b"\n"


def prices(layout: Layout) -> Iterator[Mask]:
    """Yield a mask for each `$` that wrongly opens math, as in `US$5 to US$6`, `5$/kg or 6$/kg`."""
    text, last = layout.masked, -1
    for formula in layout.formulas:
        start, end = formula.start, formula.end
        if _is_text(formula, text):
            yield start, TEXT * 2 if formula.display else TEXT
            continue
        if formula.display:
            continue
        if not (text[end : end + 1].isdigit() or text[end - 2 : end - 1].isdigit()):
            continue
        if not _is_between_prices(text[start - 1 : start], formula.latex, text[end : end + 1]):
            continue
        # Later dollars of the paragraph may have been paired wrongly because of an earlier price.
        if last < 0 or formula.latex[0].isdigit() or text.find(b"\n\n", last, start) >= 0:
            yield start, TEXT
        last = end


def _is_text(formula: Formula, text: bytes) -> bool:
    """Return whether what the parser took for a formula is ordinary text.

    It is if it would end within code or a comment, or is part of a sentence between two `$$`.
    """
    latex = formula.latex
    if "`" in latex and "\\text" not in latex and "`" in _CODE_SPAN.sub("", latex):
        return True
    if "<" in latex and latex.rfind("<!--") > latex.rfind("-->"):
        return True
    follows_words = formula.display and text[formula.start - 1 : formula.start] not in b"\n"
    return follows_words and bool(_WORDS_ALONE.fullmatch(latex))


def _is_between_prices(before: bytes, latex: str, after: bytes) -> bool:
    """Return whether the two `$` around `latex` are currency signs, given the adjacent bytes."""
    if after.isdigit():  # but `$\pm$3` is math
        return latex[0].isdigit() or len(latex.split()) > 1
    return before.isdigit() and latex[0] in "/,.;:)]"


def brackets_in_headings(layout: Layout) -> Iterator[Mask]:
    """Yield masks for the brackets and `|` in the heading of a wikilink such as `[[a#Of [i]]]`."""
    text = layout.masked
    if b"#" not in text or not _WIKILINK_TO_HEADING.search(text):
        return
    formulas = [(formula.start, formula.end) for formula in layout.formulas]
    for link in _WIKILINK_TO_HEADING.finditer(blank_out(text, layout.code_blocks + formulas)):
        yield link.start(1), re.sub(rb"[\[\]|]", TEXT, text[slice(*link.span(1))])


def links_in_labels(layout: Layout) -> list[RawLink]:
    """Return the wikilinks in the label of a link or an image, which hide it from the parser."""
    if b"]" not in layout.plain or b"](" not in layout.plain:
        return []
    wikilinks = (link for link in layout.links if type(link.data["link_type"]) is dict)
    return [link for link in wikilinks if _END_OF_A_LABEL.match(layout.plain, link.end)]


def long_rows(layout: Layout) -> Iterator[tuple[LongRow, list[int]]]:
    """Yield each table row that has more cells than its header, with the offsets of `|` to mask.

    Once those `|` are read as text, the row's last cell keeps the words that were left over.
    """
    text = layout.masked
    for table in layout.tables:
        for row in _ROW.finditer(text, table.start, table.end):
            start, end = row.span(1)
            if text.count(b"|", start, end) - text.endswith(b"|", start, end) < table.columns:
                continue
            bars = [bar.start() for bar in _BAR.finditer(text, start, end)]
            surplus = _bars_before_words(bars[table.columns - 1 :], text, end)
            if not surplus:
                continue
            in_links = {
                bar.start()
                for link in _WIKILINK.finditer(text, start, end)
                for bar in _BAR.finditer(text, *link.span())
            }
            others = [bar for bar in bars if bar not in in_links]
            long_row = LongRow(surplus[0], end, table.columns + len(surplus), table.columns)
            yield long_row, [*in_links, *_bars_before_words(others[table.columns - 1 :], text, end)]


def _bars_before_words(bars: list[int], text: bytes, end: int) -> list[int]:
    """Return the ascending offsets `bars` without those that no word follows in their row."""
    while bars and _NO_WORDS.fullmatch(text, bars[-1], end):
        end = bars.pop()
    return bars
