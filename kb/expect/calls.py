"""The `expect` object that a check's code sees. docs/checks.md is its manual."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise
from numbers import Rational
from typing import Any

import numpy as np

from kb.expect import estimates, values
from kb.expect.estimates import Estimate, Estimates, as_estimate
from kb.expect.figures import last_figure, states
from kb.expect.intervals import Meets, Near, Ordered
from kb.expect.ledger import Ledger
from kb.expect.results import CheckError, Outcome, Plot, Series
from kb.expect.values import ROUNDING, Comparison

_WORST_FIT = 0.25  # on the log scale
_ROUNDING_AT_ZERO = 1e-15  # in the mean of differences that are all but zero
_MOST_POINTS = 10_000
_FRACTION_ROUNDING = Fraction(1, 10**9)  # for a float against a printed fraction


class Expect:
    """A call that fails is recorded and the check goes on, so that one run shows every failure."""

    def __init__(self, ledger: Ledger, prose: str) -> None:
        self._ledger, self._prose = ledger, prose

    def true(self, condition: Any, label: str = "") -> None:
        """`condition` is true; if it is an array, every element is."""
        self._ledger.observe(condition)
        outcome = Outcome.HOLDS if values.truth(condition) else Outcome.REFUTED
        self._ledger.record("true", Comparison(outcome, None, None), _label(label))

    def equal(self, a: Any, b: Any, label: str = "") -> None:
        """a = b, exactly."""
        if _is_sampled(a) or _is_sampled(b):
            raise CheckError("an estimate is never exactly equal: use expect.close(a, b, tol=...)")
        self._ledger.observe(a, b)
        self._ledger.record("equal", values.equal(a, b), _label(label))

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

    def mean(self, draws: Any) -> Estimate | Estimates:
        """The mean of independent draws: an array, or an iterable of chunks or of single draws.

        A table, with a row for each draw, gives one estimate for each column.
        """
        return estimates.mean(draws)

    def monotone(
        self, values: Iterable[Any], label: str = "", *, within: float = 0, decreasing: bool = False
    ) -> None:
        """No value is below the one before it; with `decreasing`, none is above."""
        items, call = _series(values), "ge" if decreasing else "le"
        if len(items) < 2:
            raise CheckError("a trend needs at least two values")
        for index, (earlier, later) in enumerate(pairwise(items)):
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
            zip(peaks, points, strict=True), key=lambda pair: sign * (pair[0].value - pair[1].value)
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
        x, points = np.array(list(sizes), dtype=float), list(map(as_estimate, _series(errors)))
        if len(x) != len(points) or len(set(x)) < 2:
            raise CheckError("a rate needs one error for each size, and at least two sizes")
        if not (x > 0).all() or any(point.value <= 0 for point in points):
            raise CheckError("a rate needs sizes and errors above 0")
        centred = np.log(x) - np.log(x).mean()
        weights = centred / (centred**2).sum()
        slope = sum(
            (weight * _log(point) for weight, point in zip(weights, points, strict=True)),
            as_estimate(0),
        )
        self._close("rate", slope if slope.draws else slope.value, power, label, tol)
        logs = np.log([point.value for point in points])
        if (miss := abs(logs - logs.mean() - slope.value * centred).max()) > max(
            _WORST_FIT, tol * np.ptp(centred)
        ):
            reason = f"no power law fits: one error is {math.exp(miss):.3g} times off the line"
            self._ledger.record(
                "rate", Comparison(Outcome.INCONCLUSIVE, slope.value, power, reason), label
            )

    def stated(self, phrase: str, value: Any, label: str = "") -> None:
        """The note's prose has `phrase`, and `value` rounds to the last figure in it."""
        figure = last_figure(phrase)
        if figure is None:
            help = "end it with a decimal, a fraction or a power"
            raise CheckError(f'kb cannot read the last figure in "{phrase}": {help}')
        self._ledger.stated[phrase] = states(self._prose, phrase)
        if not self._ledger.stated[phrase]:
            advice = "" if phrase.isprintable() else '; write r"..." to keep its backslashes'
            raise CheckError(f'the prose of this note does not say "{phrase}"{advice}')
        label = _label(label) or phrase
        printed = _Printed(figure.text)
        if isinstance(value, Estimate):
            half_unit = float(figure.half_unit)
            self._ledger.test(
                "stated",
                value,
                printed,
                value - figure.value,
                Meets(half_unit, float(figure.value)),
                label,
                half_unit,
            )
            return
        self._ledger.observe(value)
        number = np.asarray(value).item()
        allowed = figure.half_unit
        if not isinstance(number, Rational):
            allowed += _FRACTION_ROUNDING * (allowed or abs(figure.value))
        holds = abs(number) != math.inf and abs(Fraction(number) - figure.value) <= allowed
        if holds and figure.text.lstrip("-−").isdecimal() and number != figure.value:
            self._ledger.compared_floats = True  # 3/2 rounds to 1 or 2, and proves neither
        reason = "" if holds else "the computed value does not round to the stated figure"
        self._ledger.record(
            "stated",
            Comparison(Outcome.HOLDS if holds else Outcome.REFUTED, number, printed, reason),
            label,
        )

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
        xs = [as_estimate(point).value for point in x]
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
            errors = [point.standard_error for point in points]
            curves.append(
                Series(
                    str(name), [point.value for point in points], errors if any(errors) else None
                )
            )
        self._ledger.plots.append(Plot(xs, curves, str(title), str(xlabel), str(ylabel), log))

    def _ordered(
        self, call: str, a: Any, b: Any, label: str, within: float, paired: Estimate | None = None
    ) -> None:
        sign, within = 1 if call[0] == "l" else -1, _margin("within", within)
        if not (_is_sampled(a) or _is_sampled(b)):
            self._ledger.observe(a, b)
            result = values.ordered(a, b, sign, strict=call[1] == "t")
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
            self._ledger.observe(a, b, tol)
            self._ledger.record(call, values.close(a, b, tol), _label(label), margin)
            return
        if not margin:
            raise CheckError("say how close an estimate must be: expect.close(a, b, tol=0.01)")
        for left, right, name in _pairs(a, b, label):
            self._ledger.test(
                call, left, right, as_estimate(left) - right, Near(margin), name, margin
            )


