"""Which lines of a note an embed, a library page or a backlink shows."""

import re

from kb.parse.markdown import plain_text, top_level_block_starts
from kb.parse.prose import CLAIM_HEADING, running_text
from kb.parse.records import Heading, LinkStyle
from kb.query.profile import Backlink, opening_words, sentence_around, stated_summary
from kb.site.publication import Publication
from kb.site.redaction import REDACTED
from kb.site.texts import heading_words, without_embeds
from kb.vault import Note
from kb.vault.anchors import anchors_of
from kb.wording import shorten

Lines = tuple[int, int]  # the first and the last

_NEAR_THE_TOP = 6  # lines
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) ")
_MARKUP = re.compile(r"[*_`\[<&\\~]")
_CUT_LINK = re.compile(r"\]\([^)]*…$|^…[^(]*\)")


def title_heading(note: Note) -> Heading | None:
    """Return the opening heading if it only repeats the title, with no link or footnote."""
    first = next(iter(note.parsed.headings), None)
    if first is None or first.level > 1 or first.line > note.parsed.body_line + _NEAR_THE_TOP:
        return None
    is_linked = any(
        link.line == first.line and link.style <= LinkStyle.WIKI for link in note.parsed.links
    )
    if note.repeats_title(first.text) and not is_linked and "[^" not in first.text:
        return first
    return None


def lines_named(note: Note, fragment: str, publication: Publication) -> Lines | None:
    """Return the lines of the section or block that a fragment names, or None if it names none.

    An empty fragment names the whole body.
    """
    anchors, texts = anchors_of(note, publication.vault), publication.texts
    if not fragment:
        return note.parsed.body_line, texts.length(note.path)
    id = anchors.id(fragment)
    if id:
        heading = next((h for h in note.parsed.headings if h.line == id.line), None)
    else:
        heading = anchors.heading(fragment)
    if heading:
        return _section(note, heading, publication)
    if id is None:
        return None
    first, body_line = id.line, note.parsed.body_line
    if id.column == 1:  # an id on a line of its own names the block above it
        above = "\n".join(texts.line(note.path, n) for n in range(body_line, id.line)).encode()
        return body_line + above.count(
            b"\n", 0, max(top_level_block_starts(above), default=0)
        ), id.line
    while texts.line(note.path, first - 1).strip()[:1] not in ("", "#"):
        if _LIST_ITEM.match(texts.line(note.path, first)):
            break
        first -= 1
    return first, id.line


def claim_lines(note: Note, publication: Publication) -> list[Lines]:
    """Return the range of lines under each heading such as Statement or Definition."""
    headings = (h for h in note.parsed.headings if CLAIM_HEADING.fullmatch(h.text))
    return [(heading.line + 1, _section(note, heading, publication)[1]) for heading in headings]


def claim_words(note: Note, publication: Publication) -> str:
    """Return a note's claim as plain text, without its checks or any link's destination."""
    lines = (
        publication.texts.line(note.path, number)
        for first, last in claim_lines(note, publication)
        for number in range(first, last + 1)
    )
    return heading_words(running_text("\n".join(lines)))


def _section(note: Note, heading: Heading, publication: Publication) -> Lines:
    """Return the lines of a heading's section, with the heading and any subsections."""
    later = (
        h.line - 1
        for h in note.parsed.headings
        if h.line > heading.line and h.level <= heading.level
    )
    return heading.line, next(later, publication.texts.length(note.path))


def summary(note: Note, publication: Publication) -> str:
    """Return a note's stated summary as plain text, or else its opening words."""
    stated = heading_words(stated_summary(note))
    return shorten(stated, 480) or opening_words([without_embeds(publication.texts.body(note))])


def context(backlink: Backlink, cited: Note, publication: Publication) -> str:
    """Return the sentence or the field that holds a backlink, as plain text."""
    parsed, line = backlink.source.parsed, backlink.span.line
    if line < parsed.body_line:
        return shorten(heading_words(parsed.text(parsed.field_at(line))), 480)
    sentence = sentence_around(backlink, publication.texts, without_embeds).replace(REDACTED, "")
    if "…" in sentence:
        sentence = _CUT_LINK.sub("…", sentence)
    if _MARKUP.search(sentence):
        sentence = " ".join(plain_text(sentence).split())
    is_slug = cited.kind and not cited.kind.numbered  # a link shows such a note's title
    return sentence.replace(cited.id, shorten(cited.title, 120)) if is_slug else sentence
