"""Whether a vault already has a note with much the same title. This needs no index of words."""

from collections import defaultdict
from collections.abc import Collection

from kb import lazy_re
from kb.folding import composed, folded, spaced
from kb.search.lexicon import COMMON_WORDS, Lexicon
from kb.vault import Note

_WORD = lazy_re.compile(r"[^\s!-\"$-*,-/:-@\[-`{-~—“”]+")  # C++ and C# are words
_LEAST_OVERLAP = 0.75  # of the stems that either title has
_MOST_NAMED = 3
_START = 3  # letters, which all words with one stem share but for a few short ones


def close_titles(new: Collection[Note], notes: Collection[Note]) -> dict[Note, list[Note]]:
    """Map each new note to those whose title or alias has nearly the same words, if any has."""
    wanted = {note: words for note in new if (words := _words(note.title))}
    starts = {word[:_START] for words in wanted.values() for word in words}
    names = [(note, _words(name)) for note in notes for name in (note.title, *note.other_names)]
    names = [
        (n, words)
        for n, words in names
        if 2 * sum(w[:_START] in starts for w in words) > len(words)
    ]
    every_word = {word for words in (*wanted.values(), *(w for _, w in names)) for word in words}
    stems = Lexicon().stems(every_word)
    known = [(note, {stems[word] for word in words}) for note, words in names]
    having = defaultdict(list)
    for position, (_, own) in enumerate(known):
        for stem in own:
            having[stem].append(position)
    found = {}
    for note, words in wanted.items():
        own = {stems[word] for word in words}
        # A close title lacks at most a quarter of these stems, so it has one of the rarest.
        rarest = sorted(own, key=lambda stem: len(having[stem]))[: len(own) // 4 + 1]
        positions = sorted({position for stem in rarest for position in having[stem]})
        close = [known[at][0] for at in positions if _are_close(own, known[at][1])]
        if close:
            found[note] = list(dict.fromkeys(close))[:_MOST_NAMED]
    return found


def _words(title: str) -> list[str]:
    return [w for w in _WORD.findall(spaced(folded(composed(title)))) if w not in COMMON_WORDS]


def _are_close(a: set[str], b: set[str]) -> bool:
    """Return whether two titles are nearly the same. Part 1 and part 2 are not."""
    differ_in_number = any(stem[0].isdigit() for stem in a - b) and any(
        stem[0].isdigit() for stem in b - a
    )
    return not differ_in_number and len(a & b) >= _LEAST_OVERLAP * len(a | b)
