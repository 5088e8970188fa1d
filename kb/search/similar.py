"""The notes that are most like one note, or like some text."""

import math
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, NamedTuple

from kb.search.lexicon import COMMON_WORDS
from kb.search.matching import Matcher
from kb.search.ranking import Keep, Scores
from kb.search.texts import SUMMARY_FIELDS, text_of
from kb.vault import Note, Vault

if TYPE_CHECKING:
    from kb.search.meaning.vectors import Meanings

_MOST_WEIGHED = 150  # of a text's words, the most frequent
_MOST_USED = 50  # of those, the most telling
_TITLE_WEIGHT = 2
_CITATION_SHARE = 0.5  # of the score, beside 1 for the same words, if all citations are shared
_MOST_REASONS = 5


class Likeness(NamedTuple):
    """A note, and why it is near."""

    note: Note
    words: list[str]  # the shared ones that weigh most
    citations: list[Note]  # the notes that both cite, or that cite both
    meaning: float | None  # the cosine between the two, if meaning was asked for


def similar(
    vault: Vault,
    subject: Note | str,
    matcher: Matcher,
    keep: Keep,
    limit: int | None,
    meanings: "Meanings | None" = None,
) -> tuple[list[Likeness], int]:
    """Return the nearest notes that `keep` passes, and how many are near at all."""
    by_word = _word_weights(_words_of(vault, subject, matcher), matcher)
    shared = _shared_citations(vault, subject) if isinstance(subject, Note) else {}
    scores: Scores = defaultdict(float)
    for weights in by_word.values():
        for note, weight in weights.items():
            scores[note] += weight
    if isinstance(subject, Note):
        _add_citations(scores, subject, shared)
    cosines = {}
    if meanings and meanings.notes:
        from kb.search.meaning.fusion import joined

        vector = (
            meanings.of(subject) if isinstance(subject, Note) else meanings.model.embed(subject)
        )
        likeness = meanings.likeness(vector)
        cosines = dict(zip(meanings.notes, likeness.tolist(), strict=True))
        scores = joined(
            {n: score for n, score in scores.items() if n is not subject}, likeness, meanings
        )
    notes = keep([note for note in vault.notes if note in scores and note is not subject])
    notes.sort(key=lambda note: -scores[note])

    def reasons(note: Note) -> Likeness:
        words = sorted((w for w in by_word if note in by_word[w]), key=lambda w: -by_word[w][note])
        via = shared.get(note, {})
        citations = sorted(via, key=lambda other: (-via[other], other.path))
        return Likeness(note, words[:_MOST_REASONS], citations, cosines.get(note))

    return list(map(reasons, notes[:limit])), len(notes)


def _words_of(vault: Vault, subject: Note | str, matcher: Matcher) -> list[str]:
    """Return the words that say what it is about. A note's status, say, does not."""
    if isinstance(subject, Note):
        text = text_of(vault, subject)[0]
        about = [subject.parsed.text(name) for name in SUMMARY_FIELDS]
        subject = " ".join(
            [*[text.title] * _TITLE_WEIGHT, *about, *subject.tags, text.prose().text]
        )
    words = matcher.lexicon.words(subject)
    return [word for word in words if word not in COMMON_WORDS and not _is_noise(word)]


def _is_noise(word: str) -> bool:
    return word.isdecimal() or (word.isascii() and len(word) < 2)


def _word_weights(words: list[str], matcher: Matcher) -> dict[str, Scores]:
    """Return, for each of the most telling words, what it adds to the score of each note."""
    stems = matcher.lexicon.stems(words)
    first = {stems[word]: word for word in reversed(words)}
    telling = {}
    for stem, count in Counter(map(stems.__getitem__, words)).most_common(_MOST_WEIGHED):
        forms = " OR ".join(f'"{form}"' for form in matcher.forms(first[stem]))
        rarity = matcher.rarity(len(matcher.words.matching(forms)))
        telling[first[stem]] = (1 + math.log(count)) * rarity
    used = sorted(telling, key=lambda word: -telling[word])[:_MOST_USED]
    return {
        word: {
            note: telling[word] * weight
            for note, weight in matcher.weights(matcher.forms(word), rarity=1).items()
        }
        for word in used
    }


def _shared_citations(vault: Vault, subject: Note) -> dict[Note, dict[Note, float]]:
    """Map each note to those that it shares with the subject. One that many share weighs little."""
    groups = [
        (e.target, [c.source for c in vault.edges_to(e.target)]) for e in vault.edges_from(subject)
    ]
    groups += [
        (e.source, [c.target for c in vault.edges_from(e.source)]) for e in vault.edges_to(subject)
    ]
    shared: dict[Note, dict[Note, float]] = defaultdict(dict)
    for through, notes in groups:
        weight = 1 / math.log2(1 + max(len(set(notes)), 2))
        for note in notes:
            shared[note][through] = weight
    return shared


def _add_citations(scores: Scores, subject: Note, shared: dict[Note, dict[Note, float]]) -> None:
    """Add to each score the share that the note has of the subject's citations."""
    # One more is counted, so that a single shared citation does not outweigh all words.
    whole = sum(shared.get(subject, {}).values()) + 1
    top = _CITATION_SHARE * (scores.get(subject) or 1)
    for note, through in shared.items():
        scores[note] += top * sum(through.values()) / whole
