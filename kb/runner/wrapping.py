"""Noticing signed integers of numpy's that wrap round, which numpy itself does in silence.

An operation that gives such integers is done again in floats. If it wrapped, the two results differ
by a multiple of the type's whole range. Unsigned integers are left alone: hashes wrap on purpose.
"""

from __future__ import annotations

import operator
import sys
import warnings
from fractions import Fraction
from functools import partial
from typing import Any, Callable, NoReturn

import numpy as np

from kb.expect.operands import library_of
from kb.expect.results import CheckError
from kb.runner.exactness import Exactness
from kb.runner.journal import Journal
from kb.runner.rewrite_values import OPERATORS, WRAPPING

Function = Callable[..., Any]

_PLAIN = frozenset({int, float, bool, str, list, tuple, Fraction, np.float64})
_SAFE = 2**31  # two int64 below this can be added or multiplied
_IN_FLOATS: dict[Any, Function] = dict.fromkeys(
    (operator.lshift, np.left_shift), lambda a, b: a * 2.0**b
)


class Wrapping:
    def __init__(self, journal: Journal, exactness: Exactness, *, exact: bool) -> None:
        self._journal, self._exactness = journal, exactness
        self._harmless = _PLAIN - {float, np.float64} if exact else _PLAIN
        self._overflow: tuple[object, int] | None = None
        np.seterrcall(self._on_overflow)
        np.seterr(over="call")

    def hooks(self) -> dict[str, Any]:
        hooks = {"type": type, "int": int, "plain": _PLAIN, "index": np.s_}
        hooks |= {"total": self._total, "accumulating": self._accumulating}
        for name in OPERATORS.values():
            hooks[name], hooks["i" + name] = self._operator(name), self._in_place(name)
        return hooks

    def _operator(self, name: str) -> Function:
        function, harmless = getattr(operator, name), self._harmless
        may_wrap, is_quick = name in WRAPPING.values(), name in ("add", "sub", "mul")

        def watched(a: Any, b: Any) -> Any:
            result = function(a, b)
            if type(result) in harmless:
                return result
            if is_quick and type(result) is np.int64 and -_SAFE < a < _SAFE and -_SAFE < b < _SAFE:
                return result
            if may_wrap and _is_signed(result):
                self._compare(result, function, (a, b), {})
            return self._exactness.note_computed(result)

        return watched

    def _in_place(self, name: str) -> Function:
        function, plain = getattr(operator, "i" + name), getattr(operator, name)
        watched, harmless = self._operator(name), self._harmless

        def in_place(a: Any, b: Any) -> Any:
            if (type(a) in harmless and type(a) is not list) or isinstance(a, np.generic):
                return watched(a, b)
            if name not in WRAPPING.values() or not _is_signed(a):
                return self._exactness.note_computed(function(a, b))
            before = _in_floats(a), _in_floats(b)
            result = function(a, b)
            self._compare(result, plain, before, {})
            return result

        return in_place

    def _accumulating(self, function: Function) -> Function:
        """A function of the same name from another library is not called twice."""
        owner = getattr(function, "__self__", None)
        if type(owner) in (set, dict):
            return function
        libraries = {library_of(function), library_of(owner)}
        libraries.add(str(getattr(function, "__module__", "")).partition(".")[0])
        is_known = function is pow or not libraries.isdisjoint({"numpy", "pandas", "_operator"})
        return partial(self._accumulate, function) if is_known else function

    def _accumulate(self, function: Function, /, *arguments: Any, **options: Any) -> Any:
        before = tuple(map(_in_floats, arguments)) if "out" in options else arguments
        result = function(*arguments, **options)
        if _is_signed(result):
            self._compare(result, function, before, options)
        return result

    def _compare(
        self, result: Any, function: Function, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> None:
        owner = getattr(function, "__self__", None)
        options = {name: value for name, value in options.items() if name not in ("dtype", "out")}
        floats = list(map(_in_floats, arguments))
        try:
            if _dtypes(owner):
                function = getattr(_in_floats(owner), function.__name__)
            elif floats and isinstance(floats[0], (int, tuple)):
                floats[0] = np.asarray(floats[0], dtype=float)
            with np.errstate(all="ignore"):
                again = _IN_FLOATS.get(function, function)(*floats, **options)
                distance = abs(np.asarray(again, dtype=float) - np.asarray(result, dtype=float))
        except (TypeError, ValueError, OverflowError):
            return
        size = min(dtype.itemsize for dtype in _dtypes(result) if dtype.kind == "i")
        has_gaps = np.isnan(np.asarray(result, dtype=float))
        if not ((distance < 2.0 ** (8 * size - 1)) | has_gaps).all():
            self._fail(8 * size)

    def _on_overflow(self, message: str, flags: int) -> None:
        """numpy reports an overflow of single numbers, but does not say if they were integers."""
        frame = sys._getframe(1)
        self._overflow = frame, frame.f_lineno
        warnings.warn("overflow encountered", RuntimeWarning, stacklevel=2)

    def _total(self, result: Any) -> Any:
        """For Python's own sum() and its kin, whose items may be gone by now."""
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


def _dtypes(value: Any) -> list[Any]:
    if isinstance(value, (np.ndarray, np.generic)):
        return [value.dtype]
    if library_of(value) == "pandas":
        return (
            list(value.dtypes)
            if type(value).__name__ == "DataFrame"
            else [getattr(value, "dtype", None)]
        )
    return []


def _is_signed(value: Any) -> bool:
    return any(getattr(dtype, "kind", "") == "i" for dtype in _dtypes(value))


def _in_floats(value: Any) -> Any:
    """Python's own integers stay, as they may be an axis or an order."""
    if _dtypes(value) and all(getattr(dtype, "kind", "") in "biu" for dtype in _dtypes(value)):
        return value.astype(float)
    if isinstance(value, (list, range)) and np.asarray(value).dtype.kind == "i":
        return np.asarray(value, dtype=float)
    return value
