"""Notes' texts with their comments blanked out. The site reads notes in no other way."""

import os
import re
from collections.abc import Container

from kb.errors import KbError
from kb.parse.markdown import plain_text
from kb.parse.records import Link, LinkStyle, Span
from kb.site.redaction import REDACTED, blank_comments
from kb.vault import Note, Vault
from kb.vault.files import file_stat
from kb.vault.lines import FileLines
from kb.vault.notes import CODE_NAME

_EMBED = re.compile(r"!\[\[[^\[\]\n]*\]\]")


class ChangedMeanwhileError(KbError):
    """A note changed after it was judged, so what was decided may not hold for its new text."""


class PublicTexts(FileLines):
    """The lines of each note as they may be published. Its frontmatter is blank lines here."""

    FILES_KEPT = None  # a page quotes every note that cites it

    def __init__(self, vault: Vault, withheld: Container[Note]) -> None:
        super().__init__(vault.root)
        self._vault, self._withheld = vault, withheld

    def is_comment(self, note: Note, span: Span) -> bool:
        """Return whether a span starts in a comment that has been blanked out."""
        return self.line(note.path, span.line)[span.column - 1 : span.column] in (REDACTED, " ")

    def _read(self, path: str) -> list[str]:
        """Return a note's redacted lines. Raise ChangedMeanwhileError if its file has changed."""
        lines, first = super()._read(path), self._vault.at(path).parsed.body_line - 1
        if not lines or file_stat(os.stat(self._root / path)) != self._vault.files.notes[path]:
            raise ChangedMeanwhileError(f"{path} changed while kb was working", "run it again")
        lines = [""] * first + blank_comments("\n".join(lines[first:])).split("\n")
        for citation in self._vault.links(self._vault.at(path)).citations:
            link = citation.span
            if citation.target in self._withheld and type(link) is Link and link.line > first:
                lines[link.line - 1] = _with_short_name(lines[link.line - 1], link, citation.target)
        return lines


def _with_short_name(line: str, link: Link, withheld: Note) -> str:
    """Blank out the folder, and any title after the code, in a wikilink to a withheld note.

    A move or a fix may have put that private folder or title into the link.
    """
    start = line.find(link.target, link.column - 1) if link.style is LinkStyle.WIKI else -1
    if start < 0:
        return line
    folder, slash, name = link.target.rpartition("/")
    code = CODE_NAME.fullmatch(name) if withheld.kind else None
    shown = REDACTED * len(folder + slash) + (name[: code.end(2)] if code else name)
    if shown == link.target:
        return line
    return line[:start] + shown.ljust(len(link.target), REDACTED) + line[start + len(link.target) :]


def without_embeds(markdown: str) -> str:
    """Remove each `![[embed]]`, since its name is not among the words that a reader sees."""
    return _EMBED.sub("", markdown) if "![[" in markdown else markdown


def heading_words(markdown: str) -> str:
    """Return Markdown as one line of plain text, without embeds."""
    return " ".join(plain_text(without_embeds(markdown)).split())
