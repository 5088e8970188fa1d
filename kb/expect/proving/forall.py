"""Choosing a method for a statement, and confirming what it finds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any, NamedTuple

import sympy

from kb.expect.proving import algebraic, bisection, exact
from kb.expect.proving.formulas import (
    Box,
    Expression,
    Formula,
    Point,
    UndecidedError,
    as_formula,
    conditions_of,
    implied,
    negated,
)
from kb.expect.results import CheckError, Outcome
from kb.expect.statements import Statement

_MOST_CANDIDATES = 50
_HAS_A_FLOAT = (
    "{} is a rounded number, so this can prove nothing: "
    "write it exactly, as in sympy.Rational(1, 4)"
)
_FACTS = ("positive", "nonnegative", "negative", "nonpositive", "nonzero")


class Finding(NamedTuple):
    """The outcome for a statement, with the method that proved it or the reason that none did."""

    outcome: Outcome
    method: str = ""
    reason: str = ""


class _RefutedError(Exception):
    """The formula is confirmed to be false at `point`."""

    def __init__(self, point: Point) -> None:
        self.point = point


def judge(statement: Statement, ranges: Mapping[str, Any], answered_equation: str) -> Finding:
    """Try to prove or refute the statement over the ranges of its symbols.

    `answered_equation` is the code of an == or != that Python answered by form, if there is one.
    """
    relation = statement.relation
    if answered_equation:
        reason = (
            f"Python has answered `{answered_equation}` by comparing forms, which may have changed "
            "the statement: outside the call, write sympy.Eq or sympy.Ne"
        )
        return Finding(Outcome.INCONCLUSIVE, reason=reason)
    if isinstance(relation, bool) or relation in (sympy.true, sympy.false):
        reason = (
            f"the statement had become {relation} before kb saw it: write it in the call itself, "
            "or as sympy.Le(a, b, evaluate=False)"
        )
        return Finding(Outcome.INCONCLUSIVE, reason=reason)
    as_formula(relation)  # which refuses anything else
    try:
        for term in relation, *statement.terms:
            for number in term.atoms(sympy.Number):
                if _is_rounded(number):
                    raise UndecidedError(_HAS_A_FLOAT.format(float(number)))
        return _Proof(statement, _box([relation, *statement.terms], ranges)).finding()
    except UndecidedError as error:
        return Finding(Outcome.INCONCLUSIVE, reason=str(error))


def _is_rounded(number: Expression) -> bool:
    """Return whether this is a float, or the fraction that one is, as in Rational(4/27)."""
    if number.is_Rational:
        return bool(number.q >= 2**40 and not number.q & (number.q - 1) and abs(number.p) >= 2**40)
    return bool(number.is_Float)


def _box(terms: list[Expression], ranges: Mapping[str, Any]) -> Box:
    """Return the range of each symbol in the terms. Raise CheckError if one has none."""
    box: Box = {}
    for symbol in sorted({x for term in terms for x in term.free_symbols}, key=str):
        if symbol.name not in ranges:
            raise CheckError(f"{symbol} has no range: give one, as in {symbol}=(0, 1)")
        if any(symbol.name == other.name for other in box):
            raise CheckError(f"two different symbols are named {symbol}: make it only once")
        box[symbol] = _range(symbol, ranges[symbol.name])
    return box


def _range(symbol: Any, given: Any) -> tuple[Expression, Expression]:
    """Return the exact ends of a range, after checking them against the symbol's assumptions."""
    if not isinstance(given, (tuple, list)) or len(given) != 2:
        raise CheckError(f"the range of {symbol} must be its two ends, as in {symbol}=(0, 1)")
    low, high = map(_end, given)
    if low is sympy.oo or high is -sympy.oo or not exact.is_at_least(high, low):
        raise CheckError(f"the range of {symbol} is empty")
    # sympy has used what the symbol declares while it built the statement.
    ranged = exact.signed_symbol(low, high)
    for fact, declared in symbol.assumptions0.items():
        if getattr(ranged, f"is_{fact}", None) != declared:
            named = next((f for f in (*_FACTS, "integer") if symbol.assumptions0.get(f)), fact)
            raise CheckError(
                f"{symbol} is declared {named}, which not every real number in [{low}, {high}] is: "
                "declare it real=True, and state a condition with sympy.Implies"
            )
    return low, high


