"""One pass over Markdown, which finds where its links, headings, code and comments are."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct
from pyromark import Markdown, Options

PARSER = Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_MATH
    | Options.ENABLE_WIKILINKS
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_STRIKETHROUGH
)

# Stands in for each hidden byte. Markdown treats it as a letter, and no pattern of kb's does.
BLANK = b"\x1a"
_KEEP_LINES = bytes(byte if byte == ord("\n") else BLANK[0] for byte in range(256))

# What CommonMark does not hide: Obsidian's and Jekyll's comments, a template's code, and comments
# and display math that run across a blank line.
_OPENER = re.compile(rb"%%|<%|<!--|\{%-? *comment *-?%\}|^[ \t>]*\$\$", re.MULTILINE)
_END_OF_LIQUID_COMMENT = re.compile(rb"\{%-? *endcomment *-?%\}")

_MORE_THAN_A_LANGUAGE = re.compile(r"[\s=]")
_CLOSERS = {b"<!--": b"-->", b"<%": b"%>"}
_WIKILINK = re.compile(rb"(?<!\\)(!?)\[\[([^\[\]|\n]+)(?:\|[^\[\]\n]*)?\]\]")
_NOT_PROSE = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(pre|code|script|style)\b.*?(?:</\1|\Z)|`[^`\n]*`|\$[^$\n]*\$",
    re.I | re.S,
)

_CLOSED_IN_HTML = re.compile(rb"<!--.*?-->|<(pre|code|script|style)\b.*?(?:</\1|\Z)", re.I | re.S)
_MOST_SCANS = 30

Range = tuple[int, int]


class RawLink(Struct, gc=False):
    start: int
    end: int
    data: dict[str, Any]  # pyromark's: link_type, dest_url and id
    embed: bool


class Fence(NamedTuple):
    start: int
    end: int
    info: str
    code: str


class Layout(Struct, gc=False):
    """The byte ranges of a text's parts."""

    source: bytes  # the text, with comments that CommonMark would show blanked out
    plain: bytearray  # the same, with links, code, math and HTML blanked out too
    links: list[RawLink] = []
    headings: list[tuple[int, int, int]] = []  # start, end and level
    code_blocks: list[Range] = []
    code_spans: list[Range] = []
    fences: list[Fence] = []  # those with more than a language
    block_quotes: list[Range] = []
    html: list[Range] = []
    hidden: list[Range] = []  # the comments blanked in `source`
    formulas: list[Range] = []  # the display math blanked there too
    display_math: list[Range] = []  # the rest of it, which CommonMark finds


def blank_out(data: bytes, ranges: list[Range]) -> bytes:
    """`data` with the ranges blanked; offsets and lines stay as they are."""
    result = bytearray(data)
    for start, end in ranges:
        result[start:end] = data[start:end].translate(_KEEP_LINES)
    return bytes(result)


def lay_out(data: bytes, text: str | None = None) -> Layout:
    """`text` is the same decoded, if that is at hand."""
    layout = _scan(data, text or data.decode())
    regions: list[Range] = []
    for _ in range(_MOST_SCANS):
        found, is_all = _delimited(layout, regions[-1][1] if regions else 0)
        if found:
            regions += found
            layout = _scan(blanked := blank_out(data, regions), blanked.decode())
        if is_all:
            break
    if not regions:
        return layout
    layout.formulas = [(a, b) for a, b in regions if data.startswith(b"$$", a)]
    layout.hidden = [(a, b) for a, b in regions if not data.startswith(b"$$", a)]
    return layout


def _delimited(layout: Layout, position: int) -> tuple[list[Range], bool]:
    """The regions from `position` on, and whether those are all.

    A backtick or a fence inside one may have hidden what follows it, which then needs a new scan.
    """
    data, visible = layout.source, _with_html(layout)
    found: list[Range] = []
    # A search for one byte is many times quicker than one for two.
    if not (
        (b"%" in visible and (b"%%" in visible or b"{%" in visible))
        or (b"$" in visible and b"$$" in visible)
        or (b"<" in visible and (b"<%" in visible or b"<!--" in visible))
    ):
        return found, True
    unclosed: set[bytes] = set()
    while match := _OPENER.search(visible, position):
        opener = bytes(match[0]).lstrip(b" \t>")
        start, position = match.end() - len(opener), match.end()
        closer = _CLOSERS.get(opener, opener)
        if opener.startswith(b"{") and opener not in unclosed:
            ending = _END_OF_LIQUID_COMMENT.search(data, position)
            closer = ending[0] if ending else b"{% endcomment %}"
        end = -1 if opener in unclosed else data.find(closer, position)
        if end >= 0:
            position = end + len(closer)
            found.append((start, position))
            if visible[position - 1] == BLANK[0] and closer != b"$$":
                return found, False
        elif opener == b"%%" and (start == 0 or data[start - 1] == ord("\n")):
            return [*found, (start, len(data))], True
        else:
            unclosed.add(opener)
    return found, True


