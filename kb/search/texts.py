"""What is searched of a note: its title, its fields, its body, and perhaps its source text."""

import os
from functools import partial
from typing import NamedTuple

from kb import lazy_re
from kb.errors import KbError
from kb.folding import composed, folded, spaced
from kb.vault import Note, Vault
from kb.vault.kept import Reads, Wording, read_file
from kb.vault.notes import SOURCE_FIELD

SUMMARY_FIELDS = ("summary", "description", "abstract", "statement")

_NOT_SEARCHED = ("title", "review", "history", "version", "number")
# Markup, and what is left of it. Each starts with a fixed character, which makes the search quick.
_HEADING_MARKS = lazy_re.compile(r"\n#+ ")
_DESTINATION = lazy_re.compile(r"\]\([^()\s]{1,500}\)")
_FENCED = lazy_re.compile(r"(?ms)^(```|~~~).*?(?:^\1[^\n]*|\Z)")
# A hyphen at the end of a line, as PDFium and typesetters write it.
_BROKEN_WORD = lazy_re.compile(r"\b(\w++)(?:\ufffe\s*|-\r?\n(?=[a-z]))(\w+)")


class Stretch(NamedTuple):
    """Some text without its markup, and the line at which it starts."""

    text: str
    line: int


class NoteText(NamedTuple):
    title: str
    fields: list[Stretch]  # its names come first
    body: Stretch  # without a heading that repeats the title
    written: str  # the whole file

    def all(self) -> list[str]:
        return [self.title, " · ".join(field.text for field in self.fields), self.body.text]

    def prose(self) -> Stretch:
        """Return the body with blank lines in place of its fenced code."""
        text = _FENCED.sub(lambda code: "\n" * code[0].count("\n"), self.body.text)
        return self.body._replace(text=text)


def text_of(vault: Vault, note: Note) -> tuple[NoteText, Reads]:
    file, reads = read_file(vault, note)
    parsed = note.parsed
    written = "" if note.traits.is_unreadable else file.decode("utf-8-sig", "replace")
    if "\r" in written:
        written = written.replace("\r\n", "\n").replace("\r", "\n")
    *above, body = written.split("\n", parsed.body_line - 1)
    body = body if len(above) == parsed.body_line - 1 else ""
    heading, _, rest = body.lstrip("\n").partition("\n")
    line = parsed.body_line
    if heading.startswith("# ") and note.repeats_title(heading[2:].strip()):
        body, line = rest, line + body.count("\n", 0, len(body) - len(rest))
    fields = [Stretch(plain(text), line) for text, line in _fields(note) if text]
    return NoteText(plain(note.title), fields, Stretch(plain(body), line), written), reads


def _fields(note: Note) -> list[tuple[str, int]]:
    fields = note.parsed.fields
    found = [(" · ".join((note.id, *note.other_names)), 1)]
    found += [
        (_scalars(f.value), f.line) for name, f in fields.items() if name not in _NOT_SEARCHED
    ]
    if history := fields.get("history"):
        remarks = [item.get("note") if isinstance(item, dict) else item for item in history.items]
        found.append((_scalars(remarks), history.line))
    return found


def _scalars(value: object) -> str:
    """Return all the scalars in a field's value as one text."""
    if isinstance(value, list | dict):
        return ", ".join(map(_scalars, value.values() if isinstance(value, dict) else value))
    return str(value or "")


def plain(markdown: str) -> str:
    """Return the text without the marks of headings and bold type, and links' destinations."""
    text = _HEADING_MARKS.sub("\n", f"\n{markdown}")[1:] if "#" in markdown else markdown
    return composed(_DESTINATION.sub("]", text).replace("**", "").replace("\0", ""))


def source_of(vault: Vault, note: Note) -> str | KbError:
    """Return the source text of a paper, with a form feed between its pages."""
    from kb.quotes.source_texts import source_words

    try:
        pages = composed(source_words(vault, note)).split("\f")
    except KbError as error:
        return error
    return "\f".join(map(_with_whole_words, pages))


def _with_whole_words(page: str) -> str:
    """Join each word that a line's end breaks. As the hyphen may be its own, add that form too."""
    hyphenated = ", ".join(map("-".join, _BROKEN_WORD.findall(page)))
    return _BROKEN_WORD.sub(r"\1\2", page) + f"\n\n{hyphenated}" if hyphenated else page


def wordings(vault: Vault, *, with_sources: bool = False) -> list[Wording]:
    """Return what to index: the notes, and then those that have source texts, with them."""
    own = Wording("words", partial(_indexed, vault, False))
    if not with_sources:
        return [own]
    stamps = {note: _stamp(vault, note) for note in papers_with_sources(vault)}
    return [own, Wording("words with sources", partial(_indexed, vault, True), stamps)]


def papers_with_sources(vault: Vault) -> list[Note]:
    return [note for note in vault.matching(field=SOURCE_FIELD) if note.source_name]


def _stamp(vault: Vault, note: Note) -> int:
    """Return a number that changes with the file of a note's source text."""
    from kb.quotes.source_texts import source_file
    from kb.vault.files import file_stat

    try:
        return hash(file_stat(os.stat(source_file(vault, note))))
    except (KbError, OSError):
        return 0


def _indexed(
    vault: Vault, with_source: bool, note: Note
) -> tuple[tuple[str, str, str] | None, Reads]:
    text, reads = text_of(vault, note)
    title, about, body = text.all()
    if with_source:
        if isinstance(source := source_of(vault, note), KbError):
            return None, reads  # so it is tried again at each search, which says why
        body = f"{body}\n{source}"
    return (spaced(folded(title)), spaced(folded(about)), spaced(folded(body))), reads
