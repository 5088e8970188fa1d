"""Definitions, references and symbols."""

import re
from collections.abc import Iterator

from lsprotocol import types

from kb.lsp.document import Cursor, Document, View, holds, start_of
from kb.parse.records import TOP, Heading, Link, LinkStyle, Span, Text
from kb.vault import Citation, Note, Vault
from kb.vault.anchors import anchors_of
from kb.wording import shorten

_LABEL = re.compile(r"\[?\b([A-Z][0-9]{1,3})\b\]?|(?:\b[Ss]teps? )?\b([0-9]{1,3}\.[0-9]{1,3})\b")


def definition(document: Document, position: types.Position) -> types.Location | None:
    cursor, vault = document.cursor(position), document.vault
    if citation := document.citation_at(cursor):
        return document.location(citation.named.path, _place_named(citation, vault))
    if label := label_at(document, cursor):
        return document.location(document.note.path, label)
    folder = vault.config.link_folder(document.note.path)
    for link in document.note.parsed.links:
        if holds(link, cursor) and link.style in (LinkStyle.WIKI, LinkStyle.MARKDOWN):
            follow = vault.names.wikilink if link.style is LinkStyle.WIKI else vault.names.markdown
            if (match := follow(link.target, folder)) and (vault.root / match.path).is_file():
                return document.location(match.path, TOP)
    return None


def _place_named(citation: Citation, vault: Vault) -> Span:
    if not isinstance(link := citation.span, Link):
        return TOP
    anchors = anchors_of(citation.named, vault)
    heading = anchors.heading(link.fragment)
    return anchors.id(link.fragment) or (start_of(heading.line) if heading else TOP)


def heading_named(citation: Citation, vault: Vault) -> Heading | None:
    link = citation.span
    return (
        anchors_of(citation.named, vault).heading(link.fragment) if isinstance(link, Link) else None
    )


def label_at(document: Document, cursor: Cursor) -> Text | None:
    """The fact or the step that the cursor names. Of steps with one number, the last above it."""
    proof = document.note.parsed.proof
    for match in _LABEL.finditer(document.line(cursor[0])) if proof else ():
        if proof and match.start() < cursor[1] <= match.end() + 1:
            labels = [*proof.facts, *proof.steps]
            named = [label for label in labels if label.text == (match[1] or match[2])]
            above = [label for label in named if label.line <= cursor[0]]
            return above[-1] if above else next(iter(named), None)
    return None


def references(
    document: Document, position: types.Position, with_declaration: bool
) -> list[types.Location]:
    """To the fact, step, note or section under the cursor; elsewhere, to this note."""
    cursor, vault, note = document.cursor(position), document.vault, document.note
    citation = document.citation_at(cursor)
    if not citation and note.parsed.proof and (label := label_at(document, cursor)):
        steps = note.parsed.proof.steps
        uses = [use for step in steps for use in step.facts + step.steps if use.text == label.text]
        return [document.location(note.path, span) for span in [label] * with_declaration + uses]
    subject, heading = (citation.named, None) if citation else (note, document.heading_at(cursor))
    section = heading if heading and heading.level > 1 else None
    own = document.location(subject.path, start_of(section.line if section else 1))
    return [own] * with_declaration + [
        document.location(found.written_in.path, found.span)
        for found in _citations_of(subject, vault)
        if (heading_named(found, vault) is section if section else found.written_in is not subject)
    ]


def _citations_of(note: Note, vault: Vault) -> Iterator[Citation]:
    """Yield every place that names the note. The far end of a converse edge may name it too."""
    citers = {edge.source for edge in vault.edges_to(note)}
    citers |= {note, *(edge.target for edge in vault.field_edges(note))}
    for other in sorted(citers, key=lambda citer: citer.path):
        written = vault.references(other).citations + vault.links(other).citations
        found = [citation for citation in written if citation.named is note]
        yield from sorted(found, key=lambda c: (c.span.line, c.span.column))


def document_symbols(document: Document) -> list[types.DocumentSymbol]:
    """The outline, with facts, steps and checks under their headings."""
    parsed, leaf = document.note.parsed, 7
    entries = [(h.line, h.level, h.text, types.SymbolKind.String) for h in parsed.headings]
    entries += [
        (b.line, leaf, f"{b.role} {b.id}", types.SymbolKind.Function) for b in parsed.blocks
    ]
    if proof := parsed.proof:
        entries += [(f.line, leaf, f"[{f.text}]", types.SymbolKind.Constant) for f in proof.facts]
        entries += [(s.line, leaf, f"step {s.text}", types.SymbolKind.Number) for s in proof.steps]
    last = document.range(document.whole_line(document.sources.length(document.note.path))).end
    outline: list[types.DocumentSymbol] = []
    around: list[tuple[int, types.DocumentSymbol, list[types.DocumentSymbol]]] = []
    for line, level, name, kind in sorted(entries):
        own = document.range(document.whole_line(line))
        while around and around[-1][0] >= level:
            closed = around.pop()[1]
            closed.range.end = max(own.start, closed.selection_range.end)
        children: list[types.DocumentSymbol] = []
        whole = types.Range(own.start, last)
        symbol = types.DocumentSymbol(name.strip() or "#", kind, whole, own, children=children)
        (around[-1][2] if around else outline).append(symbol)
        around.append((level, symbol, children))
    return outline


def workspace_symbols(view: View, query: str) -> list[types.SymbolInformation]:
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
