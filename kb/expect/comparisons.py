"""Recording comparisons: at once for plain values, and as statistical tests for estimates."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from kb.expect import values
from kb.expect.arguments import as_label, as_margin, as_series
from kb.expect.estimates import Estimate, Estimates, as_estimate
from kb.expect.intervals import Near, Ordered, sign_of_relation
from kb.expect.ledger import Ledger
from kb.expect.results import CheckError, Outcome
from kb.expect.values import ROUNDING

_ROUNDING_AT_ZERO = 1e-15  # in the mean of differences that are all but zero


def ordered(
    ledger: Ledger,
    call: str,
    a: Any,
    b: Any,
    label: str,
    within: float,
    paired: Estimate | None = None,
) -> None:
    """Record whether a and b are in the order that `call` names: le, lt, ge or gt.

    `paired` is the estimate of a − b from paired draws, if there is one.
    """
    sign, within = sign_of_relation(call), as_margin("within", within)
    if not (is_sampled(a) or is_sampled(b)):
        ledger.context.note_value((a, b))
        result = values.ordered(call, a, b)
        if within and result.outcome is Outcome.REFUTED:
            result = result._replace(
                reason="within= allows for sampling noise, and these numbers have none"
            )
        ledger.record(call, result, as_label(label))
        return
    for left, right, name in _pairs(a, b, label):
        sizes = [abs(as_estimate(side).value) for side in (left, right)]
        rounding = ROUNDING * max(sizes) if all(sizes) else _ROUNDING_AT_ZERO
        difference = as_estimate(left) - right if paired is None else paired
        ledger.test(call, left, right, difference, Ordered(sign, within, rounding), name, within)


def close(ledger: Ledger, call: str, a: Any, b: Any, label: str, tol: float) -> None:
    """Record whether |a − b| ≤ `tol`, under the name `call`."""
    margin = as_margin("tol", tol)
    if not (is_sampled(a) or is_sampled(b)):
        ledger.context.note_value((a, b, tol))
        ledger.record(call, values.close(a, b, tol), as_label(label), margin)
        return
    if not margin:
        raise CheckError("say how close an estimate must be: expect.close(a, b, tol=0.01)")
    for left, right, name in _pairs(a, b, label):
        ledger.test(call, left, right, as_estimate(left) - right, Near(margin), name, margin)


def monotone(
    ledger: Ledger, series: Iterable[Any], label: str, within: float, *, decreasing: bool
) -> None:
    """Record a comparison of each value with the next, and for estimates a test of drift."""
    items = as_series(series)
    call = "ge" if decreasing else "le"
    if len(items) < 2:
        raise CheckError("a trend needs at least two values")
    prefix = f"{label}, " if as_label(label) else ""
    for index, (earlier, later) in enumerate(zip(items, items[1:])):
        paired = None
        if isinstance(series, Estimates) and series.steps:
            paired = -series.steps[index]
        ordered(ledger, call, earlier, later, f"{prefix}step {index + 1}", within, paired)
    if within and is_sampled(items):
        points = list(map(as_estimate, items))
        _test_drift(ledger, points, call, f"{prefix}over several steps", within)


def _test_drift(
    ledger: Ledger, points: list[Estimate], call: str, label: str, within: float
) -> None:
    """Test the largest move against the trend, if it exceeds `within`.

    Steps that each stay within the margin may add up to a fall that is beyond doubt.
    """
    sign = sign_of_relation(call)
    peaks = accumulate(points, partial(max, key=lambda point: sign * point.value))
    peak, trough = max(zip(peaks, points), key=lambda pair: sign * (pair[0].value - pair[1].value))
    if sign * (peak.value - trough.value) > within:
        ledger.test(call, peak, trough, peak - trough, Ordered(sign, math.inf, 0), label, None)


def is_sampled(value: Any) -> bool:
    """Return whether the value is an estimate, or a flat sequence that holds one."""
    is_objects = isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    if is_objects or isinstance(value, (list, tuple)):
        return any(isinstance(item, Estimate) for item in value)
    return isinstance(value, Estimate)


def _pairs(a: Any, b: Any, label: str) -> list[tuple[Any, Any, str]]:
    """Return the sides paired element by element, with a label for each pair.

    A single value is paired with each of the other side's.
    """
    lefts, rights = (list(side) if isinstance(side, Iterable) else [side] for side in (a, b))
    size = max(len(lefts), len(rights))
    if {len(lefts), len(rights)} - {1, size}:
        raise CheckError(f"one side has {len(lefts)} values and the other {len(rights)}")
    names = (
        [f"{as_label(label)}[{index}]" for index in range(size)] if size > 1 else [as_label(label)]
    )
    return [(lefts[i % len(lefts)], rights[i % len(rights)], names[i]) for i in range(size)]
