"""The notes that name a note's title or alias in their prose, and do not link to it."""

from collections.abc import Iterator
from itertools import islice

from kb import lazy_re
from kb.folding import composed, folded
from kb.parse.records import Span
from kb.query.profile import Backlink
from kb.search.finding import with_matcher
from kb.search.lexicon import Lexicon
from kb.search.queries import Pattern, Term
from kb.search.texts import text_of
from kb.vault import Note, Vault

_ADDRESS = lazy_re.compile(r"(?:://|\bwww\.)\S+")
_SHORTEST_NAME = 3  # characters, in a script that has spaces


def unlinked_mentions(vault: Vault, note: Note) -> Iterator[Backlink]:
    """Yield the first such mention in each note, in order of path. Code and URLs hold none."""
    lexicon, terms = Lexicon(), []
    for name in dict.fromkeys(map(composed, (note.title, *note.other_names))):
        words = tuple(lexicon.words(name))
        is_long_enough = len(name) >= _SHORTEST_NAME or len(words) > 1
        if is_long_enough and not Term(name, words).is_common:
            terms.append(Term(name, words, is_quoted=True))
    if not terms:
        return
    phrases = " OR ".join(f'"{" ".join(term.words)}"' for term in terms)
    having = with_matcher(vault, lambda matcher: matcher.words.matching(f"body : ({phrases})"))
    having -= {note, *(edge.source for edge in vault.edges_to(note))}
    patterns = [term.pattern() for term in terms]
    for source in sorted(having, key=lambda other: other.path):
        if span := _first_mention(vault, source, patterns):
            yield Backlink(source, span)


def _first_mention(vault: Vault, note: Note, patterns: list[Pattern]) -> Span | None:
    from kb.parse.markdown import parse_layout

    text = text_of(vault, note)[0]
    *_, body = text.written.split("\n", text.body.line - 1)
    prose = parse_layout(body.encode()).plain.decode(errors="replace")
    searched = _ADDRESS.sub(lambda address: " " * len(address[0]), folded(composed(prose)))
    places = [place for pattern in patterns for place in islice(pattern.places(searched), 1)]
    if not places:
        return None
    start, end = min(places)
    line, column = (
        text.body.line + searched.count("\n", 0, start),
        start - searched.rfind("\n", 0, start),
    )
    return Span(line, column, line, column + end - start)
