"""Which notes have a query's terms, and how much each word weighs in them."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice

from kb.folding import folded
from kb.search.lexicon import Lexicon
from kb.search.queries import Term
from kb.vault import Note
from kb.vault.kept import Words

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # k1 and b of BM25
_FIELD_WEIGHTS = 3, 2  # of a word in the title and in the fields, beside 1 in the body
_MOST_FORMS = 200  # of a prefix, for its weight


class Matcher:
    """Questions about the words of one vault. Each answer is worked out once."""

    def __init__(self, words: Words, lexicon: Lexicon, texts: Callable[[Note], list[str]]) -> None:
        """`texts` gives all that is searched of a note, for checking an exact phrase."""
        self.words, self.lexicon, self._texts = words, lexicon, texts
        self.all_notes = words.lengths.keys()
        self.having, self.forms, self.counts = (
            cache(self._having),
            cache(self._forms),
            cache(self._counts),
        )
        mean_length = sum(words.lengths.values()) / max(len(words.lengths), 1)
        self._slope = _SATURATION * _LENGTH_WEIGHT / max(mean_length, 1)

    def _forms(self, word: str) -> list[str]:
        """Return the word, and the others in the vault that have its stem."""
        if not (word.isascii() and word.isalpha() and len(word) > 2):
            return [word]
        stem = self.lexicon.stems([word])[word]
        # A stem's last letter may not be the word's, and "-ble" may come of "-bility".
        shared = stem[:-2] if stem.endswith("ble") else stem[: max(len(stem) - 1, 2)]
        known = self.lexicon.stems(self.words.starting_with(shared))
        return [word, *(other for other in known if known[other] == stem and other != word)]

    def phrases(self, term: Term) -> list[str]:
        """Return the FTS5 phrases of which a note must have one."""
        *first, last = term.words
        endings = [last] if term.is_quoted or term.is_prefix else self.forms(last)
        return [f'"{" ".join((*first, ending))}"{"*" * term.is_prefix}' for ending in endings]

    def expression(self, term: Term) -> str:
        return f"({' OR '.join(self.phrases(term))})"

    def _having(self, term: Term) -> set[Note]:
        found = self.words.matching(self.expression(term)) if term.words else set(self.all_notes)
        return self.written_as(term, found) if term.is_quoted and not term.is_bare_word else found

    def having_any(self, terms: Iterable[Term]) -> set[Note]:
        return set[Note]().union(*map(self.having, terms))

    def written_as(self, term: Term, notes: Iterable[Note]) -> set[Note]:
        """Return the notes that have the term exactly, symbols included. This reads their files."""
        places = term.pattern().places
        return {n for n in notes if any(any(places(folded(text))) for text in self._texts(n))}

    def rarity(self, notes: int) -> float:
        """Return the weight of something that this many notes have."""
        return math.log(1 + (len(self.all_notes) - notes + 0.5) / (notes + 0.5))

    def _counts(self, word: str) -> dict[Note, float]:
        return self.words.counts(word, _FIELD_WEIGHTS)

    def spellings(self, term: Term, word: str) -> list[str]:
        """Return the words of the vault that count as one word of a term."""
        if term.is_prefix and word == term.words[-1]:
            known = (each for each in self.words.starting_with(word) if self.counts(each))
            return list(islice(known, _MOST_FORMS))
        return [word] if term.is_quoted else self.forms(word)

    def weights(self, spellings: Iterable[str], rarity: float | None = None) -> dict[Note, float]:
        """Return each note's BM25 score for one word, which may be spelt in these ways."""
        found = [counts for counts in map(self.counts, spellings) if counts]
        counts = found[0] if len(found) == 1 else _added(found)
        top = (rarity or self.rarity(len(counts))) * (_SATURATION + 1)
        least, slope, lengths = _SATURATION * (1 - _LENGTH_WEIGHT), self._slope, self.words.lengths
        return {note: top * n / (n + least + slope * lengths[note]) for note, n in counts.items()}


def _added(tables: Iterable[dict[Note, float]]) -> dict[Note, float]:
    total: dict[Note, float] = {}
    for table in tables:
        for note, count in table.items():
            total[note] = total.get(note, 0) + count
    return total
