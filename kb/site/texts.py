"""Notes' texts with their comments gone. The site reads notes in no other way."""

import os
import re

from kb.errors import KbError
from kb.parse.markdown import BLANK, lay_out, plain_text
from kb.parse.prose import all_comments
from kb.parse.records import Span
from kb.vault import Note, Vault
from kb.vault.files import stamp_of
from kb.vault.sources import Sources

GONE = BLANK.decode()  # stands for each character of a comment, so that positions still hold

_MAY_HIDE = re.compile(r"%%|<!--")
_EMBED = re.compile(r"!\[\[[^\[\]\n]*\]\]")


class ChangedMeanwhileError(KbError):
    """What was decided about a note may not hold for its new text."""


class PublicTexts(Sources):
    """A note's frontmatter is blank lines here."""

    FILES_KEPT = None  # a page quotes every note that cites it

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault.root)
        self._vault = vault

    def is_comment(self, note: Note, span: Span) -> bool:
        return self.line(note.path, span.line)[span.column - 1 : span.column] in (GONE, " ")

    def _read(self, path: str) -> list[str]:
        lines, first = super()._read(path), self._vault.by_path[path].parsed.body_line - 1
        if not lines or stamp_of(os.stat(self._root / path)) != self._vault.listing.notes[path]:
            raise ChangedMeanwhileError(f"{path} changed while kb was working", "run it again")
        return [""] * first + without_comments("\n".join(lines[first:])).split("\n")


def without_comments(markdown: str) -> str:
    if not _MAY_HIDE.search(markdown):
        return markdown
    data, parts, position = markdown.encode(errors="replace"), [], 0
    for start, end in sorted(all_comments(lay_out(data), data)):
        if end > position:
            hidden = data[max(start, position) : end].decode()
            # An HTML comment on lines of its own keeps two blocks apart, as a blank line does.
            is_block = (
                hidden.startswith("<") and data[start - 1 : start] + data[end : end + 1] == b"\n\n"
            )
            parts += [
                data[position:start].decode(),
                re.sub(r"[^\n]", " " if is_block else GONE, hidden),
            ]
            position = end
    return "".join([*parts, data[position:].decode()])


def without_embeds(markdown: str) -> str:
    """An embed's name is not among the words that a reader sees."""
    return _EMBED.sub("", markdown) if "![[" in markdown else markdown


def words_of(markdown: str) -> str:
    return " ".join(plain_text(without_embeds(without_comments(markdown))).split())
