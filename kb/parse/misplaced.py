"""Frontmatter that is not at the top of its note, where no tool reads it as its author meant."""

import re

from kb import lazy_re
from kb.parse.layout import BLANK, Layout
from kb.parse.positions import Locator
from kb.parse.publishing_flags import mark_name, marks_in
from kb.parse.records import Fault, FaultKind, Span

_OPENING_BYTES = 20_000  # how much of a note is searched for a whole block

# Blank space, invisible characters, and comments, some of which are already blanked.
_INVISIBLE = rb"(?:[\s\x1a]|\xef\xbb\xbf|\xe2\x80\x8b|\xc2\xa0|<!--.*?-->)*+"
_TITLE = rb"(?:\#{1,6} [^\n]*|[^\n]+\n=+[ \t]*)\n"
_KEY = rb"""[ \t]*["']?[\w\x80-\xff.-]+(?: [\w\x80-\xff.-]+){0,2}["']?[ \t]*(?::(?=\s)|=)[^\n]*\n"""
_FENCE = rb"(?P<fence>-{3,}|\+{3,}|;{3,})(?:ya?ml|toml|json)?[ \t]*\n"
_LINE = rb"(?!(?P=fence))(?:" + _KEY + rb"|[ \t#\[\]}-][^\n]*\n)"
_END = rb"(?:(?P=fence)|\.\.\.)"

_BELOW_INVISIBLE = lazy_re.compile(
    _INVISIBLE + _FENCE + rb"(?:\n|\#[^\n]*\n)*+" + _KEY + rb"(?:\n|" + _LINE + rb")*+" + _END,
    re.DOTALL,
)
# Below other text, a blank line between two lines of `---` suggests that they are only rules.
_BELOW_FRONTMATTER = lazy_re.compile(
    _INVISIBLE + _FENCE + _KEY + rb"(?:" + _LINE + rb"|\n(?=\[))*+" + _END, re.DOTALL
)
_BELOW_A_TITLE = lazy_re.compile(_INVISIBLE + _TITLE + _BELOW_FRONTMATTER.pattern, re.DOTALL)
_JSON_BELOW = lazy_re.compile(
    _INVISIBLE + rb"(?:" + _TITLE + _INVISIBLE + rb')?(?P<fence>\{)[ \t]*\n\s*"[^"\n]+"\s*:',
    re.DOTALL,
)

# Each starts with a fixed byte, which makes the search quick.
_MARK_VALUE = rb"""[ \t"'\[]*+(?i:true|false|yes|no|private)\b"""
_AFTER_A_KEY = {sign: re.compile(sign + _MARK_VALUE) for sign in (b":", b"=")}
_MARK_LINE = lazy_re.compile(
    r"(?:\s*[-*+] (?=.*::))?"  # Logseq's properties stand in list items
    r"""[\s{\["'\ufeff\u200b]*([\w-]+)["']?\s*(?:::?|=)[\s"'\[]*(\w+)["'\]\s,}]*(?:#.*|\x1a+\s*)?"""
)
_LONGEST_MARK_LINE = 200
_UNAMBIGUOUS_MARKS = (
    "draft",
    "private",
    "publish",
    "dgpublish",
    "published",
    "public",
    "visibility",
)
_HIGHLIGHT = lazy_re.compile(rb"\{(?:\{<|%) *(/|end)? *(?:highlight|code)\b")


def find_misplaced(layout: Layout, locator: Locator, *, has_frontmatter: bool) -> Fault | None:
    """Return a fault for the first fields that are written outside the frontmatter, if any.

    They are a block of fields near the top, or a line such as `draft: true` anywhere outside code.
    """
    if has_frontmatter:
        patterns = [_BELOW_FRONTMATTER]
        message, help = "this is a second frontmatter", "merge its fields into the first"
    else:
        patterns = [_BELOW_INVISIBLE, _BELOW_A_TITLE, _JSON_BELOW]
        message = "this frontmatter is not at the top of the note, so it is not read"
        help = "move it to the very first line"
    for pattern in patterns:
        block = pattern.match(layout.source, 0, _OPENING_BYTES)
        if block and not _is_code(layout, block.start("fence")):
            return Fault(
                FaultKind.MISPLACED, Span(*locator.locate(*block.span("fence"))), message, help
            )
    return _stray_mark(layout, locator)


def _is_code(layout: Layout, offset: int) -> bool:
    return any(start <= offset < end for start, end in layout.code_blocks)


def _stray_mark(layout: Layout, locator: Locator) -> Fault | None:
    """Return a fault for a line of the body, such as `draft: true`, that is a publishing mark."""
    plain = _outside_highlights(layout.plain)
    for sign, pattern in _AFTER_A_KEY.items():
        if sign not in plain:
            continue
        for hit in pattern.finditer(plain):
            floor = max(0, hit.start() - _LONGEST_MARK_LINE)
            start = plain.rfind(b"\n", floor, hit.start()) + 1
            if start < floor:
                continue
            line = plain[start : start + 2 * _LONGEST_MARK_LINE].partition(b"\n")[0]
            entry = _MARK_LINE.fullmatch(line.decode(errors="replace"))
            if entry and _is_a_mark(entry[1], entry[2]):
                return Fault(
                    FaultKind.MISPLACED,
                    Span(*locator.locate(start, hit.end())),
                    f"{entry[1]} is outside the frontmatter, so it is not read",
                    "move it into the frontmatter; if it is an example, write it as code",
                )
    return None


def _is_a_mark(key: str, value: str) -> bool:
    """Return whether `key: value` in the body is clearly a publishing mark rather than prose."""
    is_prose = not key.islower() and value.lower() in ("yes", "no")  # as in "Published: no"
    return not is_prose and mark_name(key) in _UNAMBIGUOUS_MARKS and bool(marks_in(key, value))


def _outside_highlights(plain: bytearray) -> bytearray:
    """Return `plain` with Hugo's and Jekyll's own code blocks (`highlight`, `code`) blanked."""
    if b"{" not in plain or (b"{{<" not in plain and b"{%" not in plain):
        return plain
    result, start = plain.copy(), None
    for tag in _HIGHLIGHT.finditer(plain):
        if not tag[1]:
            start = tag.end()
        elif start is not None:
            result[start : tag.start()] = BLANK * (tag.start() - start)
            start = None
    return result
