"""Which values are truth values."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from numbers import Number
from typing import Any

import numpy as np

from kb.expect.operands import as_array, library_of, require_elements
from kb.expect.results import CheckError

_PLAIN = (int, np.integer, str, bytes, list, tuple, set, frozenset, dict, range)


def truth(value: Any) -> bool:
    """Return whether a truth value, or every one in a collection, is true.

    Raise CheckError for any other value, and for an empty collection.
    """
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if library_of(value) == "sympy" and type(value).__name__ in ("BooleanTrue", "BooleanFalse"):
        return bool(value)
    if hasattr(type(value), "__array__"):
        array = as_array(value)
        require_elements(array)
        if array.dtype == bool:
            return bool(array.all())
        return min(map(truth, array.ravel().tolist()))
    if isinstance(value, Collection) and not isinstance(value, (str, bytes)):
        if not value:
            raise CheckError("this is empty, so nothing is compared: for a count, compare len(x)")
        items = list(value.values() if isinstance(value, Mapping) else value)
        if isinstance(items[0], (Number, str)) and not isinstance(items[0], bool):
            raise CheckError(
                "these items are not truth values: to test for items, write len(x) > 0"
            )
        return min(map(truth, items))
    raise CheckError(_refusal_message(value))


def require_definite(value: Any) -> None:
    """Raise CheckError if Python would misread this part of a condition as true or false.

    Python's own reading of a count, a string or most collections is plain, so those pass.
    """
    if isinstance(value, list) and value and all(isinstance(x, (bool, np.bool_)) for x in value):
        raise CheckError("a list of conditions always counts as true: wrap it in all() or any()")
    if not isinstance(value, _PLAIN) and not hasattr(type(value), "__array__"):
        truth(value)


def _refusal_message(value: Any) -> str:
    """Return the message for a value that is not a truth value."""
    name = type(value).__name__
    if value is None:
        return "the condition is None, which sympy gives for unknown: a condition is True or False"
    if library_of(value) == "z3":
        return "z3's formulas and answers are not truth values: write s.check() == z3.unsat"
    if library_of(value) == "sympy":
        return f"sympy has not decided {value}: use expect.equal or expect.le on its two sides"
    if isinstance(value, Iterator) or callable(value):
        return f"a {name} is not a condition: call it, or wrap it in all()"
    return (
        f"a value of type {name} is not a truth value: "
        "write the comparison out, as in x != 0, len(x) > 0 or x is not None"
    )