def _end(value: Any) -> Expression:
    """Return one end of a range as an exact sympy number, which may be infinite."""
    if isinstance(value, float) and math.isinf(value):
        return sympy.oo if value > 0 else -sympy.oo
    if isinstance(value, float) or (isinstance(value, sympy.Expr) and value.has(sympy.Float)):
        raise UndecidedError(_HAS_A_FLOAT.format(value))
    end = sympy.sympify(value) if isinstance(value, (Integral, Fraction)) else value
    if not (isinstance(end, sympy.Expr) and end.is_number and end.is_extended_real):
        raise CheckError(
            f"{value} is not an exact real number, so it cannot be the end of a range: "
            "state a condition between symbols with sympy.Implies"
        )
    if end.is_finite:
        list(conditions_of(end))  # which refuses a function that no method knows
    return end


class _Proof:
    """An attempt to show that a statement is defined and true everywhere in a box."""

    def __init__(self, statement: Statement, box: Box) -> None:
        relation, self._box = statement.relation, box
        self._formula = as_formula(relation)
        self._hypothesis: Formula | None = None
        self._conditions: list[tuple[Expression, Formula]] = []
        terms = [relation, *statement.terms]
        if isinstance(relation, sympy.Implies):
            self._conditions += conditions_of(relation.args[0])
            self._hypothesis = as_formula(relation.args[0])
        found = dict(pair for term in terms for pair in conditions_of(term))
        self._conditions += [
            (part, implied(self._hypothesis, each)) for part, each in found.items()
        ]
        self._methods: dict[str, None] = {}

    def finding(self) -> Finding:
        conditions = [condition for _, condition in self._conditions]
        doubt = self._why_undefined()
        self._methods.clear()
        try:
            if doubt:
                self._refute_by(exact.samples(self._box), self._formula, conditions)
                raise UndecidedError(doubt)
            self._prove(self._formula, conditions)
        except _RefutedError as refuted:
            reason = f"it fails{_at(refuted.point)}, as sympy confirms by putting that in"
            return Finding(Outcome.REFUTED, reason=reason)
        method = " and ".join(self._methods)
        self._require_satisfiable_hypothesis()
        return Finding(Outcome.HOLDS, method)

    def _why_undefined(self) -> str:
        """Return why some term may not be a real number somewhere in the box, or ""."""
        known: list[Formula] = []
        for part, condition in self._conditions:
            try:
                self._prove(condition, known)
            except _RefutedError as refuted:
                return f"{part} is not a real number{_at(refuted.point)}: narrow the range"
            except UndecidedError as error:
                return (
                    f"kb cannot show that {part} is a real number everywhere in the range ({error})"
                )
            known.append(condition)
        return ""

    def _require_satisfiable_hypothesis(self) -> None:
        """Raise CheckError if no point meets the hypothesis, since anything would then follow."""
        if self._hypothesis is None:
            return
        try:
            self._prove(negated(self._hypothesis), [])
        except _RefutedError:
            return
        raise CheckError("no point in the ranges meets the condition, so this says nothing")

    def _prove(self, formula: Formula, conditions: list[Formula]) -> None:
        """Prove the formula wherever the conditions hold.

        Raise _RefutedError or UndecidedError if it cannot be proved.
        """
        box = self._box
        if exact.is_plainly_true(formula, box):
            self._methods["sympy"] = None
            return
        self._refute_by(exact.samples(box), formula, conditions)
        is_algebraic = algebraic.is_algebraic(formula)
        if exact.may_be_identity(formula, box) and exact.is_identity(formula, box):
            self._methods["sympy"] = None
        elif is_algebraic:
            known = list(filter(algebraic.is_algebraic, conditions))
            if found := algebraic.counterexamples(formula, box, known):
                self._refute_by(found, formula, conditions)
                raise UndecidedError("z3 gave a counterexample that sympy could not confirm")
            self._methods["z3"] = None
        elif algebraic.follows_from_bounds(formula, box):
            self._methods["z3"] = None
        elif all(end.is_finite for ends in box.values() for end in ends):
            is_defined = self._hypothesis is None
            candidates = bisection.counterexamples(formula, box, is_defined=is_defined)
            self._refute_by(candidates, formula, conditions)
            self._methods["interval arithmetic"] = None
        else:
            raise UndecidedError(
                "it is neither algebraic nor an identity that sympy knows: give bounded ranges"
            )

    def _refute_by(
        self, points: Iterable[Point], formula: Formula, conditions: list[Formula]
    ) -> None:
        """Raise _RefutedError at the first of the points that is a counterexample.

        A point counts only if sympy, which did not find it, finds the formula false there.
        """
        for number, point in enumerate(points):
            if number >= _MOST_CANDIDATES:
                raise bisection.unsettled_near(point)
            if (
                exact.truth_at(formula, point) is False
                and exact.is_within(point, self._box)
                and all(exact.truth_at(condition, point) for condition in conditions)
            ):
                raise _RefutedError(point)


def _at(point: Point) -> str:
    if not point:
        return ""
    return " at " + ", ".join(f"{x} = {value}" for x, value in point.items())
