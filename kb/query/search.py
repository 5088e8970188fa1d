"""Ranked full-text search, on the words in the vault's index."""

import contextlib
import re
import sqlite3
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from kb import lazy_re
from kb.errors import KbError
from kb.parse.records import FaultKind
from kb.vault import Note, Vault
from kb.vault.kept import TOKENIZER, Word, matching_notes
from kb.vault.reading import file_of

# A table in memory, which splits a query into words and finds the snippets of a few notes.
_SCRATCH = f"""
create virtual table words using fts5(title, about, body, {TOKENIZER});
create virtual table occurrences using fts5vocab(words, instance);
"""
_MOST_TERMS = 200
_NOT_SEARCHED = ("title", "review", "history", "version", "number")
_LONGEST_WEIGHED = 50_000  # characters of a note; SQLite marks matches in quadratic time
_PIECE = lazy_re.compile(r"(?s).{1,10000}\S{0,100}")

# Chinese and Japanese put no spaces between words, so each character is indexed as a word, and a
# query for several is a phrase.
_UNSPACED = lazy_re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_JOINT = "\u200b"
# SQLite folds the accents of Latin letters only.
_UNACCENTED = dict(zip("άέήίόύώϊϋΐΰΆΈΉΊΌΎΏёЁ", "αεηιουωιυιυΑΕΗΙΟΥΩеЕ", strict=True))
_ACCENTED = lazy_re.compile(f"[{''.join(_UNACCENTED)}]")
# Markup, and what is left of it. Each starts with a fixed character, which makes the search quick.
_MARKUP = (
    (re.compile(r"\n#+ "), "\n"),
    (re.compile(r"\]\([^()\s]{1,500}\)"), "]"),
)
_TERM = lazy_re.compile(r'["“”]([^"“”]*)["“”](\*?)|([^\s"“”]+)')
_OPEN, _CLOSE = "\x01", "\x02"


class Hit(NamedTuple):
    """A note that matches a query, with a snippet of the matching text."""

    note: Note
    parts: list[str]  # of the snippet; every second one is a match

    @property
    def snippet(self) -> str:
        return "".join(self.parts)


def search(
    vault: Vault,
    query: str,
    keep: Callable[[list[Note]], list[Note]] = list,
    limit: int | None = None,
) -> tuple[list[Hit], int]:
    """Return the best hits among the notes that `keep` passes, and how many there are in all."""
    if not (terms := _as_fts(query)):
        return [], 0
    with contextlib.closing(sqlite3.connect(":memory:")) as scratch:
        try:
            scratch.executescript(_SCRATCH)
        except sqlite3.Error as error:
            raise KbError(f"cannot search: {error}", "Python's SQLite must have FTS5") from None
        words = [word for term in terms for word in _words_of(scratch, term)]
        notes = keep(matching_notes(vault, _texts, " ".join(terms), list(dict.fromkeys(words))))
        return [_hit(scratch, vault, note, terms) for note in notes[:limit]], len(notes)


def _indexed(text: str) -> str:
    """Return text as the index holds it: normalised, without markup, and with CJK split up."""
    text = f"\n{text}"
    for pattern, rest in _MARKUP:
        text = pattern.sub(rest, text)
    for mark in "**", "\0", _OPEN, _CLOSE:
        text = text.replace(mark, "")
    text = text[1:]
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    text = _ACCENTED.sub(lambda letter: _UNACCENTED[letter[0]], text)
    return _UNSPACED.sub(rf"{_JOINT}\g<0>{_JOINT}", text)


def _as_fts(query: str) -> list[str]:
    """Return a query's terms for FTS5. Each is quoted, so none is read as FTS5's own syntax."""
    terms = []
    for phrase, star, word in _TERM.findall(query)[:_MOST_TERMS]:
        text = _indexed(phrase or word).replace('"', " ")
        if any(character.isalnum() for character in text):
            is_prefix = star or word.endswith("*")
            terms.append(f'"{text}"*' if is_prefix else f'"{text}"')
    return terms


def _fill(scratch: sqlite3.Connection, title: str, about: str, body: str) -> None:
    """Make these texts the only row of the scratch table."""
    scratch.rollback()
    scratch.execute("insert into words values (?, ?, ?)", (title, about, body))


def _words_of(scratch: sqlite3.Connection, term: str) -> list[Word]:
    """Return the words of one of a query's terms, as the index spells them."""
    _fill(scratch, "", "", term)
    texts = [text for (text,) in scratch.execute("select term from occurrences order by offset")]
    return [Word(text, term.endswith("*") and n == len(texts)) for n, text in enumerate(texts, 1)]


def _texts(note: Note, file: bytes) -> tuple[str, str, str]:
    """Return the three texts that are indexed for a note: its title, its fields and its body."""
    fields, history = note.parsed.fields, note.parsed.items("history")
    about = [
        note.id,
        *note.other_names,
        *(_words(fields[name].value) for name in fields if name not in _NOT_SEARCHED),
        *(_words(item.get("note") if isinstance(item, dict) else item) for item in history),
    ]
    is_readable = all(fault.kind is not FaultKind.UNREADABLE for fault in note.parsed.faults)
    text = file.decode("utf-8-sig", "replace") if is_readable else ""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n", note.parsed.body_line - 1)
    body = lines[-1].lstrip() if len(lines) == note.parsed.body_line else ""
    heading, _, rest = body.partition("\n")  # a snippet should not just repeat the title
    is_title = heading.startswith("# ") and note.repeats_title(heading[2:].strip())
    return (
        _indexed(note.title),
        _indexed(" · ".join(filter(None, about))),
        _indexed(rest if is_title else body),
    )


def _words(value: object) -> str:
    """Return all the scalars in a field's value as one text."""
    if isinstance(value, list | dict):
        return ", ".join(map(_words, value.values() if isinstance(value, dict) else value))
    return str(value or "")


def _hit(scratch: sqlite3.Connection, vault: Vault, note: Note, terms: list[str]) -> Hit:
    title, about, body = _texts(note, file_of(vault.root, vault.files, note))
    if len(about) + len(body) > _LONGEST_WEIGHED:
        text = _first_snippet(scratch, terms, (body, about, title))
    else:
        _fill(scratch, title, about, body)
        text = _best_snippet(scratch, " ".join(terms))
    return Hit(note, re.split(f"[{_OPEN}{_CLOSE}]", " ".join(text.replace(_JOINT, "").split())))


def _best_snippet(scratch: sqlite3.Connection, match: str) -> str:
    """Return a snippet from the body, else the fields, else the title.

    It is empty if the row does not match.
    """
    snippets = (f"snippet(words, {column}, '{_OPEN}', '{_CLOSE}', '…', 24)" for column in (2, 1, 0))
    query = f"select {', '.join(snippets)} from words where words match ?"
    found = scratch.execute(query, (match,)).fetchone() or [""]
    return str(next((snippet for snippet in found if _OPEN in snippet), found[0]))


def _first_snippet(scratch: sqlite3.Connection, terms: list[str], texts: tuple[str, ...]) -> str:
    """Return the best snippet in the first piece of a long note that holds any of the terms."""
    for piece in (found[0] for text in texts for found in _PIECE.finditer(text)):
        _fill(scratch, "", "", piece)
        if snippet := _best_snippet(scratch, " OR ".join(terms)):
            return snippet
    return ""
