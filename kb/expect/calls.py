"""The `expect` object that a check's code sees. docs/checks.md is its manual."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from kb.expect import (
    equality,
    estimates,
    figures,
    given,
    phrases,
    rates,
    reported,
    samples,
    stated,
    stated_intervals,
    values,
)
from kb.expect.estimates import Estimate, Estimates, as_estimate
from kb.expect.intervals import Near, Ordered, Rounds, interval
from kb.expect.ledger import Ledger
from kb.expect.operands import is_inexact
from kb.expect.results import CheckError, Outcome, Plot, Series, decided, undecided
from kb.expect.statements import Statement
from kb.expect.truth import truth
from kb.expect.values import ROUNDING

_MOST_POINTS = 10_000
_WIDE_SUM = "nothing of how the parts of {} are related, so its interval is wider than Welch's"
_ROUNDING_AT_ZERO = 1e-15  # in the mean of differences that are all but zero


class Expect:
    """A call that fails is recorded and the check goes on, so that one run shows every failure."""

    def __init__(self, ledger: Ledger, prose: str) -> None:
        self._ledger, self._prose = ledger, prose
        self._observe = ledger.surroundings.note_value

    def true(self, condition: Any, label: str = "") -> None:
        """`condition` is true; if it is an array, every element is."""
        self._ledger.record("true", decided(truth(condition), None, None), _label(label))

    def require(self, condition: Any, label: str = "") -> None:
        """A precondition. If it fails the check is an error, and it never counts as evidence."""
        if not truth(condition):
            raise CheckError(f"a precondition does not hold: {_label(label)}".removesuffix(": "))

    def equal(self, a: Any, b: Any, label: str = "") -> None:
        """a = b, exactly."""
        if _is_sampled(a) or _is_sampled(b):
            raise CheckError("an estimate is never exactly equal: use expect.close(a, b, tol=...)")
        self._observe((a, b))
        self._ledger.record("equal", equality.equal(a, b), _label(label))

    def le(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        """a ≤ b. An estimate's interval may reach `within` above b, and still hold."""
        self._ordered("le", a, b, label, within)

    def lt(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        self._ordered("lt", a, b, label, within)

    def ge(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        self._ordered("ge", a, b, label, within)

    def gt(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        self._ordered("gt", a, b, label, within)

    def close(self, a: Any, b: Any, label: str = "", *, tol: float = 0) -> None:
        """|a − b| ≤ `tol`; with none, equal but for rounding."""
        self._close("close", a, b, label, tol)

    def mean(
        self, draws: Any, *, assume: str | None = None, groups: Any = None, chain: bool = False
    ) -> Estimate | Estimates:
        """The mean of independent draws: an array, or an iterable of chunks or of single draws.

        A table, with a row for each draw, gives one estimate for each column. A small sample needs
        `assume="normal"`, clustered rows their `groups`, and a series `chain=True`.
        """
        if assume is None and groups is None and not chain:
            return estimates.mean(draws)
        return samples.mean(draws, assume, groups, chain)

    def proportion(self, successes: Any, trials: Any) -> Estimate:
        """The chance of success in independent trials."""
        return samples.proportion(successes, trials)

    def interval(self, source: Any, value: Any = None, assumes: str = "") -> Estimate:
        """From a result of scipy's, or from a function of the confidence level."""
        return given.interval(source, value, assumes)

    def forall(self, relation: Any, label: str = "", /, **ranges: Any) -> None:
        """A sympy relation holds for all real numbers in the closed ranges of its symbols."""
        from kb.expect.proving.forall import judge

        statement = relation if isinstance(relation, Statement) else Statement(lambda _: relation)
        equation = self._ledger.surroundings.answered_equation()
        outcome, method, reason = judge(statement, ranges, equation)
        where = ", ".join(f"{name} in {list(ends)}" for name, ends in ranges.items())
        sides = stated.Printed(statement.relation), stated.Printed(where) if where else None
        self._ledger.settle("forall", outcome, _label(label), sides, reason=reason, method=method)

    def report(
        self, name: str, value: Any, *, level: float | None = None, decimals: int | None = None
    ) -> None:
        """Stores a number or an estimate for `kb values`. It asserts nothing."""
        if level is not None and not 0.5 <= level < 1:
            raise CheckError("level= is a confidence level, such as 0.95")
        alpha = self._ledger.alpha if level is None else 1 - level
        found = reported.as_value(name, value, alpha, decimals)
        if isinstance(value, Estimate):
            self._ledger.rely_on(value)
            if value.is_sum:
                self._ledger.assumptions[_WIDE_SUM.format(name)] = None
            if value.guard:
                self._ledger.settle(
                    "report", Outcome.INCONCLUSIVE, name, (value, None), reason=value.guard
                )
                return
        self._ledger.report(found)

    def monotone(
        self, values: Iterable[Any], label: str = "", *, within: float = 0, decreasing: bool = False
    ) -> None:
        """No value is below the one before it; with `decreasing`, none is above."""
        items, call = _series(values), "ge" if decreasing else "le"
        if len(items) < 2:
            raise CheckError("a trend needs at least two values")
        for index, (earlier, later) in enumerate(zip(items, items[1:])):
            step = f"{_label(label)}{', ' if label else ''}step {index + 1}"
            paired = (
                -values.steps[index] if isinstance(values, Estimates) and values.steps else None
            )
            self._ordered(call, earlier, later, step, within, paired)
        if within and _is_sampled(items):
            self._no_drift(list(map(as_estimate, items)), call, label, within)

    def _no_drift(self, points: list[Estimate], call: str, label: str, within: float) -> None:
        """Steps that each stay within the margin may add up to a fall that is beyond doubt."""
        sign = 1 if call == "le" else -1
        peaks = accumulate(points, partial(max, key=lambda point: sign * point.value))
        peak, trough = max(
            zip(peaks, points), key=lambda pair: sign * (pair[0].value - pair[1].value)
        )
        if sign * (peak.value - trough.value) > within:
            name = f"{label}{', ' if label else ''}over several steps"
            self._ledger.test(
                call, peak, trough, peak - trough, Ordered(sign, math.inf, 0), name, None
            )

    def rate(
        self,
        sizes: Iterable[Any],
        errors: Iterable[Any],
        label: str = "",
        *,
        power: float,
        tol: float = 0.1,
    ) -> None:
        """`errors` go as `sizes` to the `power`: the least-squares slope on log-log axes."""
        points = list(map(as_estimate, _series(errors)))
        slope, doubt = rates.fit(np.array(list(sizes), dtype=float), points, power, tol)
        if slope.draws or slope.sources:
            self._close("rate", replace(slope, guard=slope.guard or doubt), power, label, tol)
        elif doubt:
            self._ledger.record("rate", undecided(slope.value, power, doubt), _label(label), tol)
        else:
            self._close("rate", slope.value, power, label, tol)

    def stated(self, phrase: str, value: Any, label: str = "") -> None:
        """The note's prose has `phrase`, and `value` bears out its last figure or interval."""
        if isinstance(value, Estimate) and (with_interval := stated_intervals.read(phrase)):
            self._stated_interval(phrase, with_interval, value, _label(label) or phrase)
            return
        found = phrases.read_figures(phrase)
        self._require_in_prose(phrase)
        if phrases.is_quoted_in_part(self._prose, phrase):
            raise CheckError(
                f'"{phrase}" is only part of what the prose says of the figure: quote more'
            )
        for figure in found:
            if isinstance(value, Estimate):
                self._stated_estimate(value, figure, _label(label) or phrase)
            else:
                self._stated_number(value, figure, _label(label) or phrase)

    def _require_in_prose(self, phrase: str) -> None:
        self._ledger.stated[phrase] = figures.states(self._prose, phrase)
        if not self._ledger.stated[phrase]:
            advice = "" if phrase.isprintable() else '; write r"..." to keep its backslashes'
            raise CheckError(f'the prose of this note does not say "{phrase}"{advice}')

    def _stated_interval(
        self, phrase: str, found: stated_intervals.StatedInterval, value: Estimate, label: str
    ) -> None:
        self._require_in_prose(phrase)
        self._require_in_prose(found.first_words)  # 805 is not in 1805 or −805
        if found.point:
            value.require_value()
        self._observe(value.value)
        self._ledger.rely_on(value)
        low, high = bounds = interval(value, found.alpha)
        has_drawn = self._ledger.surroundings.has_drawn()
        outcome, reason = stated_intervals.judge(found, value, bounds, has_drawn=has_drawn)
        if value.guard:
            outcome, reason = Outcome.INCONCLUSIVE, value.guard
        computed = stated.Printed(f"{value.value:.6g} ({low:.6g} to {high:.6g})")
        self._ledger.settle(
            "stated", outcome, label, (computed, stated.Printed(phrase)), reason=reason
        )

    def _stated_estimate(self, value: Estimate, figure: figures.Figure, label: str) -> None:
        half_unit = figure.rough_half_unit if figure.relation == "about" else figure.half_unit
        test: Ordered | Rounds = Rounds(float(half_unit), float(figure.margin), value.total_error)
        if not figure.is_bound:
            value.require_value()
        if figure.may_be_a_part and abs(value.value - figure.value) > half_unit:
            value = replace(
                value, guard="the figure may be a bound, or part of a range or a formula"
            )
        if figure.is_bound:
            test = Ordered(_sign(figure.relation), 0, 0)
        printed, difference = stated.Printed(figure.text), value - figure.value
        self._ledger.test("stated", value, printed, difference, test, label, float(half_unit))

    def _stated_number(self, value: Any, figure: figures.Figure, label: str) -> None:
        result = stated.compare(value, figure, is_exact=not is_inexact(value))
        self._observe(value)
        is_whole = "." not in figure.text and figure.scale == 1
        if is_whole and not figure.is_bound and stated.single_number(value) != figure.value:
            self._observe(float(figure.value))  # 3/2 rounds to 1 or 2, and proves neither
        reach = 0.0 if figure.is_bound else float(figure.half_unit)
        self._ledger.record("stated", result, label, reach or None)

    def plot(
        self,
        x: Iterable[Any],
        series: Any,
        title: str = "",
        *,
        xlabel: str = "",
        ylabel: str = "",
        log: str = "",
    ) -> None:
        """Records curves in the evidence: one list of values, or a dict of them by name."""
        places = list(x)
        if any(isinstance(place, str) for place in places):
            raise CheckError("a plot's x must be numbers: give each category a number or a series")
        xs = [as_estimate(place).value for place in places]
        if len(xs) > _MOST_POINTS or log not in ("", "x", "y", "xy"):
            raise CheckError(
                f'a plot takes up to {_MOST_POINTS:,} points, and log is "x", "y" or "xy"'
            )
        curves = []
        for name, curve in series.items() if isinstance(series, Mapping) else [(ylabel, series)]:
            points = [as_estimate(point) for point in curve]
            if len(points) != len(xs):
                raise CheckError(
                    f"the plot has {len(xs)} values of x, and a series of {len(points)}"
                )
            curves.append(self._curve(str(name), points))
        self._ledger.plots.append(Plot(xs, curves, str(title), str(xlabel), str(ylabel), log))

    def _curve(self, name: str, points: list[Estimate]) -> Series:
        heights, errors = [p.value for p in points], [p.standard_error for p in points]
        if not any(point.sources for point in points):
            return Series(name, heights, errors if any(errors) else None)
        for point in points:
            point.require_value()
            self._ledger.rely_on(point)
        return Series(name, heights, intervals=[interval(point, 1 - 0.95) for point in points])

    def _ordered(
        self, call: str, a: Any, b: Any, label: str, within: float, paired: Estimate | None = None
    ) -> None:
        sign, within = _sign(call), _margin("within", within)
        if not (_is_sampled(a) or _is_sampled(b)):
            self._observe((a, b))
            result = values.ordered(call, a, b)
            if within and result.outcome is Outcome.REFUTED:
                result = result._replace(
                    reason="within= allows for sampling noise, and these numbers have none"
                )
            self._ledger.record(call, result, _label(label))
            return
        for left, right, name in _pairs(a, b, label):
            sizes = [abs(as_estimate(side).value) for side in (left, right)]
            rounding = ROUNDING * max(sizes) if all(sizes) else _ROUNDING_AT_ZERO
            difference = as_estimate(left) - right if paired is None else paired
            self._ledger.test(
                call, left, right, difference, Ordered(sign, within, rounding), name, within
            )

    def _close(self, call: str, a: Any, b: Any, label: str, tol: float) -> None:
        margin = _margin("tol", tol)
        if not (_is_sampled(a) or _is_sampled(b)):
            self._observe((a, b, tol))
            self._ledger.record(call, values.close(a, b, tol), _label(label), margin)
            return
        if not margin:
            raise CheckError("say how close an estimate must be: expect.close(a, b, tol=0.01)")
        for left, right, name in _pairs(a, b, label):
            self._ledger.test(
                call, left, right, as_estimate(left) - right, Near(margin), name, margin
            )


def _sign(relation: str) -> int:
    return 1 if relation in ("le", "lt") else -1


def _is_sampled(value: Any) -> bool:
    is_objects = isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    if is_objects or isinstance(value, (list, tuple)):
        return any(isinstance(item, Estimate) for item in value)
    return isinstance(value, Estimate)


def _pairs(a: Any, b: Any, label: str) -> list[tuple[Any, Any, str]]:
    """Element by element; a single value is compared with each of the other side's."""
    lefts, rights = (list(side) if isinstance(side, Iterable) else [side] for side in (a, b))
    size = max(len(lefts), len(rights))
    if {len(lefts), len(rights)} - {1, size}:
        raise CheckError(f"one side has {len(lefts)} values and the other {len(rights)}")
    names = [f"{_label(label)}[{index}]" for index in range(size)] if size > 1 else [_label(label)]
    return [(lefts[i % len(lefts)], rights[i % len(rights)], names[i]) for i in range(size)]


def _series(values: Iterable[Any]) -> list[Any]:
    if isinstance(values, (set, frozenset)):
        raise CheckError("a set has no order: pass a list")
    return list(values.values() if isinstance(values, Mapping) else values)


def _label(label: str) -> str:
    if not isinstance(label, str):
        raise CheckError("the last argument is a label: give a margin by name, as tol= or within=")
    return label


def _margin(name: str, value: float) -> float:
    if not 0 <= value < math.inf:
        raise CheckError(f"{name}= must be a finite number, 0 or more")
    return float(value)
