"""Extraction of links and bare codes from a text's layout."""

import html
import re
import string
from collections.abc import Iterator

from kb import lazy_re
from kb.parse.citekeys import read_citekeys
from kb.parse.codes import NUMBER, PREFIX, is_in_address
from kb.parse.destinations import split_destination
from kb.parse.layout import Layout, RawLink
from kb.parse.markdown import PARSER
from kb.parse.masks import BRACKETED_HEADING
from kb.parse.positions import Locator, Position
from kb.parse.records import Link, LinkStyle, Text

_MARKDOWN = LinkStyle.MARKDOWN  # looking up an enum member is slow
_PLACEHOLDER = lazy_re.compile(r"\{\{|<%|^%.*%$|\$\{|\$FOAM_")
_WIKILINK = lazy_re.compile(r"(!?)\[\[([^\n]+)\]\]")
# A label that is a code, alone or before a title.
_LABEL_CODE = lazy_re.compile(rf"[*_`]*({PREFIX}-(?:{NUMBER}))[*_`]*(?:\]|$|:| [-–—] )".encode())
# `[L2](ii)` cites part (ii) of a fact.
_PART_OF_FACT = lazy_re.compile(rb"\[[A-Z][0-9]+\]\((?:[ivx]+|[a-z]|[0-9]+)\)")
# Finding the end of a prefix and then looking back is quicker than trying every word in capitals.
# So is a search for one letter, which is why every capital is first made an A.
_CAPITALS = bytes.maketrans(string.ascii_uppercase.encode(), b"A" * 26)
_AFTER_PREFIX = lazy_re.compile(
    rb"A(?:[-: ](?=[0-9]|tmp|[a-z-]{2,12}[./][A0-9])|[0-9]{1,9}-(?=[0-9t]))"
)
_PREFIX_BEFORE = lazy_re.compile(rb"(?<![A-Za-z0-9])(?:[A-Z][A-Z0-9]*-)*[A-Z][A-Z0-9]*\Z")
_CODE_TAIL = lazy_re.compile(rf"([- ])(?:{NUMBER})(?![A-Za-z0-9]|\.[0-9])".encode())
_OUTSIDE_TAIL = lazy_re.compile(rb"[-:][!#-+\--;=?-Z\\^-~]{1,200}")
_HTML_ADDRESS = lazy_re.compile(
    rb"""\s(?:href|src)\s*=\s*(["'])?((?(1)(?:(?!\1)[^<>\n])+|[^"'<>\s]+))(?(1)\1)""", re.IGNORECASE
)
# Comments and scripts are matched too, so that a tag within one is passed over.
_HTML_TAG = lazy_re.compile(
    rb"<!--.*?(?:-->|\Z)|(?<=<script>).*?(?:</script|\Z)"
    rb"""|(<[A-Za-z](?:[^<>"']|"[^"]{0,9999}"|'[^']{0,9999}')*+>)""",
    re.IGNORECASE | re.DOTALL,
)
_HEADING_IN_LINK = lazy_re.compile(BRACKETED_HEADING)
_NAME_AND_LABEL = lazy_re.compile(
    rf"([^|#]*(?:#{BRACKETED_HEADING})?[^|]*)\|?(.*)".encode(), re.DOTALL
)
_ENDS_A_WORD = lazy_re.compile(rb"[.,:;)]?(?:\s|\Z)")
# A code that is part of a longer name, or an end of a range such as LIT-1–3.
_CODE_CONTINUES = lazy_re.compile(
    r"[-_][a-z]|_[A-Z0-9]|/[0-9]|(?:[-–]|\.\.)(?:[0-9]|[A-Z][A-Z0-9]*-[0-9])"
)
_FOLLOWS_A_WORD = lazy_re.compile(r"(?:[a-z0-9][-_]|[0-9](?:–|\.\.))\Z")
_IN_URL = lazy_re.compile(rb"://[^\s]*\Z")


def read_links(layout: Layout, locator: Locator, definitions: dict[str, Text]) -> list[Link]:
    """Return every link into the vault: Markdown, wiki and HTML links, bare codes and citekeys."""
    links = [link for raw in layout.links if (link := _link(raw, layout, locator, definitions))]
    if layout.html:
        links += _html_links(layout, locator)
    links += _bare_codes(layout.plain, locator)
    if b"@" in layout.source:
        links += read_citekeys(_with_captions(layout), locator)
    return links


def _with_captions(layout: Layout) -> bytearray:
    """Return `layout.plain` with image captions restored, since Pandoc reads citations there."""
    plain, source = layout.plain.copy(), layout.source
    for link in layout.links:
        start, end = link.start + 2, source.rfind(b"](", link.start, link.end)
        if link.embed and end > 0 and b"`" not in source[start:end]:
            plain[start - 1 : end] = b" " + source[start:end]
    return plain


def _html_links(layout: Layout, locator: Locator) -> Iterator[Link]:
    """Yield a link for each local `href` or `src`. Its span is that of the attribute's value."""
    source = layout.source
    tags = (tag for part in layout.html for tag in _HTML_TAG.finditer(source, *part) if tag[1])
    for tag in tags:
        for match in _HTML_ADDRESS.finditer(source, *tag.span()):
            address = html.unescape(match[2].decode())
            parts = split_destination(address)
            if parts and any(parts) and "{" not in address and not _PLACEHOLDER.search(address):
                position = locator.locate(*match.span(2))
                yield Link(*position, _MARKDOWN, parts[0], fragment=parts[1], in_html=True)


def field_link(value: Text, field: str) -> Link | None:
    """Return the link if a frontmatter string is one wikilink and nothing else."""
    match = _WIKILINK.fullmatch(value.text.strip())
    if not match:
        return None
    name, label = _name_and_label(match[2].encode(errors="replace"))
    if b"]]" in label:
        return None
    position = value.line, value.column, value.end_line, value.end_column
    return _wikilink(position, name, label, bool(match[1]), field=field)


