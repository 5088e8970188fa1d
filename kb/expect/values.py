"""Comparing numbers and arrays: exactly where they are exact, else allowing for rounding.

Each element holds, is refuted, or is so close to the boundary that rounding may have decided it.
"""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from functools import cached_property
from typing import Any, Callable

import numpy as np

from kb.expect import symbolic
from kb.expect.operands import (
    DOUBLE,
    Array,
    as_numbers,
    is_ball,
    require_elements,
    require_same_labels,
)
from kb.expect.results import (
    MOST_INSTANCES,
    CheckError,
    Comparison,
    Outcome,
    UnsupportedError,
    decided,
)

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")
}
OPPOSITES = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}

ROUNDING = 1e-12  # relative, for Python's floats; it scales with the precision of other types
_DOUBT = 100  # times that allowance: a difference that a long computation may still build up
IN_DOUBT = _DOUBT * ROUNDING
_EXACT = frozenset({int, Fraction, np.int64})
_PLAIN = frozenset({int, float, np.float64, np.int64})

_TIED = "the sides differ by no more than rounding error: compute in fractions, or rearrange"
_NEAR = "rounding error could explain the difference: use expect.close(a, b, tol=...)"
_NEAR_ZERO = (
    "this is tiny, and kb cannot tell if it is rounding error or a small quantity: "
    "give tol= or a bound such as 1e-12, or compare the two terms instead of their difference"
)


class _Pairs:
    """Both sides in one shape. They may be large, so each measure is made only when asked for."""

    def __init__(self, left: Any, right: Any) -> None:
        require_same_labels(left, right)
        (a, a_epsilon), (b, b_epsilon) = as_numbers(left), as_numbers(right)
        self.given = left, right
        self.epsilon: Any = max(a_epsilon, b_epsilon)
        kinds = {a.dtype.kind, b.dtype.kind}
        if self.epsilon and "O" in kinds and "c" not in kinds:
            a, b = (as_numbers(side.astype(object)).array for side in (a, b))
        elif self.epsilon:
            a, b = (side.astype(complex if "c" in kinds else float, copy=False) for side in (a, b))
            self.epsilon = float(self.epsilon)
        self.a, self.b = broadcast(a, b)

    def refuse_equal_infinities(self) -> None:
        if self.epsilon and (self._infinite & (self.a == self.b)).any():
            raise CheckError(
                "both sides are infinite: if they overflowed, compare their logarithms"
            )

    @cached_property
    def _infinite(self) -> Array:
        """Return a mask of the pairs in which either side is infinite."""
        if self.a.dtype != object:
            return np.asarray(np.isinf(self.a) | np.isinf(self.b))
        return np.asarray((abs(self.a) == math.inf) | (abs(self.b) == math.inf), dtype=bool)

    @cached_property
    def _finite_sides(self) -> list[Array]:
        """Return both sides in a form that is safe to subtract, with 0 where one is infinite."""
        sides = [self.a, self.b]
        if not self.epsilon:  # unsigned and small integers would wrap round
            return [side.astype(object) for side in sides]
        return [np.where(self._infinite, 0, s) for s in sides] if self._infinite.any() else sides

    @cached_property
    def size(self) -> Array:
        """Return the larger magnitude of each pair, or 0 where a side is infinite."""
        a, b = (np.asarray(abs(side), dtype=self.distance.dtype) for side in self._finite_sides)
        return np.asarray(np.maximum(a, b))

    @cached_property
    def distance(self) -> Array:
        a, b = self._finite_sides
        distance = np.asarray(abs(a - b), dtype=object if a.dtype == object else None)
        return np.where(self._infinite, math.inf, distance) if self.epsilon else distance

    @property
    def allowance(self) -> Any:
        """Return the relative difference that counts as rounding error.

        Short types, such as float32, get only a few units of their last place.
        """
        is_short = self.epsilon > IN_DOUBT
        return self.epsilon * (4 if is_short else round(ROUNDING / DOUBLE))

    @property
    def tied(self) -> Any:
        """Return a mask of the pairs that differ by no more than rounding error."""
        return self.distance <= self.allowance * self.size

    @property
    def near(self) -> Any:
        """Return a mask of the pairs whose difference a long computation could have built up."""
        return self.distance <= self._doubt * self.size

    @property
    def near_zero(self) -> Any:
        """Return a mask of the pairs whose difference may be rounding error around zero.

        A zero has no scale, and nor has what is left when two terms cancel.
        """
        is_tiny = self.distance <= self._doubt
        is_lost = self.distance <= self.allowance * self.size.max()
        has_zero = (self.a == 0) | (self.b == 0)
        return (has_zero & (is_tiny | is_lost)) | (is_lost & (self.size <= self._doubt))

    @property
    def _doubt(self) -> Any:
        """Return the relative difference up to which a failure is inconclusive."""
        return self.allowance * (_DOUBT if self.epsilon < 1e-6 else 2)


