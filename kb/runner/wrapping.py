"""Noticing signed integers of numpy's that wrap round, which numpy itself does in silence.

An operation that gives such integers is done again in floats. If it wrapped, the two results differ
by a multiple of the type's whole range. Unsigned integers mostly wrap on purpose, as in a hash.
"""

from __future__ import annotations

import math
import operator
import sys
import warnings
from functools import partial
from typing import Any, Callable, NoReturn

import numpy as np

from kb.expect.operands import library_of
from kb.expect.results import CheckError
from kb.runner.exactness import Exactness
from kb.runner.journal import Journal
from kb.runner.rewrite_values import OPERATORS, WRAPPING

Function = Callable[..., Any]

_IN_FLOATS: dict[Any, Function] = dict.fromkeys(
    (operator.lshift, np.left_shift), lambda a, b: a * 2.0**b
)


class Wrapping:
    """The hooks that do arithmetic, and fail the check if numpy's integers wrap round."""

    def __init__(self, journal: Journal, exactness: Exactness) -> None:
        self._journal, self._exactness = journal, exactness
        self._overflow: tuple[object, int] | None = None
        np.seterrcall(self._on_overflow)
        np.seterr(over="call")

    def hooks(self) -> dict[str, Any]:
        hooks: dict[str, Any] = {
            "index": np.s_,
            "total": self._total,
            "accumulating": self._accumulating,
        }
        for name in OPERATORS.values():
            hooks[name], hooks["i" + name] = self._operator(name), self._in_place(name)
        return hooks

    def _operator(self, name: str) -> Function:
        """Return a watched version of the binary operator `name`, such as "add"."""
        function, harmless = getattr(operator, name), self._exactness.harmless_types
        may_wrap = name in WRAPPING.values()

        def watched(a: Any, b: Any) -> Any:
            result = function(a, b)
            if type(result) in harmless:
                return result
            if _is_far_from_wrapping(name, result, a, b):
                return result
            if may_wrap and _may_have_wrapped(result, name):
                self._require_no_wrapping(result, function, (a, b), {})
            return self._exactness.note_computed(result)

        return watched

    def _in_place(self, name: str) -> Function:
        """Return a watched version of the in-place form of the operator `name`, such as +=."""
        function, plain = getattr(operator, "i" + name), getattr(operator, name)
        watched, harmless = self._operator(name), self._exactness.harmless_types
        keeps_exact = name not in ("pow", "truediv")

        def in_place(a: Any, b: Any) -> Any:
            if type(a) in harmless and type(b) in harmless and keeps_exact:
                return function(a, b)
            if (type(a) in harmless and type(a) is not list) or isinstance(a, np.generic):
                return watched(a, b)
            if name not in WRAPPING.values() or not _may_have_wrapped(a, name):
                return self._exactness.note_computed(function(a, b))
            if _is_far_from_wrapping(name, a, a, b):
                return function(a, b)
            before = _converted(a), _converted(b)
            result = function(a, b)
            self._require_no_wrapping(result, plain, before, {})
            return result

        return in_place

    def _accumulating(self, function: Function) -> Function:
        """Return a watched version of a function such as np.sum, if it may wrap round.

        A function of the same name from another library is returned as it is, so that it is not
        called twice.
        """
        owner = getattr(function, "__self__", None)
        if type(owner) in (set, dict) or (type(owner) is np.ndarray and owner.dtype.kind == "f"):
            return function
        if type(owner) is np.ndarray:
            return partial(self._accumulate, function)
        if type(owner).__name__.endswith("GroupBy") and function.__name__.endswith("prod"):
            return partial(self._multiply_groups, owner, function)
        home = str(getattr(function, "__module__", "")).partition(".")[0]
        is_function = isinstance(function, np.ufunc) or home in ("numpy", "_operator")
        is_known = is_function or function is pow or isinstance(owner, np.ufunc) or _dtypes(owner)
        return partial(self._accumulate, function) if is_known else function

    def _accumulate(self, function: Function, /, *arguments: Any, **options: Any) -> Any:
        """Call a function such as np.sum, and fail the check if its result wrapped round."""
        before = tuple(map(_converted, arguments)) if "out" in options else arguments
        result = function(*arguments, **options)
        summed: Any = getattr(function, "__self__", None) if not arguments else arguments[0]
        is_sum = function.__name__ in ("sum", "cumsum") and type(summed) is np.ndarray
        if is_sum and _is_far_from_wrapping("mul", result, summed, summed.size):
            return result
        if _may_have_wrapped(result, function.__name__):
            self._require_no_wrapping(result, function, before, options)
        return result

    def _multiply_groups(
        self, groups: Any, function: Function, /, *arguments: Any, **options: Any
    ) -> Any:
        """Call a product of pandas groups, and check each group's product for wrapping."""
        result = function(*arguments, **options)
        if not _may_have_wrapped(result, "prod"):
            return result
        for _, group in groups:
            columns = [group] if group.ndim == 1 else [group[name] for name in result.columns]
            for column in columns:
                if column.dtype.kind == "i":
                    self._accumulate(column.prod)
        return result

    def _require_no_wrapping(
        self, result: Any, function: Function, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> None:
        """Recompute `result` in a type that cannot wrap, and fail the check if it is far off."""
        options = {name: value for name, value in options.items() if name not in ("dtype", "out")}
        for number_type in float, object:  # lcm has no version for floats
            try:
                with np.errstate(all="ignore"):
                    again = _recompute(function, arguments, options, number_type)
                    distance = _largest_distance(again, result)
            except (TypeError, ValueError, OverflowError, AttributeError):
                continue
            bits = 8 * min(dtype.itemsize for dtype in _dtypes(result) if dtype.kind in "iu")
            if not distance < 2.0 ** (bits - 1):
                self._fail(bits)
            return

    def _on_overflow(self, message: str, flags: int) -> None:
        """Remember where numpy reported an overflow, and warn of it.

        numpy reports an overflow of single numbers, but does not say if they were integers.
        """
        frame = sys._getframe(1)
        self._overflow = frame, frame.f_lineno
        warnings.warn("overflow encountered", RuntimeWarning, stacklevel=2)

    def _total(self, result: Any) -> Any:
        """Return the result of a sum(), or fail if it is a numpy integer and its line overflowed.

        This is for Python's own sum(), math.prod and reduce, whose items may be gone by now.
        """
        if self._overflow and isinstance(result, np.signedinteger):
            frame = sys._getframe(1)
            if self._overflow == (frame, frame.f_lineno):
                self._fail(8 * result.itemsize)
        return result

    def _fail(self, bits: int) -> NoReturn:
        message = (
            f"numpy's {bits}-bit integers wrapped round at {self._journal.place()}: "
            "use Python's own, as with int(n) or x.astype(object)"
        )
        self._journal.add("fault", str(self._journal.note_line()), message)  # even if it is caught
        raise CheckError(message)


def _recompute(
    function: Function, arguments: tuple[Any, ...], options: dict[str, Any], number_type: type
) -> Any:
    """Call the function again, with its integer arrays converted to `number_type`."""
    owner = getattr(function, "__self__", None)
    converted = [_converted(argument, number_type) for argument in arguments]
    if _dtypes(owner):
        function = getattr(_converted(owner, number_type), function.__name__)
    elif converted and isinstance(converted[0], (int, tuple)):
        converted[0] = np.asarray(converted[0], dtype=number_type)
    return _IN_FLOATS.get(function, function)(*converted, **options)


def _largest_distance(again: Any, result: Any) -> float:
    """Return the largest difference between the results, or NaN if the floats overflowed too."""
    if hasattr(result, "nnz"):
        return float(abs(again - result).max())
    wrapped = np.asarray(result, dtype=float)
    distances = abs(np.asarray(again, dtype=float) - wrapped)
    return float(np.max(distances, initial=0, where=~np.isnan(wrapped)))


def _is_far_from_wrapping(name: str, result: Any, a: Any, b: Any) -> bool:
    """Return whether the operands are too small for this sum or product to wrap round.

    This is the usual case, which the largest magnitudes settle without a second computation.
    """
    if type(result) not in (np.ndarray, np.int64) or result.dtype.kind != "i":
        return False
    if name not in ("add", "sub", "mul"):
        return False
    x, y = _magnitude(a), _magnitude(b)
    return bool((x * y if name == "mul" else x + y) < 1 << (8 * result.itemsize - 1))


def _magnitude(value: Any) -> Any:
    """Return the largest absolute value in an array or an integer; otherwise, infinity."""
    if type(value) is np.ndarray and value.size:
        return max(value.item(value.argmax()), -value.item(value.argmin()))
    return abs(int(value)) if isinstance(value, (int, np.integer)) else math.inf


def _dtypes(value: Any) -> list[Any]:
    """Return the dtypes of a numpy, sparse or pandas value, and an empty list for any other."""
    if isinstance(value, (np.ndarray, np.generic)) or hasattr(type(value), "nnz"):
        return [value.dtype]
    if library_of(value) == "pandas" and hasattr(type(value), "astype"):
        return list(value.dtypes) if type(value).__name__ == "DataFrame" else [value.dtype]
    return []


def _may_have_wrapped(result: Any, operation: str) -> bool:
    """Return whether the result has signed integers, or is a difference of short unsigned ones.

    A pixel less a brighter one is the one way in which unsigned integers wrap by accident.
    """
    is_difference = operation in ("sub", "subtract", "diff")
    return any(
        dtype.kind == "i" or (is_difference and dtype.kind == "u" and dtype.itemsize <= 2)
        for dtype in _dtypes(result)
    )


def _converted(value: Any, number_type: type = float) -> Any:
    """Convert an array or a list of integers to `number_type`, and return anything else as it is.

    Python's own integers stay, as they may be an axis or an order.
    """
    if _dtypes(value) and all(dtype.kind in "biu" for dtype in _dtypes(value)):
        return value.astype(number_type)
    if isinstance(value, (list, range)) and np.asarray(value).dtype.kind == "i":
        return np.asarray(value, dtype=number_type)
    return value
