"""Small changes to a note, as data. `respelling` carries them out."""

from typing import NamedTuple

from kb.parse.records import Span


class Destination(NamedTuple):
    """The path in a Markdown link, a reference definition or an HTML attribute."""

    span: Span
    old: str
    new: str


class WikiName(NamedTuple):
    span: Span
    new: str


class Word(NamedTuple):
    """Each time that `old` stands by itself within the span, before any link's destination."""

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


Change = Destination | WikiName | Word | Fragment | Deletion
