"""Setting, adding to and removing frontmatter fields, in the style that the note has.

Each function takes a note's text and gives the new text, after reading it back.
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
from kb.parse.records import Flaw, Span
from kb.wording import listing

_ABSENT = object()


class FieldError(KbError):
    """The frontmatter cannot be changed safely. The caller knows which file it is."""


def set_field(text: str, name: str, value: Any) -> str:
    note = _Note(text)
    return note.changed({name: as_parsed(value)}, note.assignment(name, value))


def set_fields(text: str, values: dict[str, Any]) -> str:
    """The same as setting each in turn, and quicker, since the new ones are added in one step."""
    if not values:
        return text
    note = _Note(text)
    new = {name: value for name, value in values.items() if note.entry(name) is None}
    if new:
        text = note.changed(as_parsed(new), note.addition(new))
    for name, value in values.items():
        if name not in new:
            text = set_field(text, name, value)
    return text


def add_item(text: str, name: str, item: Any) -> str:
    """Appends to a list. One value becomes a list of two, and no value a list of one."""
    note = _Note(text)
    entry = note.entry(name)
    if entry is None or not (entry.marks and isinstance(entry.value, list) and entry.value):
        return set_field(text, name, [*note.items(name), item])
    start, end = note.range(entry.spans[-1])
    if note.is_flow(entry):
        edit = Edit(end, end, f", {in_flow(item)}")
    else:
        first = note.range(entry.spans[0])[0]
        lead = re.match(r" *(?:- +)?", text[note.source.line_start(first) : first])
        dash = lead[0] if lead and "-" in lead[0] else "- "
        rendered = in_flow(item) if text[start] == "{" else in_block(item, text[start])
        end = note.source.line_end(end)
        edit = Edit(end, end, f"\n{dash}{textwrap.indent(rendered, ' ' * len(dash)).lstrip()}")
    return note.changed({name: [*entry.value, as_parsed(item)]}, edit)


def remove_item(text: str, name: str, index: int) -> str:
    """The field goes with its last item."""
    note = _Note(text)
    entry, items = note.entry(name), note.items(name)
    if entry is None or len(items) == 1:
        return remove_field(text, name)
    start, end = note.range(entry.spans[index])
    if not note.is_flow(entry):
        comment = text[end : note.source.line_end(end)].strip()  # someone's words, so it stays
        edit = Edit(
            note.source.line_start(start), note.source.next_line(end), comment and f"{comment}\n"
        )
    elif comma := re.compile(r"\s*,[ \t]*").match(text, end):
        edit = Edit(start, comma.end(), "")
    else:
        edit = Edit(note.range(entry.spans[index - 1])[1], end, "")
    return note.changed({name: items[:index] + items[index + 1 :]}, edit)


def remove_field(text: str, name: str) -> str:
    note = _Note(text)
    if (entry := note.entry(name)) is None:
        return text
    start, end = (
        note.source.offset(entry.key.line),
        note.source.next_line(note.value_range(entry)[1]),
    )
    return note.changed({name: _ABSENT}, Edit(start, end, ""))


def _split(text: str) -> tuple[Frontmatter, str]:
    return split_frontmatter(normalised(text))


def _values(frontmatter: Frontmatter) -> dict[str, Any]:
    return {name: entry.value for name, entry in frontmatter.entries.items()}


class _Note:
    def __init__(self, text: str) -> None:
        self.source = Source(text)
        self._frontmatter, self._body = _split(text)
        for fault in self._frontmatter.faults:
            raise FieldError(f"line {fault.span.line}: {fault.message}", "mend that first")
        if self._frontmatter.format != YAML:
            raise FieldError(
                f"its frontmatter is {self._frontmatter.format}, and kb edits only YAML",
                "make the change by hand, or convert the frontmatter to YAML",
            )
        if not self._frontmatter.source and (stray := parse_text(text).fault(Flaw.MISPLACED)):
            raise FieldError(f"line {stray.span.line}: {stray.message}", stray.help)

    def entry(self, name: str) -> Entry | None:
        return self._frontmatter.entries.get(name.lower())

    def items(self, name: str) -> list[Any]:
        value = entry.value if (entry := self.entry(name)) else None
        return value if isinstance(value, list) else [value] if value else []

    def range(self, span: Span) -> tuple[int, int]:
        """Without the line breaks that end a block scalar."""
        start, end = self.source.range(span)
        return start, start + len(self.source.text[start:end].rstrip())

    def value_range(self, entry: Entry) -> tuple[int, int]:
        if entry.marks is None:
            raise FieldError(f"{entry.key.text} comes from a `<<` merge key", "change it by hand")
        start, end = entry.marks
        return self.range(Span(start.line + 1, start.column + 1, end.line + 1, end.column + 1))

    def is_flow(self, entry: Entry) -> bool:
        return (
            isinstance(entry.value, list | dict)
            and self.source.text[self.value_range(entry)[0]] in "[{"
        )

    def addition(self, values: dict[str, Any]) -> Edit:
        source = self.source
        lines = "".join(
            f"{in_block(key)}:{self._after_colon(value)}\n" for key, value in values.items()
        )
        if not self._frontmatter.source:
            return Edit(source.offset(1), source.offset(1), f"---\n{lines}---\n")
        end = source.offset(self._frontmatter.source.count("\n") + 1)
        return Edit(end, end, lines)

    def assignment(self, name: str, value: Any) -> Edit:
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
        if value is None:
            return ""
        if not (value and isinstance(value, list | dict)):
            return f" {in_block(value, quote)}"
        flush = isinstance(value, list) and not re.search(r":\n +- ", self._frontmatter.source)
        return "\n" + textwrap.indent(in_block(value), "" if flush else "  ")

    def changed(self, values: dict[str, Any], edit: Edit) -> str:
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
