"""Comments that speak to the linter: `<!-- kb-ok: RULE TARGET until DATE — reason -->`."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from kb import lazy_re
from kb.parse.layout import Layout, Range
from kb.parse.markdown import block_after
from kb.parse.positions import Locator, Position
from kb.parse.records import ACKNOWLEDGEMENT, Directive

_HEAD = r"[ \t]*(?P<name>[a-z]+-ok|unlinted|ref::\w+)(?:-(?P<scope>block|file))?:"
_IN_BODY = lazy_re.compile(rf"<!--\s*{_HEAD}".encode(), re.IGNORECASE)
_IN_YAML = lazy_re.compile(rf"^[ \t]*#{_HEAD}(?P<rest>.*)", re.IGNORECASE | re.MULTILINE)
# The dashes that may start the reason. The least ambiguous is tried first, since a note's name
# may hold a hyphen.
_REASON_DASHES = [re.compile(dash) for dash in ("—", r"\s--(?=\s|$)", "–", r"\s-(?=\s|$)")]
_UNTIL = lazy_re.compile(r"(?:^|\s)until\s+(?=.*\d)", re.IGNORECASE)
_BLANK_LINE = lazy_re.compile(rb"\n(?=[ \t]*\n)")
_TEXT = lazy_re.compile(rb"\S")
_WHOLE_FILE = (1, sys.maxsize)


def frontmatter_directives(source: str, key_lines: list[int]) -> Iterator[Directive]:
    """Yield the directives that are written as whole-line `#` comments in the frontmatter.

    Each covers the rest of the entry that the next line is in, unless its scope is the file.
    `key_lines` holds the line of each top-level key, in order.
    """
    if "#" not in source:
        return
    lines = source.split("\n")
    for number, line in enumerate(lines, 1):
        if match := _IN_YAML.match(line):
            following = _next_content_line(lines, number)
            after = bisect_right(key_lines, following)
            last = key_lines[after] - 1 if after < len(key_lines) else len(lines)
            covered = _WHOLE_FILE if (match["scope"] or "").lower() == "file" else (number, last)
            position = number, line.index("#") + 1, number, len(line) + 1
            yield _directive(position, match["name"], match["rest"], covered)


def _next_content_line(lines: list[str], number: int) -> int:
    """Return the next line after `number` that is neither blank nor a comment.

    Lines count from 1. If there is no such line nearby, return `number`.
    """
    for candidate in range(number + 1, min(number + 50, len(lines))):
        if lines[candidate - 1].lstrip()[:1] not in ("#", ""):
            return candidate
    return number


def body_directives(layout: Layout, locator: Locator) -> Iterator[Directive]:
    """Yield the directives written as HTML comments, each with the lines that it covers."""
    source = layout.source
    comments = [
        (match, close + 3)
        for start, end in layout.html
        for match in _IN_BODY.finditer(source, start, end)
        if (close := source.find(b"-->", match.end(), min(end, match.end() + 4000))) >= 0
    ]
    if not comments:
        return
    acknowledgement_ends = [
        end for match, end in comments if match["name"].lower() == ACKNOWLEDGEMENT.encode()
    ]
    scopes = _Scopes(layout, locator, acknowledgement_ends)
    for match, end in comments:
        name, scope = match["name"].decode().lower(), (match["scope"] or b"").lower()
        position = locator.locate(match.start(), end)
        if scope == b"file":
            covered = _WHOLE_FILE
        elif name == ACKNOWLEDGEMENT and scopes.is_on_its_own_lines(match.start(), end):
            covered = scopes.next_block(end)
        elif name == ACKNOWLEDGEMENT or scope == b"block":
            covered = scopes.run_of_lines(match.start(), end)
        else:
            covered = position[0], position[2] + 1
        yield _directive(position, name, source[match.end() : end - 3].decode(), covered)


class _Scopes:
    """A finder of the first and last line that a directive in the body covers."""

    def __init__(self, layout: Layout, locator: Locator, acknowledgement_ends: list[int]) -> None:
        self._source, self._plain = layout.source, layout.plain
        self._first_line = locator.line_of(0)
        self._blocks: dict[int, Range] = {}
        if acknowledgement_ends:
            self._blocks = block_after(layout.masked, acknowledgement_ends)

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer(b"\n", self._source)]

    @cached_property
    def _gaps(self) -> list[int]:
        """The offset of the line break before each blank line."""
        return [match.start() for match in _BLANK_LINE.finditer(self._plain)]

    def is_on_its_own_lines(self, start: int, end: int) -> bool:
        """Return whether a comment shares its lines with nothing but spaces and quote marks."""
        before = self._source[max(0, start - 80) : start].rpartition(b"\n")[2]
        after = self._source[end : end + 80].partition(b"\n")[0]
        return not before.strip(b" \t>") and not after.strip()

    def next_block(self, end: int) -> tuple[int, int]:
        """Return the first and last line of the block after the `kb-ok` that ends at `end`."""
        first, last = self._blocks.get(end, (end, end))
        return self._line(first), self._line(last - 1)

    def run_of_lines(self, start: int, end: int) -> tuple[int, int]:
        """Return the first and last line between the blank lines around a comment.

        If the comment stands alone there, the next run of lines is included too.
        """
        gaps, source = self._gaps, self._source
        index = bisect_left(gaps, start)
        first = gaps[index - 1] if index else 0
        last = gaps[index] if index < len(gaps) else len(source)
        alone = not _TEXT.search(source, first, start) and not _TEXT.search(source, end, last)
        if alone and (following := _TEXT.search(source, end)):
            index = bisect_left(gaps, following.start())
            last = gaps[index] if index < len(gaps) else len(source)
        return self._line(first + 1 if first else 0), self._line(last)

    def _line(self, offset: int) -> int:
        return self._first_line + bisect_left(self._newlines, offset)


def _directive(position: Position, name: str, text: str, covered: tuple[int, int]) -> Directive:
    """Build a directive, splitting `text` into its arguments, its `until` date and its reason."""
    dash = next((dash for dash in _REASON_DASHES if dash.search(text)), _REASON_DASHES[0])
    arguments, *reason = dash.split(text, maxsplit=1)
    arguments, *until = _UNTIL.split(" ".join(arguments.split())[:4000], maxsplit=1)
    return Directive(
        *position,
        name.lower(),
        arguments,
        *covered,
        "".join(until),
        " ".join("".join(reason).split()),
    )
