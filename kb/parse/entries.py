"""A frontmatter entry with its positions, whichever format it is written in."""

from typing import Any

from msgspec import Struct

from kb.parse.records import Span, Text


class FrontmatterError(Exception):
    """Frontmatter that cannot be read. `past_limit` means too large rather than malformed."""

    def __init__(self, message: str, span: Span, *, past_limit: bool = False) -> None:
        super().__init__(message)
        self.span = span
        self.past_limit = past_limit


class Entry(Struct, gc=False):
    """A top-level key and its value."""

    key: Text
    value: Any
    spans: list[Span]  # of the value, or of each item of a list
    marks: tuple[Any, Any] | None  # libyaml's, around the value; None if kb cannot edit it there
    texts: list[Text]  # the strings in it, at any depth, that may hold a link or name a file
    inner: dict[str, Span]  # if the value is a mapping: where each of its values is
    rules: list[Text]  # the source of the value of each `rule` key in it


def may_name_a_file(text: str) -> bool:
    """Return whether `text` may hold a link or end in a file extension. This is a quick filter."""
    return "[" in text or "." in text[-11:-1]
