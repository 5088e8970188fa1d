"""Tests on estimates. Each is judged when the check ends, once it is known how many share α."""

import math
from statistics import NormalDist
from typing import NamedTuple

from kb.expect.estimates import Estimate
from kb.expect.results import Outcome

ALPHA = 0.001

Interval = tuple[float, float]
Judgement = tuple[Outcome, str]

_HOLDS = Outcome.HOLDS, ""


def interval(estimate: Estimate, alpha: float) -> Interval:
    """Student's two-sided interval, widened by the first Edgeworth term for skewness.

    Without that term, a true claim about a rare event is refuted several times too often.
    From 1,000 draws on, one term of the expansion of Student's quantile is enough too.
    """
    z = -NormalDist().inv_cdf(alpha / 2)
    t = z + (z**3 + z) / (4 * max((estimate.draws or 0) - 1, 1))
    reach = t * estimate.standard_error + estimate.lean * (2 * z**2 + 1) / 6
    return estimate.value - reach, estimate.value + reach


class Ordered(NamedTuple):
    """left − right is at most 0 (`sign` 1) or at least 0 (`sign` −1)."""

    sign: int
    within: float
    rounding: float

    def judge(self, bounds: Interval) -> Judgement:
        low, high = sorted(self.sign * bound for bound in bounds)
        if low > self.rounding:
            return Outcome.REFUTED, f"the interval lies {'above' if self.sign > 0 else 'below'} 0"
        if high < self.within:
            return _HOLDS
        more = _more_draws(bounds, self.within - (low + high) / 2)
        reach = f"{self.sign * self.within:g}" if self.within else "0"
        return (
            Outcome.INCONCLUSIVE,
            f"the interval reaches {reach}: {more}, pair the draws, or give within=",
        )


def _more_draws(bounds: Interval, room: float) -> str:
    """`room` is from the estimate to the limit. An interval shrinks as the root of the draws."""
    narrower = (bounds[1] - bounds[0]) / 2 / room if room > 0 else math.inf
    return (
        f"draw more (over {math.ceil(narrower**2):,} times as many)"
        if narrower < 100
        else "draw more"
    )


class Near(NamedTuple):
    """left − right is within ±`tolerance`: an equivalence test."""

    tolerance: float

    def judge(self, bounds: Interval) -> Judgement:
        low, high = bounds
        if low > self.tolerance or high < -self.tolerance:
            return Outcome.REFUTED, f"the interval lies outside ±{self.tolerance:g}"
        if -self.tolerance <= low and high <= self.tolerance:
            return _HOLDS
        more = _more_draws(bounds, self.tolerance - abs(low + high) / 2)
        return (
            Outcome.INCONCLUSIVE,
            f"the interval is not inside ±{self.tolerance:g}: {more}, or widen tol=",
        )


class Meets(NamedTuple):
    """The interval meets the range of values that round to a printed figure."""

    half_unit: float
    figure: float

    def judge(self, bounds: Interval) -> Judgement:
        if bounds[0] > self.half_unit or bounds[1] < -self.half_unit:
            return Outcome.REFUTED, "no value in the interval rounds to the stated figure"
        if bounds[1] - bounds[0] > max(abs(self.figure), 20 * self.half_unit) > 0:
            return Outcome.INCONCLUSIVE, "the interval is wider than the figure itself: draw more"
        return _HOLDS


Test = Ordered | Near | Meets
