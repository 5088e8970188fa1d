"""Regions: comments and formulas that CommonMark does not know, or would split at a blank line."""

import re
from functools import cached_property

from kb import lazy_re
from kb.parse.layout import BLANK, Formula, Layout, Range, blank_out

_ENVIRONMENTS = (
    rb"(?:equation|align(?:at|ed)?|flalign|gather(?:ed)?|multline|eqnarray|displaymath|split"
    rb"|cases|array|[pbBvV]?matrix|CD)\*?"
)
_OPENER = lazy_re.compile(
    rb"%%|<%|<!--|\{%-? *comment *-?%\}|\{/\*"  # Obsidian, templates, HTML, Jekyll and MDX
    # A div or a span that Quarto may hide:
    rb"|(?<!:):::+ *(?P<div>\{[^{}\n]{0,500}\}|[\w-]+)"
    rb"|\[(?:[^\[\]]|\[[^\[\]]{0,500}\]){0,2000}+\](?P<span>\{[^{}\n]{0,500}\})"
    rb"|(?<![\\$])\$\$(?!\$)|(?<!\\)\\begin\{" + _ENVIRONMENTS + rb"\}|\\\[(?=[ \t]*$)",
    re.MULTILINE,
)
_CLOSERS = {b"<!--": b"-->", b"<%": b"%>", b"{/*": b"*/}", b"\\[": b"\\]"}
_END_OF_LIQUID_COMMENT = lazy_re.compile(rb"\{%-? *endcomment *-?%\}")
_CONDITIONAL_CLASS = lazy_re.compile(
    rb"(?:^|[{ ]\.)(?:(?:content-)?(hidden)|content-visible)(?![\w-])"
)
_CONDITION = lazy_re.compile(rb"""(when|unless)-(\w+) *= *["']?([\w-]*)""")
_CLOSED_IN_HTML = lazy_re.compile(
    rb"<!--.*?-->|<(pre|code|script|style)\b.*?(?:</\1|\Z)", re.I | re.S
)

_LINE_PREFIX = lazy_re.compile(rb"[ \t>]*(?:(?:[-*+]|[0-9]+[.)]) +)?")
_DIV_FENCE = lazy_re.compile(rb"^%b:::+[ \t]*([^\s:])?.*" % _LINE_PREFIX.pattern, re.MULTILINE)
_BLANK_LINE = lazy_re.compile(rb"\n[ \t>]*\n")
_SIGN_OF_LATEX = lazy_re.compile(rb"[\\^_=]")
# A heading, a fence, a link to a note, or a line of plain words.
_PROSE = lazy_re.compile(
    rb"^[ \t>]*(?:#+ |```|~~~)|\[\[[A-Za-z]{3}[^\]\\\n]*\]\]|\.md[)#]"
    rb"|^(?![^\n]*[\\%&])[^\n]*?\b[A-Za-z]{2,}(?:,? [A-Za-z]{2,}){3}",
    re.MULTILINE,
)


def is_formula(data: bytes, region: Range) -> bool:
    """Return whether a region is a formula rather than a comment or other hidden text."""
    return data[region[0]] in b"$\\"


def as_formula(data: bytes, region: Range) -> Formula:
    """Return a region as display math, without the `>` of any block quote around it."""
    start, end = region
    written = data[start:end].decode()
    depth = data.count(b">", _line_start(data, start), start)  # of the quotes around it
    latex = written if written.startswith("\\begin") else written[2:-2]
    return Formula(start, end, re.sub(rf"\n(?:[ \t]*>){{0,{depth}}}", "\n", latex), display=True)


def find_regions(layout: Layout, position: int) -> tuple[list[Range], bool]:
    """Return the regions from `position` on, and whether those are all of them.

    A backtick or a fence inside one may have hidden what follows it, which then needs a new scan.
    """
    visible = _with_html(layout)
    if not _may_have_opener(visible):
        return [], True
    data, found, visible = layout.masked, [], visible.copy()
    paired = {formula.start: formula.end for formula in layout.formulas if formula.display}
    ends = _EndFinder(layout)
    while match := _OPENER.search(visible, position):
        start, position = match.span()
        if match.lastgroup and not _is_hidden(bytes(match[match.lastgroup])):
            position = start + 1
            continue
        end = position if match["span"] else ends.end_of(bytes(match[0]), start)
        if end is None:
            continue
        found.append((start, end))
        position = end
        if match[0] == b"$$" and end - 2 in paired:  # the parser took its end for a beginning
            visible[end : paired[end - 2]] = data[end : paired[end - 2]]
        elif visible[end - 1] == BLANK[0] and match[0] != b"$$":
            return found, False
    return found, True


