"""Headings, anchors and tags, and the status line of a decision record."""

import re
import unicodedata
from itertools import takewhile

from kb import lazy_re
from kb.parse.comments import all_comments
from kb.parse.layout import BLANK, Layout, Range, blank_out
from kb.parse.markdown import parse_layout, plain_text
from kb.parse.positions import Locator
from kb.parse.records import Heading, Text

_SIMPLE_HEADING = lazy_re.compile(rb"#+[ \t]+([^\n#*_`\[<&\\~{^\x1a]*)\n?")
_ATTRIBUTE = r"""(?:[#.][^\s{}=#]++|[\w-]++=(?:"[^"\n]*"|'[^'\n]*'|[^\s{}]*+))"""
# As Pandoc and MkDocs write them: {#id .class key="value"}, {: #id} or {-}.
ATTRIBUTES = rf"\{{:?[ \t]*(?:{_ATTRIBUTE}[ \t]*|-[ \t]*)++\}}"
_ATTRIBUTES = lazy_re.compile(ATTRIBUTES.encode())
_ID_IN_ATTRIBUTES = lazy_re.compile(rb"""(?:[^"'#]|"[^"]*"|'[^']*')*+#([^\s{}]+)""")
_HEADING_END = lazy_re.compile(
    rf"(?:[ \t]*({ATTRIBUTES})|\s(\^[A-Za-z0-9-]+))(?=[ \t#]*(?:\n[=-]+[ \t]*)?\n?\Z)".encode()
)
_CHUNK_LABEL = lazy_re.compile(
    rb"^#\| *label: *([\w-]+)", re.MULTILINE
)  # in a code cell of Quarto's
_BLOCK_ID = lazy_re.compile(rb"(\^[A-Za-z0-9-]+)[ \t|]*$", re.MULTILINE)
_HTML_ID = lazy_re.compile(rb"""\s(?:id|name)\s*=\s*["']?([^\s"'>]+)""", re.IGNORECASE)
_TAG = lazy_re.compile(rb"#(?:(?<![^\s]#)|(?<=\xc2\xa0#)|(?<=\xe3\x80\x80#))([\w/\x80-\xff-]+)")
# Joiners, and the punctuation within words of Japanese, Tibetan, Catalan and Hebrew.
_WITHIN_WORDS = "\u200c\u200d\u30fb\u0f0b\u00b7\u05be\u05f3\u05f4"
_WORD = lazy_re.compile(r"[^\W_]")
_FIRST_LINE = lazy_re.compile(rb"[^\s\x1a][^\n]*")
# "Superseded by ...", which may wrap, and may be said again for a second successor.
_BY_SUCCESSORS = lazy_re.compile(rb"(\w+ by)\s+[^\n]+(?:\s+\1\s+[^\n]+)*")
_STATUS_ITEM = lazy_re.compile(
    rb"^(?:[-*+|] +|#+ )?[*_]*status[*_]*(?::| +\|)[*_]* +([^\n|]+)", re.I | re.MULTILINE
)


def read_headings(layout: Layout, locator: Locator) -> tuple[list[Heading], list[Text]]:
    """Return the headings, and the ids that some give themselves with `{#id}` or `^id`."""
    headings, ids = [], []
    for start, end, level in layout.headings:
        if simple := _SIMPLE_HEADING.fullmatch(layout.source, start, end):
            text = simple[1].decode().strip()
            headings.append(Heading(locator.line_of(start), level, text))
            continue
        written = layout.source[start:end]
        if b"%%" in written or b"<!--" in written:  # in math or in a link's label
            written = blank_out(written, all_comments(parse_layout(written), written))
        if ending := _HEADING_END.search(written, max(0, len(written) - 400)):
            if id := (ending[2] or _id_in(ending[1])):
                ids.append(Text(*locator.locate(start, start), id.decode()))
            written = written[: ending.start()] + written[ending.end() :]
        markdown = written.decode()
        with_link = markdown.strip("#= \t\n") if "[[" in markdown or "](" in markdown else ""
        headings.append(Heading(locator.line_of(start), level, plain_text(markdown), with_link))
    return headings, ids


