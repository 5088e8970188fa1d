"""Which notes answer a query by their words, and in what order."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from kb.folding import folded
from kb.search.lexicon import COMMON_WORDS
from kb.search.matching import Matcher
from kb.search.queries import Query, Term
from kb.vault import Note

Keep = Callable[[list[Note]], list[Note]]  # returns the notes that pass the filters
Scores = dict[Note, float]

# What a note gains beside its BM25 score, as a share of the rarity of the words concerned.
_EXACT_FORM, _SIDE_BY_SIDE, _NEAR = 0.3, 0.3, 0.3
_NEAR_WORDS = 8
_SHORT_QUERY = 3  # terms
_MOST_PAIRED_FORMS = 12
_MOST_READ = 200  # of the best notes, to see whether they have a term's symbols too


class Ranking(NamedTuple):
    notes: list[Note]  # the best first
    is_partial: bool  # no note has all of the words


def rank(query: Query, matcher: Matcher, keep: Keep) -> Ranking:
    """Return the notes that have all of the query's words or, if none has, those that have some."""
    groups = list(map(matcher.having_any, query.wanted))
    unwanted = matcher.having_any(query.unwanted)
    notes = keep(_in_order(set.intersection(*groups) - unwanted))
    if is_partial := not notes:
        notes = keep(_in_order(having_some(query, matcher) - unwanted))
    scores = scores_of(query, matcher) if notes else {}
    notes.sort(key=lambda note: -scores.get(note, 0))
    for tier in reversed(_tiers(query, matcher, notes)):
        notes.sort(key=tier.__contains__, reverse=True)  # which keeps the order of equals
    return Ranking(notes, is_partial and bool(notes))


def having_some(query: Query, matcher: Matcher) -> set[Note]:
    """Return the notes that have a term which says something."""
    return matcher.having_any(term for term in query.terms if not term.is_common)


def _in_order(notes: Collection[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: note.path)


def scores_of(query: Query, matcher: Matcher) -> Scores:
    """Return BM25 scores, with more for exact forms and for words that stand together."""
    scores: Scores = defaultdict(float)
    for term, word in _telling_words(query):
        weights = matcher.weights(spellings := matcher.spellings(term, word))
        for note, weight in weights.items():
            scores[note] += weight
        if word in spellings and len(exact := matcher.counts(word)) < len(weights):
            _add(scores, exact, _EXACT_FORM * matcher.rarity(len(weights)))
    for share, terms, expression in _proximities(query, matcher):
        rarity = min(matcher.rarity(len(matcher.having(term))) for term in terms)
        _add(scores, matcher.words.matching(expression), share * rarity)
    return dict(scores)


def _telling_words(query: Query) -> list[tuple[Term, str]]:
    """Return each word once, with its term. Common ones count only if there is no other."""
    words = {word: term for term in query.terms for word in term.words}
    telling = [word for word, term in words.items() if word not in COMMON_WORDS or term.is_prefix]
    return [(words[word], word) for word in telling or words]


def _proximities(query: Query, matcher: Matcher) -> Iterator[tuple[float, list[Term], str]]:
    """Yield a share, some terms, and an FTS5 query for the notes in which they stand together."""
    terms = [term for term in query.terms if term.words and not term.is_common]
    for pair in pairwise(terms):
        firsts, seconds = (_usual_phrases(term, matcher) for term in pair)
        for share, distance in (_SIDE_BY_SIDE, 0), (_NEAR, _NEAR_WORDS):
            near = [f"NEAR({a} {b}, {distance})" for a in firsts for b in seconds]
            if near:
                yield share, list(pair), " OR ".join(near)


def _usual_phrases(term: Term, matcher: Matcher) -> list[str]:
    phrases = matcher.phrases(term)
    if len(phrases) > _MOST_PAIRED_FORMS:  # those that no note has any longer must not count
        phrases = [phrase for phrase in phrases if matcher.words.matching(phrase)]
    return phrases[:_MOST_PAIRED_FORMS]


def _add(scores: Scores, notes: Collection[Note], gain: float) -> None:
    for note in notes:
        scores[note] += gain


def _tiers(query: Query, matcher: Matcher, notes: list[Note]) -> list[set[Note]]:
    """Return the sets of notes that outrank any score, the highest first.

    They are those whose name is the query, those with the symbols that were typed, those with all
    the words in their title, and those with the whole query as a phrase.
    """
    terms = [term for term in query.terms if term.words]
    if not (terms and notes):
        return []
    groups = [" OR ".join(matcher.expression(t) for t in each if t.words) for each in query.wanted]
    titled = matcher.words.matching(" AND ".join(f"title : ({each})" for each in groups if each))
    words = [word for options in query.wanted for word in options[0].words]
    in_a_row = matcher.words.matching(f'"{" ".join(words)}"') if len(words) > 1 else set()
    with_symbols = notes[:_MOST_READ] if any(map(_has_symbols, terms)) else []
    for term in filter(_has_symbols, terms):
        with_symbols = list(matcher.written_as(term, with_symbols))
    # A long phrase says more than the same words in a title do.
    last = [in_a_row, titled] if len(query.wanted) > _SHORT_QUERY else [titled, in_a_row]
    return [named_by(words, matcher), set(with_symbols), *last]


def _has_symbols(term: Term) -> bool:
    """Return whether a word that is not in quotes is one such as C++ or C#."""
    return not term.is_quoted and term.written.endswith(("+", "#"))


def named_by(words: list[str], matcher: Matcher) -> set[Note]:
    """Return the notes whose title, id or alias is just these words."""
    if not words:
        return set()
    candidates = matcher.words.matching(f'{{title about}} : "{" ".join(words)}"')
    words_of = cache(matcher.lexicon.words)  # thousands of notes may be named index
    longest = 3 * sum(map(len, words)) + 10  # which leaves room for accents and punctuation
    return {
        note
        for note in candidates
        for name in (note.title, note.id, *note.other_names)
        if len(name) <= longest and words[0] in folded(name) and words_of(name) == words
    }
