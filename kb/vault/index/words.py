"""The words of the notes, in an FTS5 table that holds no copy of their text.

Such a table cannot forget a row, so an edited note gets a new one, and a table of the index says
which row is each note's own. Scores count only those rows, so they do not depend on past edits.
"""

import math
import sqlite3
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import msgpack

from kb.errors import KbError
from kb.vault.index.snapshot import Snapshot
from kb.vault.index.store import Store
from kb.vault.index.tables import Reads, Recipe, current_table
from kb.vault.notes import Note
from kb.vault.reading import digest_of, file_of

TOKENIZER = 'tokenize = "unicode61 remove_diacritics 2"'

_CREATE = (
    "drop table if exists words",
    "drop table if exists edition",
    f"create virtual table words using fts5(title, about, body, content = '', {TOKENIZER})",
    "insert into words (words, rank) values ('automerge', 16)",
    "create virtual table if not exists occurrences using fts5vocab(words, instance)",
    "create table edition as select randomblob(8) as token, 0 as rows",
)
_WEIGHT = "case col when 'body' then 1 when 'about' then 4 else 10 end"
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # k1 and b of BM25
_SPARE_ROWS = 1_000

# Takes a note and its file, and returns its title, its fields and its body as they are indexed.
Texts = Callable[[Note, bytes], tuple[str, str, str]]


class Word(NamedTuple):
    """A word of a query, as the tokenizer spells it."""

    text: str
    is_prefix: bool = False


class _IndexLostError(Exception):
    """The words are not stored, or another process has begun them anew."""


def ranked(vault: Snapshot, texts: Texts, match: str, words: Sequence[Word]) -> list[Note]:
    """Return the notes that an FTS5 query matches, in order of their BM25 score for the words."""
    # The second try finds a new file in place of a damaged one. The last needs no disk.
    for store in vault.store, vault.store, Store(vault.root, in_memory=True):
        try:
            edition = _edition(store, len(vault.notes))
            recipe = Recipe(
                "words",
                "Indexing words",
                partial(_prepared, vault, texts),
                edition,
                finish=partial(_inserted, store, edition),
            )
            rows = current_table(recipe, vault).rows.packed()
            with store.transaction() as database:
                if database and _token(database) == edition:
                    ids, lengths = rows.data.cast("Q")[::2], rows.data.cast("Q")[1::2]
                    scores = _scores(database, dict(zip(ids, lengths, strict=True)), match, words)
                    by_number = dict(zip(rows.keys, map(scores.get, ids), strict=True))
                    hits = [note for note in vault.notes if by_number[note.number] is not None]
                    return sorted(hits, key=lambda note: -(by_number[note.number] or 0))
        except _IndexLostError:
            continue
    raise KbError("cannot search", "Python's SQLite must have FTS5")


def _token(database: sqlite3.Connection) -> bytes:
    return bytes(database.execute("select token from edition").fetchone()[0])


def _edition(store: Store, notes: int) -> bytes:
    """Return what identifies the FTS5 table. Begin it anew if it is missing, or is mostly waste."""
    for writing in False, True:
        with store.transaction(writing=writing) as database:
            if not database:
                break
            if database.execute("select 1 from sqlite_master where name = 'edition'").fetchone():
                (rows,) = database.execute("select rows from edition").fetchone()
                if rows <= 2 * notes + _SPARE_ROWS:
                    return _token(database)
            if writing:
                for statement in _CREATE:
                    database.execute(statement)
                return _token(database)
    raise _IndexLostError


def _prepared(vault: Snapshot, texts: Texts, note: Note) -> tuple[bytes, Reads]:
    """Return the texts to index for a note."""
    data = file_of(vault.root, vault.files, note)
    has_changed = note.path in vault.files.notes and digest_of(data) != note.digest
    return msgpack.encode(texts(note, data)), Reads(is_unsure=has_changed)


def _inserted(store: Store, edition: bytes, prepared: dict[int, bytes]) -> dict[int, bytes]:
    """Index the prepared texts, and return for each note the id of its row and its length."""
    rows = {}
    with store.transaction(writing=True) as database:
        if database and _token(database) == edition:
            (id,) = database.execute("select rows from edition").fetchone()
            for number, encoded in prepared.items():
                id, texts = id + 1, msgpack.decode(encoded)
                query = "insert into words (rowid, title, about, body) values (?, ?, ?, ?)"
                database.execute(query, (id, *texts))
                rows[number] = array("Q", [id, len(encoded)]).tobytes()
            database.execute("update edition set rows = ?", (id,))
            database.commit()
            return rows
    raise _IndexLostError


def _scores(
    database: sqlite3.Connection, lengths: dict[int, int], match: str, words: Sequence[Word]
) -> dict[int, float]:
    """Return the score of each matching row. `lengths` has the rows that count."""
    matching = database.execute("select rowid from words where words match ?", (match,))
    scores = {id: 0.0 for (id,) in matching if id in lengths}
    if len(scores) < 2:
        return scores
    least = _SATURATION * (1 - _LENGTH_WEIGHT)
    slope = _SATURATION * _LENGTH_WEIGHT * len(lengths) / sum(lengths.values())
    for text, is_prefix in words:
        query = (
            f"select doc, sum({_WEIGHT}) from occurrences where term between ? and ? group by doc"
        )
        found = database.execute(query, (text, f"{text}\U0010ffff" if is_prefix else text))
        counts = {id: count for id, count in found if id in lengths}
        rarity = math.log(1 + (len(lengths) - len(counts) + 0.5) / (len(counts) + 0.5))
        for id in scores.keys() & counts.keys():
            scores[id] += rarity * counts[id] / (counts[id] + least + slope * lengths[id])
    return scores