def _id_in(attributes: bytes) -> bytes | None:
    """Return the id in a list of attributes such as `{#id .class}`, if it has one."""
    id = _ID_IN_ATTRIBUTES.match(attributes)
    return id[1] if id else None


def starts_with_title(layout: Layout) -> bool:
    """Return whether the first heading is a title: of level 1, and above all prose.

    Only images, links, tags, code and comments may stand above a title.
    """
    if not layout.headings:
        return False
    start, _, level = layout.headings[0]
    above = layout.plain[:start]
    if level > 1 or above[above.rfind(b"\n") + 1 :].strip():  # it may be in a quotation or a list
        return False
    if start < 3:
        return True
    words = _TAG.sub(b"", _ATTRIBUTES.sub(b"", above)).decode()
    return not _WORD.search(words) and all(formula.start > start for formula in layout.formulas)


def sections(layout: Layout, headings: list[Heading], name: re.Pattern[str]) -> list[Range]:
    """Return the range under each heading that matches `name`, subsections included."""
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
    """Return the `^block` ids, and the ids of HTML elements, figures, spans and divs."""
    plain, source = layout.plain, layout.source
    found = list(_BLOCK_ID.finditer(plain)) if b"^" in plain else []
    for start, end in layout.html:
        if not source.startswith(b"<!--", start):
            found += _HTML_ID.finditer(source, start, end)
    for start, end in layout.code_blocks:
        if source.startswith(b"```{", start):
            found += _CHUNK_LABEL.finditer(source, start, end)
    anchors = [Text(*locator.locate(*match.span(1)), match[1].decode()) for match in found]
    if b"{" in plain:
        heading_lines = {locator.line_of(start) for start, _, _ in layout.headings}
        for match in _ATTRIBUTES.finditer(plain):
            id = _id_in(bytes(match[0]))
            if id and id[:1].isalpha() and locator.line_of(match.start()) not in heading_lines:
                anchors.append(Text(*locator.locate(*match.span()), id.decode()))
    return anchors


def read_tags(layout: Layout) -> list[str]:
    """Return the `#tags` in the prose, without their `#`. A number alone is not a tag."""
    plain = _ATTRIBUTES.sub(BLANK, layout.plain) if b"{" in layout.plain else layout.plain
    names = (_tag_name(tag.decode()) for tag in _TAG.findall(plain))
    return [name for name in names if name and not name.isdecimal()]


def _tag_name(text: str) -> str:
    """Return `text` up to the first character that cannot be part of a tag."""
    if text.isascii():
        return text
    if unicodedata.category(text[0])[0] == "M":  # the keycap #️⃣
        return ""
    return "".join(takewhile(is_tag_character, text))


def is_tag_character(character: str) -> bool:
    """Return whether a character can be part of a tag.

    Those are letters and digits with their combining marks, `_`, `/` and `-`, and emoji with their
    joiners.
    """
    category = unicodedata.category(character)
    is_emoji = category in ("So", "Sk") and character > "\u2190"
    is_joiner = character in _WITHIN_WORDS or character >= "\U000e0020"
    return category[0] in "LMN" or character in "_/-" or is_emoji or is_joiner


def read_status_line(layout: Layout, headings: list[Heading], locator: Locator) -> Text | None:
    """Return the status that a decision record states in its body, if any.

    It is the first line under a Status heading, or a `Status: ...` line above the first section.
    """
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
    # The search ends at the first heading that is neither the title nor itself `Status: ...`.
    first_section = 1 if headings and headings[0].level == 1 else 0
    if len(headings) > first_section and headings[first_section].text.lower().startswith("status:"):
        first_section += 1
    item = _STATUS_ITEM.search(source, 0, min(starts[first_section], 2000))
    if item and layout.plain[item.start()] != BLANK[0]:
        return _status(item, 1, locator)
    return None


def _status(line: re.Match[bytes], group: int, locator: Locator) -> Text:
    """Return a group of the match as plain text, with its position."""
    written = line[group].decode(errors="ignore").rstrip()
    start = line.start(group)
    return Text(*locator.locate(start, start + len(written.encode())), plain_text(written))
