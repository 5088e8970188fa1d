"""The values of a note's field, with those that the configuration derives or gives by default."""

from collections.abc import Iterator
from typing import Any

from kb.vault.notes import Note
from kb.vault.schema import Condition
from kb.vault.templates import fill
from kb.vault.vault import Vault


def field_values(vault: Vault, note: Note, name: str) -> list[Any]:
    """Return a field's values: derived, or else as written, or else the default."""
    spec = note.kind.fields.get(name) if note.kind else None
    if spec and spec.derive:
        origin = _derives_from(vault, note, spec.derive_from)
        fields = origin.parsed.fields if origin else {}
        value = fill(spec.derive, lambda key: fields[key].value)
    elif name == "status":
        value = note.status
    else:
        value = note.parsed.items(name) or (spec.default if spec else None)
    if not isinstance(value, list):
        value = [value] if value else []
    return list(_split_tags(value)) if name == "tags" else value


def value_that_meets(vault: Vault, note: Note, condition: Condition) -> tuple[str, str] | None:
    """Return the field and the value by which a note meets a condition, if it does."""
    for name, wanted in condition.items():
        for value in map(str, field_values(vault, note, name.lower())):
            if value.casefold() in map(str.casefold, wanted):
                return name.lower(), value
    return None


def _derives_from(vault: Vault, note: Note, path: str) -> Note | None:
    """Return the note that a path such as `source[0]` leads to. An empty path stays at `note`."""
    if not path:
        return note
    field, _, index = path.rstrip("]").partition("[")
    targets = [edge.target for edge in vault.references(note).citations if edge.relation == field]
    return next(iter(targets[int(index or 0) :]), None)


def _split_tags(values: list[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, str) and "," in value:
            yield from filter(None, map(str.strip, value.split(",")))
        else:
            yield value
