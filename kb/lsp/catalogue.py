"""Finding notes and tags by what has been typed so far."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from heapq import nsmallest

from kb.spelling import fold
from kb.vault import Note, Vault
from kb.vault.ids import other_names

MOST = 50


class Catalogue:
    """An edit leaves all other notes the objects that they were, so their words are kept."""

    def __init__(self) -> None:
        self._words = cache(_words)
        self._tags = cache(_tags)

    def find(self, typed: str, notes: Iterable[Note]) -> list[Note]:
        """Those with every typed word in their names or title; by name first, and retired last."""
        whole, found, words_of = fold(typed.strip()), list(notes), self._words
        for word in whole.split():
            found = [note for note in found if word in words_of(note)]
        start = f" {whole}"
        return nsmallest(
            MOST,
            found,
            key=lambda note: (
                not (words := words_of(note)).startswith(start),
                start not in words,
                note.retired,
                len(note.id),
            ),
        )

    def tags(self, vault: Vault) -> Counter[str]:
        return Counter(tag for note in vault.notes for tag in self._tags(note))


def _words(note: Note) -> str:
    name = note.id.rpartition("/")[2]
    return fold(" ".join(("", name, note.title, *other_names(note), note.id)))


def _tags(note: Note) -> list[str]:
    return note.tags
