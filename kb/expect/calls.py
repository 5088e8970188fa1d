"""The `expect` object that a check's code sees. docs/checks.md is its manual."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from kb.expect import (
    comparisons,
    equality,
    estimates,
    given,
    plots,
    rates,
    reported,
    samples,
    stated,
)
from kb.expect.arguments import as_label, as_series
from kb.expect.estimates import Estimate, Estimates, as_estimate
from kb.expect.ledger import Ledger
from kb.expect.results import CheckError, Outcome, decided, undecided
from kb.expect.statements import Statement
from kb.expect.truth import truth

_WIDE_SUM = "nothing of how the parts of {} are related, so its interval is wider than Welch's"


class Expect:
    """The assertions that a check can make.

    A call that fails is recorded and the check goes on, so that one run shows every failure.
    """

    def __init__(self, ledger: Ledger, prose: str) -> None:
        self._ledger, self._prose = ledger, prose

    def true(self, condition: Any, label: str = "") -> None:
        """Assert that `condition` is true; if it is an array, that every element is."""
        self._ledger.record("true", decided(truth(condition), None, None), as_label(label))

    def require(self, condition: Any, label: str = "") -> None:
        """Check a precondition, which never counts as evidence.

        If it fails, the check is an error.
        """
        if not truth(condition):
            raise CheckError(f"a precondition does not hold: {as_label(label)}".removesuffix(": "))

    def equal(self, a: Any, b: Any, label: str = "") -> None:
        """Assert that a = b, exactly."""
        if comparisons.is_sampled(a) or comparisons.is_sampled(b):
            raise CheckError("an estimate is never exactly equal: use expect.close(a, b, tol=...)")
        self._ledger.context.note_value((a, b))
        self._ledger.record("equal", equality.equal(a, b), as_label(label))

    def le(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        """Assert that a ≤ b. An estimate's interval may reach `within` above b, and still hold."""
        comparisons.ordered(self._ledger, "le", a, b, label, within)

    def lt(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        """Assert that a < b. `within` is as for `le`."""
        comparisons.ordered(self._ledger, "lt", a, b, label, within)

    def ge(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        """Assert that a ≥ b. An estimate's interval may reach `within` below b, and still hold."""
        comparisons.ordered(self._ledger, "ge", a, b, label, within)

    def gt(self, a: Any, b: Any, label: str = "", *, within: float = 0) -> None:
        """Assert that a > b. `within` is as for `ge`."""
        comparisons.ordered(self._ledger, "gt", a, b, label, within)

    def close(self, a: Any, b: Any, label: str = "", *, tol: float = 0) -> None:
        """Assert that |a − b| ≤ `tol`; without `tol`, that a = b but for rounding."""
        comparisons.close(self._ledger, "close", a, b, label, tol)

    def mean(
        self, draws: Any, *, assume: str | None = None, groups: Any = None, chain: bool = False
    ) -> Estimate | Estimates:
        """Estimate the mean of draws: an array, or an iterable of chunks or of single draws.

        By default the draws must be many and independent. A small sample needs `assume="normal"`,
        clustered rows their `groups`, and a series `chain=True`. A table, with a row for each draw,
        gives one estimate for each column.
        """
        if assume is None and groups is None and not chain:
            return estimates.mean(draws)
        return samples.mean(draws, assume, groups, chain)

    def proportion(self, successes: Any, trials: Any) -> Estimate:
        """Estimate the chance of success in independent trials."""
        return samples.proportion(successes, trials)

    def interval(self, source: Any, value: Any = None, assumes: str = "") -> Estimate:
        """Make an estimate from a scipy result, or from a function of the confidence level."""
        return given.interval(source, value, assumes)

    def forall(self, relation: Any, label: str = "", /, **ranges: Any) -> None:
        """Assert that a sympy relation holds for all real numbers in its symbols' closed ranges."""
        from kb.expect.proving.forall import judge

        statement = relation if isinstance(relation, Statement) else Statement(lambda _: relation)
        equation = self._ledger.context.answered_equation()
        outcome, method, reason = judge(statement, ranges, equation)
        where = ", ".join(f"{name} in {list(ends)}" for name, ends in ranges.items())
        sides = stated.Printed(statement.relation), stated.Printed(where) if where else None
        self._ledger.settle("forall", outcome, as_label(label), sides, reason=reason, method=method)

    def report(
        self, name: str, value: Any, *, level: float | None = None, decimals: int | None = None
    ) -> None:
        """Store a number or an estimate for `kb values`. This asserts nothing."""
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
        """Assert that no value is below the one before it; with `decreasing`, none above."""
        comparisons.monotone(self._ledger, values, label, within, decreasing=decreasing)

    def rate(
        self,
        sizes: Iterable[Any],
        errors: Iterable[Any],
        label: str = "",
        *,
        power: float,
        tol: float = 0.1,
    ) -> None:
        """Assert that `errors` scale as `sizes` to the `power`.

        The rate is the least-squares slope on log-log axes.
        """
        points = list(map(as_estimate, as_series(errors)))
        slope, doubt = rates.fit(np.array(list(sizes), dtype=float), points, power, tol)
        if slope.draws or slope.sources:
            guarded = replace(slope, guard=slope.guard or doubt)
            comparisons.close(self._ledger, "rate", guarded, power, label, tol)
        elif doubt:
            self._ledger.record("rate", undecided(slope.value, power, doubt), as_label(label), tol)
        else:
            comparisons.close(self._ledger, "rate", slope.value, power, label, tol)

    def stated(self, phrase: str, value: Any, label: str = "") -> None:
        """Assert that the prose has `phrase`, and `value` matches its last figure or interval."""
        stated.record(self._ledger, self._prose, phrase, value, label)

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
        """Record curves in the evidence: one list of values, or a dict of them by name."""
        plots.record(self._ledger, x, series, title, xlabel, ylabel, log)
