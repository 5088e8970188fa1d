"""What an entry adds to the existing note of its paper, and where the two differ."""

from typing import Any, NamedTuple

from msgspec import Struct

from kb.edit.fields import add_item, set_fields
from kb.exchange.entries import ALSO_CITED, Fields
from kb.exchange.papers import fields_of
from kb.exchange.sameness import Work, says_the_same
from kb.spelling import fold
from kb.vault import Note
from kb.vault.notes import BIBTEX_FIELD

# What a preprint and its publication have in common.
_OF_ANY_VERSION = (
    *("title", "authors", "first_author", "doi", "arxiv", "url", "citekey", "text", "tags"),
    *("abstract", "remark", "annotation", "comment"),
)


class Difference(Struct, frozen=True):
    field: str
    note: Any
    entry: Any


class Comparison(NamedTuple):
    """The fields that a note lacks, and those in which it differs from an entry."""

    lacks: Fields
    differences: list[Difference]


def compare(
    note: Note, offered: Fields, known: Work, new: Work, *, has_comment: bool
) -> Comparison:
    """Compare a note with the fields that an entry offers.

    `has_comment` says that the frontmatter has a comment. An existing `bibtex` field is then not
    rewritten, as that might lose the comment.
    """
    has = fields_of(note)
    is_only_a_preprint = new.is_preprint and bool(known.venue)
    has_abstract = any(fold(heading.text) == "abstract" for heading in note.parsed.headings)
    found = Comparison({}, [])
    for name, value in offered.items():
        spec = note.kind.fields.get(name) if note.kind else None
        if (is_only_a_preprint and name not in _OF_ANY_VERSION) or (spec and spec.derive):
            continue
        if name == "tags":
            if tags := [tag for tag in value if fold(tag) not in map(fold, note.tags)]:
                found.lacks[name] = tags
        elif name == "abstract" and has_abstract:
            continue
        elif name not in has and not note.parsed.items(name):
            found.lacks[name] = value
        elif name == BIBTEX_FIELD:
            kept = has.get(name, {})
            more = {key: value[key] for key in value if key in ALSO_CITED and key not in kept}
            if kept and more and not has_comment:
                found.lacks[name] = kept | more
        elif not says_the_same(name, has.get(name, ""), value):
            found.differences.append(
                Difference(name, has.get(name) or note.parsed.items(name), value)
            )
    return found


def filled(text: str, lacks: Fields) -> str:
    """Return the note's text with the missing fields set. Tags are added to any that it has."""
    for tag in lacks.get("tags", ()):
        text = add_item(text, "tags", tag)
    return set_fields(text, {name: value for name, value in lacks.items() if name != "tags"})
