"""What a rewritten `assert` calls."""

from collections.abc import Callable, Sized
from typing import Any

from kb.expect.ledger import Ledger
from kb.expect.results import CheckError, Outcome
from kb.expect.values import Comparison, conditions, truth
from kb.verify.rewriting import ANY_OPERAND, ASSERT, OPERAND


class FailedAssertError(AssertionError):
    """Ends the check. It is recorded already, so catching it does not undo the refutation."""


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
        # `assert items` asks whether there are any, unless they are all truth values.
        is_plain_collection = isinstance(condition, Sized) and not hasattr(condition, "__array__")
        if (
            bool(condition)
            if is_plain_collection and not conditions(condition)
            else truth(condition)
        ):
            self._ledger.record("assert", Comparison(Outcome.HOLDS, *sides), source)
            return None

        def fail(message: object) -> FailedAssertError:
            self._ledger.record("assert", Comparison(Outcome.REFUTED, *sides), message)
            return FailedAssertError(message)

        return fail
