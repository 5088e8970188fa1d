"""Whether two values are equal, part by part."""

from __future__ import annotations

import dataclasses
import enum
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np

from kb.expect import symbolic, values
from kb.expect.operands import (
    EXACT_TYPES,
    as_array,
    is_ball,
    is_inexact,
    library_of,
    require_same_labels,
)
from kb.expect.results import CheckError, Comparison, Outcome, UnsupportedError, decided, undecided

_SEQUENCES = (list, tuple, range)
_SIMPLE = EXACT_TYPES - {range}


def equal(left: Any, right: Any) -> Comparison:
    """Compare two values for equality, by the rule that suits their types."""
    if type(left) in _SIMPLE and type(right) in _SIMPLE:
        return decided(bool(left == right), left, right)
    if type(left) is float and type(right) is float and left == right:
        return decided(True, left, right)
    if is_unknown_answer(left) or is_unknown_answer(right):
        return undecided(left, right, "the solver answered unknown")
    if (left is None) != (right is None) and any(isinstance(s, bool) for s in (left, right)):
        return undecided(left, right, "None is neither true nor false: sympy gives it for unknown")
    if symbolic.are_expressions(left, right):
        return symbolic.equal_expressions(left, right)
    if _is_number(left) and _is_number(right):
        return values.ordered("eq", left, right)
    if _is_array(left) or _is_array(right):
        return _equal_arrays(left, right)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        if left.keys() != right.keys():
            return _equal_by_operator(left, right)
        return _all_equal(left, right, ((left[key], right[key]) for key in left))
    if isinstance(left, _SEQUENCES) and isinstance(right, _SEQUENCES):
        if len(left) != len(right):
            return decided(False, left, right, f"the lengths are {len(left)} and {len(right)}")
        return _all_equal(left, right, zip(left, right))
    return _equal_by_operator(left, right)


def is_among(item: Any, items: Iterable[Any]) -> Comparison:
    """Return the best outcome of comparing `item` with each of `items` for equality."""
    results = [equal(item, other) for other in items]
    best = min(results, key=lambda result: result.outcome.rank, default=None)
    return best or decided(False, item, items)


def is_unknown_answer(value: Any) -> bool:
    """Return whether the value is z3's answer `unknown`."""
    return library_of(value) == "z3" and value is not None and str(value) == "unknown"


def _is_number(value: Any) -> bool:
    if library_of(value) == "sympy":
        return getattr(value, "is_number", False) is True and not _is_array(value)
    return isinstance(value, numbers.Number) or is_ball(value)


def _is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and not isinstance(value, np.generic)


def _equal_arrays(left: Any, right: Any) -> Comparison:
    require_same_labels(left, right)
    a, b = as_array(left), as_array(right)
    if a.ndim and b.ndim and a.shape != b.shape:
        shapes = f"the shapes differ: {a.shape} and {b.shape}"
        if a.size == b.size and a.ndim != b.ndim:
            raise CheckError(f"{shapes}: use .ravel()")
        return decided(False, left, right, shapes)
    if not a.size and isinstance(right, _SEQUENCES):
        return decided(True, left, right)  # "the exceptions are []"
    if a.dtype.kind in "biufc" and b.dtype.kind in "biufc":
        return values.ordered("eq", a, b)
    a, b = values.broadcast(a, b)
    return _all_equal(left, right, zip(a.flat, b.flat))


def _all_equal(left: Any, right: Any, pairs: Iterable[tuple[Any, Any]]) -> Comparison:
    """Compare two containers by their `pairs` of elements, and return the worst outcome."""
    worst = decided(True, left, right)
    for part in (equal(a, b) for a, b in pairs):
        if part.outcome is Outcome.REFUTED:
            return decided(False, left, right, f"{part.left} is not {part.right}"[:200])
        if part.outcome is Outcome.INCONCLUSIVE:
            worst = part
    return worst


def _equal_by_operator(left: Any, right: Any) -> Comparison:
    """Compare with Python's ==. Raise UnsupportedError where its answer would mislead."""
    for side in left, right:
        if isinstance(side, Iterator) or not _compares_by_value(side):
            raise UnsupportedError(
                f"kb cannot tell when values of type {type(side).__name__} are equal: "
                "pass numbers, text, or lists, sets or dicts of them"
            )
    answer = left == right
    if not isinstance(answer, (bool, np.bool_)):
        raise UnsupportedError(f"== on a {type(left).__name__} gives no truth value")
    if not answer and isinstance(left, Set) != isinstance(right, Set):
        raise UnsupportedError("only one side is a set: apply set() or sorted() to both")
    if not answer and (_has_many_forms(left) or _has_many_forms(right)):
        reason = "equal values may be rounded or written differently here: compare sorted lists"
        return undecided(left, right, reason)
    return decided(bool(answer), left, right)


def _compares_by_value(value: Any) -> bool:
    """Return whether == on this value means more than being the same object."""
    defines_equality = any("__eq__" in vars(base) for base in type(value).__mro__[:-1])
    return defines_equality or value is None or isinstance(value, enum.Enum)


def _has_many_forms(value: Any) -> bool:
    """Return whether the value holds a rounded number or a compound sympy expression.

    Python's == may call two such values different when they are mathematically equal.
    """
    if isinstance(value, (Set, Mapping, list, tuple)):
        return any(map(_has_many_forms, value))
    if dataclasses.is_dataclass(value):
        return _has_many_forms([getattr(value, f.name) for f in dataclasses.fields(value)])
    if library_of(value) == "sympy":
        sympy = sys.modules["sympy"]
        if isinstance(value, sympy.FiniteSet):
            return _has_many_forms(value.args)
        is_atom = isinstance(value, sympy.Atom) and not isinstance(value, sympy.Float)
        return not (is_atom or isinstance(value, sympy.logic.boolalg.BooleanAtom))
    return is_inexact(value)
