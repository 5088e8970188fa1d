"""The words of the notes, in an FTS5 table that holds no copy of their text.

Such a table cannot forget a row, so an edited note gets a new one, and a table of the index says
which row is each note's own. Every answer counts only those rows, so none depends on past edits.
"""

import json
import sqlite3
from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from msgspec import msgpack

from kb.errors import KbError
from kb.vault.index.snapshot import Snapshot
from kb.vault.index.store import Store
from kb.vault.index.tables import Reads, Recipe, Table, current_table
from kb.vault.notes import Note

T = TypeVar("T")

# It splits at all but letters, digits and the marks that belong to them, and folds only case.
TOKENIZER = """tokenize = "unicode61 remove_diacritics 0 categories 'L* N* Co Mn Mc'" """

_CREATE = (
    "drop table if exists words",
    "drop table if exists edition",
    f"create virtual table words using fts5(title, about, body, content = '', {TOKENIZER})",
    "insert into words (words, rank) values ('automerge', 16)",
    "create virtual table if not exists occurrences using fts5vocab(words, instance)",
    "create virtual table if not exists vocabulary using fts5vocab(words, row)",
    "create table edition as select randomblob(8) as token, 0 as rows",
)
_SPARE_ROWS = 1_000
_NUMBERS_A_ROW = 3  # the id in the FTS5 table, the length of the texts, and their stamp


class Wording(NamedTuple):
    """Which texts to index for some notes."""

    name: str
    # Gives a note's title, fields and body, or None, and what was read besides the note.
    texts: Callable[[Note], tuple[tuple[str, str, str] | None, Reads]]
    # If given, only these notes have texts, each for as long as its stamp stays the same.
    stamps: Mapping[Note, int] | None = None


class _WordsLostError(Exception):
    """The words are not stored, or another process has begun them anew."""


class Words:
    """The questions that the FTS5 table answers."""

    def __init__(
        self, store: Store, edition: bytes, tables: list[dict[Note, tuple[int, int]]]
    ) -> None:
        self._store, self._edition = store, edition
        rows, *later = tables
        self.reworded = {note for table in later for note in table}  # by a later wording
        for table in later:
            rows |= table
        self._notes = {id: note for note, (id, _) in rows.items()}
        self.lengths = {note: length for note, (_, length) in rows.items()}

    def starting_with(self, prefix: str) -> list[str]:
        """Return the words that start so. Some may be of notes as they once were."""
        query = "select term from vocabulary where term between ? and ?"
        return [word for (word,) in self._ask(query, prefix, f"{prefix}\U0010ffff")]

    def matching(self, expression: str) -> set[Note]:
        """Return the notes that an FTS5 query matches."""
        query = "select json_group_array(rowid) from words where words match ?"
        ids = self._notes.keys() & json.loads(self._ask(query, expression)[0][0])
        return set(map(self._notes.__getitem__, ids))

    def counts(self, word: str, weights: tuple[float, float]) -> dict[Note, float]:
        """Return how often each note has a word. The weights are of its title and its fields."""
        query = """select doc, sum(case col when 'body' then 1 when 'title' then ? else ? end)
            from occurrences where term = ? group by doc"""
        notes = self._notes
        return {notes[id]: count for id, count in self._ask(query, *weights, word) if id in notes}

    def _ask(self, query: str, *values: object) -> list[Any]:
        with self._store.transaction() as database:
            if database and _token(database) == self._edition:
                return database.execute(query, values).fetchall()
        raise _WordsLostError


def ask_words(vault: Snapshot, wordings: Sequence[Wording], question: Callable[[Words], T]) -> T:
    """Bring the words up to date, and ask. A later wording of a note replaces an earlier one."""
    # The second try finds a new file in place of a damaged one. The last needs no disk.
    for store in vault.store, vault.store, Store(vault.root, None):
        try:
            edition = _edition(store, len(vault.notes))
            tables = [_rows(vault, store, edition, wording) for wording in wordings]
            return question(Words(store, edition, tables))
        except _WordsLostError:
            continue
    raise KbError("cannot search", "Python's SQLite must have FTS5")


def _rows(
    vault: Snapshot, store: Store, edition: bytes, wording: Wording
) -> dict[Note, tuple[int, int]]:
    """Return the id of each note's row in the FTS5 table, and the length of its texts."""
    stamps = {note.number: stamp % 2**64 for note, stamp in (wording.stamps or {}).items()}

    def derive(note: Note) -> tuple[bytes, Reads]:
        if wording.stamps is not None and note.number not in stamps:
            return b"", Reads()
        texts, reads = wording.texts(note)
        return msgpack.encode(texts) if texts else b"", reads

    def outdated(table: Table) -> set[int]:
        stored = {number: memoryview(row).cast("Q")[2] for number, row in table.rows.items()}
        return {number for number, _ in stored.items() ^ stamps.items()}

    recipe = Recipe(
        wording.name,
        "Indexing words",
        derive,
        edition,
        finish=partial(_inserted, store, edition, stamps),
        outdated=None if wording.stamps is None else outdated,
    )
    rows = current_table(recipe, vault).rows.packed()
    numbers = rows.data.cast("Q")
    pairs = zip(numbers[::_NUMBERS_A_ROW], numbers[1::_NUMBERS_A_ROW], strict=True)
    return dict(zip(map(vault.by_number.__getitem__, rows.keys), pairs, strict=True))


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
                if rows <= 3 * notes + _SPARE_ROWS:
                    return _token(database)
            if writing:
                for statement in _CREATE:
                    database.execute(statement)
                return _token(database)
    raise _WordsLostError


def _inserted(
    store: Store, edition: bytes, stamps: Mapping[int, int], prepared: dict[int, bytes]
) -> dict[int, bytes]:
    """Index the prepared texts, and return each note's row."""
    rows = dict.fromkeys(prepared, b"")
    with store.transaction(writing=True) as database:
        if database and _token(database) == edition:
            (id,) = database.execute("select rows from edition").fetchone()
            for number, encoded in prepared.items():
                if encoded:
                    id += 1
                    query = "insert into words (rowid, title, about, body) values (?, ?, ?, ?)"
                    database.execute(query, (id, *msgpack.decode(encoded)))
                    rows[number] = array("Q", [id, len(encoded), stamps.get(number, 0)]).tobytes()
            database.execute("update edition set rows = ?", (id,))
            database.commit()
            return rows
    raise _WordsLostError
