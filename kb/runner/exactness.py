"""Noting the first rounded number that an exhaustive check computes, which bars `proved`."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from kb.expect.operands import EXACT_TYPES, is_inexact
from kb.runner.journal import Journal

T = TypeVar("T")

# Of a collection that a call returns. Any others are seen when they are computed with or compared.
_ITEMS_SEEN = 64
_SURELY_EXACT = EXACT_TYPES | {type(None)}
_FLOATS: set[type] = {float, complex, np.float64}
_EXACT_IN_MATH = {
    "ceil",
    "comb",
    "factorial",
    "floor",
    "gcd",
    "isqrt",
    "lcm",
    "perm",
    "prod",
    "trunc",
}


class Exactness:
    """Watches a check's values until one is rounded. Unless it `matters`, it watches none."""

    def __init__(self, journal: Journal, *, matters: bool) -> None:
        self._journal, self._is_watching = journal, matters
        # Arithmetic on these needs no watching. Floats join them when they can do no more harm.
        self.harmless_types: set[type] = {int, bool, str, list, tuple, Fraction}
        if not matters:
            self.harmless_types |= _FLOATS

    def hooks(self) -> dict[str, Any]:
        hooks: dict[str, Any] = {
            "exact": self.note_computed,
            "rounded": self._rounded,
            "compiled": self._compiled,
        }
        return hooks | {"type": type, "float": float, "harmless": self.harmless_types}

    def why_inexact(self) -> str:
        """Return where and how the check first stopped being exact, or ""."""
        return next((reason for (reason,) in self._journal.entries("inexact")), "")

    def note_computed(self, value: T) -> T:
        """Note whether a computed value is rounded, or is a function giving floats. Return it."""
        if self._is_watching and type(value) not in _SURELY_EXACT:
            is_rounded = _gives_floats(value) if callable(value) else is_inexact(value, _ITEMS_SEEN)
            if is_rounded:
                self._rounded(value)
        return value

    def note_compared(self, value: Any) -> None:
        """Note whether a compared value holds a rounded number, looking at all of its items."""
        if self._is_watching and is_inexact(value):
            self._rounded(value)

    def _rounded(self, value: T) -> T:
        self._rule_out_proof("uses a floating-point or rounded number")
        return value

    def _compiled(self) -> None:
        self._rule_out_proof("is compiled code, whose numbers kb cannot see")

    def _rule_out_proof(self, what: str) -> None:
        """Record the first reason that the check is not a proof, and stop watching."""
        if self._is_watching:
            self._is_watching = False
            self.harmless_types |= _FLOATS
            self._journal.add("inexact", f"{self._journal.place()} {what}")


def _gives_floats(function: Any) -> bool:
    """Return whether a function is known to give floats.

    This is for one that is passed on, as to map(), so that its results go unseen.
    """
    if isinstance(function, np.ufunc):
        return not any(signature.endswith(("l", "q", "?")) for signature in function.types)
    if getattr(function, "__self__", None) is math:
        return function.__name__ not in _EXACT_IN_MATH
    return function is float or (not isinstance(function, type) and is_inexact(function))
