"""Estimates whose intervals the check itself works out, with scipy or in any other way."""

from __future__ import annotations

import math
import types
from functools import cache, partial
from typing import Any, Callable

import numpy as np

from kb.expect.estimates import Estimate, Interval, Source, from_source
from kb.expect.operands import library_of
from kb.expect.results import CheckError

_LOW_LEVEL, _USUAL_LEVEL = 0.5, 0.95
_MOST_DRIFT = 0.25  # of its width, between two calls of a function that resamples
_LIMITS = (-math.inf, -1, 0, 1, math.inf)  # where a one-sided interval ends, at any level
# Where scipy's results have their estimate. In most tests, `statistic` is something else.
_ESTIMATES = {
    "PearsonRResult": "statistic",
    "OddsRatioResult": "statistic",
    "BinomTestResult": "statistic",
    "RelativeRiskResult": "relative_risk",
}


def interval(source: Any, value: Any, assumes: Any) -> Estimate:
    """Return the estimate for `expect.interval`, after checking that its interval is usable."""
    if not isinstance(assumes, str) or not assumes.strip():
        raise CheckError('say what the interval takes for granted, as in assumes="normal weights"')
    function = _as_function(source)
    at_level = cache(partial(_ends, function))
    narrow, usual = at_level(_LOW_LEVEL), at_level(_USUAL_LEVEL)
    if usual[1] - usual[0] < narrow[1] - narrow[0]:
        raise CheckError(
            "this interval narrows as the level rises: kb passes a confidence level such as 0.95, "
            "so if your function takes alpha, give it 1 - level"
        )
    guard = ""
    is_quantile = type(source).__name__ == "QuantileTestResult"  # whose ends may be tied values
    if usual == narrow and not is_quantile:
        guard = "the interval is the same at every level: it must use the level that kb passes"
    if value is None and library_of(source) == "scipy":
        value = getattr(source, _ESTIMATES.get(type(source).__name__, ""), None)
    centre = sum(narrow) / 2 if math.isfinite(sum(narrow)) else 0.0
    is_symmetric = abs(sum(usual) - sum(narrow)) <= 1e-9 * (usual[1] - usual[0]) < math.inf
    is_known = value is not None or (is_symmetric and not is_quantile)
    value = centre if value is None else _number(value)
    if is_known and (value < usual[0] or value > usual[1]):
        raise CheckError(
            f"value={value:g} lies outside its own interval, {usual[0]:g} to {usual[1]:g}: "
            "pass the estimate, and not a test's statistic"
        )
    is_one_sided = any(a == b != value and a in _LIMITS for a, b in zip(narrow, usual))
    if is_one_sided and not (guard or is_quantile):
        raise CheckError(
            "this interval is one-sided, and kb needs a two-sided one: leave out alternative=, "
            "or give value= if the estimate itself is at that end"
        )

    def bounds(alpha: float) -> Interval:
        if alpha != 1 - _USUAL_LEVEL and _has_drifted(_ends(function, _USUAL_LEVEL), usual):
            raise CheckError("the function's data changed after expect.interval: give it a copy")
        return at_level(1 - alpha)

    return from_source(Source(value, bounds, is_known=is_known), " ".join(assumes.split()), guard)


def _has_drifted(now: Interval, before: Interval) -> bool:
    """Return whether an end has moved by more than resampling would explain."""
    return any(abs(a - b) > _MOST_DRIFT * (before[1] - before[0]) for a, b in zip(now, before))


def _as_function(source: Any) -> Callable[[float], Any]:
    """Return a function from a confidence level to the interval that `source` gives."""
    method = getattr(source, "confidence_interval", None) or getattr(source, "proportion_ci", None)
    if callable(method):
        return lambda level: method(confidence_level=level)
    if method is not None:
        raise CheckError(
            "this result has an interval at one level only: pass a function, as in "
            "lambda level: stats.bootstrap(..., confidence_level=level).confidence_interval"
        )
    if not callable(source):
        raise CheckError(
            "expect.interval takes a result of scipy's that has confidence_interval, "
            "or a function from a confidence level to (low, high)"
        )
    return _with_names_bound(source) if isinstance(source, types.FunctionType) else source


def _with_names_bound(function: types.FunctionType) -> Callable[[float], Any]:
    """Return a copy of the function that keeps the present values of its outer variables.

    The level is known only when the check ends, and a loop may have moved on by then.
    """
    cells = tuple(types.CellType(cell.cell_contents) for cell in function.__closure__ or ())
    copy = types.FunctionType(
        function.__code__,
        dict(function.__globals__),
        function.__name__,
        function.__defaults__,
        cells,
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _ends(function: Callable[[float], Any], level: float) -> Interval:
    """Call the function at a confidence level, and return its interval as (low, high)."""
    found = function(level)
    found = getattr(found, "confidence_interval", found)  # as in the result of a bootstrap
    ends = np.asarray((found.low, found.high) if hasattr(found, "low") else found, dtype=float)
    if ends.size != 2:
        raise CheckError(f"an interval has two ends, and this has {ends.size}: pass one at a time")
    low, high = ends.ravel().tolist()
    if low > high:
        raise CheckError(f"the interval is the wrong way round: {low:g} is above {high:g}")
    return low, high


def _number(value: Any) -> float:
    if np.size(value) != 1 or not math.isfinite(number := float(np.asarray(value).item())):
        raise CheckError("the estimate must be one finite number")
    return number
