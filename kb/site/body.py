"""A note's Markdown as HTML.

What the indexer found (links, codes, math, anchors, facts, steps) is swapped for tokens at its very
positions, so markdown-it-py never has to recognise a citation or a formula a second time.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from markupsafe import Markup, escape

from kb.edit.headings import heading_words
from kb.edit.text import Edit, Source
from kb.parse.layout import Formula
from kb.parse.markdown import parse_layout
from kb.parse.note import parse_text
from kb.parse.records import Block, Link, LinkStyle, ParsedNote
from kb.site import markdown
from kb.site.code import highlighted
from kb.site.excerpts import Lines, lines_named, title_heading
from kb.site.formulas import formula, with_math
from kb.site.fragments import Fragments, unreserved
from kb.site.links import Links, Tags, heading_ids, outside
from kb.site.publication import Publication
from kb.site.redaction import REDACTED
from kb.site.references import References, has_code
from kb.site.steps import proof_marks
from kb.vault import Note

DEEPEST_EMBED = 3

_HEADING_ANCHOR = '<a class="anchor" id="{id}" href="#{id}" aria-label="Link to this section"></a>'
_MOST_EMBEDS = 300  # on one page, since each may embed as many again
_PLAIN_WORDS = re.compile(r"(?:[^\W_]|[ ,;'’?—–]|[.:](?= |$)|(?<=[a-z])-)*")
_ONLY_A_COMMENT = re.compile(rf"(?m)^[ \t>]*{REDACTED}[ \t{REDACTED}]*$\n?")


@dataclass
class Page:
    """The state that is shared by all the texts rendered on one page."""

    publication: Publication
    references: References
    show_block: Callable[[Block], str] | None = None  # for the checks of the page's own note
    embedding: list[tuple[Note, Lines]] = field(default_factory=list)  # outermost first
    embeds: int = 0  # how many excerpts have been rendered so far

    def excerpt(self, note: Note, lines: Lines) -> Markup:
        """Render some lines of a note as an embed in this page."""
        self.embeds += 1
        self.embedding.append((note, lines))
        html = Renderer(self, note).body(lines)
        self.embedding.pop()
        return html


class Renderer:
    """A renderer of one note's Markdown, as the page's main note or as an embed."""

    def __init__(self, page: Page, note: Note) -> None:
        self._page, self._note, self._vault = page, note, page.publication.vault
        self._is_main_note = not page.embedding  # an embedded note adds no ids to the page
        self._blocks = list(note.parsed.blocks) if self._is_main_note else []
        self._texts = page.publication.texts
        self.links = Links(page.publication, page.references, note)
        self.fragments = Fragments()

    def body(self, lines: Lines | None = None) -> Markup:
        """Return the note's body as HTML, or only the given lines of it."""
        parsed = self._note.parsed
        source = Source(unreserved("\n" * (parsed.body_line - 1) + self._texts.body(self._note)))
        marks = [
            *self._link_marks(parsed, source),
            *self._anchor_marks(source),
            *_layout_marks(source.text),
        ]
        first, last = lines or (parsed.body_line, self._texts.length(self._note.path))
        text = self._with_tokens(source, marks, source.offset(first), source.offset(last + 1))
        if lines:  # a link here may be defined elsewhere in the note
            text += "".join(
                f"\n\n{source.text[slice(*source.range(d))]}" for d in parsed.definitions
            )
        return self._html(text)

    def inline(self, text: str) -> Markup:
        """Return a field's text as inline HTML, with links to what the note cites."""
        text = " ".join(text.split())
        if _PLAIN_WORDS.fullmatch(text):
            return escape(text)
        # After a first word, nothing can be taken for a heading or a list.
        source = Source(f"x {unreserved(text)}")
        marks = [*self._link_marks(parse_text(source.text), source), *_layout_marks(source.text)]
        html = str(self._html(self._with_tokens(source, marks, 0, len(source.text))))
        return Markup(html.strip().removeprefix("<p>x").removesuffix("</p>").strip())

    def _html(self, text: str) -> Markup:
        """Render Markdown that holds tokens to sanitised HTML, without its redacted parts."""
        if REDACTED in text:
            text = _ONLY_A_COMMENT.sub("", text).replace(REDACTED, "")
        prefix = None if self._is_main_note else str(self._page.embeds)
        html = markdown.render(text, self, footnote_prefix=prefix)
        return Markup(self.fragments.finish(html, self.links.in_html))

    def _with_tokens(self, source: Source, marks: list["Mark"], position: int, end: int) -> str:
        """Return the text from `position` to `end`, with a token in place of each mark.

        Of two marks that overlap, the earlier wins, or the wider if they start together.
        """
        parts = []
        for start, stop, html in sorted(marks, key=lambda mark: (mark[0], -mark[1])):
            if (
                position <= start
                and stop <= end
                and not source.text.startswith(REDACTED, start, stop)
            ):
                made = html() if callable(html) else html
                token = self.fragments.token(made, source.text[start:stop].replace(REDACTED, ""))
                parts += [source.text[position:start], token if made else ""]
                position = stop
        return "".join([*parts, source.text[position:end]])

    def _link_marks(self, parsed: ParsedNote, source: Source) -> Iterator["Mark"]:
        """Yield the marks for wikilinks and bare ids. Markdown links are left to the parser."""
        for link in parsed.links:
            if link.style is LinkStyle.MARKDOWN or link.line < parsed.body_line:
                continue
            start, end = source.range(link)
            target = self.links.targets.get((link.style, link.target))
            url = None if target else self._vault.names.outside(link.target)
            tags = outside(url[1]) if url else self.links.to(target, link.fragment)
            if link.style is LinkStyle.WIKI:
                yield from self._wikilink_marks(link, source.text[start:end], start, tags)
            elif url or (target and target is not self._note):
                yield start, end, str(escape(source.text[start:end])).join(tags)

    def _wikilink_marks(self, link: Link, written: str, start: int, tags: Tags) -> Iterator["Mark"]:
        """Yield the marks for one wikilink or embed, whose source text is `written`."""
        target, end = self.links.targets.get((link.style, link.target)), start + len(written)
        label = written[:-2].partition(f"#{link.fragment}" if "|" in link.fragment else "[[")[2]
        label = label.partition("|")[2]
        if link.embed and isinstance(target, Note):
            yield start, end, lambda: self._embed(target, link.fragment)
        elif link.embed and link in self.links.missing:
            yield start, end, f'<span class="absent">Missing: {escape(link.target)}</span>'
        elif link.embed:
            path = target if isinstance(target, str) else None
            yield start, end, self.links.media(path, label.replace(REDACTED, ""), link.fragment)
        elif label.strip():
            yield from ((start, end - 2 - len(label), tags[0]), (end - 2, end, tags[1]))
        else:
            name = link.target
            if isinstance(target, Note) and target.kind and not has_code(target):
                name = target.title  # reads better than a slug
            if REDACTED in written:  # a part of the name is private
                name = written[2:-2].partition("#")[0].replace(REDACTED, "")
            words = " › ".join(filter(None, (name, *link.fragment.split("#"))))
            yield start, end, str(with_math(words)).join(tags)

    def _anchor_marks(self, source: Source) -> Iterator["Mark"]:
        """Yield the marks for headings, block ids and the labels of a proof."""
        note, parsed = self._note, self._note.parsed
        title = title_heading(note)
        own_ids = {a.line: a.text for a in parsed.anchors if a.column == a.end_column}
        for heading, id in heading_ids(note, self._vault).items():
            html = ""
            if self._is_main_note:
                if heading.line in own_ids:
                    html = f'<span id="{escape(own_ids[heading.line])}"></span>'
                html += _HEADING_ANCHOR.format(id=escape(id))
            words = heading_words(heading, source)
            if heading is title:  # the page shows it, above the properties
                start, end = source.offset(heading.line), source.line_end(words.end)
                underline = re.compile(r"\n=+[ \t]*(?=\n|$)").match(source.text, end)
                if underline:
                    end = underline.end()
                yield start, end, f'<div class="top">{html}</div>' if html else ""
            else:
                yield words.end, source.line_end(words.end), html
        for anchor in parsed.anchors:
            start, end = source.range(anchor)
            if source.text.startswith(("^", "{"), start, end):
                html = f'<span id="{escape(anchor.text)}"></span>' if self._is_main_note else ""
                yield start, end, html
        if parsed.proof and self._is_main_note:
            yield from proof_marks(parsed.proof, source)

    def _embed(self, note: Note, fragment: str) -> str:
        """Return an embedded note or section as HTML.

        Return only a link if the fragment names nothing, or the embed is circular, too deep or one
        too many.
        """
        page, link = self._page, self._page.references.named(note)
        lines = lines_named(note, fragment, page.publication)
        is_circular = (note, lines) in page.embedding or (note is self._note and not fragment)
        if (
            not lines
            or is_circular
            or len(page.embedding) >= DEEPEST_EMBED
            or page.embeds >= _MOST_EMBEDS
        ):
            return str(link)
        excerpt = page.excerpt(note, lines)
        return f'<aside class="embed"><p class="origin">{link}</p>{excerpt}</aside>'

    def link(self, destination: str, title: str) -> Tags:
        return self.links.to_destination(destination, title)

    def image(self, destination: str, label: str, *, in_link: bool) -> str:
        return self.links.image(destination, label, self._embed, in_link=in_link)

    def fence(self, info: str, code: str) -> str:
        """Return a fenced block as HTML: a check with its result, a formula, or code."""
        block = next(
            (b for b in self._blocks if b.code == code and b.id in info and " " in info), None
        )
        if block and self._page.show_block:
            self._blocks.remove(block)
            return self._page.show_block(block)
        if info.strip() == "math":
            return formula(code, display=True)
        return highlighted(code, info.strip().partition(" ")[0])


# The start and end of some text, and the HTML that replaces it, or a function that makes the HTML.
Mark = Edit | tuple[int, int, str | Callable[[], str]]


def _layout_marks(text: str) -> Iterator[Mark]:
    """Yield a mark for each formula, and for each `|` that would cut words off a table row."""
    if not ("$" in text or "\\" in text or "|" in text):
        return
    data = text.encode()
    layout = parse_layout(data, text)
    found: list[Mark] = [(bar, bar + 1, "|") for bar in layout.text_bars]
    found += [(each.start, each.end, partial(_typeset, each)) for each in layout.formulas]
    offset = characters = 0
    for start, end, html in sorted(found, key=lambda mark: mark[0]):
        characters += len(data[offset:start].decode())
        offset = start
        yield characters, characters + len(data[start:end].decode()), html


def _typeset(found: Formula) -> str:
    return formula(found.latex.replace(REDACTED, "").strip().strip("`"), display=found.display)
