"""The curves that `expect.plot` records in the evidence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from kb.expect.estimates import Estimate, as_estimate
from kb.expect.intervals import interval
from kb.expect.ledger import Ledger
from kb.expect.results import CheckError, Plot, Series

_MOST_POINTS = 10_000


def record(
    ledger: Ledger, x: Iterable[Any], series: Any, title: str, xlabel: str, ylabel: str, log: str
) -> None:
    """Validate the curves, and add them to the ledger as one plot."""
    places = list(x)
    if any(isinstance(place, str) for place in places):
        raise CheckError("a plot's x must be numbers: give each category a number or a series")
    xs = [as_estimate(place).value for place in places]
    if len(xs) > _MOST_POINTS or log not in ("", "x", "y", "xy"):
        raise CheckError(f'a plot takes up to {_MOST_POINTS:,} points, and log is "x", "y" or "xy"')
    curves = []
    named = series.items() if isinstance(series, Mapping) else [(ylabel, series)]
    for name, curve in named:
        points = [as_estimate(point) for point in curve]
        if len(points) != len(xs):
            raise CheckError(f"the plot has {len(xs)} values of x, and a series of {len(points)}")
        curves.append(_curve(ledger, str(name), points))
    ledger.plots.append(Plot(xs, curves, str(title), str(xlabel), str(ylabel), log))


def _curve(ledger: Ledger, name: str, points: list[Estimate]) -> Series:
    """Return a series with error bars: 95% intervals for real data, else standard errors."""
    heights, errors = [p.value for p in points], [p.standard_error for p in points]
    if not any(point.sources for point in points):
        return Series(name, heights, errors if any(errors) else None)
    for point in points:
        point.require_value()
        ledger.rely_on(point)
    return Series(name, heights, intervals=[interval(point, 1 - 0.95) for point in points])