def _with_html(layout: Layout) -> bytearray:
    """`plain`, with the marks of each comment in a block of HTML that may outlast the block."""
    visible = layout.plain
    for start, end in layout.html:
        html = layout.source[start:end]
        if b"%%" in html or b"{%" in html or html.rfind(b"<!--") > html.rfind(b"-->"):
            visible = visible.copy() if visible is layout.plain else visible
            visible[start:end] = _CLOSED_IN_HTML.sub(lambda match: BLANK * len(match[0]), html)
    return visible


def _scan(data: bytes, text: str) -> Layout:
    layout = Layout(data, bytearray(data))
    plain, links = layout.plain, layout.links
    tables: list[Range] = []
    events: Iterator[tuple[Any, Any]] = PARSER.events_with_range(text)
    for event, where in events:
        if "Text" in event or "End" in event or type(event) is str:
            continue
        tag = event.get("Start")
        if type(tag) is str and tag != "HtmlBlock":
            continue
        start, end = where["start"], where["end"]
        if tag is None:  # inline code, math, HTML, or a marker
            if "InlineHtml" in event:
                layout.html.append((start, end))
            elif "Code" in event:
                layout.code_spans.append((start, end))
            elif "DisplayMath" in event:
                layout.display_math.append((start, end))
        elif tag == "HtmlBlock":
            layout.html.append((start, end))
            links += _missed_wikilinks(data, start, end)
        elif link := tag.get("Link") or tag.get("Image"):
            links.append(RawLink(start, end, link, "Image" in tag))
        elif "CodeBlock" in tag:
            layout.code_blocks.append((start, end))
            kind = tag["CodeBlock"]
            if kind != "Indented" and _MORE_THAN_A_LANGUAGE.search(kind["Fenced"]):
                layout.fences.append(Fence(start, end, kind["Fenced"], "".join(_code(events))))
        else:
            if "Table" in tag:
                tables.append((start, end))
            elif "BlockQuote" in tag:
                layout.block_quotes.append((start, end))
            elif "Heading" in tag:
                layout.headings.append((start, end, int(tag["Heading"]["level"][1])))
            continue
        end -= data[end - 1] == 10  # the next line still starts a line
        plain[start:end] = BLANK * (end - start)
    for start, end in tables:
        if plain.find(b"[[", start, end) >= 0:
            for missed in _missed_wikilinks(bytes(plain[start:end]), 0, end - start):
                links.append(
                    RawLink(start + missed.start, start + missed.end, missed.data, missed.embed)
                )
    if tables:
        links.sort(key=lambda link: link.start)
    return layout


def _missed_wikilinks(data: bytes, start: int, end: int) -> Iterator[RawLink]:
    """CommonMark sees none in a block of HTML, nor in a table one whose `|` is not escaped."""
    if data.find(b"[[", start, end) < 0:
        return
    text = _NOT_PROSE.sub(lambda match: BLANK * len(match[0]), data[start:end])
    for match in _WIKILINK.finditer(text):
        if BLANK not in match[2]:
            link: dict[str, Any] = {"link_type": {}, "dest_url": match[2].decode()}
            yield RawLink(start + match.start(), start + match.end(), link, bool(match[1]))


def _code(events: Iterator[tuple[Any, Any]]) -> Iterator[str]:
    for event, _ in events:
        if "End" in event:
            return
        yield event["Text"]


def plain_text(markdown: str) -> str:
    """What a reader sees of a heading or a line."""
    words = []
    for event in PARSER.events(markdown):
        if isinstance(event, str):
            words.append(" ")
            continue
        ((kind, content),) = event.items()
        if kind in ("Text", "Code"):
            words.append(str(content))
        elif kind == "End" and content in ("Paragraph", "Item", "TableCell"):
            words.append(" ")
        elif kind in ("InlineMath", "DisplayMath"):
            words.append(f"${content}$")
    return "".join(words).replace(BLANK.decode(), "").strip()


def block_after(data: bytes, offsets: list[int]) -> dict[int, Range]:
    """For each of the ascending `offsets`, the next block that is not HTML."""
    found: dict[int, Range] = {}
    waiting = offsets[::-1]
    events: Iterator[tuple[Any, Any]] = PARSER.events_with_range(data.decode())
    for event, where in events:
        if isinstance(event, dict) and event.get("Start", "HtmlBlock") != "HtmlBlock":
            while waiting and waiting[-1] <= where["start"]:
                found[waiting.pop()] = where["start"], where["end"]
    return found


def outer_block_starts(data: bytes) -> Iterator[int]:
    """Of the blocks that lie in no other."""
    depth = 0
    events: Iterator[tuple[Any, Any]] = PARSER.events_with_range(data.decode())
    for event, where in events:
        if isinstance(event, dict):
            if "Start" in event and not depth:
                yield where["start"]
            depth += ("Start" in event) - ("End" in event)
