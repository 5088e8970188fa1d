"""Renaming the note or the heading under the cursor, and following a file that the editor moves."""

import posixpath
import re

from lsprotocol import types

from kb.api.move import move_files
from kb.edit.headings import plan_heading_rename, words_of
from kb.edit.move.planning import renamed_path
from kb.edit.plan import Plan
from kb.edit.text import Source
from kb.errors import KbError
from kb.lsp.document import Cursor, Document, holds
from kb.parse.records import Heading, Link, Span
from kb.vault import Note
from kb.vault.anchors import anchors_of

_INTO_FRAGMENT = re.compile(r"(?:\[\[[^#|]*|\]\([^#]*)(#[^|]*)$")


def _subject(document: Document, cursor: Cursor) -> tuple[Note, Heading | None, Span]:
    """On a link, its note, or its heading after the `#`. On a heading, that. Else this note."""
    parsed, line = document.note.parsed, document.line(cursor[0])
    if citation := document.citation_at(cursor):
        span = citation.span
        typed = (
            _INTO_FRAGMENT.search(line, span.column - 1, cursor[1])
            if isinstance(span, Link)
            else None
        )
        if not (typed and isinstance(span, Link)):
            return citation.named, None, span
        fragment = "#".join(span.fragment.split("#")[: typed[1].count("#")])
        if heading := anchors_of(citation.named, document.vault).heading(fragment):
            return citation.named, heading, span
        raise KbError(f"#{fragment} is no heading, so kb cannot rename it")
    missing = [miss.span for miss in document.vault.references(document.note).misses]
    if any(holds(span, cursor) for span in (*parsed.links, *parsed.definitions, *missing)):
        raise KbError("this names no note", "to rename an attachment, move it in the editor")
    is_underline = bool(line.strip()) and not line.strip("=- ")
    heading = document.heading_at((cursor[0] - is_underline, 1))
    return document.note, heading, document.whole_line(cursor[0])


def prepare_rename(document: Document, position: types.Position) -> types.PrepareRenamePlaceholder:
    note, heading, span = _subject(document, document.cursor(position))
    if heading:
        line = document.sources.line(note.path, heading.line)
        name = words_of(Heading(1, heading.level, heading.text), Source(line)).text
    else:
        name = note.id if note.kind else posixpath.basename(note.id)
    return types.PrepareRenamePlaceholder(document.range(span), name)


def plan_rename(document: Document, position: types.Position, name: str) -> Plan:
    note, heading, _ = _subject(document, document.cursor(position))
    if heading:
        return plan_heading_rename(document.vault, note, heading, name)
    path = renamed_path(document.vault, note, name.strip())
    return move_files(document.vault, {note.path: path}).plan
