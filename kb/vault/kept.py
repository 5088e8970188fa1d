"""What a higher layer may keep in the index: a result for each note, and the notes' words."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from kb.vault.cache import lasting_file
from kb.vault.index import words
from kb.vault.index.rows import Rows
from kb.vault.index.store import Store
from kb.vault.index.tables import Reads, Recipe, Table, current_table
from kb.vault.index.words import TOKENIZER, Wording, Words
from kb.vault.notes import Note
from kb.vault.reading import digest_of, file_of
from kb.vault.vault import Vault

__all__ = ["TOKENIZER", "Reads", "Recipe", "Rows", "Store", "Table", "Wording", "Words"]

T = TypeVar("T")


def kept_table(recipe: Recipe, vault: Vault) -> Table:
    """Return a row for each note. Only the rows that a change has reached are worked out again."""
    if recipe.reads_other_notes:
        _ = vault._snapshot.edges.references  # before any worker starts, so that each need not
    return current_table(recipe, vault._snapshot)


def ask_words(vault: Vault, wordings: Sequence[Wording], question: Callable[[Words], T]) -> T:
    """Return the answer to a question about the notes' words. It may be asked more than once."""
    return words.ask_words(vault._snapshot, wordings, question)


def lasting_store(vault: Vault, name: str) -> Store:
    """Return a store beside the index, which outlives an upgrade of kb."""
    return Store(vault.root, lasting_file(vault.root, name))


def read_file(vault: Vault, note: Note) -> tuple[bytes, Reads]:
    """Return a note's file, for a row of a table. If it has changed by now, the row is not kept."""
    data = file_of(vault.root, vault.files, note)
    return data, Reads(is_unsure=note.path in vault.files.notes and digest_of(data) != note.digest)
