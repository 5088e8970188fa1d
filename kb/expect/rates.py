"""The slope of errors against sizes on log-log axes, and whether it has settled."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kb.expect.dependence import Floats
from kb.expect.estimates import Estimate, Interval, Source, as_estimate, from_source
from kb.expect.intervals import interval
from kb.expect.results import CheckError

_WORST_FIT = 0.25  # on the log scale
_LEAST_DRIFT = 0.002  # between the slopes of neighbouring steps


class Rate(NamedTuple):
    slope: Estimate
    doubt: str  # why the slope says nothing of the limit


def fit(sizes: Floats, errors: list[Estimate], power: float, tolerance: float) -> Rate:
    """Fit the log-log slope, and say why it may not be the limiting rate, if it may not."""
    if len(sizes) != len(errors) or len(set(sizes)) < 2:
        raise CheckError("a rate needs one error for each size, and at least two sizes")
    if not (sizes > 0).all() or any(error.value <= 0 for error in errors):
        raise CheckError("a rate needs sizes and errors above 0")
    x, points = np.log(sizes), [_log(error) for error in errors]
    centred = x - x.mean()
    weights = centred / (centred**2).sum()
    slope = sum((weight * point for weight, point in zip(weights, points)), as_estimate(0))
    y = np.array([point.value for point in points])
    miss = abs(y - y.mean() - slope.value * centred).max()
    if miss > max(_WORST_FIT, tolerance * np.ptp(centred)):
        return Rate(
            slope, f"no power law fits: one error is {math.exp(miss):.3g} times off the line"
        )
    fits = abs(slope.value - power) <= tolerance + 1e-12
    steps = _last_slopes(x, points)
    if not fits and len(steps) < 2:
        return Rate(slope, "two sizes cannot show that the slope has settled: add a third")
    if _is_heading_elsewhere(steps, power, tolerance, fits):
        slopes = ", ".join(f"{step.value:.3g}" for step in steps)
        return Rate(slope, f"the slope has not settled ({slopes}): use sizes nearer the limit")
    return Rate(slope, "")


def _log(point: Estimate) -> Estimate:
    """Return the logarithm of an estimate.

    For a mean of draws this is the delta method, which needs an error that is small beside the
    value.
    """
    relative = point.total_error / point.value
    guard = "an error is too noisy to take its logarithm: draw more" if relative > 0.1 else ""
    if not point.sources:
        return Estimate(math.log(point.value), relative, point.draws, point.guard or guard)

    def bounds(alpha: float) -> Interval:
        low, high = interval(point, alpha)
        return math.log(low) if low > 0 else -math.inf, math.log(high)

    logarithm = from_source(Source(math.log(point.value), bounds, relative), guard=point.guard)
    return replace(logarithm, draws=point.draws, assumes=point.assumes)


def _last_slopes(x: Floats, points: list[Estimate]) -> list[Estimate]:
    """Return the slopes of the three steps nearest the limit.

    The limit is at large sizes, or at small ones if the sizes are step lengths.
    """
    by_size = sorted(dict(zip(x.tolist(), points)).items(), key=lambda pair: pair[0])
    if abs(by_size[0][0]) > abs(by_size[-1][0]):
        by_size.reverse()
    return [(b - a) / (v - u) for (u, a), (v, b) in zip(by_size, by_size[1:])][-3:]


def _is_heading_elsewhere(
    steps: list[Estimate], power: float, tolerance: float, fits: bool
) -> bool:
    """Return whether the slopes drift steadily, so that their limit may get the other outcome."""
    changes = [later - earlier for earlier, later in zip(steps, steps[1:])]
    drifts = [c.value for c in changes if abs(c.value) > max(_LEAST_DRIFT, 2 * c.total_error)]
    if not drifts or len(drifts) < len(changes) or min(drifts) < 0 < max(drifts):
        return False
    ratio = drifts[-1] / drifts[0]
    to_come = 2 * drifts[-1] * ratio / (1 - ratio) if ratio < 1 else drifts[-1] * math.inf
    last = steps[-1].value - power
    if fits:
        return abs(last) > tolerance and last * drifts[-1] > 0
    low, high = sorted([last, last + to_come])
    return low <= tolerance and high >= -tolerance
