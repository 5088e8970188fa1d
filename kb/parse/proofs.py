"""The structure of a proof: labelled facts, and numbered steps with what each cites."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kb import lazy_re
from kb.parse.layout import Layout, Range
from kb.parse.outline import sections
from kb.parse.positions import Locator
from kb.parse.records import Argument, Heading, Proof, Step, Text

_FACTS_HEADING = lazy_re.compile(
    r"(?:facts(?: (?:&|and) assumptions)?|assumptions):?", re.IGNORECASE
)
_ARGUMENT_HEADING = lazy_re.compile(
    r"(?:proof|verification|refutation|counterexample)(?: of .*|[:.].*)?", re.IGNORECASE
)
# Not a definition or an example, whose links mostly point ahead to what uses them.
_STATEMENT_HEADING = lazy_re.compile(
    r"(?:claim|(?:false )?statement(?: refuted)?):?", re.IGNORECASE
)
_LABEL = lazy_re.compile(rb"\[([A-Z][0-9]{1,3})\](?!\()")
_LEADS_A_PARAGRAPH = lazy_re.compile(rb"(?:\A\s*|\n[ \t]*\n\s*|\n *[-*+] +)[*_]*\Z")
_LEADS_A_SENTENCE = lazy_re.compile(rb"(?:\n *|[.;] +)[*_]*\Z")
_STEP = lazy_re.compile(
    rb"(?:\n[ \t]*\n|(?<=\])[ \t]*\n|\n *[-*+] ) *[*_]*([0-9]{1,3}\.[0-9]{1,3})\.?[*_]*\s"
)
_BRACKETS = lazy_re.compile(rb"\[[^\[\]]{1,500}\]")
_FACT = lazy_re.compile(rb"(?<=[\[,;])\s*([A-Z][0-9]{1,3})(?=\s*[,;(\]])")
_STEPS = lazy_re.compile(
    rb"\b[Ss]teps?\s+[0-9]+\.[0-9]+(?:(?:,\s*|,?\s+and\s+|\s*-\s*)[0-9]+\.[0-9]+)*"
)
_NUMBER = lazy_re.compile(rb"[0-9]+\.[0-9]+")
_PART_OF_FACT = lazy_re.compile(rb"\[([A-Z][0-9]{1,3})\]\([a-z0-9]{1,4}\)")
_END_MARK = lazy_re.compile("∎|□|■|\\bQ\\.?E\\.?D\\b|\\\\(?:qed|square|blacksquare)\\b".encode())


@lru_cache(maxsize=1_000)  # a vault uses the same few headings over and over
def _is_proof_heading(text: str) -> bool:
    return bool(_ARGUMENT_HEADING.fullmatch(text) or _STATEMENT_HEADING.fullmatch(text))


def read_proof(layout: Layout, headings: list[Heading], locator: Locator) -> Proof | None:
    """Return the structure of a note's proof, or None if it has no statement, facts or argument."""
    # Facts by themselves matter only if they have labels: "Assumptions" often heads plain prose.
    has_heading = any(map(_is_proof_heading, [heading.text for heading in headings]))
    if not has_heading and not (b"[" in layout.plain and _LABEL.search(layout.plain)):
        return None
    facts, arguments, claims = (
        sections(layout, headings, name)
        for name in (_FACTS_HEADING, _ARGUMENT_HEADING, _STATEMENT_HEADING)
    )
    if not (facts or arguments or claims):
        return None
    lines = [locator.locate(start, end) for start, end in sorted(claims + facts + arguments)]
    found = [argument for section in arguments if (argument := _argument(layout, section, locator))]
    labels = tuple(label for section in facts for label in _facts(layout, section, locator))
    # Numbered paragraphs are steps only if the note has a section of facts, or one cites a step.
    if not facts and not any(step.steps for argument in found for step in argument.steps):
        found = []
    # A section that ends in column 1 ends with the line before.
    line_ranges = [(first, last - 1 if column == 1 else last) for first, _, last, column in lines]
    return Proof(tuple(line_ranges), labels, tuple(found))


def _facts(layout: Layout, section: Range, locator: Locator) -> Iterator[Text]:
    """Yield the labels, such as `[F1]`, that declare facts in a section.

    A label declares a fact if it starts a paragraph, or if it starts a sentence and no paragraph
    starts with it.
    """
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
    """Return the numbered steps of a section as an argument, or None if it has none."""
    start, end = section
    # The first step may follow its heading with no blank line.
    text = b"\n\n" + bytes(layout.plain[start:end])
    numbers = [(start - 2 + match.start(1), match[1].decode()) for match in _STEP.finditer(text)]
    if not numbers:
        return None
    steps = []
    # Markdown takes `[L2](ii)` for a link. In math or code it is not one, and cites nothing.
    links = {link.start for link in layout.links}
    for (first, number), (last, _) in zip(numbers, [*numbers[1:], (end, "")], strict=True):
        position = locator.locate(first, first + len(number))
        ranges = sorted(_cited_ranges(layout, first, last, links))
        cited = [Text(*locator.locate(a, b), layout.source[a:b].decode()) for a, b in ranges]
        facts = tuple(citation for citation in cited if citation.text[0].isalpha())
        cited_steps = tuple(citation for citation in cited if citation.text[0].isdecimal())
        steps.append(Step(*position, number, facts, cited_steps))
    return Argument(tuple(steps), bool(_END_MARK.search(layout.source, numbers[-1][0], end)))


def _cited_ranges(layout: Layout, start: int, end: int, links: set[int]) -> Iterator[Range]:
    """Yield the range of each fact and step that is cited in brackets between `start` and `end`.

    A step that is mentioned outside brackets is not cited. `links` holds the start of each link.
    """
    plain = layout.plain
    for brackets in _BRACKETS.finditer(plain, start, end):
        yield from (fact.span(1) for fact in _FACT.finditer(plain, *brackets.span()))
        for steps in _STEPS.finditer(plain, *brackets.span()):
            yield from (number.span() for number in _NUMBER.finditer(plain, *steps.span()))
    parts = _PART_OF_FACT.finditer(layout.source, start, end)
    yield from (part.span(1) for part in parts if part.start() in links)
