"""The place in a note that a link's `#fragment` names."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from kb.parse.records import Heading, ParsedNote, Text
from kb.spelling import fold
from kb.vault.notes import Note
from kb.vault.vault import Vault

_WORD = re.compile(r"[^\W_]+")
_PUNCTUATION = re.compile(r"[^\w\s-]")
_ALWAYS_THERE = ("", "top")  # browsers take both for the top of the page


def anchors_of(note: Note, vault: Vault) -> "Anchors":
    return vault.note_analysis(note, _anchors)


def _anchors(note: Note, vault: Vault) -> "Anchors":
    return Anchors(note.parsed)


def _key(text: str) -> str:
    """Return just the words of a text, or all of it if it has none."""
    return " ".join(_WORD.findall(text)) or text


def _name(fragment: str) -> str:
    """Return a fragment folded, and without any text directive."""
    return fold(fragment).partition(":~:")[0]  # what follows is text for a browser to find


class Anchors:
    """The headings and ids of a note that a fragment can name.

    A heading matches by its words, by its GitHub slug, or by its path: `A#B`.
    """

    def __init__(self, parsed: ParsedNote) -> None:
        self._outline, self._ids = parsed.headings, parsed.anchors
        self._texts = [fold(heading.text) for heading in parsed.headings]
        self._as_written = {*_ALWAYS_THERE, *self._texts, *[fold(id.text) for id in self._ids]}

    def __contains__(self, fragment: str) -> bool:
        name = _name(fragment)
        return name in self._as_written or self.heading(fragment) is not None

    def id(self, fragment: str) -> Text | None:
        """Return the `^block` id or the HTML id that a fragment names, if any."""
        return self._by_id.get(_name(fragment))

    def heading(self, fragment: str) -> Heading | None:
        """Return the first heading that a fragment names, if any."""
        name = _name(fragment)
        if name.startswith("^") or not name:
            return None
        if name in self._by_slug:
            return self._outline[self._by_slug[name]]
        if not (reached := self._by_words.get(_key(name))):
            first, *rest = name.split("#")
            reached = self._by_words.get(_key(first), set())
            for part in rest:
                below = {inner for index in reached for inner in self._section(index)}
                reached = self._by_words.get(_key(part), set()) & below
        return self._outline[min(reached)] if reached else None

    @cached_property
    def slugs(self) -> list[str]:
        """Return the slug of each heading, as GitHub makes them."""
        slugs = []
        repeats: Counter[str] = Counter()
        for text in self._texts:
            bare = _PUNCTUATION.sub("", text).replace(" ", "-")
            slugs.append(f"{bare}-{repeats[bare]}" if repeats[bare] else bare)
            repeats[bare] += 1
        return slugs

    @cached_property
    def _by_id(self) -> dict[str, Text]:
        return {fold(id.text): id for id in reversed(self._ids)}

    @cached_property
    def _by_slug(self) -> dict[str, int]:
        return {slug: index for index, slug in reversed(list(enumerate(self.slugs)))}

    @cached_property
    def _by_words(self) -> dict[str, set[int]]:
        headings = defaultdict(set)
        for index, (text, slug) in enumerate(zip(self._texts, self.slugs, strict=True)):
            for spelling in {text, _PUNCTUATION.sub("", text), slug}:
                headings[_key(spelling)].add(index)
            if written := self._outline[index].written:
                headings[_key(fold(written))].add(index)
        return dict(headings)

    def _section(self, index: int) -> range:
        """Return the indexes of the headings that are nested under one heading."""
        outline = self._outline
        ends = (
            n for n in range(index + 1, len(outline)) if outline[n].level <= outline[index].level
        )
        return range(index + 1, next(ends, len(outline)))
