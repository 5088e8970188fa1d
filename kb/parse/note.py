"""The parser's entry point, from a note's bytes or text to a `ParsedNote`. No input raises."""

import codecs
import hashlib
import re
from collections.abc import Iterator

from msgspec import msgpack

from kb import lazy_re
from kb.parse import limits
from kb.parse.blocks import read_blocks
from kb.parse.comments import find_unclosed
from kb.parse.directives import body_directives, frontmatter_directives
from kb.parse.entries import Entry
from kb.parse.field_links import read_field_links
from kb.parse.frontmatter import Frontmatter, split_frontmatter
from kb.parse.layout import Layout, LongRow
from kb.parse.links import read_definitions, read_links
from kb.parse.markdown import parse_layout
from kb.parse.misplaced import find_misplaced
from kb.parse.outline import (
    read_anchors,
    read_headings,
    read_status_line,
    read_tags,
    starts_with_title,
)
from kb.parse.positions import Locator
from kb.parse.proofs import read_proof
from kb.parse.prose import read_digests, read_prose
from kb.parse.quotations import read_quotations
from kb.parse.records import (
    REFERENCE_DIRECTIVE,
    Fault,
    FaultKind,
    Field,
    ParsedNote,
    Span,
    unreadable,
)

_CONFLICT_START = lazy_re.compile(rb"^<{7}(?: |$)", re.MULTILINE)
_SAVE_AS_UTF8 = "save it as UTF-8"


def parse_bytes(data: bytes, *, with_prose: bool = False) -> ParsedNote:
    """Parse a note's file. One that is too large or not UTF-8 gives only an `UNREADABLE` fault."""
    if len(data) > limits.NOTE_BYTES:
        message = f"the note is over the limit of {limits.NOTE_BYTES >> 20} MiB"
        return unreadable(message, "split it, or add it to `exclude` in kb.toml")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return unreadable("the note is UTF-16, not UTF-8", _SAVE_AS_UTF8)
    if b"\0" in data:
        return unreadable("the note holds NUL bytes: it is binary, or UTF-16", _SAVE_AS_UTF8)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        *lines, last = normalised(error.object[: error.start].decode()).split("\n")
        span = Span(len(lines) + 1, len(last) + 1, len(lines) + 1, len(last) + 2)
        message = f"the note is not UTF-8: it has the byte {error.object[error.start]:#04x}"
        return unreadable(message, _SAVE_AS_UTF8, span)
    return parse_text(text, with_prose=with_prose)


def normalised(text: str) -> str:
    """Return `text` with Unix line ends and no byte-order mark. Lines and columns stay the same."""
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parse_text(text: str, *, with_prose: bool = False) -> ParsedNote:
    """Parse a note's text. With `with_prose`, keep its prose even if it has no check."""
    frontmatter, body = split_frontmatter(normalised(text))
    data = body.encode()
    layout = parse_layout(data, body)
    first_line = frontmatter.source.count("\n") + 1
    locator = Locator(data, first_line)
    definitions = read_definitions(layout, locator)
    in_fields = read_field_links(frontmatter)
    links = [*in_fields.citing, *read_links(layout, locator, definitions)]
    headings, heading_ids = read_headings(layout, locator)
    blocks, block_faults = read_blocks(layout, locator)
    entries = frontmatter.entries
    key_lines = [entry.key.line for entry in entries.values()]
    faults = [*frontmatter.faults, *block_faults]
    has_frontmatter = bool(frontmatter.source)
    misplaced = None
    if not frontmatter.faults:
        misplaced = find_misplaced(layout, locator, has_frontmatter=has_frontmatter)
    if misplaced:
        faults.append(misplaced)
    if unclosed := find_unclosed(layout, data, locator):
        faults.append(unclosed)
    damaged = bool(frontmatter.faults or (misplaced and not has_frontmatter))
    if "<" in text and "<<<<<<<" in text:
        conflicts = list(_conflicts(frontmatter, layout, locator))
        faults = conflicts or faults
        damaged = damaged or bool(conflicts and (misplaced or unclosed))
    faults += [_long_row_fault(row, locator) for row in layout.long_rows]
    status_line = None if "status" in entries else read_status_line(layout, headings, locator)
    digests = read_digests(layout, headings, status_line, first_line)
    directives = (
        *frontmatter_directives(frontmatter.source, key_lines),
        *body_directives(layout, locator),
    )
    stated = [
        directive for directive in directives if directive.name.startswith(REFERENCE_DIRECTIVE)
    ]
    head = msgpack.encode((frontmatter.source, frontmatter.faults, damaged, status_line, stated))
    return ParsedNote(
        digest=_digest(head, data),
        head_digest=_digest(head),
        body_line=first_line + 1 if has_frontmatter else first_line,
        body_digest=digests.body,
        claim_digest=digests.claim,
        claimed_prose_digest=digests.claimed_prose,
        fields={name: _field(entry) for name, entry in entries.items()},
        packed_links=msgpack.encode(links) if links else b"",
        formula_digest=digests.long_formulas,
        headings=tuple(headings),
        starts_with_title=starts_with_title(layout),
        tags=tuple(read_tags(layout)),
        directives=directives,
        anchors=(*heading_ids, *read_anchors(layout, locator)),
        status_line=status_line,
        rules=tuple(rule for entry in entries.values() for rule in entry.rules),
        definitions=tuple(definitions.values()),
        other_links=tuple(in_fields.others),
        file_names=tuple(in_fields.file_names),
        proof=read_proof(layout, headings, locator),
        quotations=tuple(read_quotations(layout, locator)),
        faults=tuple(faults),
        damaged=damaged,
        blocks=tuple(blocks),
        prose=read_prose(layout, headings) if blocks or with_prose else None,
    )


def _digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()[:12]


def _field(entry: Entry) -> Field:
    key, spans = entry.key, tuple(entry.spans)
    return Field(
        key.line, key.column, key.end_line, key.end_column, entry.value, spans, entry.inner or None
    )


def _long_row_fault(row: LongRow, locator: Locator) -> Fault:
    return Fault(
        FaultKind.LONG_ROW,
        Span(*locator.locate(row.start, row.end)),
        f"this row has {row.cells} cells but the header has {row.columns}, "
        "so renderers drop the rest",
        "write a | inside a cell as \\|, even in code and links; in math, write \\vert",
    )


def _conflicts(frontmatter: Frontmatter, layout: Layout, locator: Locator) -> Iterator[Fault]:
    """Yield a fault for git's first conflict marker, unless a code block only shows it."""
    yaml = frontmatter.source.encode()
    if marker := _CONFLICT_START.search(yaml):
        locator = Locator(yaml, 1)
    elif b"\n>>>>>>>" in layout.source:
        shown = set(layout.code_blocks) - {(fence.start, fence.end) for fence in layout.fences}
        markers = _CONFLICT_START.finditer(layout.source)
        marker = next((m for m in markers if not any(a <= m.start() < b for a, b in shown)), None)
    if marker:
        span = Span(*locator.locate(marker.start(), marker.start() + 7))
        help = "keep the text that you want, and delete the marker lines"
        yield Fault(FaultKind.CONFLICT, span, "the note holds an unresolved merge conflict", help)
