"""TOML and JSON frontmatter, as the same entries that YAML gives.

Their parsers keep no positions, so each key and value is found again in the text.
"""

import json
import re
import tomllib
from bisect import bisect_right
from datetime import date, time
from typing import Any

from frontmatter.default_handlers import BaseHandler, JSONHandler

from kb import lazy_re
from kb.parse import limits
from kb.parse.entries import Entry, FrontmatterError, may_name_a_file
from kb.parse.records import TOP, Span, Text
from kb.wording import shorten

_TOML_KEY = lazy_re.compile(
    r"""^[ \t]*(?:\[\[?[ \t]*)?["']?([^\s"'=.\[\]#][^\n"'=.\[\]]*+)""", re.M
)
_JSON_KEY = lazy_re.compile(r'"((?:[^"\\\n]|\\.)*+)"(?=\s*:)|"(?:[^"\\\n]|\\.)*+"')
_REACH = 5_000  # how far beyond the last value the next one is sought


class TomlHandler(BaseHandler):
    """A handler for TOML frontmatter.

    python-frontmatter's own needs the `toml` package, which does not read TOML 1.0.
    """

    FM_BOUNDARY = re.compile(r"(?m)^\+{3,}[ \t]*$")

    def load(self, fm: str) -> Any:
        try:
            table = tomllib.loads(fm, parse_float=str)
        except tomllib.TOMLDecodeError as error:
            where = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
            if where:
                raise FrontmatterError(where[1], _point(int(where[2]), int(where[3]))) from None
            raise FrontmatterError(str(error), TOP) from None
        except (RecursionError, ValueError):
            raise _too_large() from None
        return _PositionFinder(fm, _TOML_KEY).entries(table)


class JsonHandler(JSONHandler):
    """A handler for JSON frontmatter that is laid out in any way, as Hugo allows.

    python-frontmatter's own wants each of the object's two braces on a line by itself.
    """

    FM_BOUNDARY = re.compile(r'\{\s*"[^"\n]*"\s*:')
    _STRING_OR_BRACE = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[{}]')

    def split(self, text: str) -> tuple[str, str]:
        """Split `text` at the end of the line that closes the object, or raise ValueError."""
        depth = 0
        for piece in self._STRING_OR_BRACE.finditer(text):
            if piece[0] == "{":
                depth += 1
            elif piece[0] == "}":
                depth -= 1
            if depth == 0:
                end = text.find("\n", piece.end())
                return (text, "") if end < 0 else (text[:end], text[end:])
        raise ValueError("the object is never closed")

    def load(self, fm: str, **_: object) -> Any:
        try:
            table = super().load(fm, parse_int=str, parse_float=str, object_pairs_hook=_unique_dict)
        except json.JSONDecodeError as error:
            raise FrontmatterError(error.msg, _point(error.lineno, error.colno)) from None
        except RecursionError:
            raise _too_large() from None
        return _PositionFinder(fm, _JSON_KEY).entries(table)


