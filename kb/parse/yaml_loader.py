"""A YAML loader that gives plain values with their positions, and limits their size.

Values are built from libyaml's event stream. PyYAML's own composer recurses without bound, lets a
repeated key overwrite the first, and turns `no` and `2008.10150` into other things.
"""

from typing import Any

import yaml
from msgspec.structs import replace
from yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from kb import lazy_re
from kb.parse import limits
from kb.parse.entries import Entry, FrontmatterError, may_name_a_file
from kb.parse.records import Span, Text
from kb.wording import shorten

_TOO_DEEP = f"nested deeper than the limit of {limits.FRONTMATTER_DEPTH} levels"
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
# libyaml counts these as line ends, and editors do not.
_OTHER_BREAKS = lazy_re.compile("[\x85\u2028\u2029]")
# Legal YAML for nested collections, but meant as a wikilink or a template's placeholder.
_MEANT_AS_TEXT = lazy_re.compile(r"\[\[(?!')[^\[\]\n\"]+\]\]|\{\{[^{}\n]*\}\}")
# `{{date}} {{time}}` is no YAML until it is filled in, so its first brace is hidden from libyaml.
_TEXT_AFTER_PLACEHOLDER = lazy_re.compile(r"(?<=[:-] )\{(?=\{[^{}\n]{0,99}\}\} *[^\s,\]}#])")
_MASK = "\ufdd0"  # a code point that Unicode sets aside for such private use


