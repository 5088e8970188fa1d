"""One pass over Markdown, which finds where its links, headings, code, math and comments are."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyromark import Markdown, Options

from kb import lazy_re
from kb.parse import masks
from kb.parse.layout import BLANK, Fence, Formula, Layout, Range, RawLink, Table, blank_out
from kb.parse.regions import as_formula, find_regions, is_formula

PARSER = Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_MATH
    | Options.ENABLE_WIKILINKS
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_STRIKETHROUGH
)

_MORE_THAN_A_LANGUAGE = lazy_re.compile(r"[\s=]")
_WIKILINK = lazy_re.compile(rb"(?<!\\)(!?)\[\[([^\[\]|\n]+)(?:\|[^\[\]\n]*)?\]\]")
_NOT_PROSE = lazy_re.compile(
    rb"<!--.*?(?:-->|\Z)|<(pre|code|script|style)\b.*?(?:</\1|\Z)|`[^`\n]*`|\$[^$\n]*\$(?![0-9])",
    re.I | re.S,
)
_MAX_SCANS = 30
_ENDS_OF_BLOCKS = ("Paragraph", "Item", "TableCell")


def parse_layout(data: bytes, text: str | None = None) -> Layout:
    """Parse Markdown and return where its parts are. `text` is `data` decoded, if that is at hand.

    Most texts are parsed once. Where the parser has misread something, that is masked and the text
    is parsed again.
    """
    layout = _scan(data, text or data.decode())
    layout = _mask_and_rescan(layout, masks.admonitions, masks.markdown_in_html, masks.prices)
    regions: list[Range] = []
    for _ in range(_MAX_SCANS):
        found, is_complete = find_regions(layout, regions[-1][1] if regions else 0)
        if found:
            regions += found
            layout = _mask_and_rescan(_scan(blank_out(layout.masked, found)), masks.prices)
        if is_complete:
            break
    layout = _mask_and_rescan(layout, masks.brackets_in_headings)
    rows = list(masks.long_rows(layout)) if layout.tables else []
    if bars := [bar for _, found_bars in rows for bar in found_bars]:
        layout = _scan(_apply_masks(layout.masked, [(bar, masks.TEXT) for bar in bars]))
    if inner := masks.links_in_labels(layout):
        covers = [(link.start, BLANK * (link.end - link.start)) for link in inner]
        layout = _scan(_apply_masks(layout.masked, covers))
        layout.links = sorted(layout.links + inner, key=lambda link: link.start)
    if rows:
        layout.long_rows, layout.text_bars = [row for row, _ in rows], bars
    if layout.masked is not data:
        layout.long_formulas = [region for region in regions if is_formula(data, region)]
        layout.hidden = [region for region in regions if not is_formula(data, region)]
        layout.source = blank_out(data, layout.hidden)
        layout.formulas += [as_formula(data, region) for region in layout.long_formulas]
    return layout


def _mask_and_rescan(layout: Layout, *finders: Callable[[Layout], Iterable[masks.Mask]]) -> Layout:
    """Apply the masks that `finders` yield and parse again, until they yield no more.

    One mask may reveal the need for another, as with an admonition within an admonition.
    """
    for _ in range(_MAX_SCANS):
        found = [mask for find in finders for mask in find(layout)]
        if not found:
            break
        layout = _scan(_apply_masks(layout.masked, found))
    return layout


def _apply_masks(data: bytes, found: list[masks.Mask]) -> bytes:
    """Return `data` with each mask written over it."""
    result = bytearray(data)
    for offset, mask in found:
        result[offset : offset + len(mask)] = mask
    return bytes(result)


def _scan(data: bytes, text: str | None = None) -> Layout:
    """Run the Markdown parser once, and collect its events into a layout."""
    layout = Layout(data, bytearray(data), data)
    plain, links = layout.plain, layout.links
    events: Iterator[tuple[Any, Any]] = PARSER.events_with_range(text or data.decode())
    for event, where in events:
        if "Text" in event or "End" in event or type(event) is str:
            continue
        tag = event.get("Start")
        if type(tag) is str and tag != "HtmlBlock":
            continue
        start, end = where["start"], where["end"]
        if tag is None:  # inline code, math, HTML, or a marker
            if "InlineMath" in event:
                layout.formulas.append(Formula(start, end, event["InlineMath"], False))
            elif "Code" in event:
                layout.code_spans.append((start, end))
            elif "InlineHtml" in event:
                layout.html.append((start, end))
            elif "DisplayMath" in event:
                layout.formulas.append(Formula(start, end, event["DisplayMath"], True))
        elif tag == "HtmlBlock":
            layout.html.append((start, end))
            links += _missed_wikilinks(data, start, end)
        elif link := tag.get("Link") or tag.get("Image"):
            links.append(RawLink(start, end, link, "Image" in tag))
        elif "CodeBlock" in tag:
            layout.code_blocks.append((start, end))
            kind = tag["CodeBlock"]
            if kind != "Indented" and _MORE_THAN_A_LANGUAGE.search(kind["Fenced"]):
                code = "".join(_code_block_text(events))
                layout.fences.append(Fence(start, end, kind["Fenced"], code))
        else:
            if "Table" in tag:
                layout.tables.append(Table(start, end, len(tag["Table"])))
            elif "BlockQuote" in tag:
                layout.block_quotes.append((start, end))
            elif "Heading" in tag:
                layout.headings.append((start, end, int(tag["Heading"]["level"][1])))
            continue
        if data[end - 1] == 10:  # keep a final newline, so that the next line still starts a line
            end -= 1
        plain[start:end] = BLANK * (end - start)
    for start, end, _ in layout.tables:
        if plain.find(b"[[", start, end) >= 0:
            for missed in _missed_wikilinks(bytes(plain[start:end]), 0, end - start):
                links.append(
                    RawLink(start + missed.start, start + missed.end, missed.data, missed.embed)
                )
    if layout.tables:
        links.sort(key=lambda link: link.start)
    return layout


def _missed_wikilinks(data: bytes, start: int, end: int) -> Iterator[RawLink]:
    """Yield the wikilinks in a range where the parser does not see them.

    It sees none in a block of HTML, and in a table it misses one whose `|` is not escaped.
    """
    if data.find(b"[[", start, end) < 0:
        return
    text = _NOT_PROSE.sub(lambda match: BLANK * len(match[0]), data[start:end])
    for match in _WIKILINK.finditer(text):
        if BLANK not in match[2]:
            link: dict[str, Any] = {"link_type": {}, "dest_url": match[2].decode()}
            yield RawLink(start + match.start(), start + match.end(), link, bool(match[1]))


def _code_block_text(events: Iterator[tuple[Any, Any]]) -> Iterator[str]:
    """Yield the text of the code block that has just started, consuming its events."""
    for event, _ in events:
        if "End" in event:
            return
        yield event["Text"]


def plain_text(markdown: str) -> str:
    """Return what a reader sees of a heading or a line, without markup. Math stays as `$...$`."""
    words = []
    event: Any
    for event in PARSER.events(_with_prices_escaped(markdown) if "$" in markdown else markdown):
        if isinstance(event, str):
            words.append(" ")
            continue
        ((kind, content),) = event.items()
        if kind in ("Text", "Code"):
            words.append(str(content))
        elif kind == "End" and (content in _ENDS_OF_BLOCKS or "Heading" in content):
            words.append(" ")
        elif kind == "Start" and ("List" in content or "CodeBlock" in content):
            words.append(" ")  # after the text of an item, which is no paragraph
        elif kind in ("InlineMath", "DisplayMath"):
            words.append(f"${content}$")
    return "".join(words).replace(BLANK.decode(), "").strip()


def _with_prices_escaped(markdown: str) -> str:
    """Return the Markdown with a backslash before each `$` that would wrongly open a formula."""
    data = markdown.encode(errors="replace")
    masked = _mask_and_rescan(_scan(data), masks.prices).masked
    return re.sub(
        rb"\$", lambda m: b"$" if masked[m.start()] == ord("$") else b"\\$", data
    ).decode()


def split_math(line: str) -> list[str]:
    """Split a title or a label into text and LaTeX by turns. The first and last parts are text."""
    if "$" not in line:
        return [line]
    data = BLANK + line.encode(errors="replace")  # after a letter, nothing starts a block
    parts, position = [], len(BLANK)
    for formula in sorted(parse_layout(data).formulas, key=lambda formula: formula.start):
        parts += [data[position : formula.start].decode(), formula.latex]
        position = formula.end
    return [*parts, data[position:].decode()]


def block_after(data: bytes, offsets: list[int]) -> dict[int, Range]:
    """Map each of the ascending `offsets` to the range of the next block that is not HTML."""
    found: dict[int, Range] = {}
    waiting = offsets[::-1]
    events: Iterator[tuple[Any, Any]] = PARSER.events_with_range(data.decode())
    for event, where in events:
        if isinstance(event, dict) and event.get("Start", "HtmlBlock") != "HtmlBlock":
            while waiting and waiting[-1] <= where["start"]:
                found[waiting.pop()] = where["start"], where["end"]
    return found


def top_level_block_starts(data: bytes) -> Iterator[int]:
    """Yield the offset at which each top-level block starts."""
    depth = 0
    events: Iterator[tuple[Any, Any]] = PARSER.events_with_range(data.decode())
    for event, where in events:
        if isinstance(event, dict):
            if "Start" in event:
                if not depth:
                    yield where["start"]
                depth += 1
            elif "End" in event:
                depth -= 1
