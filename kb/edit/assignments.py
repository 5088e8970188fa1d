"""The fields that a user gives a new note: as `--set name=value`, or as values in Python."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from kb.edit.shared_ids import id_to_cite, require_one
from kb.errors import KbError
from kb.spelling import suggest_or_list
from kb.vault import Note, Vault
from kb.vault.schema import FieldSpec, Kind
from kb.wording import shorten

_LISTS = ("tags", "aliases")

GivenFields = Sequence[str] | Mapping[str, Any]  # `NAME=VALUE` assignments, or values by name


def read_fields(given: GivenFields, kind: Kind | None, vault: Vault) -> dict[str, Any]:
    """Return the fields to write. Raise KbError for a reference or a status that is wrong."""
    if not isinstance(given, Mapping):
        return _read_assignments(given, kind, vault)
    return {name.lower(): _checked(name.lower(), given[name], kind, vault) for name in given}


def _checked(name: str, value: Any, kind: Kind | None, vault: Vault) -> Any:
    if isinstance(value, list | tuple):
        return [_checked(name, item, kind, vault) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _checked(name, item, None, vault) for key, item in value.items()}
    if isinstance(value, Note):
        value = id_to_cite(vault, value)
    if not isinstance(value, str | int | float | date):
        raise KbError(f"the field {name} cannot hold {shorten(repr(value))}")
    if kind and (spec := kind.references.get(name)):
        return _reference_value(str(value), name, spec, vault)
    if kind and name == "status":
        return require_status(kind, str(value))
    return str(value) if isinstance(value, float) else value  # as `--set` writes a decimal


def _read_assignments(
    assignments: Sequence[str], kind: Kind | None, vault: Vault
) -> dict[str, Any]:
    """Return the fields that `NAME=VALUE` assignments set.

    A name given twice makes a list. So do square brackets, and commas in tags, aliases and
    reference fields.
    """
    found: dict[str, list[Any]] = {}
    lists = set()
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise KbError(f"--set takes NAME=VALUE, not {assignment}")
        name = name.lower()
        spec = kind.references.get(name) if kind else None
        is_bracketed = bool(re.fullmatch(r"\[[^\[\]]*\]", text))
        if is_bracketed or name in _LISTS:
            lists.add(name)
        items = text.strip("[]").split(",") if spec or name in lists else [text]
        for item in filter(None, map(str.strip, items)):
            value = _reference_value(item, name, spec, vault) if spec else _parse_value(item)
            if kind and name == "status":
                value = require_status(kind, item)
            found.setdefault(name, []).append(value)
    return {
        name: items if name in lists or len(items) > 1 else items[0]
        for name, items in found.items()
    }


def require_status(kind: Kind, status: str) -> str:
    """Return `status` as the kind spells it. Raise KbError if it is not among its statuses."""
    if kind.statuses and status.casefold() not in kind.statuses:
        known = [spelling for spelling, _ in kind.statuses.values()]
        raise KbError(f"{status} is not a status of {kind.name}", suggest_or_list(status, known))
    return kind.statuses[status.casefold()][0] if kind.statuses else status


def _reference_value(name: str, field: str, spec: FieldSpec, vault: Vault) -> str:
    """Return the id to write for `name`. Raise KbError if the field does not take its kind."""
    target_kind: Kind | str | None
    if outside := vault.names.outside(name):
        note, target_kind = None, outside[0]
    else:
        note = require_one(vault, name)
        target_kind = note.kind
    if not spec.takes(target_kind):
        raise KbError(f"{field} takes {' or '.join(spec.refers_to)}, and {name} is not one")
    return id_to_cite(vault, note) if note else name


def _parse_value(text: str) -> Any:
    """Return a whole number, a date or a boolean if `text` spells one, and otherwise `text`.

    A decimal such as 2008.10150 stays text.
    """
    if re.fullmatch(r"0|[1-9][0-9]{0,17}", text):
        return int(text)
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return {"true": True, "false": False}.get(text, text)
    try:
        return date.fromisoformat(text)
    except ValueError:
        return text
