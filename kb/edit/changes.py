"""Small changes to a note, as data. `apply_changes` carries them out."""

from typing import NamedTuple

from kb.parse.records import Link, Span


class Destination(NamedTuple):
    """The path in a Markdown link, a reference definition or an HTML attribute."""

    span: Span
    old: str
    new: str


class WikiName(NamedTuple):
    span: Link
    new: str
    keeps_word: bool = False  # the old name becomes the label, if the link has none


class Word(NamedTuple):
    """The first place within the span where `old` stands by itself."""

    span: Span
    old: str
    new: str


class Label(NamedTuple):
    """The code that a link's label starts with."""

    span: Span
    old: str
    new: str


class RuleString(NamedTuple):
    """Each string within the span that is `old` and nothing more."""

    span: Span
    old: str
    new: str


class Fragment(NamedTuple):
    """A word in what follows a link's `#`."""

    span: Span
    old: str
    new: str


class Deletion(NamedTuple):
    span: Span


class NewPremise(NamedTuple):
    """Unlike a `Change`, this adds to a field."""

    field: str
    id: str


Change = Destination | WikiName | Word | Label | RuleString | Fragment | Deletion