class Loader:
    """A loader for `yaml.load`. Its document is a mapping, given as a list of `Entry`."""

    def __init__(self, source: str) -> None:
        self._source = source if source.isascii() else _OTHER_BREAKS.sub(" ", source)
        self._masked = "{{" in source
        masked = _TEXT_AFTER_PLACEHOLDER.sub(_MASK, self._source) if self._masked else self._source
        self._parser = yaml.CBaseLoader(masked)
        self._next: Any = self._parser.get_event
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, size and height
        self._values = 0
        self._deepest = 0
        self._texts: list[Text] = []
        self._inner: dict[str, Span] = {}
        self._rules: list[Text] = []
        self._end: Any = None  # the mark after the last value read

    def dispose(self) -> None:
        self._parser.dispose()

    def get_single_data(self) -> list[Entry]:
        """Return the document's entries, or raise FrontmatterError. `yaml.load` calls this."""
        try:
            return self._document()
        except yaml.MarkedYAMLError as error:
            raise _as_frontmatter_error(error) from None
        except yaml.reader.ReaderError as error:
            before = self._source.encode()[: error.position].decode(errors="ignore")
            line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
            raise FrontmatterError(error.reason, Span(line, column, line, column + 1)) from None

    def _document(self) -> list[Entry]:
        self._next()
        if not isinstance(self._next(), DocumentStartEvent):
            return []
        root = self._next()
        if not isinstance(root, yaml.MappingStartEvent):
            raise FrontmatterError("expected `key: value` lines", _point(root.start_mark))
        entries = []
        while type(event := self._next()) is not MappingEndEvent:
            key = _text(event.start_mark, event.end_mark, self._key(event, 1))
            spans: list[Span] = []
            self._texts, self._inner, self._rules = [], {}, []
            event = self._next()
            value = self._value(event, 1, spans)
            if value and not spans:
                span = _span(event.start_mark, self._end)
                spans = [span] * (len(value) if type(value) is list else 1)
            marks = event.start_mark, self._end
            entries.append(Entry(key, value, spans, marks, self._texts, self._inner, self._rules))
        self._next()
        if isinstance(event := self._next(), DocumentStartEvent):
            raise FrontmatterError("a second YAML document starts here", _point(event.start_mark))
        return _with_merged_keys(entries) if "<<" in self._source else entries

    def _value(self, event: Any, depth: int, spans: list[Span] | None = None) -> Any:
        """Read the value that starts with `event`. For a list, add its items' spans to `spans`."""
        kind = type(event)
        self._end = event.end_mark
        if kind is ScalarEvent and depth <= self._deepest and not (self._masked or event.anchor):
            value = event.value
            if value not in _NULLS and not may_name_a_file(value):  # the usual, fast case
                self._values += 1
                if self._values <= limits.FRONTMATTER_VALUES:
                    return value
        if kind is AliasEvent:
            return self._alias(event, depth)
        before = self._values
        self._count(event, 1, depth)
        if kind is ScalarEvent:
            value, height = event.value, 0
            if self._masked:
                value = value.replace(_MASK, "{")
            if value in _NULLS and (not event.style or not value):
                value = None
        else:
            outer, self._deepest = self._deepest, depth
            if kind is SequenceStartEvent:
                value = self._sequence(depth + 1, spans)
            else:
                value = self._mapping(depth + 1)
            height = self._deepest - depth
            self._deepest = max(outer, self._deepest)
            if event.flow_style and (text := self._meant_as_text(event)):
                value = text
                if spans:
                    spans.clear()
        if type(value) is str and may_name_a_file(value):
            self._texts.append(_text(event.start_mark, self._end, value))
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before, height
        return value

    def _sequence(self, depth: int, spans: list[Span] | None) -> list[Any]:
        items = []
        while type(event := self._next()) is not SequenceEndEvent:
            if (item := self._value(event, depth)) is not None:
                items.append(item)
                if spans is not None:
                    spans.append(_span(event.start_mark, self._end))
        self._close(event)
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        """Read a nested mapping, and merge in the keys that a `<<` brings."""
        mapping: dict[str, Any] = {}
        while type(event := self._next()) is not MappingEndEvent:
            key = self._key(event, depth)
            if key in mapping:
                span = _span(event.start_mark, event.end_mark)
                raise FrontmatterError(f"the key {shorten(key)} is repeated", span)
            event = self._next()
            mapping[key] = self._value(event, depth)
            if depth == 2:
                self._inner[key.lower()] = _span(event.start_mark, self._end)
            if key == "rule":
                source = self._source[event.start_mark.index : self._end.index]
                self._rules.append(_text(event.start_mark, self._end, source))
        self._close(event)
        merged = mapping.get("<<")
        if not isinstance(merged, list):
            merged = [merged]
        for other in merged:
            if isinstance(other, dict):
                mapping.pop("<<", None)
                mapping = other | mapping
        return mapping

    def _key(self, event: Any, depth: int) -> str:
        """Read a key. One that is not a string is returned as it is written."""
        key = self._value(event, depth)
        return key if type(key) is str else self._source[event.start_mark.index : self._end.index]

    def _alias(self, event: Any, depth: int) -> Any:
        """Return the value that an alias stands for, counting it against the limits again."""
        if event.anchor not in self._anchors:
            span = _span(event.start_mark, event.end_mark)
            raise FrontmatterError(f"*{shorten(event.anchor)} is an alias with no anchor", span)
        value, size, height = self._anchors[event.anchor]
        # A long string counts by its size, or repeating it would be a way round the limit.
        self._count(event, size + len(repr(value)) // 100, depth + height)
        return value

    def _close(self, event: Any) -> None:
        """Record where a collection ends: at its bracket or, in block style, at its last value."""
        if event.end_mark.index > event.start_mark.index:
            self._end = event.end_mark

    def _meant_as_text(self, event: Any) -> str | None:
        """Return the source of the collection just read, if it is a wikilink or a placeholder."""
        match = _MEANT_AS_TEXT.fullmatch(self._source, event.start_mark.index, self._end.index)
        return match[0] if match and not _is_matrix(match[0]) else None

    def _count(self, event: Any, values: int, depth: int) -> None:
        """Count `values` more values at `depth`, and raise FrontmatterError past either limit."""
        self._values += values
        if self._values > limits.FRONTMATTER_VALUES:
            message = f"over the limit of {limits.FRONTMATTER_VALUES:,} values, aliases expanded"
            raise FrontmatterError(message, _point(event.start_mark), past_limit=True)
        if depth > self._deepest:
            self._deepest = depth
            if depth > limits.FRONTMATTER_DEPTH:
                raise FrontmatterError(_TOO_DEEP, _point(event.start_mark), past_limit=True)


def _with_merged_keys(entries: list[Entry]) -> list[Entry]:
    """Replace each top-level `<<` by the keys that it brings in, placed where the `<<` is."""
    taken = {entry.key.text.lower() for entry in entries}
    result = []
    for entry in entries:
        tables = entry.value if isinstance(entry.value, list) else [entry.value]
        if entry.key.text != "<<" or not all(isinstance(table, dict) for table in tables):
            result.append(entry)
            continue
        texts = entry.texts
        for name, value in (item for table in tables for item in table.items()):
            if name.lower() not in taken:
                taken.add(name.lower())
                if isinstance(value, list):
                    spans = entry.spans[:1] * len(value)
                else:
                    spans = entry.spans[:1] if value else []
                key = replace(entry.key, text=name)
                own = [text for text in texts if text.text == value]
                result.append(Entry(key, value, spans, None, own, {}, []))
    return result


def _is_matrix(text: str) -> bool:
    """Return whether `[[...]]` holds a row of numbers, as `[[1, 2]]` does, and not a name."""
    return "," in text and not any(character.isalpha() for character in text)


def _span(start: Any, end: Any) -> Span:
    return Span(start.line + 1, start.column + 1, end.line + 1, end.column + 1)


def _text(start: Any, end: Any, text: str) -> Text:
    return Text(start.line + 1, start.column + 1, end.line + 1, end.column + 1, text)


def _point(mark: Any) -> Span:
    return Span(mark.line + 1, mark.column + 1, mark.line + 1, mark.column + 2)


def _as_frontmatter_error(error: yaml.MarkedYAMLError) -> FrontmatterError:
    """Convert libyaml's error to a FrontmatterError at the place of the mistake.

    libyaml notices an unclosed quote, bracket or key lines later, so that is reported at its start.
    """
    if "nesting depth" in (error.problem or ""):  # its own limit, met while it looks ahead
        return FrontmatterError(_TOO_DEEP, _point(error.problem_mark), past_limit=True)
    context = error.context or ""
    unclosed = any(word in context for word in ("quoted scalar", "flow ", "simple key"))
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    return FrontmatterError(f"{error.problem} {context}".strip(), _point(mark))
