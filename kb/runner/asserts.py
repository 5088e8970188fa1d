"""What a rewritten `assert` or `expect.true` calls."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Iterator, Sized
from fractions import Fraction
from typing import Any, Callable

import numpy as np

from kb.expect import equality, values
from kb.expect.ledger import Ledger
from kb.expect.operands import is_inexact, library_of, require_elements
from kb.expect.results import (
    MOST_INSTANCES,
    CheckError,
    Comparison,
    Outcome,
    UnsupportedError,
    undecided,
)
from kb.expect.truth import require_definite, truth

NOTHING_COMPARED = "this compares nothing: all() or any() never had an item"

_EXACT = frozenset({int, bool, str, Fraction})
_LISTS = (list, tuple, dict)
_DEFAULT_ATOL = 1e-8
_ONLY_BY_ATOL = "only numpy's default atol makes these small values close: use expect.close"
_ROUNDED = "rounding alone makes this false: expect.le, ge and close allow for rounding"


class FailedAssertError(AssertionError):
    """A failed `assert`, which ends the check.

    It is recorded already, so catching it does not undo the refutation.
    """


class _Tally:
    """What the comparisons within one condition found."""

    def __init__(self) -> None:
        self.sides: tuple[Any, Any] = None, None
        self.size = 0
        self.gaps: list[float] = []
        self.failures: list[int] = []  # of those that, beyond doubt, make the condition false
        self.doubt_if_true = self.doubt_if_false = ""
        self.quantifiers: list[str] = []


class Asserts:
    """Judges the conditions of `assert` and `expect.true`, and records them in the ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._tally = ledger, _Tally()
        self._had_items: dict[str, bool] = {}  # for each all() and any(), by "line:column"

    def hooks(self) -> dict[str, Any]:
        return {
            "assert": self._assert,
            "true": self._true,
            "compare": self._compare,
            "compare_chain": self._compare_chain,
            "contains": self._contains,
            "numpy_test": self._numpy_test,
            "definite": self._definite,
            "items": self._items,
        }

    def empty_line(self) -> int:
        """Return the line of an all() or any() that never had an item, or 0 if there is none.

        In a loop, some passes may have no items.
        """
        places = [place for place, had_items in self._had_items.items() if not had_items]
        return int(places[0].partition(":")[0]) if places else 0

    def _assert(
        self, condition: Any, has_sides: bool, source: str
    ) -> Callable[[object], FailedAssertError] | None:
        """Record an assert that is not refuted, and return None.

        For a refuted one, return a function that records it with its message and gives the error to
        raise, so that the message is evaluated only on failure.
        """
        result = self._judge(condition, has_sides)
        if result.outcome is not Outcome.REFUTED:
            self._ledger.record("assert", result, source)
            return None

        def fail(message: object) -> FailedAssertError:
            self._ledger.record("assert", result, message)
            return FailedAssertError(message)

        return fail

    def _true(self, condition: Any, has_sides: bool, label: str = "") -> None:
        self._ledger.record("true", self._judge(condition, has_sides), label)

    def _judge(self, condition: Any, has_sides: bool) -> Comparison:
        """Judge a whole condition by its value and the tally of its parts, and reset the tally."""
        tally, self._tally = self._tally, _Tally()
        left, right = tally.sides if has_sides else (None, None)
        if truth(condition):
            outcome, doubt = Outcome.HOLDS, tally.doubt_if_true
        elif not all(self._had_items[place] for place in tally.quantifiers):
            raise CheckError(NOTHING_COMPARED)
        else:
            outcome = Outcome.REFUTED
            doubt = "" if tally.failures else tally.doubt_if_false
        if doubt:
            return undecided(left, right, doubt)
        size = max(tally.size, 1)
        if has_sides and not tally.gaps and size == 1:
            tally.gaps = [values.gap(left, right)]
        failures = (tally.failures or [0]) if outcome is Outcome.REFUTED else []
        return Comparison(outcome, left, right, "", "", size, tally.gaps, failures)

    def _compare(self, relation: str, wanted: bool, decisive: bool, left: Any, right: Any) -> Any:
        """Evaluate one comparison within a condition, and add it to the tally.

        `wanted` is the answer that helps the condition to be true. If the comparison is `decisive`,
        the other answer makes the whole condition false.
        """
        tally = self._tally
        tally.sides = left, right
        if type(left) in _EXACT and type(right) in _EXACT:
            answer = getattr(operator, relation)(left, right)
            if decisive and answer != wanted and len(tally.failures) < MOST_INSTANCES:
                tally.failures.append(tally.size)
            tally.size += 1
            return answer
        self._ledger.context.note_value((left, right))
        if relation.startswith("is"):
            if left is None and isinstance(right, bool):
                tally.doubt_if_true = tally.doubt_if_false = equality.equal(left, right).doubt
            return getattr(operator, relation)(left, right)
        found = _compare_as_expect(relation if wanted else values.OPPOSITES[relation], left, right)
        answer = values.OPERATORS[relation](left, right)
        if found is None:
            tally.size += 1
            return answer
        is_symbolic = "sympy" in map(library_of, (left, right))
        if found.size == 1 and (is_symbolic or _is_exact_collection(left, right)):
            answer = wanted == (found.outcome is Outcome.HOLDS)  # sympy's own == compares forms
        self._count(found, decisive, agrees=_is_all(answer, wanted))
        return answer

    def _count(self, found: Comparison, decisive: bool, *, agrees: bool) -> None:
        """Add a comparison's gaps, failures and doubts to the tally.

        `agrees` is whether Python, which allows nothing for rounding, gave what was wanted.
        """
        tally = self._tally
        if len(tally.gaps) == tally.size < MOST_INSTANCES:
            tally.gaps += found.gaps
        if decisive and len(tally.failures) < MOST_INSTANCES:
            tally.failures += [tally.size + index for index in found.failures]
        tally.size += found.size
        if found.doubt and agrees:
            tally.doubt_if_true = found.doubt
        if found.doubt or (found.outcome is Outcome.HOLDS and not agrees):
            tally.doubt_if_false = found.doubt or _ROUNDED

    def _compare_chain(self, relations: str, wanted: bool, decisive: bool, *operands: Any) -> Any:
        """Evaluate a chain such as a < b <= c, whose `relations` are "lt le"."""
        for relation, left, right in zip(relations.split(), operands, operands[1:]):
            if not (answer := self._compare(relation, wanted, decisive, left, right)):
                break
        return answer

    def _contains(self, is_in: bool, item: Any, items: Any) -> bool:
        """Evaluate `in` or `not in`, looking by value for a rounded or symbolic item."""
        self._tally.sides, is_found = (item, items), item in items
        has_many_forms = library_of(item) == "sympy" or is_inexact(item)
        if has_many_forms and not is_found and isinstance(items, (list, tuple, set, np.ndarray)):
            with contextlib.suppress(UnsupportedError):
                found = equality.is_among(item, items)
                is_found = found.outcome is Outcome.HOLDS
                if found.doubt:
                    self._tally.doubt_if_true = self._tally.doubt_if_false = found.doubt
        return is_found == is_in

    def _numpy_test(self, test: Any, wanted: bool, decisive: bool, left: Any, right: Any) -> Any:
        """Call numpy's array_equal, allclose or isclose, and note any doubt about its answer."""
        answer, (a, b) = test(left, right), (np.asarray(side) for side in (left, right))
        if test is np.array_equal:
            if a.shape == b.shape and (found := _compare_as_expect("eq", a, b)) and wanted:
                self._count(found, decisive, agrees=bool(answer))
            return answer
        require_elements(a, b)
        self._ledger.context.note_value(_DEFAULT_ATOL)
        is_tiny = all(0 < abs(side).max() < 100 * _DEFAULT_ATOL for side in (a, b))
        if is_tiny and np.all(answer) and not np.allclose(a, b, atol=0):
            self._tally.doubt_if_true = self._tally.doubt_if_false = _ONLY_BY_ATOL
        return answer

    def _definite(self, value: Any) -> Any:
        """Return a part of a condition, or raise CheckError if Python would misread its truth."""
        require_definite(value)
        return value

    def _items(self, items: Any, place: str, function: object) -> Any:
        """Pass on the argument of an all() or any(), and note whether it has any items."""
        is_builtin = function is all or function is any
        self._had_items.setdefault(place, False)
        if place not in self._tally.quantifiers:
            self._tally.quantifiers.append(place)
        is_array = hasattr(type(items), "__array__")
        if is_builtin and (isinstance(items, dict) or getattr(items, "ndim", 1) > 1):
            raise CheckError("all() and any() would test keys or rows: use .values() or .all()")
        if is_builtin and (not is_array or getattr(items, "dtype", object) == object):  # noqa: E721
            return self._each(items, place)
        if isinstance(items, Iterator):
            raise CheckError("numpy counts any generator as true: use Python's own all() or any()")
        if isinstance(items, (list, tuple)):
            return list(self._each(items, place))
        if not _is_empty(items):
            self._had_items[place] = True
        return items

    def _each(self, items: Any, place: str) -> Iterator[Any]:
        """Yield the items, noting that `place` had one, and checking that each is True or False."""
        for item in items:
            self._had_items[place] = True
            if type(item) is not bool:
                require_definite(item)
            yield item


