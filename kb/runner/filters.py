"""Doubts that arise outside assertions, as when code collects or counts its counterexamples.

`assert not bad` is only as sound as the comparisons that filled `bad`.
"""

from __future__ import annotations

import sys
from typing import Any, TypeVar

import numpy as np

from kb.expect import symbolic, values
from kb.expect.equality import is_unknown_answer
from kb.expect.operands import EXACT_TYPES, is_ball, is_inexact
from kb.expect.results import Comparison, Outcome
from kb.runner.journal import Journal

T = TypeVar("T")

_FLOATS = (float, np.float64)


class Filters:
    """Watches comparisons outside assertions for answers that are undecided or due to rounding."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._undecided = ""
        # By a comparison's place in the code and its answer.
        self._clear: set[tuple[str, bool]] = set()
        self._tied: dict[tuple[str, bool], str] = {}

    def hooks(self) -> dict[str, Any]:
        return {"filter": self._filter, "answer": self._answer, "int": int}

    def doubt(self, result: Comparison) -> str:
        """Return why an assertion's outcome cannot stand, or "" if it can."""
        if self._undecided or result.outcome is not Outcome.REFUTED:
            return self._undecided
        places = [place for key, place in self._tied.items() if key not in self._clear]
        if not places or (result.gaps and is_inexact((result.left, result.right))):
            return ""
        return f"rounding alone decided a comparison at {places[0]}: use expect.le or close there"

    def _answer(self, value: T) -> T:
        """Return the result of a call to check(), and note it if it is z3's `unknown`."""
        if is_unknown_answer(value) and not self._undecided:
            self._undecided = f"the solver answered unknown at {self._journal.place()}"
        return value

    def _filter(self, relation: str, key: str, selects: bool, left: Any, right: Any) -> Any:
        """Evaluate a comparison, and note it if rounding decided it or nothing did.

        `selects` is true in a comprehension's `if`. Only there is an undecided answer a doubt:
        elsewhere it may lead to more work.
        """
        answer = values.OPERATORS[relation](left, right)
        if type(left) in EXACT_TYPES and type(right) in EXACT_TYPES:
            return answer
        if type(left) in _FLOATS or type(right) in _FLOATS or type(answer) is np.ndarray:
            self._note_ties(key, left, right, answer)
        elif selects and not self._undecided and _is_undecided(relation, left, right):
            place = self._journal.place()
            self._undecided = f"the comparison at {place} is not decided: assert on it directly"
        return answer

    def _note_ties(self, key: str, left: Any, right: Any, answer: Any) -> None:
        """Note for each answer of this comparison whether it came from a tie or a clear gap."""
        if type(answer) is np.ndarray:
            is_known = (key, True) in self._clear and (key, False) in self._clear
            if is_known or any(np.asarray(side).dtype.kind not in "iuf" for side in (left, right)):
                return
            with np.errstate(all="ignore"):
                tied = _are_tied(np.asarray(left, dtype=float), np.asarray(right, dtype=float))
            cases = [
                (a, t)
                for a in (True, False)
                for t in (True, False)
                if np.any((answer == a) & (tied == t))
            ]
        elif type(answer) in (bool, np.bool_) and (key, answer) not in self._clear:
            gap = values.gap(left, right)
            cases = [(bool(answer), bool(gap) and _are_tied(float(left), float(right)))]
        else:
            return
        for given, is_tied in cases:
            if not is_tied:
                self._clear.add((key, given))
            elif (key, given) not in self._tied:
                self._tied[key, given] = self._journal.place()


def _are_tied(left: Any, right: Any) -> Any:
    """Return whether the sides differ, but so little that rounding may be the cause."""
    return (left != right) & (abs(left - right) < values.IN_DOUBT * abs(left))


def _is_undecided(relation: str, left: Any, right: Any) -> bool:
    """Return whether balls overlap, or equal sympy expressions differ in form."""
    if is_ball(left) or is_ball(right):
        return values.ordered(relation, left, right).outcome is Outcome.INCONCLUSIVE
    if relation in ("eq", "ne") and symbolic.are_expressions(left, right) and left != right:
        return bool(sys.modules["sympy"].expand(left - right) == 0)
    return False
