"""Comparing numbers and arrays: exactly where they are exact, else allowing for rounding."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb.expect.estimates import Estimate
from kb.expect.results import CheckError, Outcome, Side
from kb.wording import shorten

_EPSILON = float(np.finfo(float).eps)
ROUNDING = 1e-12  # relative; absolute where one side is exactly 0 and so gives no scale

Array = NDArray[Any]


class Comparison(NamedTuple):
    """The result, with the first pair of elements that failed, if one did."""

    outcome: Outcome
    left: Any
    right: Any
    reason: str = ""


def describe(value: Any) -> Side:
    if isinstance(value, Estimate):
        return Side(repr(value), value.value, value.standard_error, value.draws)
    if isinstance(value, np.ndarray | np.generic):
        value = value.item() if value.size == 1 else value.tolist() if value.size <= 12 else value
    if isinstance(value, np.ndarray):
        return Side(f"an array of shape {value.shape}")
    if isinstance(value, Real) and not isinstance(value, bool):
        if (
            isinstance(value, int | Fraction)
            and max(abs(value.numerator), value.denominator) > 10**60
        ):
            return Side(f"{Decimal(value.numerator) / Decimal(value.denominator):.12g} (exact)")
        return Side(str(value), float(value) if np.isfinite(float(value)) else None)
    return Side(shorten(repr(value), 120))


def has_floats(value: Any) -> bool:
    """Whether any part of `value` is an inexact number. Raises if one is NaN."""
    found = False
    for part in _inexact_parts(value):
        if np.any(part != part):
            raise CheckError("a compared value is NaN")
        found = True
    return found


def _inexact_parts(value: Any) -> Iterator[Any]:
    if isinstance(value, float | complex | Decimal | np.inexact):
        yield value
    elif isinstance(value, Mapping):
        yield from _inexact_parts(list(value.items()))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _inexact_parts(item)
    elif hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "fc":
            yield array
        elif array.dtype.kind == "O":
            yield from _inexact_parts(array.ravel().tolist())


def conditions(value: Any) -> list[Any] | None:
    """The items of a collection of truth values, which Python calls true whatever they are."""
    if (
        not isinstance(value, Collection)
        or isinstance(value, str | bytes)
        or hasattr(value, "__array__")
    ):
        return None
    items = list(value.values() if isinstance(value, Mapping) else value)
    return items if items and all(isinstance(item, bool | np.bool_) for item in items) else None


def truth(value: Any) -> bool:
    """Refuses what would be true whatever it held."""
    value = conditions(value) or value
    if isinstance(value, list | tuple) or hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "US":
            raise CheckError("this is always true: pass the condition by itself, without text")
        return bool(_not_empty(array).all())
    if isinstance(value, Iterator | str) or callable(value):
        raise CheckError(f"a {type(value).__name__} is no condition: call it, or wrap it in all()")
    return bool(value)


def equal(left: Any, right: Any) -> Comparison:
    if not (hasattr(left, "__array__") or hasattr(right, "__array__")):
        return Comparison(Outcome.HOLDS if left == right else Outcome.REFUTED, left, right)
    a, b = np.asarray(left), np.asarray(right)
    if a.ndim and b.ndim and a.shape != b.shape:
        return Comparison(
            Outcome.REFUTED, left, right, f"the shapes differ: {a.shape} and {b.shape}"
        )
    a, b = np.broadcast_arrays(a, b)
    return _first_failure(_not_empty(a), b, a != b)


def ordered(left: Any, right: Any, sign: int, *, strict: bool) -> Comparison:
    """left ≤ right if `sign` is 1, left ≥ right if it is −1."""
    a, b, tied = _operands(left, right)
    small, large = (a, b) if sign > 0 else (b, a)
    if not strict:
        return _first_failure(a, b, (small > large) & ~tied)
    if np.any(small >= large) or not tied.any():
        return _first_failure(a, b, small >= large)
    reason = "the sides differ by no more than rounding error: compute in fractions, or rescale"
    return _first_failure(a, b, tied, Outcome.INCONCLUSIVE, reason)


def close(left: Any, right: Any, tolerance: Any) -> Comparison:
    """A tolerance is final. Without one, what is rounding for the largest element is for all."""
    if np.iscomplexobj(left) or np.iscomplexobj(right):
        left, right = (np.stack([np.real(z), np.imag(z)], axis=-1) for z in (left, right))
    a, b, tied = _operands(left, right)
    if a.dtype.kind != "f":  # exact; and unsigned and small integers would wrap
        return _first_failure(a, b, abs(a.astype(object) - b.astype(object)) > tolerance)
    size = np.nan_to_num(np.maximum(abs(a), abs(b)), posinf=0)
    if tolerance:
        return _first_failure(a, b, abs(a - b) > float(tolerance) + 2 * _EPSILON * size)
    return _first_failure(a, b, (abs(a - b) > 16 * _EPSILON * size.max()) & ~tied)


def _operands(left: Any, right: Any) -> tuple[Array, Array, Array]:
    """Both sides as arrays of one shape, and where they are equal but for rounding."""
    a, b = np.asarray(left), np.asarray(right)
    if any(x.dtype.kind not in "biufO" for x in (a, b)):
        raise CheckError("only real numbers can be compared like this")
    a, b = np.broadcast_arrays(a, b)
    _not_empty(a)
    if not has_floats((left, right)):
        return a, b, np.zeros(a.shape, dtype=bool)
    rounding = max(
        [ROUNDING, *(4 * float(np.finfo(x.dtype).eps) for x in (a, b) if x.dtype.kind == "f")]
    )
    a, b = a.astype(float), b.astype(float)
    if np.any(np.isinf(a) & (a == b)):
        raise CheckError("both sides are infinite: if they overflowed, compare their logarithms")
    scale = np.where((a == 0) | (b == 0), 1.0, np.maximum(abs(a), abs(b)))
    with np.errstate(invalid="ignore"):
        return (
            a,
            b,
            np.asarray(
                (a == b)
                | (np.isfinite(scale) & np.isfinite(a - b) & (abs(a - b) <= rounding * scale))
            ),
        )


def _not_empty(array: Array) -> Array:
    if not array.size:
        raise CheckError("this compares nothing: the array is empty")
    return array


def _first_failure(
    a: Array, b: Array, failed: Any, outcome: Outcome = Outcome.REFUTED, reason: str = ""
) -> Comparison:
    failures = np.argwhere(np.asarray(failed, dtype=bool))
    if not len(failures):
        return Comparison(Outcome.HOLDS, a, b)
    index = tuple(failures[0].tolist())
    where = (
        f"{len(failures):,} of {a.size:,} elements fail, the first at {list(index)}"
        if index
        else ""
    )
    return Comparison(outcome, a[index], b[index], "; ".join(filter(None, (where, reason))))
