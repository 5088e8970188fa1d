"""Answering a query: the notes in order, each with its best passage."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from kb.errors import KbError
from kb.search.lexicon import Lexicon
from kb.search.matching import Matcher
from kb.search.passages import Passage, PassageFinder
from kb.search.queries import read_query
from kb.search.ranking import Keep, rank
from kb.search.texts import papers_with_sources, source_of, text_of, wordings
from kb.vault import Note, Vault
from kb.vault.kept import Words, ask_words
from kb.wording import listing

if TYPE_CHECKING:
    from kb.search.meaning.vectors import Meanings

T = TypeVar("T")


class Hit(NamedTuple):
    note: Note
    passage: Passage


class Found(NamedTuple):
    hits: list[Hit]
    total: int
    is_partial: bool  # no note has all of the words
    unsearched: list[str]  # why some notes or source texts were not searched


def with_matcher(vault: Vault, question: Callable[[Matcher], T], *, sources: bool = False) -> T:
    """Bring the vault's words up to date, and return the answer to a question about them."""

    def texts(note: Note) -> list[str]:
        return [*text_of(vault, note)[0].all(), _source(vault, note) if sources else ""]

    def ask(words: Words) -> T:
        return question(Matcher(words, Lexicon(), texts))

    return ask_words(vault, wordings(vault, with_sources=sources), ask)


def search(
    vault: Vault,
    text: str,
    keep: Keep = list,
    limit: int | None = None,
    *,
    sources: bool = False,
    meanings: "Meanings | None" = None,
) -> Found:
    """Return the best hits among the notes that `keep` passes. `meanings` adds to the words."""
    query = read_query(text, Lexicon())
    if not query.wanted:
        return Found([], 0, False, [])

    def answer(matcher: Matcher) -> Found:
        finder, vector = PassageFinder(query, matcher), None
        if meanings:
            from kb.search.meaning.fusion import rank_with_meaning

            ranking, vector = rank_with_meaning(query, matcher, meanings, keep)
        else:
            ranking = rank(query, matcher, keep)

        def hit(note: Note) -> Hit:
            own = text_of(vault, note)[0]
            passage = finder.best(note, own, _source(vault, note) if sources else "")
            if meanings and vector is not None and not finder.has_all(passage):
                nearest = meanings.nearest_passage(note, own, vector)
                passage = finder.within(note, nearest) if nearest.text else passage
            return Hit(note, passage)

        unsearched = _unreadable(vault) + (_unsearched(vault, matcher) if sources else [])
        hits = list(map(hit, ranking.notes[:limit]))
        return Found(hits, len(ranking.notes), ranking.is_partial, unsearched)

    return with_matcher(vault, answer, sources=sources)


def _source(vault: Vault, note: Note) -> str:
    source = source_of(vault, note) if note.source_name else ""
    return "" if isinstance(source, KbError) else source


def _unreadable(vault: Vault) -> list[str]:
    paths = [note.path for note in vault.notes if note.traits.is_unreadable]
    return [f"kb cannot read {listing(paths)}; `kb lint` says why"] if paths else []


def _unsearched(vault: Vault, matcher: Matcher) -> list[str]:
    lacking = (note for note in papers_with_sources(vault) if note not in matcher.words.reworded)
    return [f"the source of {n.id} was not searched: {source_of(vault, n)}" for n in lacking]
