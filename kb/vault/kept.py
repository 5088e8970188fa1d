"""What a higher layer may keep in the index: a result for each note, and the notes' words."""

from collections.abc import Sequence

from kb.vault.index.rows import Rows
from kb.vault.index.tables import Reads, Recipe, Table, current_table
from kb.vault.index.words import TOKENIZER, Texts, Word, ranked
from kb.vault.notes import Note
from kb.vault.vault import Vault

__all__ = ["TOKENIZER", "Reads", "Recipe", "Rows", "Table", "Word", "kept_table", "matching_notes"]


def kept_table(recipe: Recipe, vault: Vault) -> Table:
    """Return a row for each note. Only the rows that a change has reached are worked out again."""
    _ = vault._snapshot.edges.references  # before any worker starts, so that each need not
    return current_table(recipe, vault._snapshot)


def matching_notes(vault: Vault, texts: Texts, match: str, words: Sequence[Word]) -> list[Note]:
    """Return the notes that an FTS5 query matches, those in which the words weigh most first."""
    return ranked(vault._snapshot, texts, match, words)
