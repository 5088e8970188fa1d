"""Ranked full-text search, on an SQLite FTS5 index in the cache."""

import contextlib
import re
import sqlite3
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.parse.records import FaultKind
from kb.vault import Note, Vault
from kb.vault.cache import cache_file, is_settled, mark_as_used
from kb.vault.ids import other_names
from kb.vault.lines import FileLines

_SCHEMA = """
create table if not exists files (id integer primary key, path text unique, stat text);
create virtual table if not exists words
    using fts5(title, about, body, tokenize = "unicode61 remove_diacritics 2");
"""
_INDEX_VERSION = 3
_RANK = "bm25(words, 10, 4, 1)"
_MOST_TERMS = 200
_NOT_SEARCHED = ("title", "review", "history", "version", "number")
_LONGEST_WEIGHED = 50_000  # bytes of a note; SQLite marks matches in quadratic time
_PIECE = re.compile(r"(?s).{1,10000}\S{0,100}")

# Chinese and Japanese put no spaces between words, so each character is indexed as a word, and a
# query for several is a phrase.
_UNSPACED = re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_JOINT = "\u200b"
# SQLite folds the accents of Latin letters only.
_GREEK_ACCENTS = str.maketrans("άέήίόύώϊϋΐΰΆΈΉΊΌΎΏёЁ", "αεηιουωιυιυΑΕΗΙΟΥΩеЕ")
_NOT_WORDS = re.compile(r"(?m)^#+ |\*\*|(?<=\])\([^()\s]{1,500}\)|[\x00-\x08]")
_TERM = re.compile(r'["“”]([^"“”]*)["“”](\*?)|([^\s"“”]+)')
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
    file = cache_file(vault.root, f"search{_INDEX_VERSION}.sqlite")
    mark_as_used(file)
    # An index that is damaged is made anew; where none can be kept, one in memory will do.
    for place in file, file, ":memory:":
        try:
            if isinstance(place, Path):
                place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with contextlib.closing(
                sqlite3.connect(place, timeout=300, isolation_level=None)
            ) as database:
                _update(database, vault)
                return _hits(database, vault, terms, keep, limit)
        except (sqlite3.Error, OSError, KeyError) as error:
            failure = error
            with contextlib.suppress(OSError):
                file.unlink()
    raise KbError(f"cannot search: {failure}", "Python's SQLite must have FTS5")


def _indexed(text: str) -> str:
    """Return text as the index holds it: normalised, without markup, and with CJK split up."""
    text = _NOT_WORDS.sub("", text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    return _UNSPACED.sub(rf"{_JOINT}\g<0>{_JOINT}", text.translate(_GREEK_ACCENTS))


def _as_fts(query: str) -> list[str]:
    """Return a query's terms for FTS5. Each is quoted, so none is read as FTS5's own syntax."""
    terms = []
    for phrase, star, word in _TERM.findall(query)[:_MOST_TERMS]:
        text = _indexed(phrase or word).replace('"', " ")
        if any(character.isalnum() for character in text):
            is_prefix = star or word.endswith("*")
            terms.append(f'"{text}"*' if is_prefix else f'"{text}"')
    return terms


def _update(database: sqlite3.Connection, vault: Vault) -> None:
    """Bring the index up to date with the notes that were added, changed or deleted."""
    wanted = {path: repr((stat, vault.at(path).id)) for path, stat in vault.files.notes.items()}
    database.executescript(_SCHEMA)
    if dict(database.execute("select path, stat from files")) == wanted:
        return
    database.execute("begin immediate")
    for id, path, stat in database.execute("select * from files").fetchall():
        if wanted.get(path) == stat:
            del wanted[path]
        else:
            database.execute("delete from words where rowid = ?", (id,))
            database.execute("delete from files where id = ?", (id,))
    sources = FileLines(vault.root)
    for path, stat in wanted.items():
        trusted = stat if is_settled(vault.files.notes[path], vault.files.time) else ""
        id = database.execute(
            "insert into files (path, stat) values (?, ?)", (path, trusted)
        ).lastrowid
        database.execute(
            "insert into words (rowid, title, about, body) values (?, ?, ?, ?)",
            (id, *map(_indexed, _columns(vault.at(path), sources))),
        )
    database.execute("commit")


def _columns(note: Note, sources: FileLines) -> tuple[str, str, str]:
    """Return the three texts that are indexed for a note: its title, its fields and its body."""
    fields, history = note.parsed.fields, note.parsed.items("history")
    about = [
        note.id,
        *other_names(note),
        *(_words(fields[name].value) for name in fields if name not in _NOT_SEARCHED),
        *(_words(item.get("note") if isinstance(item, dict) else item) for item in history),
    ]
    is_readable = all(fault.kind is not FaultKind.UNREADABLE for fault in note.parsed.faults)
    body = sources.body(note).lstrip() if is_readable else ""
    heading, _, rest = body.partition("\n")  # a snippet should not just repeat the title
    is_title = heading.startswith("# ") and note.repeats_title(heading[2:].strip())
    return note.title, " · ".join(filter(None, about)), rest if is_title else body


def _words(value: object) -> str:
    """Return all the scalars in a field's value as one text."""
    if isinstance(value, list | dict):
        return ", ".join(map(_words, value.values() if isinstance(value, dict) else value))
    return str(value or "")


def _hits(
    database: sqlite3.Connection,
    vault: Vault,
    terms: list[str],
    keep: Callable[[list[Note]], list[Note]],
    limit: int | None,
) -> tuple[list[Hit], int]:
    match = " ".join(terms)
    rows = database.execute(
        "select path, id from words join files on id = words.rowid "
        f"where words match ? order by {_RANK}, path",
        (match,),
    )
    ids = {vault.at(path): id for path, id in rows if path in vault}
    notes, hits = keep(list(ids)), []
    for note in notes[:limit]:
        if vault.files.notes[note.path][0] > _LONGEST_WEIGHED:
            text = _first_snippet(database, terms, ids[note])
        else:
            text = _best_snippet(database, match, ids[note])
        hits.append(
            Hit(note, re.split(f"[{_OPEN}{_CLOSE}]", " ".join(text.replace(_JOINT, "").split())))
        )
    return hits, len(notes)


def _best_snippet(database: sqlite3.Connection, match: str, id: int | None) -> str:
    """Return a snippet from the body, else the fields, else the title.

    It is empty if the row does not match.
    """
    snippets = (f"snippet(words, {column}, '{_OPEN}', '{_CLOSE}', '…', 24)" for column in (2, 1, 0))
    found = database.execute(
        f"select {', '.join(snippets)} from words where words match ? and rowid = ?", (match, id)
    ).fetchone() or [""]
    return str(next((snippet for snippet in found if _OPEN in snippet), found[0]))


def _first_snippet(database: sqlite3.Connection, terms: list[str], id: int) -> str:
    """Return the best snippet in the first piece of a long note that holds any of the terms."""
    row = database.execute("select body, about, title from words where rowid = ?", (id,)).fetchone()
    with contextlib.closing(sqlite3.connect(":memory:")) as pieces:
        pieces.executescript(_SCHEMA)
        for piece in (found[0] for column in row for found in _PIECE.finditer(column)):
            number = pieces.execute("insert into words values ('', '', ?)", (piece,)).lastrowid
            if snippet := _best_snippet(pieces, " OR ".join(terms), number):
                return snippet
    return ""
