"""Polynomial and rational statements, with roots and absolute values, by z3."""

from __future__ import annotations

import operator
from functools import reduce
from typing import Any, Callable

import sympy

from kb.expect.proving.formulas import (
    NOT_NEGATIVE,
    NOT_ZERO,
    POSITIVE,
    ZERO,
    Atom,
    Box,
    Expression,
    Formula,
    Junction,
    Point,
    UndecidedError,
    atoms,
)

_SECONDS = 20
_HIGHEST_POWER = 200
_OUTWARD = 10**30  # an irrational end of a range is rounded outward to a fraction over this
_COMPARISONS = {
    POSITIVE: operator.gt,
    NOT_NEGATIVE: operator.ge,
    ZERO: operator.eq,
    NOT_ZERO: operator.ne,
}
_OPERATIONS = (sympy.Add, sympy.Mul, sympy.Abs, sympy.Min, sympy.Max)
_SECONDS_FOR_BOUNDS = 1
# What z3 is told of each function that it does not know, given its value y.
_BOUNDS: dict[Any, Callable[[Any], Any]] = {
    **dict.fromkeys((sympy.sin, sympy.cos), lambda y: y * y <= 1),
    **dict.fromkeys((sympy.tanh, sympy.erf), lambda y: y * y < 1),
    **dict.fromkeys((sympy.exp, sympy.erfc), lambda y: y > 0),
    sympy.cosh: lambda y: y >= 1,
}


def is_algebraic(formula: Formula) -> bool:
    """Return whether z3 can express every term of the formula exactly."""
    parts = (part for atom in atoms(formula) for part in sympy.preorder_traversal(atom.expression))
    return all(map(_is_algebraic_step, parts))


def _is_algebraic_step(part: Expression) -> bool:
    if part.is_Pow:
        return bool(part.exp.is_Rational and abs(part.exp.p) + part.exp.q <= _HIGHEST_POWER)
    return bool(part.is_Symbol or part.is_Rational or isinstance(part, _OPERATIONS))


def follows_from_bounds(formula: Formula, box: Box) -> bool:
    """Return whether the formula holds for any values of its functions within their bounds.

    An example of such a bound is |sin x| ≤ 1.
    """
    translation = _Translation(box)
    return bool(
        translation.counterexample_solver(formula, [], _SECONDS_FOR_BOUNDS).check()
        == translation.z3.unsat
    )


def counterexamples(formula: Formula, box: Box, given: list[Formula]) -> list[Point]:
    """Return candidate counterexamples that meet `given`. An empty list means none exists.

    z3 gives a division by zero some value, so the caller must have ruled those out.
    """
    translation = _Translation(box)
    z3, solver = translation.z3, translation.counterexample_solver(formula, given, _SECONDS)
    answer = solver.check()
    if answer == z3.unsat:
        return []
    if answer != z3.sat:
        raise UndecidedError(
            f"z3 answered unknown ({solver.reason_unknown()}): split the statement"
        )
    values = {x: solver.model().eval(translation.term(x), model_completion=True) for x in box}
    return [
        {x: _as_sympy(value, z3, is_rounded) for x, value in values.items()}
        for is_rounded in (True, False)
    ]


def _as_sympy(value: Any, z3: Any, is_rounded: bool) -> Expression:
    """Convert a z3 number. An irrational one becomes a near fraction if `is_rounded`."""
    if z3.is_rational_value(value):
        return sympy.Rational(value.as_fraction())
    near = sympy.Rational(value.approx(40).as_fraction())
    if is_rounded:
        return near.limit_denominator(10**6)
    coefficients = [sympy.Rational(each.as_fraction()) for each in reversed(value.poly())]
    roots = sympy.Poly(coefficients, sympy.Symbol("t")).real_roots()
    return min(roots, key=lambda root: abs(root.evalf(50) - near))


class _Translation:
    """Translates formulas for z3, and gathers the constraints on their symbols and terms."""

    def __init__(self, box: Box) -> None:
        import z3

        self.z3: Any = z3
        self.constraints: list[Any] = []
        self._terms: dict[Expression, Any] = {symbol: self.z3.FreshReal() for symbol in box}
        for symbol, (low, high) in box.items():
            if low.is_finite:
                self.constraints.append(self.term(symbol) >= self.term(_outward(low, -1)))
            if high.is_finite:
                self.constraints.append(self.term(symbol) <= self.term(_outward(high, 1)))

    def counterexample_solver(self, formula: Formula, given: list[Formula], seconds: int) -> Any:
        """Return a solver that looks for a point where `given` holds and the formula does not."""
        solver = self.z3.SolverFor("QF_NRA")
        solver.set(timeout=seconds * 1000)
        solver.add(self.z3.Not(self.formula(formula)), *map(self.formula, given))
        solver.add(*self.constraints)
        return solver

    def formula(self, formula: Formula) -> Any:
        if isinstance(formula, Junction):
            join = self.z3.And if formula.needs_all else self.z3.Or
            return join(*map(self.formula, formula.parts))
        return _COMPARISONS[formula.signs](self.term(formula.expression), 0)

    def term(self, expression: Expression) -> Any:
        if expression not in self._terms:
            self._terms[expression] = self._translated(expression)
        return self._terms[expression]

    def _translated(self, expression: Expression) -> Any:
        """Return the z3 term. A function that z3 does not know becomes a fresh variable."""
        z3 = self.z3
        if expression.is_Rational:
            return z3.RealVal(f"{expression.p}/{expression.q}")
        if not _is_algebraic_step(expression):
            unknown = z3.FreshReal()
            if expression.func in _BOUNDS:
                self.constraints.append(_BOUNDS[expression.func](unknown))
            return unknown
        if expression.is_Pow:
            return self._power(expression.base, expression.exp)
        terms = list(map(self.term, expression.args))
        if isinstance(expression, sympy.Abs):
            return z3.If(terms[0] >= 0, terms[0], -terms[0])
        if isinstance(expression, (sympy.Min, sympy.Max)):
            wins = operator.le if isinstance(expression, sympy.Min) else operator.ge
            return reduce(lambda a, b: z3.If(wins(a, b), a, b), terms)
        return z3.Sum(terms) if expression.is_Add else z3.Product(terms)

    def _power(self, base: Expression, exponent: Expression) -> Any:
        z3, term = self.z3, self.term(base)
        if exponent.q > 1:  # where the base is negative, the root is left free
            root = self._terms.setdefault((base, exponent.q), z3.FreshReal())
            is_root = z3.And(root >= 0, z3.Product([root] * exponent.q) == term)
            self.constraints.append(z3.Implies(term >= 0, is_root))
            term = root
        power = z3.Product([z3.RealVal(1)] + [term] * abs(exponent.p))
        return power if exponent.p >= 0 else 1 / power


def _outward(end: Expression, side: int) -> Expression:
    """Return a range's end, rounded outward if z3 cannot express it. `side` is −1 or 1."""
    if is_algebraic(Atom(end, ZERO)):
        return end
    return sympy.Rational(sympy.floor(end * _OUTWARD) + 2 * side, _OUTWARD)
