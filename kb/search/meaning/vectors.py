"""The vectors of a vault's notes: one for each passage, kept under the digest of its text."""

import hashlib
import re
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from kb.search.meaning.model import Model, Vector, unit
from kb.search.texts import SUMMARY_FIELDS, NoteText, Stretch, text_of
from kb.vault import Note, Vault
from kb.vault.kept import Reads, Recipe, kept_table, lasting_store

_PASSAGE_LENGTH = 1_100  # characters, which come to about as many tokens as a model takes
_MOST_PASSAGES = 500  # of one note
_PIECE = re.compile(
    rf"(?s).{{1,{_PASSAGE_LENGTH}}}(?:\Z|\n\n|(?<=[.!?。])\s)|.{{1,{_PASSAGE_LENGTH}}}(?:\s|)"
)
_DIGEST_BYTES = 16
_ROWS_AT_ONCE = 10_000


class Meanings:
    """The notes of one vault, as a model understands them."""

    def __init__(self, vault: Vault, tell: Callable[[str], object]) -> None:
        self._vault, self.model = vault, Model(vault.config.search.model, vault.root, tell)
        # Embedding a large vault takes an hour, so an interrupted run or an upgrade must lose none.
        self._store = lasting_store(vault, "vectors")
        # Each passage is stored as its digest and its vector, with a byte for each number.
        self._passage = np.dtype(
            [("digest", f"V{_DIGEST_BYTES}"), ("vector", np.int8, self.model.size)]
        )
        recipe = Recipe(
            "meanings",
            "Embedding notes",
            self._row,
            self.model.digest,
            uses_workers=False,
            notes_a_job=5,
        )
        self._rows = kept_table(recipe, vault).rows.packed()
        self._passages = np.frombuffer(self._rows.data, self._passage)
        self._store.prune_items(
            len(self._passages), lambda: set(map(bytes, self._passages["digest"]))
        )
        by_number = {note.number: note for note in vault.notes}
        self.notes = [by_number[number] for number in self._rows.keys]

    def _row(self, note: Note) -> tuple[bytes, Reads]:
        text, reads = text_of(self._vault, note)
        row, new = [], {}
        for passage in _passages(note, text):
            words = " ".join(f"{text.title}. {passage.text}".split()).strip(". ")
            digest = hashlib.sha256(self.model.digest + words.encode()).digest()[:_DIGEST_BYTES]
            if (vector := self._store.item(digest)) is None:
                exact = self.model.embed(words)
                vector = np.round(exact * 127 / (abs(exact).max() or 1)).astype(np.int8).tobytes()
                new[digest] = vector
            row += [digest, vector]
        if new:
            self._store.add_items(new)
        return b"".join(row), reads

    def likeness(self, vector: Vector) -> Vector:
        """Return, for each of `notes`, the cosine between a vector and its nearest passage."""
        if not self.notes:
            return np.zeros(0, np.float32)
        starts = np.frombuffer(self._rows.packed_starts, np.uint64)[:-1] // self._passage.itemsize
        return np.maximum.reduceat(
            _cosines(self._passages["vector"], vector), starts.astype(np.intp)
        )

    def _of_passages(self, note: Note) -> np.ndarray:
        return np.frombuffer(self._rows.get(note.number), self._passage)["vector"]

    def of(self, note: Note) -> Vector:
        """Return the mean of a note's passages."""
        return unit(
            sum(map(unit, self._of_passages(note).astype(np.float32)), np.zeros(self.model.size))
        )

    def nearest(self, note: Note, vector: Vector) -> Vector:
        """Return the vector of the note's passage that is nearest to another."""
        passages = self._of_passages(note)
        return unit(passages[_cosines(passages, vector).argmax()].astype(np.float32))

    def nearest_passage(self, note: Note, text: NoteText, vector: Vector) -> Stretch:
        passages = list(_passages(note, text))
        return passages[
            min(int(_cosines(self._of_passages(note), vector).argmax()), len(passages) - 1)
        ]


def _cosines(vectors: np.ndarray, vector: Vector) -> Vector:
    found = np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = vectors[start : start + _ROWS_AT_ONCE].astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        found[start : start + _ROWS_AT_ONCE] = rows @ vector / np.maximum(lengths, 1)
    return found


def _passages(note: Note, text: NoteText) -> list[Stretch]:
    """Return a note's summary and the pieces of its body. One with neither has an empty passage."""
    fields = note.parsed.fields
    places = [
        Stretch(note.parsed.text(name), fields[name].line)
        for name in SUMMARY_FIELDS
        if name in fields
    ]
    pieces = (piece for place in (*places, text.prose()) for piece in _pieces(place))
    return list(islice(pieces, _MOST_PASSAGES)) or [Stretch("", 1)]


def _pieces(place: Stretch) -> Iterator[Stretch]:
    """Yield a text in pieces that end at a paragraph or a sentence, if one is near."""
    line = place.line
    for piece in _PIECE.findall(place.text):
        if piece.strip():
            yield Stretch(piece, line)
        line += piece.count("\n")
