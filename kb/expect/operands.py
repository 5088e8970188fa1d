"""Which values count as numbers, and how precise each is.

Other libraries' types are known by name, since only the check may import those libraries.
"""

from __future__ import annotations

import datetime
import decimal
import math
import numbers
import sys
from collections.abc import Mapping
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb.expect.results import CheckError, UnsupportedError

Array = NDArray[Any]

EXACT_TYPES = frozenset({int, bool, str, bytes, Fraction, np.int64, np.bool_, np.str_, range})
DOUBLE = Fraction(sys.float_info.epsilon)

_COLLECTIONS = (list, tuple, set, frozenset)
_INEXACT_CLASSES = {
    "mpmath": ("mpf", "mpc", "constant", "matrix", "ivmpf", "ivmpc"),
    "flint": ("arb", "acb", "arf", "arb_mat", "acb_mat", "arb_poly", "acb_poly"),
    "gmpy2": ("mpfr", "mpc"),
}
_SYMBOLIC_DIGITS = 50
_DEEPEST = 8


class Numbers(NamedTuple):
    """An array of numbers, and their precision."""

    array: Array  # of one of numpy's numeric types, or of integers, fractions and infinities
    epsilon: Fraction  # the relative precision of the coarsest element; 0 if all are exact


def library_of(value: Any) -> str:
    """Return the top-level package that defines the value's type."""
    return str(type(value).__module__).partition(".")[0]


def is_ball(value: Any) -> bool:
    """Return whether the value is flint's `arb`: a real midpoint with an error radius."""
    return library_of(value) == "flint" and type(value).__name__ == "arb"


def is_inexact(value: Any, most: int | None = None, depth: int = 0) -> bool:
    """Return whether the value is or holds a rounded number.

    Only the first `most` items of a collection are examined, if `most` is given.
    """
    if type(value) in EXACT_TYPES or depth > _DEEPEST:
        return False
    if isinstance(value, float):
        return not math.isinf(value)  # which exact code uses for "no path" or "no bound"
    if isinstance(value, (complex, decimal.Decimal, np.inexact)):
        return True
    if isinstance(value, Mapping):
        return any(_has_inexact(part, most, depth) for part in (value.keys(), value.values()))
    if isinstance(value, _COLLECTIONS):
        return _has_inexact(value, most, depth)
    if isinstance(value, np.ndarray) and value.dtype == object:
        return _has_inexact(value.ravel(), most, depth)
    library = library_of(value)
    if library == "sympy":
        sympy = sys.modules["sympy"]
        return isinstance(value, (sympy.Basic, sympy.MatrixBase)) and bool(value.has(sympy.Float))
    if library in _INEXACT_CLASSES:
        return type(value).__name__ in _INEXACT_CLASSES[library]
    if library == "pandas" and type(value).__name__ == "DataFrame":
        return any(dtype.kind in "fc" for dtype in value.dtypes)
    dtype = value.dtype if hasattr(type(value), "dtype") else None
    return getattr(dtype, "kind", "") in ("f", "c") or getattr(dtype, "is_floating_point", False)


def _has_inexact(items: Any, most: int | None, depth: int) -> bool:
    if EXACT_TYPES.issuperset(map(type, islice(items, most))):
        return False
    return any(is_inexact(item, most, depth + 1) for item in islice(items, most))


def as_array(value: Any) -> Array:
    """Return the value as an array.

    Raise UnsupportedError for what would lose its meaning as a bare array, such as units.
    """
    if hasattr(type(value), "to") and (hasattr(value, "unit") or hasattr(value, "units")):
        raise UnsupportedError("kb does not convert units: pass both magnitudes in one unit")
    if isinstance(value, np.ndarray) and type(value) is not np.ndarray and np.ma.is_masked(value):
        raise UnsupportedError("some elements are masked: pass x.compressed() or x.filled(...)")
    is_sequence = isinstance(value, (list, tuple))
    if is_sequence and len({np.shape(item) for item in value if type(item) not in _SCALARS}) > 1:
        raise UnsupportedError("these rows differ in length: compare them one at a time")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise UnsupportedError(f"this is not an array of numbers: {error}") from None
    if is_sequence and array.dtype.kind == "f" and not is_inexact(value):
        return np.asarray(value, dtype=object)  # numpy rounds a list of very large integers
    return array


_SCALARS = frozenset({int, float, np.float64})


