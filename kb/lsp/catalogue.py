"""Finding notes and tags by what has been typed so far."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from heapq import nsmallest

from kb.spelling import fold
from kb.vault import Note, Vault

MOST = 50


class Catalogue:
    """A search over notes and tags, which caches each note's words.

    An edit replaces only the edited note's object, so the cache stays valid for all the others.
    """

    def __init__(self) -> None:
        self._words = cache(_words)
        self._tags = cache(_tags)

    def find(self, typed: str, notes: Iterable[Note]) -> list[Note]:
        """Return the best `MOST` notes that have every typed word in their names or title.

        Notes whose name starts with the text come first, then those with a word that does. Among
        equals, retired notes come last.
        """
        whole, found, heading_words = fold(typed.strip()), list(notes), self._words
        for word in whole.split():
            found = [note for note in found if word in heading_words(note)]
        start = f" {whole}"
        return nsmallest(
            MOST,
            found,
            key=lambda note: (
                not (words := heading_words(note)).startswith(start),
                start not in words,
                note.retired,
                len(note.id),
            ),
        )

    def tags(self, vault: Vault) -> Counter[str]:
        """Return how many notes have each tag."""
        return Counter(tag for note in vault.notes for tag in self._tags(note))


def _words(note: Note) -> str:
    """Return a note's names and title as one folded string, each with a space before it."""
    name = note.id.rpartition("/")[2]
    return fold(" ".join(("", name, note.title, *note.other_names, note.id)))


def _tags(note: Note) -> list[str]:
    return note.tags
