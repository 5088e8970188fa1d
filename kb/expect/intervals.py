"""Tests on estimates. Each is judged when the check ends, once it is known how many share α."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import NamedTuple, Union

from kb.expect.estimates import Estimate, Interval
from kb.expect.results import CheckError, Outcome

Judgement = tuple[Outcome, str]

_HOLDS = Outcome.HOLDS, ""
_DATA_FALL_SHORT = "these data do not settle it at this level"


def interval(estimate: Estimate, alpha: float) -> Interval:
    """Return the estimate's confidence interval at level 1 − α.

    Its parts share α, so that all of their intervals hold at once, and the intervals add up.
    """
    parts = len(estimate.sources)
    if estimate.standard_error:
        parts += 1
    share = alpha / max(parts, 1)
    low, high = _monte_carlo_interval(estimate, share)
    for factor, source in estimate.sources:
        ends = source.bounds(share)
        if not all(map(math.isfinite, ends)):
            raise CheckError(
                f"the interval at {100 * (1 - share):.7g}% is {ends[0]:g} to {ends[1]:g}, "
                "and kb needs two finite ends: use a two-sided interval, or more data"
            )
        below, above = sorted(factor * (end - source.value) for end in ends)
        low, high = low + below, high + above
    return low, high


def _monte_carlo_interval(estimate: Estimate, alpha: float) -> Interval:
    """Return Student's two-sided interval, widened by the first Edgeworth term for skewness.

    Without that term, a true claim about a rare event is refuted several times too often.
    From 1,000 draws on, one term of the expansion of Student's quantile is enough too.
    """
    z = -NormalDist().inv_cdf(alpha / 2)
    t = z + (z**3 + z) / (4 * max((estimate.draws or 0) - 1, 1))
    reach = t * estimate.standard_error + estimate.skew_shift * (2 * z**2 + 1) / 6
    return estimate.value - reach, estimate.value + reach


def sign_of_relation(relation: str) -> int:
    """Return the `sign` of an `Ordered` test: 1 for le and lt, and −1 for ge and gt."""
    return 1 if relation in ("le", "lt") else -1


class Ordered(NamedTuple):
    """The test that left − right is at most 0 (`sign` 1) or at least 0 (`sign` −1)."""

    sign: int
    within: float
    rounding: float

    def judge(self, bounds: Interval, *, is_real_data: bool) -> Judgement:
        low, high = sorted(self.sign * bound for bound in bounds)
        if low > self.rounding:
            return Outcome.REFUTED, f"the interval lies {'above' if self.sign > 0 else 'below'} 0"
        if high < self.within:
            return _HOLDS
        more = _advice_to_draw_more(bounds, self.within - (low + high) / 2)
        reach = f"{self.sign * self.within:g}" if self.within else "0"
        advice = _DATA_FALL_SHORT if is_real_data else f"{more}, pair the draws, or give within="
        return Outcome.INCONCLUSIVE, f"the interval reaches {reach}: {advice}"


def _advice_to_draw_more(bounds: Interval, room: float) -> str:
    """Return the advice to draw more, with how many times as many if that is within reach.

    `room` is from the estimate to the limit. An interval shrinks as the root of the draws.
    """
    narrower = (bounds[1] - bounds[0]) / 2 / room if room > 0 else math.inf
    if narrower < 100:
        return f"draw more (over {math.ceil(narrower**2):,} times as many)"
    return "draw more"


class Near(NamedTuple):
    """The equivalence test that left − right is within ±`tolerance`."""

    tolerance: float

    def judge(self, bounds: Interval, *, is_real_data: bool) -> Judgement:
        low, high = bounds
        if low > self.tolerance or high < -self.tolerance:
            return Outcome.REFUTED, f"the interval lies outside ±{self.tolerance:g}"
        if -self.tolerance <= low and high <= self.tolerance:
            return _HOLDS
        more = _advice_to_draw_more(bounds, self.tolerance - abs(low + high) / 2)
        advice = _DATA_FALL_SHORT if is_real_data else f"{more}, or widen tol="
        return Outcome.INCONCLUSIVE, f"the interval is not inside ±{self.tolerance:g}: {advice}"


class RoundsTo(NamedTuple):
    """The test that an estimate rounds to a printed figure, judged on their difference.

    The figure may be out by under one in its last digit.
    """

    half_unit: float
    margin: float  # as in 0.32 ± 0.01
    standard_error: float

    def judge(self, bounds: Interval, *, is_real_data: bool) -> Judgement:
        low, high = bounds
        reach = self.half_unit + self.margin
        if low > reach or high < -reach:
            return Outcome.REFUTED, "no value in the interval rounds to the stated figure"
        if not self.half_unit:
            return Outcome.INCONCLUSIVE, "no estimate pins down a fraction: use expect.close"
        if self.margin and -reach <= low and high <= reach:
            return _HOLDS
        is_resolved = max(-low, high) < 2 * self.half_unit
        states_its_error = self.margin > 0 and self.standard_error <= reach
        if abs(low + high) / 2 <= self.half_unit and (is_resolved or states_its_error):
            return _HOLDS
        if is_real_data:
            advice = 'state its interval too, as in "805 (95% CI 680 to 930)"'
        else:
            advice = "state fewer digits, add a margin with ±, or draw more"
        reason = f"the estimate does not settle the figure's last digit: {advice}"
        return Outcome.INCONCLUSIVE, reason


Test = Union[Ordered, Near, RoundsTo]
