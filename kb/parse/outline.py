"""Headings, anchors and tags, and the status line of a decision record."""

import re

from kb.parse.comments import all_comments
from kb.parse.markdown import BLANK, Layout, Range, blank_out, lay_out, plain_text
from kb.parse.positions import Locator
from kb.parse.records import Heading, Text

_SIMPLE_HEADING = re.compile(rb"#+[ \t]+([^\n#*_`\[<&\\~\x1a]*)\n?")
_HEADING_ID = re.compile(r"\s*\{:? ?#([\w:.-]+) ?\}$|\s(\^[A-Za-z0-9-]+)$")
_BLOCK_ID = re.compile(rb"(\^[A-Za-z0-9-]+)[ \t|]*$", re.MULTILINE)
_HTML_ID = re.compile(rb"""\s(?:id|name)\s*=\s*["']?([^\s"'>]+)""", re.IGNORECASE)
_TAG = re.compile(rb"#(?<![^\s]#)([\w/\x80-\xff-]+)")
_TAG_NAME = re.compile(r"[\w/-]+")
_FIRST_LINE = re.compile(rb"[^\s\x1a][^\n]*")
# "Superseded by ...", which may wrap, and may be said again for a second successor.
_BY_SUCCESSORS = re.compile(rb"(\w+ by)\s+[^\n]+(?:\s+\1\s+[^\n]+)*")
_STATUS_ITEM = re.compile(
    rb"^(?:[-*+|] +|#+ )?[*_]*status[*_]*(?::| +\|)[*_]* +([^\n|]+)", re.I | re.MULTILINE
)


def read_headings(layout: Layout, locator: Locator) -> tuple[list[Heading], list[Text]]:
    """The headings, and the ids that some give themselves with `{#id}`."""
    headings, ids = [], []
    for start, end, level in layout.headings:
        if simple := _SIMPLE_HEADING.fullmatch(layout.source, start, end):
            text = simple[1].decode().strip()
        else:
            written = layout.source[start:end]
            if b"%%" in written or b"<!--" in written:  # in math or in a link's label
                written = blank_out(written, all_comments(lay_out(written), written))
            text = plain_text(written.decode())
        if ("{" in text or "^" in text) and (own_id := _HEADING_ID.search(text[-200:])):
            ids.append(Text(*locator.locate(start, start), own_id[1] or own_id[2]))
            text = text.removesuffix(own_id[0])
        headings.append(Heading(locator.line_of(start), level, text))
    return headings, ids


def sections(layout: Layout, headings: list[Heading], name: re.Pattern[str]) -> list[Range]:
    """What stands under each heading of that name, down to the next of at least its rank."""
    found: list[Range] = []
    open_level = 0
    for (start, end, level), heading in zip(layout.headings, headings, strict=True):
        if open_level and level <= open_level:
            found[-1], open_level = (found[-1][0], start), 0
        if not open_level and name.fullmatch(heading.text):
            found.append((end, len(layout.source)))
            open_level = level
    return found


def read_anchors(layout: Layout, locator: Locator) -> list[Text]:
    """Block ids, with their `^`, and the ids of HTML elements."""
    found = list(_BLOCK_ID.finditer(layout.plain)) if b"^" in layout.plain else []
    for start, end in layout.html:
        if not layout.source.startswith(b"<!--", start):
            found += _HTML_ID.finditer(layout.source, start, end)
    return [Text(*locator.locate(*match.span(1)), match[1].decode()) for match in found]


def read_tags(layout: Layout) -> list[str]:
    names = [_TAG_NAME.match(tag.decode()) for tag in _TAG.findall(layout.plain)]
    return [name[0] for name in names if name and not name[0].isdecimal()]


def read_status_line(layout: Layout, headings: list[Heading], locator: Locator) -> Text | None:
    """The first line under a Status heading, or a `Status: ...` line above the first section."""
    source = layout.source
    starts = [start for start, _, _ in layout.headings] + [len(source)]
    index = next(
        (n for n, h in enumerate(headings) if h.text.lower().rstrip(":") == "status"), None
    )
    if index is not None:
        position, html = layout.headings[index][1], dict(layout.html)
        while line := _FIRST_LINE.search(source, position, starts[index + 1]):
            if line.start() not in html:
                by = _BY_SUCCESSORS.match(source, line.start(), starts[index + 1])
                return _status(by or line, 0, locator)
            position = html[line.start()]
    first = int(bool(headings) and headings[0].level == 1)
    is_status = len(headings) > first and headings[first].text.lower().startswith("status:")
    preamble = starts[first + is_status]
    item = _STATUS_ITEM.search(source, 0, min(preamble, 2000))
    return _status(item, 1, locator) if item and layout.plain[item.start()] != BLANK[0] else None


def _status(line: re.Match[bytes], group: int, locator: Locator) -> Text:
    written = line[group].decode(errors="ignore").rstrip()
    start = line.start(group)
    return Text(*locator.locate(start, start + len(written.encode())), plain_text(written))
