"""Estimates from real data, whose intervals come from scipy."""

from __future__ import annotations

import importlib
import math
from dataclasses import replace
from typing import Any

import numpy as np

from kb.expect.dependence import Floats
from kb.expect.estimates import Estimate, Estimates, Source, all_draws, from_source
from kb.expect.operands import library_of
from kb.expect.results import CheckError

_NORMAL = "the values are independent and normally distributed"
_GROUPS = "the groups are independent, and their means are about normal"
_CHAIN = "the series is stationary"

_FEWEST_GROUPS = 10  # unless they are declared normal
_SHORTEST_CHAIN = 100
_BATCHES = (20, 10)  # the first number that leaves them long enough
_PARTS_OF_A_BATCH = 8
_MOST_CORRELATION = 0.45  # between neighbouring parts; a batch is then ten memories long
_NEIGHBOUR_LIMIT = 4.0  # in standard errors
_SURELY_NOT_NORMAL = 1e-4  # the p-value of Shapiro and Wilk's test
_ROWS_FOR_SKEWNESS = 25  # times its square, by Cochran's rule


def _stats() -> Any:
    """Return `scipy.stats`, which is imported only when a check needs it."""
    return importlib.import_module("scipy.stats")


def mean(draws: Any, assume: str | None, groups: Any, chain: bool) -> Estimate | Estimates:
    """Estimate the mean of normal values, of clustered rows or of a stationary series."""
    if assume not in (None, "normal"):
        raise CheckError('assume= takes "normal": for any other model, use expect.interval')
    if chain and groups is not None:
        raise CheckError("give either groups= or chain=True")
    rows = all_draws(draws)
    labels = None if groups is None else _group_numbers(groups, len(rows))
    if library_of(draws) == library_of(groups) == "pandas":
        indexes = [each.index for each in (draws, groups) if hasattr(each, "loc")]
        if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
            raise CheckError(
                "the values and groups= have their rows in different orders: align them"
            )

    def mean_of(values: Floats) -> Estimate:
        if labels is not None:
            return _clustered_mean(values, labels, is_declared=bool(assume))
        return _chain_mean(values) if chain else _normal_mean(values)

    if rows.ndim == 1:
        return mean_of(rows)
    estimates = Estimates(map(mean_of, rows.T))
    estimates.steps = tuple(map(mean_of, np.diff(rows, axis=1).T))
    return estimates


def _student_estimate(
    values: Floats, error: float, freedom: float, assumes: str, guard: str
) -> Estimate:
    """Return the mean with Student's interval, from its standard error and degrees of freedom."""
    value = float(values.mean())
    if not math.isfinite(error):
        raise CheckError("the values are too large to take their variance: rescale them")
    if not guard and (values.min() == values.max() or error <= 1e-14 * np.abs(values).max()):
        guard = "the values, or their groups' means, are all equal, so they show no sampling error"

    def bounds(alpha: float) -> tuple[float, float]:
        reach = float(_stats().t.isf(alpha / 2, max(freedom, 1))) * error
        return value - reach, value + reach

    return replace(from_source(Source(value, bounds, error), assumes, guard), draws=len(values))


def _normal_mean(values: Floats) -> Estimate:
    """Estimate the mean of values that are declared independent and normal."""
    count = len(values)
    if count < 2:
        return _student_estimate(values, 0.0, 1, _NORMAL, "one value shows no sampling error")
    steps = np.diff(values)
    is_sorted = (steps >= 0).all() or (steps <= 0).all()
    guard = _doubt_of_normality(values, "values")
    if not is_sorted and _neighbour_correlation(values) * math.sqrt(count) > _NEIGHBOUR_LIMIT:
        guard = (
            "each value is like the one before: give groups= or chain=True, "
            "or shuffle them if the rows are only in some order"
        )
    return _student_estimate(
        values, float(values.std(ddof=1)) / math.sqrt(count), count - 1, _NORMAL, guard
    )


def _doubt_of_normality(values: Floats, what: str) -> str:
    """Return a guard if the values are plainly not normal, and otherwise "".

    Only a departure that is large enough to matter for a mean of so many values counts.
    """
    if len(values) < 3 or values.std() <= 1e-12 * np.abs(values).max():
        return ""
    skewness = float(_stats().skew(values))
    if len(values) > _ROWS_FOR_SKEWNESS * skewness**2:
        return ""
    if _stats().shapiro(values[:5_000]).pvalue >= _SURELY_NOT_NORMAL:
        return ""
    return (
        f"the {what} are plainly not normal (their skewness is {skewness:.2g}): "
        "take logarithms, or use expect.proportion or expect.interval"
    )


