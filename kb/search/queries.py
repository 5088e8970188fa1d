"""Reading a query. Any text is one."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kb import lazy_re
from kb.folding import composed, folded, is_letter, spaced
from kb.search.lexicon import COMMON_WORDS, Lexicon

_MOST_TERMS = 200
_TERM = lazy_re.compile(r'(-(?=["“”]|[^\W\d_]))?(?:["“”]([^"“”]*)["“”](\*?)|([^\s"“”]+))')
# What may stand between two words of a phrase: spaces, one line break or a hyphen, and emphasis.
_BETWEEN_WORDS = r"(?:[*_`\]=~]*(?:[^\S\n]*\n(?:[^\S\n]|>)*|[^\S\n]+|-)[*_`\[=~]*)"


class Term(NamedTuple):
    """A word, a prefix, or some words that must stand together."""

    written: str
    words: tuple[str, ...]
    is_quoted: bool = False
    is_prefix: bool = False  # its last word is

    @property
    def is_common(self) -> bool:
        return not (self.is_quoted or self.is_prefix) and COMMON_WORDS.issuperset(self.words)

    @property
    def is_bare_word(self) -> bool:
        return self.words == (folded(self.written.strip()),)

    def pattern(self, endings: Collection[str] = ()) -> "Pattern":
        """Return the term's pattern. Given the `endings` that its last word may have, it is loose.

        Otherwise it is of the term just as it is written, symbols included.
        """
        if not endings:
            source = _BETWEEN_WORDS.join(map(_breakable, folded(self.written).split()))
        else:
            last = "|".join(map(re.escape, sorted(endings, key=len, reverse=True)))
            source = r"[\W_]*".join([*map(re.escape, self.words[:-1]), f"(?:{last})"])
        return Pattern(re.compile(source), self.is_prefix)


def _breakable(text: str) -> str:
    """Return a pattern for a text without spaces. In an unspaced script a line may end anywhere."""
    return r"\n?".join(map(re.escape, spaced(text).split()))


class Pattern(NamedTuple):
    expression: re.Pattern[str]
    is_prefix: bool

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and the end of each match in a folded text, unless it splits a word."""

        def is_within_a_word(offset: int) -> bool:
            return (
                0 < offset < len(text) and is_letter(text[offset - 1]) and is_letter(text[offset])
            )

        position = 0
        while match := self.expression.search(text, position):
            start, end = match.span()
            position = start + 1
            if not is_within_a_word(start) and (self.is_prefix or not is_within_a_word(end)):
                while is_within_a_word(end):
                    end += 1
                yield start, end
                position = end


class Query(NamedTuple):
    wanted: list[list[Term]]  # one term of each list must occur
    unwanted: list[Term]

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(term for options in self.wanted for term in options))


def read_query(text: str, lexicon: Lexicon) -> Query:
    query, joins = Query([], []), False
    pieces = _TERM.findall(composed(text))[:_MOST_TERMS]
    for minus, phrase, star, word in pieces:
        if word == "OR" and not minus and query.wanted:
            joins = True
            continue
        written = phrase or word.rstrip("*")
        term = Term(
            written, tuple(lexicon.words(written)), bool(phrase), bool(star) or word.endswith("*")
        )
        if not (term.words or folded(phrase).strip()):
            continue
        if minus:
            query.unwanted.append(term)
        elif joins:
            query.wanted[-1].append(term)
        else:
            query.wanted.append([term])
        joins = False
    if not query.wanted:  # with nothing to take them from, they are what is sought
        return Query([[term] for term in query.unwanted], [])
    return query
