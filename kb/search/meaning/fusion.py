"""One order of notes from two sorts of score: that of words, and that of meaning."""

from collections.abc import Mapping

import numpy as np

from kb.search.matching import Matcher
from kb.search.meaning.model import Vector, unit
from kb.search.meaning.vectors import Meanings
from kb.search.queries import Query
from kb.search.ranking import Keep, Ranking, having_some, named_by, scores_of
from kb.vault import Note

_FEEDBACK_NOTES = 3
_NEAREST = 100  # notes, which count as results even if they have none of the words


def joined(
    by_words: Mapping[Note, float], likeness: Vector, meanings: Meanings
) -> dict[Note, float]:
    """Return the sum of each note's two scores, each in standard deviations from its mean."""
    words = np.array([by_words.get(note, 0) for note in meanings.notes], np.float32)
    total = sum((each - each.mean()) / (each.std() or 1) for each in (words, likeness))
    return dict(zip(meanings.notes, np.asarray(total).tolist(), strict=True))


def rank_with_meaning(
    query: Query, matcher: Matcher, meanings: Meanings, keep: Keep
) -> tuple[Ranking, Vector]:
    """Return the notes in order, and the query's vector. Phrases and exclusions still bind.

    The vector is first moved halfway towards the best few notes, as in Rocchio's method.
    """
    vector = meanings.model.embed(" ".join(term.written for each in query.wanted for term in each))
    allowed = matcher.all_notes - matcher.having_any(query.unwanted)
    for options in query.wanted:
        if all(term.is_quoted for term in options):
            allowed &= matcher.having_any(options)
    notes = keep(sorted(allowed, key=lambda note: note.path))
    if not notes:
        return Ranking([], False), vector
    by_words = scores_of(query, matcher)
    scores = joined(by_words, meanings.likeness(vector), meanings)
    best = sorted(notes, key=lambda note: -scores[note])[:_FEEDBACK_NOTES]
    moved = unit(vector + np.mean([meanings.nearest(note, vector) for note in best], axis=0))
    scores = joined(by_words, meanings.likeness(moved), meanings)
    notes.sort(key=lambda note: -scores[note])
    with_words = having_some(query, matcher)
    notes = notes[:_NEAREST] + [note for note in notes[_NEAREST:] if note in with_words]
    named = named_by([word for each in query.wanted for word in each[0].words], matcher)
    return Ranking(sorted(notes, key=lambda note: note not in named), False), vector
