"""Words and their stems, as SQLite's own tokenizers give them."""

import sqlite3
import weakref
from collections.abc import Iterable
from functools import cached_property

from kb.errors import KbError
from kb.folding import composed, folded, spaced
from kb.vault.kept import TOKENIZER

# English words that say nothing of a subject. They must occur like any other, and add no weight.
_COMMON = """
a about also an and any are as at be been being but by can could did do does for from had has have
how i if in into is it its may me my no not of on or our s should so some such than that the their
them then there these they this those to us was we were what when where which who why will with
would you your
"""
COMMON_WORDS = frozenset(_COMMON.split())

_TABLES = f"""
create virtual table words using fts5(text, {TOKENIZER});
create virtual table stems using fts5(text, tokenize = "porter ascii");
create virtual table words_in_order using fts5vocab(words, instance);
create virtual table stems_in_order using fts5vocab(stems, instance);
"""


class Lexicon:
    """A database in memory, which holds one text at a time."""

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, database.close)
        try:
            database.executescript(_TABLES)
        except sqlite3.Error as error:
            raise KbError(f"cannot search: {error}", "Python's SQLite must have FTS5") from None
        return database

    def words(self, text: str) -> list[str]:
        """Return the words of a text, as the index spells them."""
        return self._split("words", spaced(folded(composed(text))))

    def stems(self, words: Iterable[str]) -> dict[str, str]:
        """Map each word to its stem, by Porter's rules for English. Other words are their own."""
        stems = {word: word for word in words}
        english = [word for word in stems if word.isascii() and word.isalpha()]
        return stems | dict(zip(english, self._split("stems", " ".join(english)), strict=True))

    def _split(self, table: str, text: str) -> list[str]:
        self._database.execute(f"insert into {table} values (?)", (text.replace("\0", " "),))
        rows = self._database.execute(f"select term from {table}_in_order order by offset")
        found = [word for (word,) in rows]
        self._database.rollback()
        return found
