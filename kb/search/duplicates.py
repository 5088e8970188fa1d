"""Pairs of notes whose texts are nearly the same."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from kb import lazy_re
from kb.folding import composed, folded, spaced
from kb.search.texts import SUMMARY_FIELDS, text_of
from kb.vault import Note, Vault
from kb.vault.kept import Reads, Recipe, kept_table

_WORD = lazy_re.compile(r"[^\s!-/:-@\[-`{-~]+")
_LEAST_OVERLAP = 0.7  # of the runs of three words that either note has
_FEWEST_RUNS = 8  # a shorter text counts only together with its title
_SKETCH = 32  # of each note's runs are kept: those with the smallest hashes
_LEAST_SHARED = 0.4  # of a sketch, for two notes to be compared in full
_MOST_SHARING = 200  # notes; a run that more have is a template's


class Pair(NamedTuple):
    first: Note
    second: Note
    overlap: float


def duplicates(vault: Vault, among: Collection[Note]) -> list[Pair]:
    """Return the near-identical pairs that have a note `among` these, the most alike first.

    Notes that are all alike are each paired with the first of them.
    """
    rows = kept_table(Recipe("sketches", "Comparing notes", partial(_sketch, vault)), vault).rows
    alike: dict[bytes, list[Note]] = defaultdict(list)
    for note in vault.notes:
        if sketch := bytes(rows.get(note.number)):
            alike[sketch].append(note)
    candidates = [(notes[0], other) for notes in alike.values() for other in notes[1:]]
    candidates += _sharing({notes[0]: array("I", sketch) for sketch, notes in alike.items()})
    runs, wanted, pairs = lru_cache(maxsize=500)(lambda n: _runs(vault, n)[0]), set(among), []
    for first, second in candidates:
        if first in wanted or second in wanted:
            overlap = len(runs(first) & runs(second)) / max(len(runs(first) | runs(second)), 1)
            if overlap >= _LEAST_OVERLAP:
                pairs.append(Pair(first, second, overlap))
    return sorted(pairs, key=lambda pair: (-pair.overlap, pair.first.path, pair.second.path))


def _sharing(sketches: dict[Note, "array[int]"]) -> Iterator[tuple[Note, Note]]:
    """Yield the pairs of notes, in order of path, whose sketches have much in common."""
    holders: dict[int, list[Note]] = defaultdict(list)
    for note, sketch in sketches.items():
        shared = Counter(
            o for run in sketch if len(holders[run]) <= _MOST_SHARING for o in holders[run]
        )
        yield from (
            (other, note) for other, count in shared.items() if count >= _LEAST_SHARED * len(sketch)
        )
        for run in sketch:
            holders[run].append(note)


def _sketch(vault: Vault, note: Note) -> tuple[bytes, Reads]:
    runs, reads = _runs(vault, note)
    return array("I", sorted(runs)[:_SKETCH]).tobytes(), reads


def _runs(vault: Vault, note: Note) -> tuple[set[int], Reads]:
    """Return the hashes of the runs of three words in a note's summary and body."""
    text, reads = text_of(vault, note)
    words = _words(" ".join([*map(note.parsed.text, SUMMARY_FIELDS), text.body.text]))
    if len(words) < _FEWEST_RUNS + 2:
        whole = " ".join([*_words(text.title), *words])
        return {zlib.crc32(whole.encode())} if note.stated_title or words else set(), reads
    runs = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return set(map(zlib.crc32, map(str.encode, runs))), reads


def _words(text: str) -> list[str]:
    return _WORD.findall(spaced(folded(composed(text))))
