"""Everything that one check asserted."""

from __future__ import annotations

import math
import os
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, Callable, NamedTuple

import numpy as np

from kb.expect.estimates import Estimate, Interval
from kb.expect.intervals import Judgement, Test, interval
from kb.expect.results import (
    ALPHA,
    MOST_INSTANCES,
    Assertion,
    CheckError,
    Comparison,
    Instances,
    Outcome,
    Plot,
    Side,
    Value,
    undecided,
)
from kb.wording import shorten

# Past this many, assertions are counted by line, not by label, so that evidence stays small.
_MOST_LISTED = 200
_MOST_VALUES = 10_000

_Key = tuple[int, str, str]


class CheckContext:
    """What a ledger asks of the process that runs its check. By itself, it knows of no process."""

    def current_line(self) -> int:
        """Return the line of the note that is running, or 0 if that is not known."""
        return 0

    def has_drawn(self) -> bool:
        """Return whether the check has drawn random numbers so far."""
        return False

    def is_bare_mean(self, value: Any) -> bool:
        """Return whether the value is a mean of draws that was taken without `expect.mean`."""
        return False

    def doubt(self, result: Comparison) -> str:
        """Return why something that the code did before leaves this outcome in doubt, or ""."""
        return ""

    def answered_equation(self) -> str:
        """Return the code of an == or != on symbols that Python answered by their form, or ""."""
        return ""

    def note_value(self, value: Any) -> None:
        """Take note of a value that is being compared."""

    def note_refutation(self, assertion: Assertion) -> None:
        """Take note of a refuted assertion as soon as it is recorded."""


class _PendingTest(NamedTuple):
    """A test on an estimate, which waits until the check ends to be judged."""

    assertion: Assertion
    difference: Estimate
    test: Test