def ordered(relation: str, left: Any, right: Any) -> Comparison:
    """Compare numbers or arrays by `relation`, which is one of OPERATORS."""
    if _are_far_apart(left, right) and OPERATORS[relation](left, right):
        return Comparison(Outcome.HOLDS, left, right, gaps=(gap(left, right),))
    if type(left) in _EXACT and type(right) in _EXACT:
        result = decided(OPERATORS[relation](left, right), left, right)
        return result._replace(gaps=(gap(left, right),))
    if is_ball(left) or is_ball(right):
        return symbolic.order_balls(
            OPERATORS[relation], OPERATORS[OPPOSITES[relation]], left, right
        )
    if symbolic.are_expressions(left, right) and relation not in ("eq", "ne"):
        return symbolic.order_expressions(OPERATORS[relation], left, right)
    pairs = _Pairs(left, right)
    if relation not in ("eq", "ne"):
        if pairs.a.dtype.kind == "c":
            raise UnsupportedError("complex numbers have no order: compare abs() or .real")
        pairs.refuse_equal_infinities()
    true = np.asarray(OPERATORS[relation](pairs.a, pairs.b), dtype=bool)
    if not pairs.epsilon:
        return _judged(pairs, true)
    if relation in ("lt", "gt", "ne"):
        return _judged(pairs, true & ~pairs.tied, _TIED)
    if relation == "eq" or true.all():
        return _judged(pairs, true, _NEAR)
    return _judged(pairs, true | pairs.tied, _NEAR)


def close(left: Any, right: Any, tolerance: Any) -> Comparison:
    """Judge whether the sides differ by at most `tolerance`.

    A tolerance is final. Without one, each element is allowed its own rounding error.
    """
    if is_ball(left) or is_ball(right):
        distance = abs(symbolic.as_ball(left) - symbolic.as_ball(right))
        return ordered("le", distance, tolerance)._replace(left=left, right=right)
    pairs = _Pairs(left, right)
    pairs.refuse_equal_infinities()
    if not tolerance:
        return _judged(pairs, pairs.tied, _NEAR if pairs.epsilon else "")
    margin = as_numbers(tolerance).array.item()
    margin = Fraction(margin) if pairs.distance.dtype == object else float(margin)
    if isinstance(tolerance, float) and pairs.distance.dtype == object:
        margin *= 1 + DOUBLE  # 0.3 is a little under three tenths
    return _judged(pairs, pairs.distance <= margin + 2 * pairs.epsilon * pairs.size)


def _are_far_apart(left: Any, right: Any) -> bool:
    """Return whether two plain numbers differ by far more than rounding error.

    This is the usual case in a loop, and it needs no array.
    """
    if type(left) not in _PLAIN or type(right) not in _PLAIN:
        return False
    return abs(gap(left, right)) > IN_DOUBT * abs(gap(left, 0))


def gap(left: Any, right: Any) -> float:
    """Return left − right as a float, or 0 if there is no such finite float."""
    try:
        difference = float(left) - float(right)
    except (OverflowError, TypeError, ValueError):
        return 0.0
    return difference if math.isfinite(difference) else 0.0


def broadcast(a: Array, b: Array) -> tuple[Array, Array]:
    """Return both arrays in one shape, or raise CheckError.

    Only one side may be stretched: a column against a row would compare all pairs.
    """
    require_elements(a, b)
    if a.shape == b.shape:
        return a, b
    shapes = f"the shapes are {a.shape} and {b.shape}"
    try:
        first, second = np.broadcast_arrays(a, b)
    except ValueError:
        raise CheckError(f"{shapes}, which do not match") from None
    if first.size > max(a.size, b.size):
        raise CheckError(
            f"{shapes}, so every element would be compared with every other: "
            "use .ravel(), or np.broadcast_arrays(a, b) if that is meant"
        )
    return first, second


def _judged(pairs: _Pairs, holds: Any, doubt: str = "") -> Comparison:
    """Turn a mask of the elements that hold into one comparison.

    With a `doubt`, an element that fails only narrowly is inconclusive for that reason.
    """
    a, b = pairs.a, pairs.b
    failed = refuted = ~np.asarray(holds, dtype=bool)
    gaps = [gap(x, y) for x, y in zip(*(s.flat[:MOST_INSTANCES].tolist() for s in (a, b)))]
    if not failed.any():
        left, right = (a, b) if a.ndim else pairs.given
        return Comparison(Outcome.HOLDS, left, right, size=a.size, gaps=gaps)
    if doubt:
        near = failed & pairs.near
        refuted = failed & ~(near | pairs.near_zero)
        if not near.any():
            doubt = _NEAR_ZERO if (failed != refuted).any() else ""
    outcome = Outcome.REFUTED if refuted.any() else Outcome.INCONCLUSIVE
    shown = np.argwhere(refuted if refuted.any() else failed)
    index = tuple(shown[0].tolist())
    reasons = []
    if index:
        reasons.append(f"{len(shown):,} of {a.size:,} elements fail, the first at {list(index)}")
    if doubt and outcome is Outcome.INCONCLUSIVE:
        reasons.append(doubt)
    reason = "; ".join(reasons)
    failures = np.flatnonzero(refuted)[:MOST_INSTANCES].tolist()
    left, right = (a[index], b[index]) if index else pairs.given
    return Comparison(outcome, left, right, reason, doubt, a.size, gaps, failures)
