"""A note in the editor: positions in the editor's units, and what lies under the cursor."""

from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from kb.lsp.workspace import Workspace
from kb.parse.records import Heading, Span
from kb.vault import Citation, Note, Vault
from kb.vault.lines import FileLines

Cursor = tuple[int, int]  # a line and a column, as in a `Span`


@dataclass
class View:
    """A workspace at the moment of one request."""

    workspace: Workspace
    vault: Vault
    codec: PositionCodec

    @cached_property
    def sources(self) -> FileLines:
        return FileLines(self.vault.root, self.vault.files.unsaved)

    def position_in(self, path: str, line: int, column: int) -> types.Position:
        """Convert a line and a column, counted from 1, to a position in the editor's units."""
        before = self.sources.line(path, line)[: column - 1] if column > 1 else ""
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return types.Position(line - 1, units)

    def range_in(self, path: str, span: Span) -> types.Range:
        return types.Range(
            self.position_in(path, span.line, span.column),
            self.position_in(path, span.end_line, span.end_column),
        )

    def location(self, path: str, span: Span) -> types.Location:
        return types.Location(self.workspace.uri(path), self.range_in(path, span))


@dataclass
class Document(View):
    """A view of the workspace, with the note that a request is about."""

    note: Note

    def line(self, number: int) -> str:
        return self.sources.line(self.note.path, number)

    def range(self, span: Span) -> types.Range:
        return self.range_in(self.note.path, span)

    def whole_line(self, number: int) -> Span:
        return Span(number, 1, number, len(self.line(number)) + 1)

    def cursor(self, position: types.Position) -> Cursor:
        """Convert a position in the editor's units to a line and a column, counted from 1."""
        line = self.line(position.line + 1)
        within = types.Position(0, min(position.character, self.codec.client_num_units(line)))
        column = self.codec.position_from_client_units([line], within).character + 1
        return position.line + 1, column

    def citations(self) -> list[Citation]:
        """Return each citation that is written in this note, in a field or in the body."""
        return self.vault.references(self.note).citations + self.vault.links(self.note).citations

    def citation_at(self, cursor: Cursor) -> Citation | None:
        """Return the citation under the cursor. Of several, return the one that starts last."""
        found = [citation for citation in self.citations() if contains(citation.span, cursor)]
        return max(found, key=lambda c: (c.span.line, c.span.column), default=None)

    def heading_at(self, cursor: Cursor) -> Heading | None:
        return next((h for h in self.note.parsed.headings if h.line == cursor[0]), None)


def contains(span: Span, cursor: Cursor) -> bool:
    """Return whether the cursor is in the span, or at either end of it."""
    return (span.line, span.column) <= cursor <= (span.end_line, span.end_column)


def start_of(line: int) -> Span:
    """Return an empty span at the start of a line."""
    return Span(line, 1, line, 1)