class Ledger:
    """The assertions, plots and reported values of one check."""

    def __init__(self, context: CheckContext, alpha: float = ALPHA) -> None:
        self.context, self.alpha = context, alpha
        self._pid = os.getpid()
        self._listed: dict[_Key, Assertion] = {}
        self._counts: dict[_Key, int] = {}
        self._pending: list[_PendingTest] = []
        self.instances: dict[tuple[int, str], Instances] = {}
        self.plots: list[Plot] = []
        self.values: dict[str, Value] = {}
        self.assumptions: dict[str, None] = {}  # of the estimates that were used
        self.stated: dict[str, bool] = {}  # each phrase, and whether the prose has it

    def _line(self) -> int:
        """Return the note's current line. Raise CheckError in a process that the check started."""
        if os.getpid() != self._pid:
            raise CheckError("an assertion in another process is lost: return the values instead")
        return self.context.current_line()

    def record(
        self, call: str, result: Comparison, label: object, tolerance: float | None = None
    ) -> None:
        """Record a comparison of plain values, as inconclusive if the context doubt it."""
        line, text = self._line(), _text(label)
        if doubt := self.context.doubt(result):
            result = undecided(result.left, result.right, doubt)
        self._count_instances(line, call, result, tolerance or 0.0)

        def described() -> Assertion:
            left, right = _optional_side(result.left), _optional_side(result.right)
            outcome, reason = result.outcome, result.reason
            return Assertion(
                call, outcome, 1, text, line, left, right, tolerance=tolerance, reason=reason
            )

        self._count_and_keep_worst((line, call, text), result.outcome, described)

    def _count_instances(self, line: int, call: str, result: Comparison, tolerance: float) -> None:
        """Keep the gaps and failures from which `runner.luck` tells whether chance decided."""
        seen = self.instances.get((line, call))
        if seen is None:
            seen = Instances(line, call, self.context.has_drawn(), tolerance, 0, [], [])
            self.instances[line, call] = seen
        elif not seen.follows_draws and (seen.count < MOST_INSTANCES or result.failures):
            seen.follows_draws = self.context.has_drawn()
        if len(seen.gaps) == seen.count < MOST_INSTANCES:
            seen.gaps += result.gaps
        if result.failures and len(seen.failures) < MOST_INSTANCES:
            seen.failures += [seen.count + index for index in result.failures]
        seen.count += result.size

    def test(
        self,
        call: str,
        left: Any,
        right: Any,
        difference: Estimate,
        test: Test,
        label: object,
        tolerance: float | None,
    ) -> None:
        """Queue a test on `difference`, the estimate of left − right, for `close` to judge."""
        self.context.note_value(difference.value)
        if any(map(self.context.is_bare_mean, (left, right))):
            guard = "one side is a plain mean of draws, whose noise kb cannot see: use expect.mean"
            difference = replace(difference, guard=guard)
        self.rely_on(difference)
        line, sides = self._line(), (_side(left), _side(right))
        assertion = Assertion(
            call, Outcome.HOLDS, 1, _text(label), line, *sides, tolerance=tolerance
        )
        self._pending.append(_PendingTest(assertion, difference, test))

    def rely_on(self, estimate: Estimate) -> None:
        """Add the estimate's assumptions to those of the check."""
        self.assumptions.update(dict.fromkeys(map(_text, estimate.assumes)))

    def settle(
        self, call: str, outcome: Outcome, label: object, sides: tuple[Any, Any], **details: Any
    ) -> None:
        """Record an outcome that needs no share of α, and that no other draws would change."""
        line, text = self._line(), _text(label)
        left, right = map(_optional_side, sides)
        assertion = Assertion(call, outcome, 1, text, line, left, right, **details)
        self._count_and_keep_worst((line, call, text), outcome, lambda: assertion)

    def report(self, value: Value) -> None:
        """Store a named value. Raise CheckError if the name has another value already."""
        self._line()
        if self.values.setdefault(value.name, value) != value:
            raise CheckError(f"{value.name} is reported twice: give each value its own name")
        if len(self.values) > _MOST_VALUES:
            raise CheckError(f"a check may report at most {_MOST_VALUES:,} values")

    def close(self) -> list[Assertion]:
        """Judge the queued tests, sharing α among them, then return and clear all assertions."""
        for assertion, difference, test in self._pending:
            self._judge(assertion, difference, test, self.alpha / len(self._pending))
        assertions = [
            replace(worst, count=self._counts[key]) for key, worst in self._listed.items()
        ]
        self._listed, self._counts, self._pending = {}, {}, []
        return sorted(assertions, key=lambda assertion: assertion.line)

    def _judge(self, assertion: Assertion, difference: Estimate, test: Test, alpha: float) -> None:
        bounds: Interval | None = None
        judgement: Judgement
        try:
            bounds = interval(difference, alpha)
            judgement = test.judge(bounds, is_real_data=bool(difference.sources))
        except Exception as error:  # the check's own function may give the interval
            judgement = Outcome.INCONCLUSIVE, shorten(str(error), 400) or type(error).__name__
        if difference.guard:
            judgement = Outcome.INCONCLUSIVE, difference.guard
        outcome, reason = judgement
        judged = replace(
            assertion, outcome=outcome, reason=reason, interval=bounds, confidence=1 - alpha
        )
        self._count_and_keep_worst(
            (judged.line, judged.call, judged.label), outcome, lambda: judged
        )

    def _count_and_keep_worst(
        self, key: _Key, outcome: Outcome, described: Callable[[], Assertion]
    ) -> None:
        """Count a call under `key`, and keep its description if it is the worst so far.

        Describing values is slow, so it is done only for the call that will be shown.
        """
        if len(self._listed) >= _MOST_LISTED and key not in self._listed:
            key = key[0], key[1], ""
        self._counts[key] = self._counts.get(key, 0) + 1
        earlier = self._listed.get(key)
        if earlier is None or (
            outcome is not Outcome.HOLDS and outcome.rank > earlier.outcome.rank
        ):
            self._listed[key] = described()
            if outcome is Outcome.REFUTED:
                self.context.note_refutation(self._listed[key])


def _text(label: object) -> str:
    return shorten(str(label), 200) if label else ""


def _optional_side(value: Any) -> Side | None:
    return None if value is None else _side(value)


def _side(value: Any) -> Side:
    """Describe one side of a comparison, briefly enough for evidence."""
    if isinstance(value, Estimate):
        return Side(repr(value), value.value, value.total_error, value.draws)
    if isinstance(value, (np.ndarray, np.generic)):
        if value.size == 1:
            value = value.item()
        elif value.size <= 12:
            value = value.tolist()
    if isinstance(value, np.ndarray):
        return Side(f"an array of shape {value.shape}")
    if isinstance(value, Real) and not isinstance(value, bool):
        if isinstance(value, (int, Fraction)) and max(map(abs, value.as_integer_ratio())) > 10**60:
            return Side(f"{Decimal(value.numerator) / Decimal(value.denominator):.12g} (exact)")
        return Side(str(value), float(value) if math.isfinite(float(value)) else None)
    return Side(shorten(repr(value), 120))
