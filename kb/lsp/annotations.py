"""What the editor shows beside a note's text: hovers, inlay hints and code lenses."""

from collections.abc import Iterator

from lsprotocol import types

from kb.edit.markup import as_text
from kb.evidence.store import assess
from kb.lsp.document import Document, start_of
from kb.lsp.navigation import heading_named, label_at
from kb.parse.markdown import plain_text
from kb.parse.records import Link, LinkStyle, Role
from kb.query.badges import own_badges
from kb.query.profile import opening_words, summary_of
from kb.vault import Citation
from kb.vault.relations import successors_of
from kb.wording import count, listing, shorten


def hover(document: Document, position: types.Position) -> types.Hover | None:
    """Return a summary of the note cited at the cursor, or the text of the fact or step named."""
    cursor = document.cursor(position)
    if citation := document.citation_at(cursor):
        text = "\n\n".join(filter(None, _card(document, citation)))
        return types.Hover(_markdown(text), document.range(citation.span))
    if (label := label_at(document, cursor)) and label.line != cursor[0]:
        lines = (document.line(number) for number in range(label.line, label.line + 20))
        paragraph = "\n".join(lines).partition("\n\n")[0]
        return types.Hover(_markdown(as_text(shorten(plain_text(paragraph), 600))))
    return None


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def _card(document: Document, citation: Citation) -> Iterator[str]:
    """Yield the paragraphs of a hover: the cited note's title, standing and summary.

    For a link to a heading, the section's opening words take the place of the summary.
    """

    def text(words: str) -> str:
        return as_text(shorten(words, 500), keep_codes=True)

    note, vault = citation.named, document.vault
    yield f"**{text(f'{note.id}: {note.title}' if note.kind else note.title)}**"
    standing = [badge.text for badge in own_badges(note, vault)]
    standing += assess(vault, note).caveats
    if successors := successors_of(vault, note):
        standing.append(f"see {listing(successor.id for successor in successors)}")
    yield text(" · ".join(standing))
    if heading := heading_named(citation, vault):
        body = document.sources.body(note).split("\n")
        section = body[heading.line - note.parsed.body_line + 1 :]
        yield text(f"§ {heading.text}: {opening_words(section)}")
    else:
        yield text(summary_of(note, document.sources))


def inlay_hints(document: Document, shown: types.Range) -> list[types.InlayHint]:
    """Return a hint with the note's title after each bare code, in prose or in a field."""
    hints = []
    for citation in document.citations():
        span, note = citation.span, citation.named
        is_bare = not isinstance(span, Link) or span.style is LinkStyle.CODE
        is_visible = shown.start.line < span.line <= shown.end.line + 1
        if is_bare and is_visible and note is not document.note:
            words = [shorten(note.stated_title, 48)]
            if note.retired:
                words.insert(0, f"[{note.status}]")
            if label := " ".join(words).strip():
                hints.append(types.InlayHint(document.range(span).end, label, padding_left=True))
    return hints


def code_lenses(document: Document) -> list[types.CodeLens]:
    """Return a lens that counts the note's backlinks, and one with each check's outcome.

    Outcomes are those of the stored evidence: the server runs no check.
    """
    note, vault = document.note, document.vault
    citations = vault.edges_to(note)
    resting = len({citation.source for citation in citations if citation.premise})
    top = [count(len({citation.source for citation in citations}), "backlink")]
    if resting:
        top.append(f"{resting:,} resting on it")
    top_line = note.parsed.headings[0].line if note.parsed.headings else 1
    lenses = {top_line: " · ".join(top)}
    assessment = assess(vault, note)
    results = assessment.results
    for block in note.parsed.blocks:
        if block.role is Role.SETUP:
            continue
        if (result := results.get(block.id)) is None:
            lenses[block.line] = f"not run yet: kb verify {note.id}"
        else:
            stale = f" · stale: {listing(assessment.changes)}" if assessment.changes else ""
            outcome = f"{'✓' if result.as_intended else '✗'} {result.outcome}{stale}"
            lenses[block.line] = " · ".join([outcome, *result.caveats])
    return [
        types.CodeLens(document.range(start_of(line)), types.Command(title, ""))
        for line, title in lenses.items()
    ]
