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


class Surroundings:
    """What a ledger asks of the process that runs its check. By itself, it knows of no process."""

    def current_line(self) -> int:
        return 0

    def has_drawn(self) -> bool:
        return False

    def is_bare_mean(self, value: Any) -> bool:
        return False

    def doubt(self, result: Comparison) -> str:
        """Why something that the code did before leaves this outcome in doubt."""
        return ""

    def answered_equation(self) -> str:
        """The code of an == or != on symbols that Python has answered by their form."""
        return ""

    def note_value(self, value: Any) -> None:
        """Hears of each value that is compared."""

    def note_refutation(self, assertion: Assertion) -> None:
        """Hears of a failure at once."""


class _Waiting(NamedTuple):
    assertion: Assertion
    difference: Estimate
    test: Test


class Ledger:
    def __init__(self, surroundings: Surroundings, alpha: float = ALPHA) -> None:
        self.surroundings, self.alpha = surroundings, alpha
        self._pid = os.getpid()
        self._listed: dict[_Key, Assertion] = {}
        self._counts: dict[_Key, int] = {}
        self._waiting: list[_Waiting] = []
        self.instances: dict[tuple[int, str], Instances] = {}
        self.plots: list[Plot] = []
        self.values: dict[str, Value] = {}
        self.assumptions: dict[str, None] = {}  # of the estimates that were used
        self.stated: dict[str, bool] = {}  # each phrase, and whether the prose has it

    def _line(self) -> int:
        if os.getpid() != self._pid:
            raise CheckError("an assertion in another process is lost: return the values instead")
        return self.surroundings.current_line()

    def record(
        self, call: str, result: Comparison, label: object, tolerance: float | None = None
    ) -> None:
        line, text = self._line(), _text(label)
        if doubt := self.surroundings.doubt(result):
            result = undecided(result.left, result.right, doubt)
        self._count_instances(line, call, result, tolerance or 0.0)

        def described() -> Assertion:
            left, right = (None if side is None else _side(side) for side in result[1:3])
            return Assertion(
                call,
                result.outcome,
                1,
                text,
                line,
                left,
                right,
                None,
                None,
                tolerance,
                result.reason,
            )

        self._list((line, call, text), result.outcome, described)

    def _count_instances(self, line: int, call: str, result: Comparison, tolerance: float) -> None:
        seen = self.instances.get((line, call))
        if seen is None:
            seen = Instances(line, call, self.surroundings.has_drawn(), tolerance, 0, [], [])
            self.instances[line, call] = seen
        elif not seen.follows_draws and (seen.count < MOST_INSTANCES or result.failures):
            seen.follows_draws = self.surroundings.has_drawn()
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
        self.surroundings.note_value(difference.value)
        if any(map(self.surroundings.is_bare_mean, (left, right))):
            guard = "one side is a plain mean of draws, whose noise kb cannot see: use expect.mean"
            difference = replace(difference, guard=guard)
        self.rely_on(difference)
        line, sides = self._line(), (_side(left), _side(right))
        assertion = Assertion(
            call, Outcome.HOLDS, 1, _text(label), line, *sides, tolerance=tolerance
        )
        self._waiting.append(_Waiting(assertion, difference, test))

    def rely_on(self, estimate: Estimate) -> None:
        self.assumptions.update(dict.fromkeys(map(_text, estimate.assumes)))

    def settle(
        self, call: str, outcome: Outcome, label: object, sides: tuple[Any, Any], **details: Any
    ) -> None:
        """Records an outcome that needs no share of α, and that no other draws would change."""
        line, text = self._line(), _text(label)
        left, right = (None if side is None else _side(side) for side in sides)
        assertion = Assertion(call, outcome, 1, text, line, left, right, **details)
        self._list((line, call, text), outcome, lambda: assertion)

    def report(self, value: Value) -> None:
        self._line()
        if self.values.setdefault(value.name, value) != value:
            raise CheckError(f"{value.name} is reported twice: give each value its own name")
        if len(self.values) > _MOST_VALUES:
            raise CheckError(f"a check may report {_MOST_VALUES:,} values")

    def close(self) -> list[Assertion]:
        """Judges the tests on estimates, sharing α among them, and hands over all assertions."""
        for assertion, difference, test in self._waiting:
            self._judge(assertion, difference, test, self.alpha / len(self._waiting))
        assertions = [
            replace(worst, count=self._counts[key]) for key, worst in self._listed.items()
        ]
        self._listed, self._counts, self._waiting = {}, {}, []
        return sorted(assertions, key=lambda assertion: assertion.line)

    def _judge(self, assertion: Assertion, difference: Estimate, test: Test, alpha: float) -> None:
        bounds: Interval | None = None
        judgement: Judgement
        try:
            bounds = interval(difference, alpha)
            judgement = test.judge(bounds, is_of_data=bool(difference.sources))
        except Exception as error:  # the check's own function may give the interval
            judgement = Outcome.INCONCLUSIVE, shorten(str(error), 400) or type(error).__name__
        outcome, reason = (
            (Outcome.INCONCLUSIVE, difference.guard) if difference.guard else judgement
        )
        judged = replace(
            assertion, outcome=outcome, reason=reason, interval=bounds, confidence=1 - alpha
        )
        self._list((judged.line, judged.call, judged.label), outcome, lambda: judged)

    def _list(self, key: _Key, outcome: Outcome, described: Callable[[], Assertion]) -> None:
        """Describing values is slow, so it is done only for the call that will be shown."""
        if len(self._listed) >= _MOST_LISTED and key not in self._listed:
            key = key[0], key[1], ""
        self._counts[key] = self._counts.get(key, 0) + 1
        earlier = self._listed.get(key)
        if earlier is None or (
            outcome is not Outcome.HOLDS and outcome.rank > earlier.outcome.rank
        ):
            self._listed[key] = described()
            if outcome is Outcome.REFUTED:
                self.surroundings.note_refutation(self._listed[key])


def _text(label: object) -> str:
    return shorten(str(label), 200) if label else ""


def _side(value: Any) -> Side:
    if isinstance(value, Estimate):
        return Side(repr(value), value.value, value.total_error, value.draws)
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.item() if value.size == 1 else value.tolist() if value.size <= 12 else value
    if isinstance(value, np.ndarray):
        return Side(f"an array of shape {value.shape}")
    if isinstance(value, Real) and not isinstance(value, bool):
        if isinstance(value, (int, Fraction)) and max(map(abs, value.as_integer_ratio())) > 10**60:
            return Side(f"{Decimal(value.numerator) / Decimal(value.denominator):.12g} (exact)")
        return Side(str(value), float(value) if math.isfinite(float(value)) else None)
    return Side(shorten(repr(value), 120))
