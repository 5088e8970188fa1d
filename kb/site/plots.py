"""A check's recorded curves as SVG, with error bars."""

import math
from collections.abc import Iterable, Iterator

from markupsafe import Markup, escape

from kb.expect.results import Plot, Series

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 300, 62, 16, 12, 46
_ERRORS = 2  # how many standard errors a bar reaches each way
_COLOURS = 6
_MOST_MARKED = 60  # points of a curve


class _Axis:
    """A linear or logarithmic scale from values to the pixels between `ends`."""

    def __init__(self, values: Iterable[float], ends: tuple[int, int], is_log: bool) -> None:
        self._is_log, self._ends = is_log, ends
        self._values = sorted({value for value in values if self.can_show(value)}) or [1.0]
        low, high = self._scaled(self._values[0]), self._scaled(self._values[-1])
        if high - low > max(abs(high) * 1e-12, 1e-300):
            margin = (high - low) * 0.05
        else:  # the values are all but equal
            margin = abs(high) * 0.1 + 1
        self._low, self._high = low - margin, high + margin

    def can_show(self, value: float) -> bool:
        return abs(value) < 1e300 and (value > 0 or not self._is_log)

    def _scaled(self, value: float) -> float:
        return math.log10(value) if self._is_log else value

    def position(self, value: float) -> float:
        """Return a value's pixel coordinate. One that cannot be shown goes at the axis's start."""
        share = 0.0
        if self.can_show(value):
            share = (self._scaled(value) - self._low) / (self._high - self._low)
        return round(self._ends[0] + share * (self._ends[1] - self._ends[0]), 1)

    def ticks(self) -> list[float]:
        """Return the values to label."""
        span = self._high - self._low
        if self._is_log and len(self._values) <= 10:
            return self._values
        if self._is_log:
            powers = range(
                math.floor(self._low), min(math.ceil(self._high), 300), math.ceil(span / 7)
            )
            multiples = (1, 2, 5) if span < 3 else (1,)
            found = [multiple * 10.0**power for power in powers for multiple in multiples]
            visible = [t for t in found if t and self._low <= math.log10(t) <= self._high]
            return visible or self._values[:1]
        unit = 10.0 ** math.floor(math.log10(span / 6))
        step = next(m * unit for m in (1, 2, 5, 10) if span / (m * unit) <= 6.5)
        return [
            n * step for n in range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        ]


def _error_bars(series: Series) -> list[tuple[float, float]]:
    """Return each point's low and high end: its interval, or two standard errors each way."""
    pairs = zip(series.values, series.standard_errors or [0.0] * len(series.values), strict=False)
    return series.intervals or [(y - _ERRORS * error, y + _ERRORS * error) for y, error in pairs]


def plot_svg(plot: Plot) -> Markup:
    """Return a plot as an HTML figure that holds its title, its SVG and its legend."""
    curves = [list(zip(plot.x, s.values, _error_bars(s), strict=False)) for s in plot.series]
    heights = [height for curve in curves for _, y, bar in curve for height in (y, *bar)]
    x_axis = _Axis(plot.x, (_LEFT, _WIDTH - _RIGHT), "x" in plot.log)
    y_axis = _Axis(heights, (_HEIGHT - _BOTTOM, _TOP), "y" in plot.log)
    parts = list(_frame(plot, x_axis, y_axis))
    for number, curve in enumerate(curves):
        points = [(x, y, bar) for x, y, bar in curve if x_axis.can_show(x) and y_axis.can_show(y)]
        line = " ".join(f"{x_axis.position(x)},{y_axis.position(y)}" for x, y, _ in points)
        parts.append(f'<g class="series s{number % _COLOURS}"><polyline points="{line}"/>')
        for x, y, bar in points[:: math.ceil(len(points) / _MOST_MARKED) or 1]:
            at, height = x_axis.position(x), y_axis.position(y)
            words = f"{x:g}: {y:.4g}"
            if bar[0] < bar[1]:
                low, high = map(y_axis.position, bar)
                words += f" ({bar[0]:.4g} to {bar[1]:.4g})"
                parts.append(
                    f'<path class="error-bar" d="M{at - 5} {low}h10m-5 0V{high}m-5 0h10"/>'
                )
            parts.append(f'<circle cx="{at}" cy="{height}" r="2.2"><title>{words}</title></circle>')
        parts.append("</g>")
    label = escape(plot.title or "Recorded curves")
    key = [
        f'<span class="key s{n % _COLOURS}">{escape(s.name)}</span>'
        for n, s in enumerate(plot.series)
        if s.name
    ]
    if any(series.standard_errors for series in plot.series):
        key.append("Bars reach two standard errors each way.")
    if any(series.intervals for series in plot.series):
        key.append("Bars show 95% intervals.")
    return Markup(
        f'<figure class="plot"><figcaption><b>{label}</b></figcaption>'
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">'
        f"{''.join(parts)}</svg>"
        f'<p class="aside">{" ".join(key)}</p></figure>'
    )


def _frame(plot: Plot, x_axis: _Axis, y_axis: _Axis) -> Iterator[str]:
    """Yield the SVG elements of the grid, the ticks and the axis labels."""
    floor = _HEIGHT - _BOTTOM
    for tick in y_axis.ticks():
        at = y_axis.position(tick)
        yield f'<path class="grid" d="M{_LEFT} {at}H{_WIDTH - _RIGHT}"/>'
        yield f'<text x="{_LEFT - 8}" y="{at + 4}" text-anchor="end">{tick:.4g}</text>'
    for tick in x_axis.ticks():
        at = x_axis.position(tick)
        yield f'<path class="axis" d="M{at} {floor}v5"/>'
        yield f'<text x="{at}" y="{floor + 19}" text-anchor="middle">{tick:g}</text>'
    yield f'<path class="axis" d="M{_LEFT} {floor}H{_WIDTH - _RIGHT}"/>'
    middle = (_LEFT + _WIDTH - _RIGHT) / 2
    yield f'<text x="{middle}" y="{_HEIGHT - 6}" text-anchor="middle">{escape(plot.xlabel)}</text>'
    upright = f"translate(13 {floor / 2}) rotate(-90)"
    yield f'<text transform="{upright}" text-anchor="middle">{escape(plot.ylabel)}</text>'