def _unique_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and raise FrontmatterError if a key is repeated."""
    table = {}
    for key, value in pairs:
        if key in table:
            raise FrontmatterError(f"the key {shorten(key)} is repeated", TOP)
        table[key] = value
    return table


def _point(line: int, column: int) -> Span:
    return Span(line, column, line, column + 1)


def _too_large() -> FrontmatterError:
    message = (
        f"over the limit of {limits.FRONTMATTER_DEPTH} levels"
        f" or {limits.FRONTMATTER_VALUES:,} values"
    )
    return FrontmatterError(message, TOP, past_limit=True)


class _PositionFinder:
    """A finder of the positions of parsed keys and values.

    It walks the values in the order in which they are written, with a cursor in the text.
    """

    def __init__(self, source: str, key_pattern: re.Pattern[str]) -> None:
        self._source = source
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._keys: dict[str, list[int]] = {}
        for match in key_pattern.finditer(source):
            if match[1]:
                self._keys.setdefault(match[1].rstrip(), []).append(match.start(1))
        self._start = self._cursor = 0  # of the text that was found last
        self._values = 0

    def entries(self, table: dict[str, Any]) -> list[Entry]:
        """Return an entry, with its positions, for each top-level key of `table`."""
        entries = []
        for name, value in table.items():
            starts = self._keys.get(name, [0])
            start = starts[min(bisect_right(starts, self._cursor - 1), len(starts) - 1)]
            self._cursor = start + len(name)
            key = self._text(start, self._cursor, _encodable(name))
            entry = Entry(key, None, [], None, [], {}, [])
            entry.value = self._value(value, entry, 1)
            entries.append(entry)
        return entries

    def _value(self, value: Any, entry: Entry, depth: int, key: str = "") -> Any:
        """Return the value with its scalars as text, and record their positions in `entry`."""
        self._values += 1
        if depth > limits.FRONTMATTER_DEPTH or self._values > limits.FRONTMATTER_VALUES:
            raise _too_large()
        if isinstance(value, list):
            return self._list(value, entry, depth)
        start = self._cursor
        if isinstance(value, dict):
            result: Any = self._table(value, entry, depth)
            place = self._text(start, self._cursor, "")
        else:
            result = _as_text(value)
            place = self._find(result or "")
            if result and may_name_a_file(result):
                entry.texts.append(place)
            if result and key == "rule":
                written = self._source[self._start : self._cursor]
                entry.rules.append(self._text(self._start, self._cursor, written))
        if result and depth == 1:
            entry.spans.append(_span(place))
        return result

    def _list(self, values: list[Any], entry: Entry, depth: int) -> list[Any]:
        items = []
        for value in values:
            start = self._cursor
            item = self._value(value, entry, depth + 1)
            if item is not None:
                items.append(item)
                if depth == 1:
                    entry.spans.append(self._span_since(start, item))
        return items

    def _table(self, table: dict[str, Any], entry: Entry, depth: int) -> dict[str, Any]:
        result = {}
        for key, value in table.items():
            self._find(key)
            start = self._cursor
            result[_encodable(key)] = item = self._value(value, entry, depth + 1, key)
            if depth == 1:
                entry.inner[_encodable(key).lower()] = self._span_since(start, item)
        return result

    def _span_since(self, start: int, item: Any) -> Span:
        """Return the span of the item just read, before which the cursor was at `start`."""
        if isinstance(item, str):
            start = self._start
        return _span(self._text(start, self._cursor, ""))

    def _find(self, text: str) -> Text:
        """Move the cursor past the next place that spells `text`, and return that with its quotes.

        If there is none within reach, return an empty span at the cursor.
        """
        source, limit = self._source, self._cursor + 6 * len(text) + _REACH
        spellings = (
            f'"{text}"',
            f"'{text}'",
            json.dumps(text, ensure_ascii=False),
            json.dumps(text),
            text,
        )
        # Lengths are negated, so that the longest spelling wins among the earliest.
        found = [(source.find(each, self._cursor, limit), -len(each)) for each in spellings]
        start, length = min((f for f in found if f[0] >= 0), default=(self._cursor, 0))
        self._start, self._cursor = start, start - length
        return self._text(start, self._cursor, text)

    def _text(self, start: int, end: int, text: str) -> Text:
        first, last = bisect_right(self._line_starts, start), bisect_right(self._line_starts, end)
        column, end_column = start - self._line_starts[first - 1], end - self._line_starts[last - 1]
        return Text(first, column + 1, last, end_column + 1, text)


def _span(text: Text) -> Span:
    return Span(text.line, text.column, text.end_line, text.end_column)


def _as_text(scalar: Any) -> str | None:
    """Return a scalar as the text that YAML would give, or None if it is null or empty."""
    if isinstance(scalar, bool):
        return str(scalar).lower()
    if isinstance(scalar, date | time):
        return scalar.isoformat()
    return None if scalar in (None, "") else _encodable(str(scalar))


def _encodable(text: str) -> str:
    """Replace each lone surrogate, which JSON can spell but UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()
