"""A check's recorded curves as SVG, with error bars."""

import math
from collections.abc import Iterable, Iterator

from markupsafe import Markup, escape

from kb.expect.results import Plot, Series

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 300, 62, 16, 12, 46
_ERRORS = 2
_COLOURS = 6
_MOST_MARKED = 60  # points of a curve


class _Axis:
    def __init__(self, values: Iterable[float], ends: tuple[int, int], is_log: bool) -> None:
        self._is_log, self._ends = is_log, ends
        self._values = sorted({value for value in values if self.has(value)}) or [1.0]
        low, high = self._scaled(self._values[0]), self._scaled(self._values[-1])
        margin = (
            (high - low) * 0.05
            if high - low > max(abs(high) * 1e-12, 1e-300)
            else abs(high) * 0.1 + 1
        )
        self._low, self._high = low - margin, high + margin

    def has(self, value: float) -> bool:
        return abs(value) < 1e300 and (value > 0 or not self._is_log)

    def _scaled(self, value: float) -> float:
        return math.log10(value) if self._is_log else value

    def place(self, value: float) -> float:
        share = (
            (self._scaled(value) - self._low) / (self._high - self._low) if self.has(value) else 0
        )
        return round(self._ends[0] + share * (self._ends[1] - self._ends[0]), 1)

    def ticks(self) -> list[float]:
        span = self._high - self._low
        if self._is_log and len(self._values) <= 10:
            return self._values
        if self._is_log:
            powers = range(
                math.floor(self._low), min(math.ceil(self._high), 300), math.ceil(span / 7)
            )
            found = [m * 10.0**power for power in powers for m in ((1, 2, 5) if span < 3 else (1,))]
            return [
                t for t in found if t and self._low <= math.log10(t) <= self._high
            ] or self._values[:1]
        unit = 10.0 ** math.floor(math.log10(span / 6))
        step = next(m * unit for m in (1, 2, 5, 10) if span / (m * unit) <= 6.5)
        return [
            n * step for n in range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        ]


def _bars(series: Series) -> list[tuple[float, float]]:
    pairs = zip(series.values, series.standard_errors or [0.0] * len(series.values), strict=False)
    return series.intervals or [(y - _ERRORS * error, y + _ERRORS * error) for y, error in pairs]


def drawn(plot: Plot) -> Markup:
    curves = [list(zip(plot.x, s.values, _bars(s), strict=False)) for s in plot.series]
    reach = [height for curve in curves for _, y, bar in curve for height in (y, *bar)]
    across = _Axis(plot.x, (_LEFT, _WIDTH - _RIGHT), "x" in plot.log)
    up = _Axis(reach, (_HEIGHT - _BOTTOM, _TOP), "y" in plot.log)
    parts = list(_frame(plot, across, up))
    for number, curve in enumerate(curves):
        points = [(x, y, bar) for x, y, bar in curve if across.has(x) and up.has(y)]
        line = " ".join(f"{across.place(x)},{up.place(y)}" for x, y, _ in points)
        parts.append(f'<g class="series s{number % _COLOURS}"><polyline points="{line}"/>')
        for x, y, bar in points[:: math.ceil(len(points) / _MOST_MARKED) or 1]:
            at, words = across.place(x), f"{x:g}: {y:.4g}"
            if bar[0] < bar[1]:
                low, high = map(up.place, bar)
                words += f" ({bar[0]:.4g} to {bar[1]:.4g})"
                parts.append(
                    f'<path class="error-bar" d="M{at - 5} {low}h10m-5 0V{high}m-5 0h10"/>'
                )
            parts.append(
                f'<circle cx="{at}" cy="{up.place(y)}" r="2.2"><title>{words}</title></circle>'
            )
        parts.append("</g>")
    label = escape(plot.title or "Recorded curves")
    key = [
        f'<span class="key s{n % _COLOURS}">{escape(s.name)}</span>'
        for n, s in enumerate(plot.series)
        if s.name
    ]
    key += ["Bars reach two standard errors each way."] * any(
        s.standard_errors for s in plot.series
    )
    key += ["Bars show 95% intervals."] * any(series.intervals for series in plot.series)
    return Markup(
        f'<figure class="plot"><figcaption><b>{label}</b></figcaption>'
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">'
        f"{''.join(parts)}</svg>"
        f'<p class="aside">{" ".join(key)}</p></figure>'
    )


def _frame(plot: Plot, across: _Axis, up: _Axis) -> Iterator[str]:
    floor = _HEIGHT - _BOTTOM
    for tick in up.ticks():
        yield f'<path class="grid" d="M{_LEFT} {up.place(tick)}H{_WIDTH - _RIGHT}"/>'
        yield f'<text x="{_LEFT - 8}" y="{up.place(tick) + 4}" text-anchor="end">{tick:.4g}</text>'
    for tick in across.ticks():
        at = across.place(tick)
        yield f'<path class="axis" d="M{at} {floor}v5"/>'
        yield f'<text x="{at}" y="{floor + 19}" text-anchor="middle">{tick:g}</text>'
    yield f'<path class="axis" d="M{_LEFT} {floor}H{_WIDTH - _RIGHT}"/>'
    middle = (_LEFT + _WIDTH - _RIGHT) / 2
    yield f'<text x="{middle}" y="{_HEIGHT - 6}" text-anchor="middle">{escape(plot.xlabel)}</text>'
    upright = f"translate(13 {floor / 2}) rotate(-90)"
    yield f'<text transform="{upright}" text-anchor="middle">{escape(plot.ylabel)}</text>'
