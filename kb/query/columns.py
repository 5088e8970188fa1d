"""The columns of a list, and its order. Each is a field's name, or an expression."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any

from kb.errors import KbError
from kb.query.attributes import UnresolvedError, attribute
from kb.query.expressions import ExpressionError, field_names, read_expression
from kb.query.values import EvaluationError, Scalar, sort_key
from kb.spelling import suggest_or_list
from kb.vault import Note, Vault

_PIECE = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)
_NAME = re.compile(r"[\w-]+")


class Column:
    """A field or an expression, to show for each note or to sort by."""

    def __init__(self, text: str, vault: Vault) -> None:
        """Raise KbError if `text` is neither a field's name nor an expression."""
        self._vault = vault
        self._tree: ast.expr | None = None
        self.problems: dict[Note, str] = {}  # why the expression failed, for each such note
        self.name = text.lower()
        if text == "id" or self.name in field_names(vault):
            return
        if _NAME.fullmatch(text):
            raise KbError(f"there is no field {text}", suggest_or_list(text, field_names(vault)))
        try:
            self.name, self._tree = text, read_expression(text, vault).tree
        except ExpressionError as error:
            raise KbError(f"{text}: {error}", error.help) from None

    def value(self, note: Note) -> Any:
        """Return the value to show: notes as their ids, and an unresolved field as written."""
        return _plain(self._value(note))

    def rank(self, note: Note) -> tuple[Any, ...] | None:
        """Return the note's sort key, or None if it has no value.

        A list ranks by its length, and then by its first value.
        """
        value = self._value(note)
        if isinstance(value, list):
            if value and isinstance(value[0], Scalar):
                return sort_key(len(value)), sort_key(value[0])
            return (sort_key(len(value)),)
        return None if value is None else (sort_key(_plain(value)),)

    def _value(self, note: Note) -> Any:
        if self._tree is None:
            return _attribute_or_text(note, self.name, self._vault)
        from kb.query.evaluation import evaluate

        try:
            return evaluate(self._tree, note, self._vault)
        except UnresolvedError:
            return None
        except EvaluationError as error:
            self.problems[note] = f"{note.path}: {self.name}: {error}"
            return None


def value_of(note: Note, name: str, vault: Vault) -> Any:
    """Return the value to show for an attribute or field, whose name need not be a known one."""
    return _plain(_attribute_or_text(note, name, vault))


def _attribute_or_text(note: Note, name: str, vault: Vault) -> Any:
    """Return an attribute, or the field as written if it cannot be evaluated."""
    try:
        return attribute(note, name, vault)
    except EvaluationError:
        return note.parsed.fields[name].value if name in note.parsed.fields else None


def _plain(value: Any) -> Any:
    """Return a value with notes as their ids, and each subclass of `str` as a plain `str`."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Note):
        return value.id
    return str(value) if isinstance(value, str) else value


def split_columns(texts: Iterable[str]) -> list[str]:
    """Split the texts at each comma outside brackets and quotes."""
    return [part.strip() for text in texts for part in _split(text) if part.strip()]


def _split(text: str) -> Iterator[str]:
    depth = start = 0
    for piece in _PIECE.finditer(text):
        if piece[0] in ("(", "[", "{"):
            depth += 1
        elif piece[0] in (")", "]", "}"):
            depth -= 1
        elif piece[0] == "," and depth <= 0:
            yield text[start : piece.start()]
            start = piece.end()
    yield text[start:]


def sort_notes(vault: Vault, notes: list[Note], keys: list[str]) -> tuple[list[Note], list[str]]:
    """Return the notes sorted by each key in turn, and a message for each failed evaluation.

    A key that starts with `-` sorts in descending order. Empty values come last.
    """
    problems: list[str] = []
    for key in reversed([*keys, "id"]):
        column = Column(key.removeprefix("-"), vault)
        ranks = {note: rank for note in notes if (rank := column.rank(note)) is not None}
        ranked = sorted(ranks, key=ranks.__getitem__, reverse=key.startswith("-"))
        notes = ranked + [note for note in notes if note not in ranks]
        problems += column.problems.values()
    return notes, problems
