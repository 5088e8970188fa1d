"""Definitions, references and symbols."""

import re
from collections.abc import Iterator

from lsprotocol import types

from kb.lsp.document import Cursor, Document, View, contains, start_of
from kb.parse.records import TOP, Heading, Link, LinkStyle, Span, Text
from kb.vault import Citation, Note, Vault
from kb.vault.anchors import anchors_of
from kb.wording import shorten

_LABEL = re.compile(r"\[?\b([A-Z][0-9]{1,3})\b\]?|(?:\b[Ss]teps? )?\b([0-9]{1,3}\.[0-9]{1,3})\b")


def definition(document: Document, position: types.Position) -> types.Location | None:
    """Return the place of the note, heading, fact, step or file named under the cursor."""
    cursor, vault = document.cursor(position), document.vault
    if citation := document.citation_at(cursor):
        return document.location(citation.named.path, _place_named(citation, vault))
    if label := label_at(document, cursor):
        return document.location(document.note.path, label)
    folder = vault.config.link_folder(document.note.path)
    for link in document.note.parsed.links:
        if contains(link, cursor) and link.style in (LinkStyle.WIKI, LinkStyle.MARKDOWN):
            follow = vault.names.wikilink if link.style is LinkStyle.WIKI else vault.names.markdown
            if (match := follow(link.target, folder)) and (vault.root / match.path).is_file():
                return document.location(match.path, TOP)
    return None


def _place_named(citation: Citation, vault: Vault) -> Span:
    """Return the block or the heading that a citation points to, or else the top of its note."""
    if not isinstance(link := citation.span, Link):
        return TOP
    anchors = anchors_of(citation.named, vault)
    heading = anchors.heading(link.fragment)
    return anchors.id(link.fragment) or (start_of(heading.line) if heading else TOP)


def heading_named(citation: Citation, vault: Vault) -> Heading | None:
    """Return the heading that a citation links to, if it links to one."""
    link = citation.span
    if not isinstance(link, Link):
        return None
    return anchors_of(citation.named, vault).heading(link.fragment)


def label_at(document: Document, cursor: Cursor) -> Text | None:
    """Return the label of the proof's fact or step that is named under the cursor.

    If several steps have that number, return the last one above the cursor.
    """
    proof = document.note.parsed.proof
    if not proof:
        return None
    for match in _LABEL.finditer(document.line(cursor[0])):
        if match.start() < cursor[1] <= match.end() + 1:
            labels = [*proof.facts, *proof.steps]
            named = [label for label in labels if label.text == (match[1] or match[2])]
            above = [label for label in named if label.line <= cursor[0]]
            return above[-1] if above else next(iter(named), None)
    return None


def references(
    document: Document, position: types.Position, with_declaration: bool
) -> list[types.Location]:
    """Return the references to the fact, step, note or section under the cursor.

    Anywhere else, return the references to this note.
    """
    cursor, vault, note = document.cursor(position), document.vault, document.note
    citation = document.citation_at(cursor)
    if not citation and note.parsed.proof and (label := label_at(document, cursor)):
        steps = note.parsed.proof.steps
        uses = [use for step in steps for use in step.facts + step.steps if use.text == label.text]
        spans = [label, *uses] if with_declaration else uses
        return [document.location(note.path, span) for span in spans]
    subject, heading = (citation.named, None) if citation else (note, document.heading_at(cursor))
    section = heading if heading and heading.level > 1 else None
    citations = _citations_of(subject, vault)
    if section:
        found = [c for c in citations if heading_named(c, vault) is section]
    else:
        found = [c for c in citations if c.written_in is not subject]
    locations = [document.location(c.written_in.path, c.span) for c in found]
    if with_declaration:
        line = section.line if section else 1
        locations.insert(0, document.location(subject.path, start_of(line)))
    return locations


def _citations_of(note: Note, vault: Vault) -> Iterator[Citation]:
    """Yield every place that names the note. The far end of a converse edge may name it too."""
    citers = {edge.source for edge in vault.edges_to(note)}
    citers |= {note, *(edge.target for edge in vault.field_edges(note))}
    for other in sorted(citers, key=lambda citer: citer.path):
        written = vault.references(other).citations + vault.links(other).citations
        found = [citation for citation in written if citation.named is note]
        yield from sorted(found, key=lambda c: (c.span.line, c.span.column))


def document_symbols(document: Document) -> list[types.DocumentSymbol]:
    """Return the note's outline, with facts, steps and checks under their headings."""
    parsed = document.note.parsed
    leaf = 7  # a level below that of any heading
    entries = [(h.line, h.level, h.text, types.SymbolKind.String) for h in parsed.headings]
    entries += [
        (b.line, leaf, f"{b.role} {b.id}", types.SymbolKind.Function) for b in parsed.blocks
    ]
    if proof := parsed.proof:
        entries += [(f.line, leaf, f"[{f.text}]", types.SymbolKind.Constant) for f in proof.facts]
        entries += [(s.line, leaf, f"step {s.text}", types.SymbolKind.Number) for s in proof.steps]
    last = document.range(document.whole_line(document.sources.length(document.note.path))).end
    outline: list[types.DocumentSymbol] = []
    # The symbols that are still open, outermost first, each with its level and its children.
    enclosing: list[tuple[int, types.DocumentSymbol, list[types.DocumentSymbol]]] = []
    for line, level, name, kind in sorted(entries):
        own = document.range(document.whole_line(line))
        while enclosing and enclosing[-1][0] >= level:
            closed = enclosing.pop()[1]
            closed.range.end = max(own.start, closed.selection_range.end)
        children: list[types.DocumentSymbol] = []
        whole = types.Range(own.start, last)
        symbol = types.DocumentSymbol(name.strip() or "#", kind, whole, own, children=children)
        siblings = enclosing[-1][2] if enclosing else outline
        siblings.append(symbol)
        enclosing.append((level, symbol, children))
    return outline


def workspace_symbols(view: View, query: str) -> list[types.SymbolInformation]:
    """Return a symbol for each note whose names or title match the query."""
    return [
        types.SymbolInformation(
            name=shorten(f"{note.id}: {note.title}" if note.kind else note.title, 200),
            kind=types.SymbolKind.File,
            location=view.location(note.path, TOP),
            container_name=note.status if note.kind else note.path,
            tags=[types.SymbolTag.Deprecated] if note.retired else None,
        )
        for note in view.workspace.catalogue.find(query, view.vault.notes)
    ]
