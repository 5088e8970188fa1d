"""Every place where a note names a note or a file, and where each of them leads.

A move rewrites these and nothing else, and `safety.invariant` checks them on every write.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from msgspec import Struct

from kb.parse.destinations import split_destination
from kb.parse.records import Link, LinkStyle, ParsedNote, Span, is_quoted
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.citations import follow_value, reference_values
from kb.vault.names import Match
from kb.vault.notes import SOURCE_FIELD

_STRING_IN_RULE = re.compile(r"""(\bnote\(\s*)?["']+([^"']+)["']""")

NameTest = Callable[[str], bool]


class Form(Enum):
    """The way in which a reference is written, which decides how it is resolved."""

    PATH = auto()  # of a Markdown link, a reference definition or an HTML attribute
    WIKILINK = auto()
    CODE = auto()  # by itself in prose
    LABEL = auto()  # the code that a link's label shows
    CITEKEY = auto()
    VALUE = auto()  # of a reference field
    NAME_IN_RULE = auto()  # as in note("bread")
    ID_IN_RULE = auto()  # any other string in a rule, which counts only if it is an id
    SOURCE_TEXT = auto()
    FILE_NAME = auto()  # a value such as img/a.png, which counts only if there is such a file


class Reference(Struct, frozen=True, gc=False):
    """One place where a note names a note or a file."""

    form: Form
    span: Span
    written: str
    is_fixed: bool = False  # kb never rewrites it: it is quoted, or may be part of a longer name

    @property
    def position(self) -> tuple[int, int]:
        return self.span.line, self.span.column


def references_in(note: Note, vault: Vault, wanted: NameTest = bool) -> Iterator[Reference]:
    """Yield a note's references whose names pass `wanted`, and any fixed ones in its fields.

    Which references there are, and their order, depend on the note's text and kind alone.
    """
    parsed = note.parsed
    for link in parsed.links + parsed.other_links:
        if link.label_code and wanted(link.label_code):
            yield Reference(Form.LABEL, link, link.label_code)
        if link.target and wanted(link.target) and (found := _link_reference(link, note, vault)):
            yield found
    for text in parsed.definitions:
        if (parts := split_destination(text.text)) and parts[0] and wanted(parts[0]):
            yield Reference(Form.PATH, text, parts[0])
    for reference in _field_references(note):
        if reference.is_fixed or wanted(reference.written):
            yield reference


def bracketed_links(parsed: ParsedNote) -> list[Link]:
    """Return a note's Markdown links and wikilinks, in the body and in any field."""
    return [link for link in parsed.links + parsed.other_links if link.style <= LinkStyle.WIKI]


def _link_reference(link: Link, note: Note, vault: Vault) -> Reference | None:
    """Return the reference that a link's target makes, or None if it makes none itself."""
    match link.style:
        case LinkStyle.MARKDOWN if not link.definition:
            return Reference(Form.PATH, link, link.target)
        case LinkStyle.WIKI:
            return Reference(Form.WIKILINK, link, link.target)
        case LinkStyle.CITEKEY:
            return Reference(Form.CITEKEY, link, link.target, is_fixed=True)
        case LinkStyle.SPACED_CODE if not vault.config.spaced_codes:
            return None
        case LinkStyle.CODE | LinkStyle.SPACED_CODE:
            is_fixed = link.is_joined or is_quoted(link, note.parsed)
            return Reference(Form.CODE, link, link.target, is_fixed)
    return None


def _field_references(note: Note) -> Iterator[Reference]:
    """Yield the references in frontmatter values, source and file names, and promotion rules."""
    parsed, taken = note.parsed, set()
    if note.kind:
        for _, _, value, span in reference_values(note):
            if not isinstance(value, str) or value.startswith("[["):  # a wikilink is a link already
                continue
            taken.add((span.line, span.column))
            # A Markdown link, or a code in the status, is rewritten as the link or code that it is.
            is_in_status = bool(note.successor_in_status) and span == note.status_span
            yield Reference(Form.VALUE, span, value.strip(), value.startswith("[") or is_in_status)
    if note.source_name and "[[" not in parsed.text(SOURCE_FIELD):
        span = parsed.span(SOURCE_FIELD)
        taken.add((span.line, span.column))
        yield Reference(Form.SOURCE_TEXT, span, note.source_name)
    for text in parsed.file_names:
        if (text.line, text.column) not in taken:
            yield Reference(Form.FILE_NAME, text, text.text)
    if parsed.rules and (conditions := parsed.fields.get("promote_when")):
        for item, span in zip(conditions.items, conditions.spans, strict=True):
            rule = str(item.get("rule")) if isinstance(item, dict) else ""
            for call, name in _STRING_IN_RULE.findall(rule):
                yield Reference(Form.NAME_IN_RULE if call else Form.ID_IN_RULE, span, name)


def follow(form: Form, written: str, note: Note, vault: Vault) -> Match | None:
    """Return where a reference of that form, written in `note`, leads, or None if nowhere."""
    resolver, folder = vault.names, vault.config.link_folder(note.path)
    match form:
        case Form.PATH:
            match = resolver.markdown(written, folder)
            return None if match is None or match.is_unchecked else match
        case Form.WIKILINK:
            return resolver.wikilink(written, folder)
        case Form.CODE | Form.LABEL:
            is_code = re.split("[- ]", written)[0].upper() in vault.config.kinds
            return resolver.code(written) if is_code else None
        case Form.CITEKEY:
            cited = vault.names.with_citekey(written)
            return Match(cited.path, cited) if cited else None
        case Form.VALUE:
            return follow_value(resolver, written, folder)[0]
        case Form.NAME_IN_RULE:
            return resolver.name(written)
        case Form.ID_IN_RULE:
            return resolver.name(written) if vault.names.typed(written) else None
        case Form.SOURCE_TEXT:
            return resolver.wikilink(written, posixpath.dirname(note.path))
        case Form.FILE_NAME:  # `Node.js` is a word, even beside a note Node.js.md
            match = resolver.wikilink(written, folder)
            suffix = fold(posixpath.splitext(written)[1])
            return match if match and fold(match.path).endswith(suffix) else None
