"""Estimates and their arithmetic, and the means of many random draws."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from typing import Any, Callable, NoReturn, SupportsFloat

import numpy as np

from kb.expect.dependence import Floats, IndependenceTest
from kb.expect.results import CheckError

FEWEST_DRAWS = 1_000
LARGEST_SHARE = 0.05  # of the squared deviations, for any one draw


Interval = tuple[float, float]

_NORMAL_95 = 1.959964


class Source:
    """An estimate with an interval of its own, which `bounds` gives for any α."""

    def __init__(
        self,
        value: float,
        bounds: Callable[[float], Interval],
        standard_error: float | None = None,
        *,
        is_known: bool = True,
    ) -> None:
        """Store the estimate. Unless `is_known`, `value` is only some point in the interval."""
        self.value, self.bounds, self.is_known = value, cache(bounds), is_known
        if standard_error is None:
            low, high = self.bounds(1 - 0.95)
            standard_error = (high - low) / 2 / _NORMAL_95 if math.isfinite(high - low) else 0.0
        self.standard_error = standard_error


@dataclass(frozen=True, eq=False)
class Estimate:
    """A mean of many draws, plus multiples of `sources`. Either part may be absent.

    `guard`, if set, says why its interval cannot be trusted, and what to do.
    """

    value: float
    standard_error: float  # of the mean of many draws
    draws: int | None  # None for a constant
    guard: str = ""
    # How far skewness may push the interval: |third moment| / (variance × draws).
    skew_shift: float = 0.0
    sources: tuple[tuple[float, Source], ...] = ()
    assumes: tuple[str, ...] = ()
    is_sum: bool = False  # of several estimates, so that its interval is only a bound

    __array_ufunc__ = None  # so that numpy's scalars defer to the operators below

    @property
    def total_error(self) -> float:
        """Return the summed standard errors of all parts.

        This is for display and for rules of thumb. Tests use intervals.
        """
        return self.standard_error + sum(abs(k) * each.standard_error for k, each in self.sources)

    def require_value(self) -> None:
        """Raise CheckError if some part has only an interval, and no point estimate."""
        if not all(source.is_known for _, source in self.sources):
            raise CheckError("this interval does not say what the estimate is: give it value=")

    def __repr__(self) -> str:
        return f"{self.value:.6g} ± {self.total_error:.2g}"

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ± {self.total_error:{spec}}" if spec else repr(self)

    def __add__(self, other: Estimate | SupportsFloat) -> Estimate:
        """Add the values, standard errors and intervals, which is safe for any correlation."""
        other = as_estimate(other)
        draws = min((n for n in (self.draws, other.draws) if n is not None), default=None)
        return Estimate(
            self.value + other.value,
            self.standard_error + other.standard_error,
            draws,
            self.guard or other.guard,
            self.skew_shift + other.skew_shift,
            self.sources + other.sources,
            tuple(dict.fromkeys(self.assumes + other.assumes)),
            self.is_sum or other.is_sum or bool(self.total_error and other.total_error),
        )

    def __mul__(self, factor: SupportsFloat) -> Estimate:
        factor = _finite(factor)
        return replace(
            self,
            value=self.value * factor,
            standard_error=self.standard_error * abs(factor),
            skew_shift=self.skew_shift * abs(factor),
            sources=tuple((k * factor, source) for k, source in self.sources),
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Estimate:
        return self * -1

    def __sub__(self, other: Estimate | SupportsFloat) -> Estimate:
        return self + -as_estimate(other)

    def __rsub__(self, other: SupportsFloat) -> Estimate:
        return -self + other

    def __truediv__(self, divisor: SupportsFloat) -> Estimate:
        return self * (1 / _finite(divisor))

    def _refuse(self, *_: object) -> NoReturn:
        raise CheckError("an estimate is not one number: compare it with expect.le, ge or close")

    __abs__ = __bool__ = __float__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = _refuse
    __hash__ = object.__hash__


class Estimates(tuple[Estimate, ...]):
    """An estimate for each column of a table of draws.

    `steps` are the paired differences of neighbouring columns.
    """

    steps: tuple[Estimate, ...] = ()

    __array_ufunc__ = None

    # A tuple's own + and * would join and repeat it.
    def __add__(self, other: Any) -> Any:
        return Estimates(a + b for a, b in self._paired_with(other))

    def __mul__(self, other: Any) -> Any:
        return Estimates(a * b for a, b in self._paired_with(other))

    def __sub__(self, other: Any) -> Any:
        return Estimates(a - b for a, b in self._paired_with(other))

    def __rsub__(self, other: Any) -> Any:
        return Estimates(b - a for a, b in self._paired_with(other))

    def __truediv__(self, other: Any) -> Any:
        return Estimates(a / b for a, b in self._paired_with(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def _paired_with(self, other: Any) -> Iterator[tuple[Estimate, Any]]:
        """Pair each estimate with the matching item of `other`, or with `other` if it is single."""
        others = list(other) if isinstance(other, Iterable) else [other] * len(self)
        if len(others) != len(self):
            raise CheckError(f"one side has {len(self)} values and the other {len(others)}")
        return zip(self, others)


def as_estimate(value: Estimate | SupportsFloat) -> Estimate:
    """Return an estimate as it is, and a number as an estimate with no error."""
    return value if isinstance(value, Estimate) else Estimate(_finite(value), 0.0, None)


def from_source(source: Source, assumes: str = "", guard: str = "") -> Estimate:
    """Return an estimate whose only part is `source`."""
    assumptions = (assumes,) if assumes else ()
    return Estimate(source.value, 0.0, None, guard, sources=((1.0, source),), assumes=assumptions)


def _finite(value: SupportsFloat) -> float:
    number = float(value)
    if not math.isfinite(number):
        raise CheckError(f"an estimate is combined with {'NaN' if math.isnan(number) else number}")
    return number


def mean(draws: Any) -> Estimate | Estimates:
    """Estimate the mean of many independent draws, or of each column of a table of them.

    This takes one chunk at a time, so the draws need never be in memory together.
    """
    columns, steps = _Moments(), _Moments()
    shape, lengths = None, Counter[int]()
    for chunk in _chunks(draws):
        if chunk.ndim > 2 or shape not in (None, chunk.shape[1:]):
            raise CheckError("each chunk must be a row of draws, or a table with the same columns")
        shape = chunk.shape[1:]
        lengths[len(chunk)] += 1
        if chunk.size:
            rows = np.ascontiguousarray(chunk.reshape(len(chunk), -1).T)
            columns.add(rows)
            steps.add(np.diff(rows, axis=0))
    if not columns.count:
        raise CheckError("there are no draws to take the mean of")
    if not shape:
        (length, chunks), *others = lengths.most_common()
        if not others and 1 < length <= 16 and chunks >= 100:
            raise CheckError(
                f"these could be chunks of {length} draws, or rows of a table: pass one array"
            )
        return next(columns.estimates())
    estimates = Estimates(columns.estimates())
    estimates.steps = tuple(steps.estimates())
    return estimates


def all_draws(draws: Any) -> Floats:
    """Return the draws in one array, with a row for each draw."""
    rows = _floats(draws if hasattr(draws, "__array__") else list(draws))
    if not rows.size:
        raise CheckError("there are no draws to take the mean of")
    if rows.ndim > 2:
        raise CheckError("pass a row of values, or a table with a row for each draw")
    return rows


def _chunks(draws: Iterable[Any]) -> Iterator[Floats]:
    """Yield the draws as arrays, gathering single numbers into chunks."""
    singles: list[Any] = []
    items = [draws] if hasattr(draws, "__array__") else draws
    for item in items:
        if isinstance(item, (Real, np.generic)):
            singles.append(item)
            if len(singles) == 65_536:
                yield _floats(singles)
                singles = []
        else:
            yield _floats(item)
    if singles:
        yield _floats(singles)


def _floats(chunk: Any) -> Floats:
    """Return the draws as an array of floats. Raise CheckError unless all are finite and real."""
    if np.iscomplexobj(chunk) or np.ma.is_masked(chunk):
        raise CheckError("draws must be real numbers, none of them masked")
    array = np.atleast_1d(np.asarray(chunk, dtype=np.float64))
    if not np.isfinite(array).all():
        is_missing = np.isnan(array).any()
        raise CheckError(
            "a draw is NaN: drop missing values first" if is_missing else "a draw is infinite"
        )
    return array


class _Moments:
    """Running mean, second and third moments and extremes of each row, merged chunk by chunk."""

    def __init__(self) -> None:
        self.count = 0
        self._mean: Any = 0.0
        self._squares: Any = 0.0
        self._cubes: Any = 0.0
        self._low: Any = np.inf
        self._high: Any = -np.inf
        self._independence: IndependenceTest | None = None

    def add(self, rows: Floats) -> None:
        """Merge in the next draws, which are the columns of `rows`."""
        self._independence = self._independence or IndependenceTest(len(rows))
        self._independence.add(rows)
        size, means = rows.shape[1], rows.mean(axis=1)
        shift, total = means - self._mean, self.count + size
        deviations = rows - means[:, None]
        squared = deviations**2
        squares, cubes = squared.sum(axis=1), (squared * deviations).sum(axis=1)
        self._cubes += cubes + shift**3 * (self.count * size * (self.count - size) / total**2)
        self._cubes += 3 * shift * (self.count * squares - size * self._squares) / total
        self._squares += squares + shift**2 * (self.count * size / total)
        self._mean += shift * (size / total)
        self._low = np.minimum(self._low, rows.min(axis=1))
        self._high = np.maximum(self._high, rows.max(axis=1))
        self.count = total

    def estimates(self) -> Iterator[Estimate]:
        """Yield the mean of each row, with a guard if its interval cannot be trusted."""
        n = self.count
        moments = zip(self._mean, self._squares, self._cubes, self._low, self._high)
        for row, (value, squares, cubes, low, high) in enumerate(moments):
            if not math.isfinite(cubes):
                raise CheckError("the draws are too large to take their moments: rescale them")
            guard = ""
            if n < FEWEST_DRAWS:
                guard = (
                    f"too few draws: {n:,} is fewer than {FEWEST_DRAWS:,}. Draw more, or for real "
                    'data declare assume="normal", groups= or chain=True, or use '
                    "expect.proportion or expect.interval"
                )
            elif low == high or not squares:
                guard = "all draws are equal: draw more, or compare the number itself"
            elif (share := max(high - value, value - low) ** 2 / squares) > LARGEST_SHARE:
                guard = (
                    f"heavy tail: one draw has {share:.0%} of the squared deviations, over the "
                    f"{LARGEST_SHARE:.0%} allowed, so draw more, or integrate instead of sampling"
                )
            elif self._independence and (
                evidence := self._independence.evidence_of_dependence(row, squares / (n - 1))
            ):
                guard = (
                    f"the draws are not independent, or are sorted ({evidence}): "
                    "give chain=True for a series, or groups= for clustered rows"
                )
            error = math.sqrt(squares / max(n - 1, 1) / n)
            skew_shift = float(abs(cubes) / squares / n) if squares else 0.0
            yield Estimate(float(value), error, n, guard, skew_shift)