def _neighbour_correlation(values: Floats) -> float:
    """Return the autocorrelation at lag 1."""
    centred = values - values.mean()
    total = float(centred @ centred)
    return float(centred[:-1] @ centred[1:]) / total if total else 0.0


def _group_numbers(groups: Any, rows: int) -> Any:
    """Return each row's group as a number, counting from 0 in order of appearance."""
    labels = [] if isinstance(groups, str) or not np.iterable(groups) else list(groups)
    if len(labels) != rows:
        raise CheckError(f"groups= needs a label for each of the {rows:,} rows")
    if any(label is None or str(label) in ("nan", "<NA>", "NaT") for label in labels):
        raise CheckError("a label in groups= is missing")
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels])


def _clustered_mean(values: Floats, labels: Any, *, is_declared: bool) -> Estimate:
    """Estimate the mean of the rows, with the jackknife's error from leaving out each group.

    For groups of one size this is Student's interval on their means.
    """
    sizes, totals = np.bincount(labels), np.bincount(labels, values - values.mean())
    count = len(sizes)
    if count < 2:
        return _student_estimate(values, 0.0, 1, _GROUPS, "one group shows no error between groups")
    shifts = totals / (len(values) - sizes)
    error = math.sqrt((count - 1) / count * float(shifts @ shifts))
    effective = len(values) ** 2 / float(sizes @ sizes)  # fewer, where some groups are far larger
    guard = _doubt_of_normality(totals / sizes, "groups' means")
    if not is_declared and (count < _FEWEST_GROUPS or np.median(sizes) < 2):
        if count < _FEWEST_GROUPS:
            what = f"there are only {count} groups"
        else:
            what = "most groups have one row"
        guard = f'{what}: add assume="normal" if their means are about normal'
    return _student_estimate(values, error, effective - 1, _GROUPS, guard)


def _chain_mean(values: Floats) -> Estimate:
    """Estimate the mean of a stationary series by batch means.

    A batch is long enough if its parts are only mildly correlated.
    """
    if len(values) < _SHORTEST_CHAIN:
        guard = f"a series of {len(values)} is too short: it needs {_SHORTEST_CHAIN} values"
        return _student_estimate(values, 0.0, 1, _CHAIN, guard)
    guard = ""
    for count in _BATCHES:
        parts = _batch_means(values, min(count * _PARTS_OF_A_BATCH, len(values)))
        has_whole_parts = len(parts) == count * _PARTS_OF_A_BATCH
        if has_whole_parts and _neighbour_correlation(parts) <= _MOST_CORRELATION:
            break
    else:
        guard = "the series is short for its memory, or it drifts: run it longer, or drop its start"
    means = _batch_means(values, count)
    guard = guard or _doubt_of_normality(means, "means of its batches")
    return _student_estimate(
        values, float(means.std(ddof=1)) / math.sqrt(count), count - 1, _CHAIN, guard
    )


def _batch_means(values: Floats, count: int) -> Floats:
    return np.array([batch.mean() for batch in np.array_split(values, count)])


def proportion(successes: Any, trials: Any) -> Estimate:
    """Estimate a proportion.

    Its interval is Clopper and Pearson's, which never covers less often than it says.
    """
    k, n = _count(successes), _count(trials)
    if not 0 <= k <= n or not n:
        raise CheckError(
            f"{k} of {n} is no proportion: pass the count, and then the number of trials"
        )
    beta = _stats().beta

    def bounds(alpha: float) -> tuple[float, float]:
        low = beta.ppf(alpha / 2, k, n - k + 1) if k else 0.0
        return float(low), float(beta.isf(alpha / 2, k + 1, n - k) if k < n else 1.0)

    return replace(from_source(Source(k / n, bounds)), draws=n)


def _count(value: Any) -> int:
    is_number = isinstance(value, (int, float, np.integer, np.floating))
    if not is_number or isinstance(value, bool) or not float(value).is_integer():
        raise CheckError("expect.proportion takes two whole numbers, such as x.sum() and len(x)")
    return int(value)
