"""Small changes to a note, as data. `apply_changes` carries them out."""

from typing import NamedTuple

from kb.parse.records import Link, Span


class Destination(NamedTuple):
    """A new path for a Markdown link, a reference definition or an HTML attribute."""

    span: Span
    old: str
    new: str


class WikiName(NamedTuple):
    """A new target name for a wikilink."""

    span: Link
    new: str
    keeps_name_as_label: bool = False  # the old name becomes the label, if the link has none


class Word(NamedTuple):
    """A replacement for the first place within the span where `old` stands by itself."""

    span: Span
    old: str
    new: str


class Label(NamedTuple):
    """A replacement for the code that a link's label starts with."""

    span: Span
    old: str
    new: str


class RuleString(NamedTuple):
    """A replacement for each quoted string within the span that is exactly `old`."""

    span: Span
    old: str
    new: str


class Fragment(NamedTuple):
    """A replacement for a word in what follows a link's `#`."""

    span: Span
    old: str
    new: str


class Deletion(NamedTuple):
    """The removal of a span, with its lines if they hold nothing else."""

    span: Span


class NewPremise(NamedTuple):
    """An id to add to a premise field. It is not a `Change`, which alters existing text."""

    field: str
    id: str


Change = Destination | WikiName | Word | Label | RuleString | Fragment | Deletion
