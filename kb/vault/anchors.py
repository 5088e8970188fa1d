"""Whether a link's `#fragment` names a place in a note."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from kb.parse.records import ParsedNote
from kb.spelling import fold

_WORD = re.compile(r"[^\W_]+")
_PUNCTUATION = re.compile(r"[^\w\s-]")
_ALWAYS_THERE = ("", "top")  # browsers take both for the top of the page


def _key(text: str) -> str:
    return " ".join(_WORD.findall(text)) or text


class Anchors:
    """A heading matches by its words, by its GitHub slug, or by its path: `A#B`."""

    def __init__(self, parsed: ParsedNote) -> None:
        self._outline = parsed.headings
        self._as_written = {
            *_ALWAYS_THERE,
            *map(fold, parsed.anchors),
            *(fold(h.text) for h in parsed.headings),
        }

    @cached_property
    def _headings(self) -> dict[str, set[int]]:
        headings = defaultdict(set)
        repeats: Counter[str] = Counter()
        for index, heading in enumerate(self._outline):
            text = fold(heading.text)
            bare = _PUNCTUATION.sub("", text)
            slug = f"{bare}-{repeats[bare]}" if repeats[bare] else bare
            repeats[bare] += 1
            for spelling in {text, bare, slug}:
                headings[_key(spelling)].add(index)
        return dict(headings)

    def __contains__(self, fragment: str) -> bool:
        fragment = fold(fragment).partition(":~:")[0]  # what follows is text for a browser to find
        if fragment in self._as_written:
            return True
        if fragment.startswith("^"):
            return False
        if _key(fragment) in self._headings:
            return True
        first, *rest = fragment.split("#")
        reached = self._headings.get(_key(first), set())
        for part in rest:
            below = {inner for index in reached for inner in self._section(index)}
            reached = self._headings.get(_key(part), set()) & below
        return bool(reached)

    def _section(self, index: int) -> range:
        outline = self._outline
        ends = (
            n for n in range(index + 1, len(outline)) if outline[n].level <= outline[index].level
        )
        return range(index + 1, next(ends, len(outline)))
