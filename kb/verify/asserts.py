"""What a rewritten `assert` calls."""

from collections.abc import Callable
from typing import Any

from kb.expect.ledger import Ledger
from kb.expect.results import CheckError, Outcome
from kb.expect.values import Comparison, truth
from kb.verify.rewriting import ANY_OPERAND, ASSERT, OPERAND


class FailedAssertError(AssertionError):
    """Ends the check as refuted, unless the check's own code catches it."""

    def __init__(self, result: Comparison, message: object) -> None:
        super().__init__(message)
        self.result = result


class Asserts:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def names(self) -> dict[str, Any]:
        return {ASSERT: self._assert, OPERAND: self._operand, ANY_OPERAND: self._any_operand}

    def _operand(self, value: Any) -> Any:
        self._ledger.observe(value)
        return value

    def _any_operand(self, value: Any) -> Any:
        """Outside an assertion, NaN is the code's own business."""
        try:
            return value if type(value) is int else self._operand(value)
        except CheckError:
            self._ledger.compared_floats = True
            return value

    def _assert(
        self, condition: Any, source: str, sides: tuple[Any, Any]
    ) -> Callable[[object], FailedAssertError] | None:
        self._ledger.observe(condition)
        holds = (
            truth(condition)
            if hasattr(condition, "__array__") or not hasattr(condition, "__len__")
            else bool(condition)
        )
        result = Comparison(Outcome.HOLDS if holds else Outcome.REFUTED, *sides)
        if not holds:
            return lambda message: FailedAssertError(result, message)
        self._ledger.record("assert", result, source)
        return None
