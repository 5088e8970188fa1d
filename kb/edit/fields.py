"""Setting, adding to and removing frontmatter fields, in the style that the note has.

Each public function takes a note's text and returns the new text, after parsing it to check it.
"""

import re
import textwrap
from typing import Any

from kb.edit.text import Edit, Source
from kb.edit.yaml_text import as_parsed, in_block, in_flow
from kb.errors import KbError
from kb.parse.entries import Entry
from kb.parse.frontmatter import YAML, Frontmatter, split_frontmatter
from kb.parse.note import normalised, parse_text
from kb.parse.records import FaultKind, Span
from kb.wording import listing

_ABSENT = object()


class FieldError(KbError):
    """An error for frontmatter that cannot be changed safely. The caller adds the file's path."""


def set_field(text: str, name: str, value: Any) -> str:
    editor = _Editor(text)
    return editor.apply_checked({name: as_parsed(value)}, editor.assignment(name, value))


def set_fields(text: str, values: dict[str, Any]) -> str:
    """Set several fields. This is quicker than `set_field`, since new ones are added at once."""
    if not values:
        return text
    editor = _Editor(text)
    new = {name: value for name, value in values.items() if editor.entry(name) is None}
    if new:
        text = editor.apply_checked(as_parsed(new), editor.addition(new))
    for name, value in values.items():
        if name not in new:
            text = set_field(text, name, value)
    return text


def add_item(text: str, name: str, item: Any) -> str:
    """Append to a list. One value becomes a list of two, and no value a list of one."""
    editor = _Editor(text)
    entry = editor.entry(name)
    if entry is None or not (entry.marks and isinstance(entry.value, list) and entry.value):
        return set_field(text, name, [*editor.items(name), item])
    start, end = editor.range(entry.spans[-1])
    if editor.is_flow(entry):
        edit = Edit(end, end, f", {in_flow(item)}")
    else:
        first = editor.range(entry.spans[0])[0]
        lead = re.match(r" *(?:- +)?", text[editor.source.line_start(first) : first])
        dash = lead[0] if lead and "-" in lead[0] else "- "
        rendered = in_flow(item) if text[start] == "{" else in_block(item, text[start])
        end = editor.source.line_end(end)
        edit = Edit(end, end, f"\n{dash}{textwrap.indent(rendered, ' ' * len(dash)).lstrip()}")
    return editor.apply_checked({name: [*entry.value, as_parsed(item)]}, edit)


def remove_item(text: str, name: str, index: int) -> str:
    """Remove an item from a list, and the whole field if that was its only item."""
    editor = _Editor(text)
    entry, items = editor.entry(name), editor.items(name)
    if entry is None or len(items) == 1:
        return remove_field(text, name)
    start, end = editor.range(entry.spans[index])
    if not editor.is_flow(entry):
        comment = text[end : editor.source.line_end(end)].strip()  # someone's words, so it stays
        kept = f"{comment}\n" if comment else ""
        edit = Edit(editor.source.line_start(start), editor.source.next_line(end), kept)
    elif comma := re.compile(r"\s*,[ \t]*").match(text, end):
        edit = Edit(start, comma.end(), "")
    else:
        edit = Edit(editor.range(entry.spans[index - 1])[1], end, "")
    return editor.apply_checked({name: items[:index] + items[index + 1 :]}, edit)


def remove_field(text: str, name: str) -> str:
    editor = _Editor(text)
    if (entry := editor.entry(name)) is None:
        return text
    start = editor.source.offset(entry.key.line)
    end = editor.source.next_line(editor.value_range(entry)[1])
    return editor.apply_checked({name: _ABSENT}, Edit(start, end, ""))


def _split(text: str) -> tuple[Frontmatter, str]:
    return split_frontmatter(normalised(text))


def _values(frontmatter: Frontmatter) -> dict[str, Any]:
    return {name: entry.value for name, entry in frontmatter.entries.items()}


