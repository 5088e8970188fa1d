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
    def __init__(self, text: str, vault: Vault) -> None:
        """Raises KbError if `text` is no field's name and no expression."""
        self._vault = vault
        self._tree: ast.expr | None = None
        self.problems: dict[Note, str] = {}  # with the notes that the expression does not fit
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
        """For showing: notes as their ids, and what cannot be worked out as it is written."""
        return _plain(self._value(note))

    def rank(self, note: Note) -> tuple[Any, ...] | None:
        """A list ranks by its length, and then by its first value. None if there is no value."""
        value = self._value(note)
        if isinstance(value, list):
            firsts = [sort_key(item) for item in value[:1] if isinstance(item, Scalar)]
            return sort_key(len(value)), *firsts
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
    """Of a name that need not be known."""
    return _plain(_attribute_or_text(note, name, vault))


def _attribute_or_text(note: Note, name: str, vault: Vault) -> Any:
    try:
        return attribute(note, name, vault)
    except EvaluationError:
        return note.parsed.fields[name].value if name in note.parsed.fields else None


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Note):
        return value.id
    return str(value) if isinstance(value, str) else value


def split_columns(texts: Iterable[str]) -> list[str]:
    """At each comma outside brackets and quotes."""
    return [part.strip() for text in texts for part in _split(text) if part.strip()]


def _split(text: str) -> Iterator[str]:
    depth = start = 0
    for piece in _PIECE.finditer(text):
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
        if piece[0] == "," and depth <= 0:
            yield text[start : piece.start()]
            start = piece.end()
    yield text[start:]


def in_order(vault: Vault, notes: list[Note], keys: list[str]) -> tuple[list[Note], list[str]]:
    """By each key in turn, descending after a `-`, with empty values last. Also any problems."""
    problems: list[str] = []
    for key in reversed([*keys, "id"]):
        column = Column(key.removeprefix("-"), vault)
        ranks = {note: rank for note in notes if (rank := column.rank(note)) is not None}
        ranked = sorted(ranks, key=ranks.__getitem__, reverse=key.startswith("-"))
        notes = ranked + [note for note in notes if note not in ranks]
        problems += column.problems.values()
    return notes, problems
