"""Everything that one check asserted."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from kb.expect.estimates import Estimate
from kb.expect.intervals import ALPHA, Test, interval
from kb.expect.results import Assertion, CheckError, Outcome, Plot
from kb.expect.values import Comparison, describe, has_floats
from kb.wording import shorten

# Past this many, assertions are counted by line, not by label, so that evidence stays small.
_MOST_LISTED = 200


class _Waiting(NamedTuple):
    assertion: Assertion
    difference: Estimate
    test: Test


class Ledger:
    """`current_line` tells which line of the note runs. `on_refuted` hears of failures at once."""

    def __init__(
        self,
        current_line: Callable[[], int],
        on_refuted: Callable[[Assertion], object] = lambda _: None,
    ) -> None:
        self._pid, self._on_refuted = os.getpid(), on_refuted
        self._current_line = current_line
        self._listed: dict[tuple[int, str, str], Assertion] = {}
        self._waiting: list[_Waiting] = []
        self.plots: list[Plot] = []
        self.stated: dict[str, bool] = {}  # each phrase, and whether the prose has it
        self.compared_floats = False

    def observe(self, *values: Any) -> None:
        """Notes values that are about to be compared. Raises if one is NaN."""
        self.compared_floats |= has_floats(values)

    def _line(self) -> int:
        if os.getpid() != self._pid:
            raise CheckError("an assertion in another process is lost: return the values instead")
        return self._current_line()

    def record(
        self, call: str, result: Comparison, label: object, tolerance: float | None = None
    ) -> None:
        sides = [None if side is None else describe(side) for side in (result.left, result.right)]
        line, reason = self._line(), result.reason
        self._list(
            Assertion(
                call,
                result.outcome,
                1,
                _text(label),
                line,
                sides[0],
                sides[1],
                tolerance=tolerance,
                reason=reason,
            )
        )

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
        self.compared_floats = True
        line, sides = self._line(), (describe(left), describe(right))
        assertion = Assertion(
            call, Outcome.HOLDS, 1, _text(label), line, *sides, tolerance=tolerance
        )
        self._waiting.append(_Waiting(assertion, difference, test))

    def close(self) -> list[Assertion]:
        """Judges the tests on estimates, sharing α among them, and hands over all assertions."""
        for assertion, difference, test in self._waiting:
            alpha = ALPHA / len(self._waiting)
            bounds = interval(difference, alpha)
            outcome, reason = (
                (Outcome.INCONCLUSIVE, difference.guard) if difference.guard else test.judge(bounds)
            )
            self._list(
                replace(
                    assertion, outcome=outcome, reason=reason, interval=bounds, confidence=1 - alpha
                )
            )
        assertions = sorted(self._listed.values(), key=lambda assertion: assertion.line)
        self._listed, self._waiting = {}, []
        return assertions

    def _list(self, assertion: Assertion) -> None:
        if assertion.outcome is Outcome.REFUTED:
            self._on_refuted(assertion)
        key = assertion.line, assertion.call, assertion.label
        if len(self._listed) >= _MOST_LISTED and key not in self._listed:
            key = assertion.line, assertion.call, ""
        if earlier := self._listed.get(key):
            worse = assertion if assertion.outcome.rank > earlier.outcome.rank else earlier
            assertion = replace(worse, count=earlier.count + 1)
        self._listed[key] = assertion


def _text(label: object) -> str:
    return shorten(str(label), 200) if label else ""