def _is_hidden(attributes: bytes) -> bool:
    """Return whether Quarto's attributes hide a div or a span from a web page or some readers.

    Content that depends on anything but the format, such as a profile, may be private.
    """
    kind = _CONDITIONAL_CLASS.search(attributes)
    if not kind:
        return False
    conditions = _CONDITION.findall(attributes)
    if any(subject != b"format" for _, subject, _ in conditions):
        return True
    holds = all((word == b"when") == format.startswith(b"html") for word, _, format in conditions)
    return bool(kind[1]) and holds


def _may_have_opener(text: bytearray) -> bool:
    """Return False if no region can start in `text`.

    Each test looks for one byte first, which is many times quicker than a search for two.
    """
    return (
        (b"%" in text and (b"%%" in text or b"{%" in text or b"<%" in text))
        or (b"$" in text and b"$$" in text)
        or (b"<" in text and b"<!--" in text)
        or (b"\\" in text and (b"\\begin" in text or b"\\[" in text))
        or (b"{" in text and (b"{/*" in text or b"hidden" in text or b"content-" in text))
        or (b":" in text and b":::" in text)
    )


def _with_html(layout: Layout) -> bytearray:
    """Return `layout.plain` with each HTML block restored in which a region may start.

    A comment that opens in such a block may outlast it.
    """
    visible = layout.plain
    for start, end in layout.html:
        html = layout.masked[start:end]
        has_mark = b"%%" in html or b"{%" in html or b"{/*" in html or b":::" in html
        if has_mark or html.rfind(b"<!--") > html.rfind(b"-->"):
            visible = visible.copy() if visible is layout.plain else visible
            visible[start:end] = _CLOSED_IN_HTML.sub(lambda match: BLANK * len(match[0]), html)
    return visible


class _EndFinder:
    """A finder of the ends of regions, which never searches a stretch twice for the same closer."""

    def __init__(self, layout: Layout) -> None:
        self._data, self._code_blocks = layout.masked, layout.code_blocks
        # For each opener, the offset before which it is known to open no region.
        self._skip_until: dict[bytes, int] = {}

    def end_of(self, opener: bytes, start: int) -> int | None:
        """Return the end of the region that `opener` opens at `start`; None if it opens none."""
        data, inside = self._data, start + len(opener)
        if start < self._skip_until.get(opener, 0):
            return None
        if opener.startswith(b":::"):
            return self._end_of_div(start)
        closer = self._closer(opener, inside)
        last = data.find(closer, inside)
        if last < 0:
            if opener == b"%%" and _line_start(data, start) == start:
                return len(data)
            self._skip_until[opener] = len(data)
            return None
        if opener[0] in b"$\\" and not self._holds_a_formula(opener, start, last):
            return None
        return last + len(closer)

    def _closer(self, opener: bytes, inside: int) -> bytes:
        """Return the mark that closes `opener`, whose content starts at the offset `inside`."""
        if opener.startswith(b"{%"):
            ending = _END_OF_LIQUID_COMMENT.search(self._data, inside)
            return ending[0] if ending else b"{% endcomment %}"
        return _CLOSERS.get(opener) or opener.replace(b"\\begin", b"\\end")

    @cached_property
    def _outside_fences(self) -> bytes:
        """The text with its fenced code blocks blanked."""
        data = self._data
        fenced = [block for block in self._code_blocks if data[block[0]] in b"`~"]
        return blank_out(data, fenced)

    def _end_of_div(self, start: int) -> int | None:
        """Return the end of the `:::` div at `start`, or None if the `:::` is in mid-line.

        A div that is never closed runs to the end of the text.
        """
        line, depth = _line_start(self._data, start), 0
        if not _LINE_PREFIX.fullmatch(self._data, line, start):
            return None
        for fence in _DIV_FENCE.finditer(self._outside_fences, line):
            depth += 1 if fence[1] else -1
            if not depth:
                return fence.end()
        return len(self._data)

    def _holds_a_formula(self, opener: bytes, start: int, last: int) -> bool:
        """Return whether the text from the opener at `start` to the closer at `last` is math.

        A stray mark must not swallow the prose up to the next one.
        """
        data = self._data
        is_environment = opener.startswith(b"\\begin")
        if not is_environment and not _LINE_PREFIX.fullmatch(data, _line_start(data, start), start):
            has_lines = data.find(b"\n", start, last) >= 0
            if not (opener == b"$$" and has_lines and _SIGN_OF_LATEX.search(data, start, last)):
                return False
        gap = _BLANK_LINE.search(data, start, last)
        if gap and (prose := _PROSE.search(data, gap.end(), last)):
            self._skip_until[opener] = prose.start()
            return False
        return True


def _line_start(data: bytes, offset: int) -> int:
    """Return the start of the line of `offset`, looking back at most 200 bytes."""
    floor = max(0, offset - 200)
    return data.rfind(b"\n", floor, offset) + 1 or floor