def _name_and_label(inside: bytes) -> tuple[str, bytes]:
    """Split the inside of a wikilink at its `|`. One in brackets in a heading does not count."""
    name, _, label = inside.partition(b"|")
    if b"[" in name and (parts := _NAME_AND_LABEL.fullmatch(inside)):
        name, label = parts[1], parts[2]
    return name.decode(), label


def _link(
    raw: RawLink, layout: Layout, locator: Locator, definitions: dict[str, Text]
) -> Link | None:
    """Convert a link that the parser found, or return None if it is not a link into the vault."""
    start, end, data, embed = raw.start, raw.end, raw.data, raw.embed
    source, kind, destination = layout.source, data["link_type"], data["dest_url"]
    if kind == "Email":
        return None
    if type(kind) is dict:  # a wikilink
        if source.startswith((b"(http:", b"(https:"), end):  # a footnote mark: [[1]](https://...)
            return None
        inside = source[start + (3 if embed else 2) : end - 2]  # after `![[` or `[[`
        definition = definitions.get(_label_key(inside.decode())) if definitions else None
        return _wikilink(locator.locate(start, end), *_name_and_label(inside), embed, definition)
    parts = split_destination(destination)
    if not parts or parts == ("", ""):
        return None
    if end - start < 16 and _PART_OF_FACT.fullmatch(source, start, end):
        return None
    if ("{" in destination or "%" in destination) and _PLACEHOLDER.search(destination):
        return None
    code = _LABEL_CODE.match(source, start + 1, end)
    line, column, end_line, end_column = locator.locate(start, end)  # quicker than unpacking below
    return Link(
        line,
        column,
        end_line,
        end_column,
        _MARKDOWN,
        parts[0],
        code[1].decode() if code else "",
        parts[1],
        "",
        embed,
        None if kind == "Inline" else definitions.get(_label_key(data["id"])),
    )


def _wikilink(
    position: Position,
    name: str,
    label: bytes,
    embed: bool,
    definition: Text | None = None,
    field: str = "",
) -> Link | None:
    """Build the link for `[[name|label]]`, or return None if `name` cannot be a link's target."""
    target, _, fragment = name.removesuffix("\\").partition("#")
    if "\n" in name or "]" in target or "[" in target:
        return None
    if "://" in target or _PLACEHOLDER.search(name):
        return None
    if ("[" in fragment or "]" in fragment) and not _HEADING_IN_LINK.fullmatch(fragment):
        return None
    target, fragment = target.strip(), fragment.strip()
    if (not target and not fragment) or target in ("TOC", "_TOC_"):  # a forge's table of contents
        return None
    code = _LABEL_CODE.match(label) if label else None
    label_code = code[1].decode() if code else ""
    return Link(*position, LinkStyle.WIKI, target, label_code, fragment, field, embed, definition)


def _label_key(label: str) -> str:
    """Normalise the label of a reference link, in which case and spacing do not matter."""
    return " ".join(label.casefold().split())


def read_definitions(layout: Layout, locator: Locator) -> dict[str, Text]:
    """Return the `[label]: destination` definitions by label, and erase them from `layout.plain`.

    They are erased because they are not prose.
    """
    found: dict[str, Text] = {}
    if b"]" not in layout.plain or b"]:" not in layout.plain:
        return found
    for label, definition in PARSER.reference_definitions(layout.masked.decode()).items():
        start, end = definition["span"]["start"], definition["span"]["end"]
        layout.plain[start:end] = b" " * (end - start)
        found[_label_key(label)] = Text(*locator.locate(start, end), definition["dest"])
    return found


def _bare_codes(plain: bytearray, locator: Locator) -> Iterator[Link]:
    """Yield a link for each code in prose, such as `LIT-251`, `LIT 251` or `ARXIV-2008.10150`."""
    position, shapes = 0, plain.translate(_CAPITALS)
    while hit := _AFTER_PREFIX.search(shapes, position):
        position = hit.end()
        mark = position - 1
        prefix = _PREFIX_BEFORE.search(plain, max(0, mark - 40), mark)
        if not prefix or _IN_URL.search(plain, max(0, mark - 300), mark):
            continue
        if b"-" not in prefix[0] and (tail := _CODE_TAIL.match(plain, mark)):
            style = LinkStyle.CODE if tail[1] == b"-" else LinkStyle.SPACED_CODE
            end = tail.end()
        elif tail := _OUTSIDE_TAIL.match(plain, mark):
            style, end = LinkStyle.OUTSIDE, mark + len(_without_punctuation(bytes(tail[0])))
        else:
            continue
        position = max(position, end)
        start = prefix.start()
        code, is_joined = plain[start:end].decode(), False
        stands_alone = plain[start - 1 : start] in b" \n" and _ENDS_A_WORD.match(plain, end)
        if style is not LinkStyle.OUTSIDE and not stands_alone:
            before = plain[max(0, start - 200) : start].decode(errors="ignore")
            after = plain[end : end + 200].decode(errors="ignore")
            if is_in_address(before, code, after):
                continue
            is_joined = bool(_CODE_CONTINUES.match(after) or _FOLLOWS_A_WORD.search(before[-3:]))
        yield Link(*locator.locate(start, end), style, code, is_joined=is_joined)


def _without_punctuation(tail: bytes) -> bytes:
    """Strip a sentence's closing punctuation from an identifier. A DOI keeps its own brackets."""
    tail = tail.rstrip(b".;:!?*_'")
    while tail.count(b")") > tail.count(b"(") and tail.endswith(b")"):
        tail = tail[:-1].rstrip(b".;:!?*_'")
    return tail