class _Printed(str):
    """A figure, shown in reports as the note prints it."""

    def __repr__(self) -> str:
        return str(self)


def _is_sampled(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    )
    return any(isinstance(item, Estimate) for item in (value if is_list else [value]))


def _pairs(a: Any, b: Any, label: str) -> list[tuple[Any, Any, str]]:
    """Element by element; a single value is compared with each of the other side's."""
    lefts, rights = (list(side) if isinstance(side, Iterable) else [side] for side in (a, b))
    size = max(len(lefts), len(rights))
    if {len(lefts), len(rights)} - {1, size}:
        raise CheckError(f"one side has {len(lefts)} values and the other {len(rights)}")
    names = [f"{_label(label)}[{index}]" for index in range(size)] if size > 1 else [_label(label)]
    return [(lefts[i % len(lefts)], rights[i % len(rights)], names[i]) for i in range(size)]


def _series(values: Iterable[Any]) -> list[Any]:
    return list(values.values() if isinstance(values, Mapping) else values)


def _label(label: str) -> str:
    if not isinstance(label, str):
        raise CheckError("the last argument is a label: give a margin by name, as tol= or within=")
    return label


def _margin(name: str, value: float) -> float:
    if not 0 <= value < math.inf:
        raise CheckError(f"{name}= must be a finite number, 0 or more")
    return float(value)


def _log(point: Estimate) -> Estimate:
    """By the delta method, which needs an error that is small beside the value."""
    relative = point.standard_error / point.value
    guard = "an error is too noisy to take its logarithm: draw more" if relative > 0.1 else ""
    return Estimate(math.log(point.value), relative, point.draws, point.guard or guard)