def as_numbers(value: Any) -> Numbers:
    """Return the value as an array of numbers with their precision, refusing NaN."""
    array = as_array(value)
    if array.dtype.kind in "mM":
        raise UnsupportedError("compare numpy's dates with an operator, as in `assert a <= b`")
    if array.dtype.kind in "biu":
        return Numbers(array, Fraction(0))
    if array.dtype.kind in "fc":
        if np.isnan(array).any():
            raise CheckError("a compared value is NaN")
        return Numbers(array, max(DOUBLE, Fraction(float(np.finfo(array.dtype).eps))))
    pairs = [_number(item) for item in array.ravel().tolist()]
    items = [number for number, _ in pairs]
    epsilon = max((epsilon for _, epsilon in pairs), default=Fraction(0))
    if any(isinstance(item, complex) for item in items):
        return Numbers(np.array(items, dtype=complex).reshape(array.shape), max(epsilon, DOUBLE))
    return Numbers(np.array(items, dtype=object).reshape(array.shape), epsilon)


def _number(item: Any) -> tuple[Any, Fraction]:
    """Return the exact number that the item stands for, and its relative precision."""
    library, name = library_of(item), type(item).__name__
    if isinstance(item, (numbers.Integral, np.bool_)) or name == "fmpz":
        return int(item), Fraction(0)
    if isinstance(item, numbers.Rational) or name == "fmpq":
        fraction = Fraction(str(item)) if name == "fmpq" else _ratio(item)
        return fraction, Fraction(0)
    if type(item) in (datetime.date, datetime.datetime, datetime.timedelta):
        return item, Fraction(0)
    if library == "sympy" and getattr(item, "is_number", False):
        return _symbolic_number(item)
    if isinstance(item, (float, np.floating)):
        return _rounded(item, max(DOUBLE, Fraction(float(np.finfo(type(item)).eps))))
    if isinstance(item, decimal.Decimal):
        digits = max(decimal.getcontext().prec, len(item.as_tuple().digits))
        return _rounded(item, Fraction(10) ** (1 - digits))
    if library == "mpmath" and name in ("mpf", "constant"):
        return _rounded(item, Fraction(2) ** (1 - max(item.context.prec, item._mpf_[3])))
    if isinstance(item, numbers.Complex) and not isinstance(item, numbers.Real):
        if item != item:
            raise CheckError("a compared value is NaN")
        return complex(item), DOUBLE
    raise UnsupportedError(_refusal_message(item))


def _ratio(item: Any) -> Fraction:
    return Fraction(int(item.numerator), int(item.denominator))


def _rounded(item: Any, epsilon: Fraction) -> tuple[Any, Fraction]:
    """Return the exact fraction that a rounded number holds (or infinity), and `epsilon`."""
    if item != item:
        raise CheckError("a compared value is NaN")
    if abs(item) == math.inf:
        return float(item), epsilon
    if library_of(item) == "mpmath":
        negative, mantissa, exponent, _ = item._mpf_
        return (-1) ** negative * int(mantissa) * Fraction(2) ** int(exponent), epsilon
    return Fraction(*item.as_integer_ratio()), epsilon


def _symbolic_number(item: Any) -> tuple[Any, Fraction]:
    """Evaluate a sympy number, and return it with its relative precision."""
    sympy = sys.modules["sympy"]
    value = item.evalf(_SYMBOLIC_DIGITS)
    bits = min((part._prec for part in item.atoms(sympy.Float)), default=3 * _SYMBOLIC_DIGITS)
    if not (value.is_Number and value.is_finite):
        return _number(float(value) if value.is_Number else complex(value))
    return _ratio(sympy.Rational(value)), Fraction(2) ** (1 - bits)


def _refusal_message(item: Any) -> str:
    """Return the message for a value that cannot be compared as a number."""
    if isinstance(item, (set, frozenset)):
        return "sets are not numbers: for a subset, write `assert a <= b`"
    if item is None:
        return "one side is None, which is not a number"
    return (
        f"kb cannot compare a value of type {type(item).__name__} like this: "
        "pass numbers, or a list or an array of them"
    )


def require_elements(*arrays: Array) -> None:
    """Raise CheckError if any of the arrays is empty."""
    if not all(array.size for array in arrays):
        raise CheckError("this compares nothing: the array is empty")


def require_same_labels(left: Any, right: Any) -> None:
    """Raise CheckError if both sides have labels, and these differ or are in another order.

    kb pairs elements by position, and pandas and xarray pair them by label.
    """
    labels = [_labels(side) for side in (left, right)]
    if not all(labels):
        return
    pairs = zip(reversed(labels[0]), reversed(labels[1]))
    if len(labels[0]) != len(labels[1]) or any(list(a) != list(b) for a, b in pairs):
        raise CheckError(
            "the two sides have different labels, or the same in another order: "
            "align them first, as with b.reindex_like(a), or pass .to_numpy()"
        )


def _labels(value: Any) -> list[Any]:
    """Return the labels along each axis of a pandas or xarray value; for others, none."""
    if library_of(value) == "pandas":
        return list(getattr(value, "axes", ()))
    if library_of(value) == "xarray":
        return [[name, *value.get_index(name)] for name in value.dims]
    return []
