"""`--set name=value` as frontmatter values."""

import re
from datetime import date
from typing import Any

from kb.edit.shared_ids import id_to_cite, require_one
from kb.errors import KbError
from kb.spelling import suggest_or_list
from kb.vault import Vault
from kb.vault.schema import FieldSpec, Kind

_LISTS = ("tags", "aliases")


def read_assignments(assignments: list[str], kind: Kind | None, vault: Vault) -> dict[str, Any]:
    """A name given twice makes a list. So do commas, in tags, aliases and reference fields."""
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
            value = _reference(item, name, spec, vault) if spec else _typed(item)
            found.setdefault(name, []).append(
                require_status(kind, item) if kind and name == "status" else value
            )
    return {
        name: items if name in lists or items[1:] else items[0] for name, items in found.items()
    }


def require_status(kind: Kind, status: str) -> str:
    if kind.statuses and status.casefold() not in kind.statuses:
        known = [spelling for spelling, _ in kind.statuses.values()]
        raise KbError(f"{status} is not a status of {kind.name}", suggest_or_list(status, known))
    return kind.statuses[status.casefold()][0] if kind.statuses else status


def _reference(name: str, field: str, spec: FieldSpec, vault: Vault) -> str:
    outside = vault.names.outside(name)
    note = None if outside else require_one(vault, name)
    if not spec.takes(outside[0] if outside else note.kind if note else None):
        raise KbError(f"{field} takes {' or '.join(spec.refers_to)}, and {name} is not one")
    return id_to_cite(vault, note) if note else name


def _typed(text: str) -> Any:
    """Whole numbers, days and truth values are written bare. All else is text: 2008.10150 too."""
    if re.fullmatch(r"0|[1-9][0-9]{0,17}", text):
        return int(text)
    try:
        return (
            date.fromisoformat(text)
            if re.fullmatch(r"\d{4}-\d\d-\d\d", text)
            else {"true": True, "false": False}.get(text, text)
        )
    except ValueError:
        return text