class _Editor:
    """A builder of edits to a note's frontmatter, which must be valid YAML or absent."""

    def __init__(self, text: str) -> None:
        self.source = Source(text)
        self._frontmatter, self._body = _split(text)
        if self._frontmatter.faults:
            fault = self._frontmatter.faults[0]
            raise FieldError(f"line {fault.span.line}: {fault.message}", "fix that first")
        if self._frontmatter.format != YAML:
            raise FieldError(
                f"its frontmatter is {self._frontmatter.format}, and kb edits only YAML",
                "make the change by hand, or convert the frontmatter to YAML",
            )
        if not self._frontmatter.source and (stray := parse_text(text).fault(FaultKind.MISPLACED)):
            raise FieldError(f"line {stray.span.line}: {stray.message}", stray.help)

    def entry(self, name: str) -> Entry | None:
        return self._frontmatter.entries.get(name.lower())

    def items(self, name: str) -> list[Any]:
        """Return a field's value as a list, which is empty if the field is absent or blank."""
        value = entry.value if (entry := self.entry(name)) else None
        if isinstance(value, list):
            return value
        return [value] if value else []

    def range(self, span: Span) -> tuple[int, int]:
        """Return a span's offsets, without the line breaks that end a block scalar."""
        start, end = self.source.range(span)
        return start, start + len(self.source.text[start:end].rstrip())

    def value_range(self, entry: Entry) -> tuple[int, int]:
        """Return the offsets of a field's value. Raise FieldError if it comes from a merge key."""
        if entry.marks is None:
            raise FieldError(f"{entry.key.text} comes from a `<<` merge key", "change it by hand")
        start, end = entry.marks
        return self.range(Span(start.line + 1, start.column + 1, end.line + 1, end.column + 1))

    def is_flow(self, entry: Entry) -> bool:
        """Return whether a field's value is a list or a mapping written in brackets."""
        return (
            isinstance(entry.value, list | dict)
            and self.source.text[self.value_range(entry)[0]] in "[{"
        )

    def addition(self, values: dict[str, Any]) -> Edit:
        """Return the edit that appends new fields, and creates the frontmatter if need be."""
        source = self.source
        lines = "".join(
            f"{in_block(key)}:{self._after_colon(value)}\n" for key, value in values.items()
        )
        if not self._frontmatter.source:
            return Edit(source.offset(1), source.offset(1), f"---\n{lines}---\n")
        end = source.offset(self._frontmatter.source.count("\n") + 1)
        return Edit(end, end, lines)

    def assignment(self, name: str, value: Any) -> Edit:
        """Return the edit that sets a field, in the style of its old value."""
        source, entry = self.source, self.entry(name)
        if entry is None or entry.marks is None:  # a key of its own overrides a merged one
            return self.addition({name: value})
        start, end = self.value_range(entry)
        if self.is_flow(entry) and isinstance(value, list | dict):
            return Edit(start, end, in_flow(value))
        colon = source.text.index(":", source.range(entry.key)[1]) + 1
        text = self._after_colon(value, source.text[start])
        if start > source.line_end(colon) and text.startswith("\n"):  # a comment by the key stays
            return Edit(source.line_end(colon), end, text)
        if start < end <= source.line_end(colon) and text.startswith(" "):
            return Edit(start, end, text[1:])
        return Edit(colon, end, text)

    def _after_colon(self, value: Any, quote: str = "") -> str:
        """Return the YAML that follows a key's colon, with lists indented as the note has them."""
        if value is None:
            return ""
        if not (value and isinstance(value, list | dict)):
            return f" {in_block(value, quote)}"
        flush = isinstance(value, list) and not re.search(r":\n +- ", self._frontmatter.source)
        return "\n" + textwrap.indent(in_block(value), "" if flush else "  ")

    def apply_checked(self, values: dict[str, Any], edit: Edit) -> str:
        """Return the text after `edit`. Raise FieldError unless it changes exactly `values`."""
        text = self.source.apply([edit])
        frontmatter, body = _split(text)
        expected = _values(self._frontmatter) | {
            name.lower(): value for name, value in values.items()
        }
        expected = {key: found for key, found in expected.items() if found is not _ABSENT}
        same_body = body == (self._body if self._frontmatter.source else f"\n{self._body}")
        if frontmatter.faults or _values(frontmatter) != expected or not same_body:
            raise FieldError(
                f"cannot change {listing(values)} without disturbing the YAML around it",
                "change it by hand",
            )
        return text
