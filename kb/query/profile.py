"""What there is to say about one note: who cites it, and in what words."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from kb import lazy_re
from kb.parse.records import Span
from kb.vault import MENTIONS, Citation, Note
from kb.vault.lines import FileLines
from kb.wording import shorten

_WORDS_A_MINUTE = 200
_REACH = 240  # characters on either side of a link
_SENTENCE_END = lazy_re.compile(
    r"(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bcf)[.!?。][)\"”*]*\s+(?![a-z])"
)
_STARTS_A_BLOCK = lazy_re.compile(r"\s*(?:$|[-*+|#>]+\s|\d+[.)]\s|```|---|[\w-]+:(?:\s|$))")
_LINK = lazy_re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)|!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")


class Backlink(NamedTuple):
    source: Note
    span: Span


class Citers(NamedTuple):
    """The notes that cite one note, in their fields and in their prose."""

    by_relation: dict[str, list[Note]]
    backlinks: list[Backlink]  # the first mention in each note


def citers(citations: Iterable[Citation]) -> Citers:
    """Group the edges that end at one note by relation, with mentions in prose apart."""
    by_relation, backlinks = defaultdict(list), []
    for citation in citations:
        if citation.relation == MENTIONS:
            backlinks.append(Backlink(citation.source, citation.span))
        else:
            by_relation[citation.relation].append(citation.source)
    return Citers(dict(sorted(by_relation.items())), backlinks)


def reading_minutes(body: str) -> int:
    return max(1, math.ceil(len(body.split()) / _WORDS_A_MINUTE))


def stated_summary(note: Note) -> str:
    return note.parsed.text("summary") or note.parsed.text("description")


def summary_of(note: Note, sources: FileLines) -> str:
    """Return a note's `summary` or `description`, else its opening words. Never a comment."""
    from kb.parse.markdown import plain_text

    if stated := stated_summary(note):
        return " ".join(plain_text(stated).split())
    return opening_words(sources.body(note).split("\n"))


def opening_words(lines: list[str]) -> str:
    """Return the start of the running text in some lines of Markdown, as plain text."""
    from kb.parse.markdown import plain_text
    from kb.parse.prose import running_text

    words = running_text("\n".join(lines))
    return shorten(plain_text(words[: 8 * _REACH]), 2 * _REACH)


def sentence_around(
    backlink: Backlink, sources: FileLines, prepare: Callable[[str], str] = str
) -> str:
    """Return the sentence that holds a backlink, with links shown as their labels.

    `prepare` is applied to the Markdown before the links are replaced.
    """
    span = backlink.span

    def line(number: int) -> str:
        return sources.line(backlink.source.path, number)

    before, after = line(span.line)[: span.column - 1], line(span.line)[span.column - 1 :]
    first = last = span.line
    while (
        len(before) < _REACH
        and not _STARTS_A_BLOCK.match(line(first))
        and line(first - 1).strip()[:1] not in ("", "#")
        and line(first - 1) != "---"
    ):
        first -= 1
        before = f"{line(first)} {before}"
    while len(after) < 2 * _REACH and not _STARTS_A_BLOCK.match(line(last + 1)):
        last += 1
        after = f"{after} {line(last)}"
    head = _SENTENCE_END.split(before[-4 * _REACH :] + "X")[-1][:-1]
    link = _LINK.match(after)
    end = _SENTENCE_END.search(f"{after[: 4 * _REACH]} ", link.end() if link else 0)
    head, tail = (
        _LINK.sub(lambda m: m[1] or m[2] or "", prepare(part))
        for part in (head, after[: end.end() if end else 4 * _REACH])
    )
    if len(head) > _REACH:
        head = f"…{head[-_REACH:]}"
    if len(tail) > _REACH:
        tail = f"{tail[:_REACH]}…"
    text = head + tail
    return re.sub(r"^(?:[-*+>#|]+\s+|\w+: (?:[>|]-? )?)|\*\*| \|$", "", " ".join(text.split()))
