"""Renaming the note or the heading under the cursor, and following a file that the editor moves."""

import posixpath
import re

from lsprotocol import types

from kb.api.move import move_files
from kb.edit.headings import heading_words, plan_heading_rename
from kb.edit.move.planning import renamed_path
from kb.edit.plan import Plan
from kb.edit.text import Source
from kb.errors import KbError
from kb.lsp.document import Cursor, Document, contains
from kb.parse.records import Heading, Link, Span
from kb.vault import Note
from kb.vault.anchors import anchors_of

_INTO_FRAGMENT = re.compile(r"(?:\[\[[^#|]*|\]\([^#]*)(#[^|]*)$")


def _rename_target(document: Document, cursor: Cursor) -> tuple[Note, Heading | None, Span]:
    """Return the note and the heading, if any, to rename, and the span that the editor marks.

    On a link that is its note, or its heading if the cursor is after the `#`. On a heading it is
    that heading, and anywhere else this note. Raise KbError on a link to anything else.
    """
    parsed, line = document.note.parsed, document.line(cursor[0])
    if citation := document.citation_at(cursor):
        span = citation.span
        if not isinstance(span, Link):
            return citation.named, None, span
        typed = _INTO_FRAGMENT.search(line, span.column - 1, cursor[1])
        if not typed:
            return citation.named, None, span
        fragment = "#".join(span.fragment.split("#")[: typed[1].count("#")])
        if heading := anchors_of(citation.named, document.vault).heading(fragment):
            return citation.named, heading, span
        raise KbError(f"#{fragment} names no heading, so kb cannot rename it")
    missing = [miss.span for miss in document.vault.references(document.note).misses]
    if any(contains(span, cursor) for span in (*parsed.links, *parsed.definitions, *missing)):
        raise KbError(
            "this link does not lead to a note", "to rename an attachment, move it in the editor"
        )
    is_underline = bool(line.strip()) and not line.strip("=- ")
    heading_line = cursor[0] - 1 if is_underline else cursor[0]
    heading = document.heading_at((heading_line, 1))
    return document.note, heading, document.whole_line(cursor[0])


def prepare_rename(document: Document, position: types.Position) -> types.PrepareRenamePlaceholder:
    """Return the range and the current name of what a rename at this position would change."""
    note, heading, span = _rename_target(document, document.cursor(position))
    if heading:
        line = document.sources.line(note.path, heading.line)
        name = heading_words(Heading(1, heading.level, heading.text), Source(line)).text
    else:
        name = note.id if note.kind else posixpath.basename(note.id)
    return types.PrepareRenamePlaceholder(document.range(span), name)


def plan_rename(document: Document, position: types.Position, name: str) -> Plan:
    """Return the plan that gives `name` to the note or the heading under the cursor."""
    note, heading, _ = _rename_target(document, document.cursor(position))
    if heading:
        return plan_heading_rename(document.vault, note, heading, name)
    path = renamed_path(document.vault, note, name.strip())
    return move_files(document.vault, {note.path: path}).plan
