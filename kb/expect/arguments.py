"""Validation of the arguments that several `expect` calls share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

from kb.expect.results import CheckError


def as_series(values: Iterable[Any]) -> list[Any]:
    """Return the values as a list, in order. For a mapping, return its values."""
    if isinstance(values, (set, frozenset)):
        raise CheckError("a set has no order: pass a list")
    return list(values.values() if isinstance(values, Mapping) else values)


def as_label(label: str) -> str:
    """Return the label. Raise CheckError if it is not text, as when a margin is in its place."""
    if not isinstance(label, str):
        raise CheckError("the last argument is a label: give a margin by name, as tol= or within=")
    return label


def as_margin(name: str, value: float) -> float:
    """Return the option `name` as a float. Raise CheckError if it is negative or not finite."""
    if not 0 <= value < math.inf:
        raise CheckError(f"{name}= must be a finite number, 0 or more")
    return float(value)
