"""Labelled facts, and numbered steps with their grounds."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kb.parse.layout import Layout, Range
from kb.parse.outline import sections
from kb.parse.positions import Locator
from kb.parse.records import Argument, Heading, Proof, Step, Text

_FACTS_HEADING = re.compile(r"(?:facts(?: (?:&|and) assumptions)?|assumptions):?", re.IGNORECASE)
_ARGUMENT_HEADING = re.compile(
    r"(?:proof|verification|refutation|counterexample)(?: of .*|[:.].*)?", re.IGNORECASE
)
# Not a definition or an example, whose links mostly point ahead to what uses them.
_STATEMENT_HEADING = re.compile(r"(?:claim|(?:false )?statement(?: refuted)?):?", re.IGNORECASE)
_LABEL = re.compile(rb"\[([A-Z][0-9]{1,3})\](?!\()")
_LEADS_A_PARAGRAPH = re.compile(rb"(?:\A\s*|\n[ \t]*\n\s*|\n *[-*+] +)[*_]*\Z")
_LEADS_A_SENTENCE = re.compile(rb"(?:\n *|[.;] +)[*_]*\Z")
_STEP = re.compile(
    rb"(?:\n[ \t]*\n|(?<=\])[ \t]*\n|\n *[-*+] ) *[*_]*([0-9]{1,3}\.[0-9]{1,3})\.?[*_]*\s"
)
_BRACKETS = re.compile(rb"\[[^\[\]]{1,500}\]")
_FACT = re.compile(rb"(?<=[\[,;])\s*([A-Z][0-9]{1,3})(?=\s*[,;(\]])")
_STEPS = re.compile(rb"\b[Ss]teps?\s+[0-9]+\.[0-9]+(?:(?:,\s*|,?\s+and\s+|\s*-\s*)[0-9]+\.[0-9]+)*")
_NUMBER = re.compile(rb"[0-9]+\.[0-9]+")
_PART_OF_FACT = re.compile(rb"\[([A-Z][0-9]{1,3})\]\([a-z0-9]{1,4}\)")
_END_MARK = re.compile("∎|□|■|\\bQ\\.?E\\.?D\\b|\\\\(?:qed|square|blacksquare)\\b".encode())


@lru_cache(maxsize=1_000)  # a vault uses the same few headings over and over
def _heads_a_proof(text: str) -> bool:
    return bool(_ARGUMENT_HEADING.fullmatch(text) or _STATEMENT_HEADING.fullmatch(text))


def read_proof(layout: Layout, headings: list[Heading], locator: Locator) -> Proof | None:
    """None for a note with no statement, facts or argument."""
    # Facts by themselves matter only if they have labels: "Assumptions" often heads plain prose.
    if not any(map(_heads_a_proof, [heading.text for heading in headings])) and not (
        b"[" in layout.plain and _LABEL.search(layout.plain)
    ):
        return None
    facts, arguments, claims = (
        sections(layout, headings, name)
        for name in (_FACTS_HEADING, _ARGUMENT_HEADING, _STATEMENT_HEADING)
    )
    if not (facts or arguments or claims):
        return None
    lines = [locator.locate(start, end) for start, end in sorted(claims + facts + arguments)]
    found = [argument for section in arguments if (argument := _argument(layout, section, locator))]
    # Numbered paragraphs are steps only in a note that declares facts or gives grounds.
    labels = tuple(label for section in facts for label in _facts(layout, section, locator))
    if not (
        labels
        or any(
            step.steps or (facts and step.facts) for argument in found for step in argument.steps
        )
    ):
        found = found if facts else []
    return Proof(
        tuple((first, last - (column == 1)) for first, _, last, column in lines),
        labels,
        tuple(found),
    )


def _facts(layout: Layout, section: Range, locator: Locator) -> Iterator[Text]:
    """A label that leads a paragraph; or one that leads a sentence, if no paragraph has it."""
    start, end = section
    labels = [
        (match, bytes(layout.plain[max(start, match.start() - 12) : match.start()]))
        for match in _LABEL.finditer(layout.plain, start, end)
    ]
    leading = {match.start() for match, before in labels if _LEADS_A_PARAGRAPH.search(before)}
    seen = {bytes(match[1]) for match, _ in labels if match.start() in leading}
    for match, before in labels:
        if match.start() in leading or (
            bytes(match[1]) not in seen and _LEADS_A_SENTENCE.search(before)
        ):
            seen.add(bytes(match[1]))
            yield Text(*locator.locate(*match.span()), match[1].decode())


def _argument(layout: Layout, section: Range, locator: Locator) -> Argument | None:
    start, end = section
    # The first step may follow its heading with no blank line.
    text = b"\n\n" + bytes(layout.plain[start:end])
    numbers = [(start - 2 + match.start(1), match[1].decode()) for match in _STEP.finditer(text)]
    if not numbers:
        return None
    steps = []
    # Markdown takes `[L2](ii)` for a link. In math or code it is neither that nor a ground.
    links = {link.start for link in layout.links}
    for (first, number), (last, _) in zip(numbers, [*numbers[1:], (end, "")], strict=True):
        position = locator.locate(first, first + len(number))
        grounds = sorted(_grounds(layout, first, last, links))
        cited = [Text(*locator.locate(a, b), layout.source[a:b].decode()) for a, b in grounds]
        facts = tuple(ground for ground in cited if ground.text[0].isalpha())
        steps.append(
            Step(*position, number, facts, tuple(c for c in cited if c.text[0].isdecimal()))
        )
    return Argument(tuple(steps), bool(_END_MARK.search(layout.source, numbers[-1][0], end)))


def _grounds(layout: Layout, start: int, end: int, links: set[int]) -> Iterator[Range]:
    """The facts and steps that are cited in brackets. A step may be mentioned freely in words."""
    plain = layout.plain
    for brackets in _BRACKETS.finditer(plain, start, end):
        yield from (fact.span(1) for fact in _FACT.finditer(plain, *brackets.span()))
        for steps in _STEPS.finditer(plain, *brackets.span()):
            yield from (number.span() for number in _NUMBER.finditer(plain, *steps.span()))
    parts = _PART_OF_FACT.finditer(layout.source, start, end)
    yield from (part.span(1) for part in parts if part.start() in links)
