"""Where a text's comments are: `<!-- -->` and `%% %%`."""

import re

from kb import lazy_re
from kb.parse.layout import Layout, Range, blank_out
from kb.parse.positions import Locator
from kb.parse.records import Fault, FaultKind, Span

_HTML_COMMENT = lazy_re.compile(rb"<!--(?:(?!-->).)*(?:-->)?", re.DOTALL)
_HTML_OPENER = lazy_re.compile(rb"<!--(?<!\\<!--)")
_AFTER_AN_OPERAND = lazy_re.compile(rb"[\w)\x80-\xff] ?\Z")  # as in 5%% and `a %% b`
_PROSE_IN_A_BLOCK = lazy_re.compile(
    rb"`{3,} ?ad-|[-*+] "
)  # an Obsidian admonition, or an indented list
_HOLDS_PROSE = lazy_re.compile(
    rb"(?:^(?:!!!|\?\?\?|===).*\n(?:(?:[ \t].*)?\n)*|>[ \t]*\n\s*\n)[ \t]+\Z", re.M
)
_LATEX_COMMENT = lazy_re.compile(rb"(?<![\\%])%(?!%)[^\n]*(?=\n)")


def html_comments(layout: Layout) -> list[Range]:
    """Return the ranges of the `<!-- -->` comments that the Markdown parser saw as HTML."""
    return [
        match.span()
        for start, end in layout.html
        for match in _HTML_COMMENT.finditer(layout.source, start, end)
    ]


def all_comments(layout: Layout, data: bytes) -> list[Range]:
    """Return the range of everything outside code that is a comment or looks like one.

    That includes comments in a link's label or in math. The ranges may overlap. `data` is the
    original text, with nothing blanked.
    """
    found = [(a, b) for a, b in layout.hidden if not data.startswith(b"<%", a)]
    found += html_comments(layout)
    code = [block for block in layout.code_blocks if not _is_meant_as_prose(data, block[0])]
    rest = blank_out(data, found + code + layout.code_spans)
    for opener, closer in (b"<!--", b"-->"), (b"%%", b"%%"):
        end = 0
        while (start := rest.find(opener, end)) >= 0 and (end := rest.find(closer, start + 2)) >= 0:
            end += len(closer)
            found.append((start, end))
    found += [
        m.span()
        for formula in layout.formulas
        if formula.display
        for m in _LATEX_COMMENT.finditer(rest, formula.start, formula.end)
    ]
    return found


def _is_meant_as_prose(data: bytes, start: int) -> bool:
    """Return whether the code block at `start` was meant as prose.

    It is if it is an Obsidian admonition, or is merely indented: as a list, in a MkDocs admonition
    or in HTML.
    """
    if data.startswith((b"```", b"~~~"), start):
        return bool(_PROSE_IN_A_BLOCK.match(data, start))
    above = data[max(0, start - 2_000) : start]
    return bool(_PROSE_IN_A_BLOCK.match(data, start) or _HOLDS_PROSE.search(above))


def find_unclosed(layout: Layout, data: bytes, locator: Locator) -> Fault | None:
    """Return a fault if an unpaired `<!--` or `%%` makes it unclear which words are hidden."""
    plain = layout.plain
    if b"<" in plain and (opener := _HTML_OPENER.search(plain, plain.rfind(b"-->") + 1)):
        return _unclosed_fault("<!--", opener.start(), locator)
    if b"%" not in data or b"%%" not in data:
        return None
    comments = [(start, end) for start, end in layout.hidden if data.startswith(b"%%", start)]
    left_over = plain.find(b"%%")
    is_open_to_the_end = False
    if comments:
        last_start, last_end = comments[-1]
        is_open_to_the_end = not data.endswith(b"%%", last_start + 2, last_end)
    if left_over < 0 and not is_open_to_the_end:
        return None
    # A `%%` that was meant as text may have paired with the next comment's opener, which would
    # expose that comment.
    for start, end in comments:
        if _AFTER_AN_OPERAND.search(data[max(0, start - 2) : start]) and b"\n" in data[start:end]:
            return _unclosed_fault("%%", start, locator)
    if left_over < 0:
        return None
    if not comments and _AFTER_AN_OPERAND.search(plain[max(0, left_over - 2) : left_over]):
        return None
    return _unclosed_fault("%%", left_over, locator)


def _unclosed_fault(mark: str, start: int, locator: Locator) -> Fault:
    return Fault(
        FaultKind.UNCLOSED_COMMENT,
        Span(*locator.locate(start, start + len(mark))),
        f"a {mark} has no partner, so it is unclear which words are a comment",
        "close the comment; if the mark is meant as text, put it in backticks",
    )
