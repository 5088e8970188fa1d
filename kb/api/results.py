"""What the results of all operations share."""

from typing import Any, Generic, Self, TypeVar

from msgspec import Struct

from kb.errors import KbError
from kb.vault import Note

T = TypeVar("T")


class Result(Struct, dict=True):
    """Its fields are its JSON, and give its schema."""


class Attached(Generic[T]):
    """An object that a result carries for callers in Python. It is no field, and not in JSON."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: Result | None, owner: type) -> T:
        if result is None or self._name not in vars(result):
            raise AttributeError(self._name)
        value: T = vars(result)[self._name]
        return value

    def __set__(self, result: Result, value: T) -> None:
        vars(result)[self._name] = value


class NoteRow(Result):
    """What every result says of a note that it lists."""

    id: str
    path: str
    kind: str | None
    title: str
    status: str | None

    note = Attached[Note]()

    @classmethod
    def of(cls, note: Note, **own_fields: Any) -> Self:
        row = cls(note.id, note.path, note.kind_name, note.title, note.status, **own_fields)
        row.note = note
        return row


class Problem(Result):
    """Why something could not be done, and the next step."""

    message: str
    help: str

    @classmethod
    def of(cls, error: KbError) -> Self:
        return cls(str(error), error.help)


class Failure(Result):
    """What is given in place of a result if an operation cannot run."""

    error: Problem


def require_at_least(least: int, name: str, value: float | None) -> None:
    """Raise KbError unless an argument is absent, or is a number that is large enough."""
    if value is not None and not (isinstance(value, int | float) and value >= least):
        raise KbError(f"{name} must be a number of at least {least}, not {value!r}")


def ids_of(notes: list[Note]) -> list[str]:
    return [note.id for note in notes]