def _is_empty(items: Any) -> bool:
    if hasattr(type(items), "__array__"):
        return not np.size(items)
    return isinstance(items, Sized) and not len(items)


def _is_exact_collection(left: Any, right: Any) -> bool:
    """Return whether `left` is a list, tuple or dict, and neither side has a rounded number."""
    return type(left) in _LISTS and not is_inexact([left, right])


def _compare_as_expect(relation: str, left: Any, right: Any) -> Comparison | None:
    """Compare as `expect` would. Return None where Python's answer stands, as for set order."""
    is_array = [hasattr(type(side), "__array__") for side in (left, right)]
    if any(is_array) and not all(np.size(side) for side in (left, right)):
        return None
    try:
        if relation in ("eq", "ne") and not any(is_array):
            found = equality.equal(left, right)
            return found if relation == "eq" else _unequal(found, left, right)
        if isinstance(left, (list, tuple)) and isinstance(right, (list, tuple)):
            return None  # which Python orders as words in a dictionary
        if any(is_array) and relation == "eq" and "sympy" in map(library_of, (left, right)):
            return equality.equal(left, right)
        return values.ordered(relation, left, right)
    except UnsupportedError:
        return None


def _unequal(equal: Comparison, left: Any, right: Any) -> Comparison:
    """Turn the result of comparing with == into that of comparing with !=."""
    if equal.outcome is Outcome.INCONCLUSIVE:
        return equal
    if equal.outcome is Outcome.REFUTED:
        return equal._replace(outcome=Outcome.HOLDS, failures=())
    if isinstance(left, float) or isinstance(right, float):
        return values.ordered("ne", left, right)
    return equal._replace(outcome=Outcome.REFUTED, failures=(0,))


def _is_all(answer: Any, wanted: bool) -> bool:
    """Return whether the answer, or each element of it, equals `wanted`."""
    if isinstance(answer, (bool, np.bool_)):
        return bool(answer) == wanted
    return bool(np.all(np.asarray(answer) == wanted))
