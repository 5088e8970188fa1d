"""Format strings over a note's fields, as in `{tags[0]}` and `{published:.4}`."""

import re
from collections.abc import Callable
from typing import Any

# Less than `str.format` allows: no attributes, and no width that could fill the memory.
_SLOT = re.compile(r"\{(\w+)((?:\[\w+\])*)(?::([^{}]?[<>^]?\d{0,2}(?:\.\d{1,3})?[ds]?))?\}")


def fill(template: str, lookup: Callable[[str], Any]) -> Any:
    """Return a template with its slots filled in, or None if an input is missing.

    A lone `{name}` keeps its type, so a list stays one.
    """
    try:
        if (lone := _SLOT.fullmatch(template)) and not lone[3]:
            return _value(lone, lookup)
        return _SLOT.sub(lambda slot: _text(slot, lookup), template).strip() or None
    except (LookupError, TypeError, ValueError):
        return None


def _value(slot: re.Match[str], lookup: Callable[[str], Any]) -> Any:
    """Return the value that a slot names. Raise LookupError if it is missing or empty."""
    value = lookup(slot[1].lower())
    for key in re.findall(r"\w+", slot[2]):
        if key.isdecimal():
            items = value if isinstance(value, list) else [value]
            value = items[int(key)]
        else:
            value = value[key]
    if not value:
        raise LookupError(slot[1])
    return value


def _text(slot: re.Match[str], lookup: Callable[[str], Any]) -> str:
    value, spec = _value(slot, lookup), slot[3] or ""
    return format(int(value) if spec.endswith("d") or spec.startswith("0") else str(value), spec)
