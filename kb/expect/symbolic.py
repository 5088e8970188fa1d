"""sympy's expressions and flint's balls, for which "not true" does not mean "false"."""

from __future__ import annotations

import sys
from fractions import Fraction
from typing import Any, Callable

from kb.expect.operands import as_numbers, is_ball, is_inexact, library_of
from kb.expect.results import Comparison, decided, undecided

Operator = Callable[[Any, Any], Any]


def are_expressions(left: Any, right: Any) -> bool:
    """Return whether both sides are exact expressions for sympy, and one is sympy's own."""
    if "sympy" not in (library_of(left), library_of(right)):
        return False
    known = (sys.modules["sympy"].Expr, int, Fraction)
    return all(
        isinstance(side, known) and not getattr(side, "is_Matrix", False) and not is_inexact(side)
        for side in (left, right)
    )


def order_expressions(relation: Operator, left: Any, right: Any) -> Comparison:
    """Judge an inequality with sympy. It is inconclusive if sympy cannot decide it."""
    sympy = sys.modules["sympy"]
    answer = relation(sympy.sympify(left), sympy.sympify(right))
    if answer not in (sympy.true, sympy.false):
        answer = relation(sympy.simplify(left - right), 0)
    if answer in (sympy.true, sympy.false):
        return decided(bool(answer), left, right)
    return undecided(left, right, "sympy cannot decide this: compare values at chosen points")


def equal_expressions(left: Any, right: Any) -> Comparison:
    """Judge whether two expressions are equal in value.

    Forms that differ are unequal only if something shows that their values differ.
    """
    sympy = sys.modules["sympy"]
    if left == right:
        return decided(True, left, right)
    difference = sympy.expand(left - right)
    if not (difference.is_Rational or _is_rational_polynomial(difference)):
        difference = sympy.simplify(difference)
    if difference.is_zero:
        return decided(True, left, right)
    if difference.is_zero is False or _is_rational_polynomial(difference):
        return decided(False, left, right)
    if point := _point_of_difference(left, right):
        return decided(False, left, right, f"they differ at {point}")
    reason = "the forms differ, and sympy cannot tell if they are equal: simplify the difference"
    return undecided(left, right, reason)


def _is_rational_polynomial(expression: Any) -> bool:
    symbols = expression.free_symbols
    if not symbols or not all(symbol.is_Symbol for symbol in symbols):
        return False
    polynomial = expression.as_poly(*symbols)
    return polynomial is not None and all(term.is_Rational for term in polynomial.coeffs())


def _point_of_difference(left: Any, right: Any) -> dict[Any, Any]:
    """Return values of the symbols at which the sides differ, or {} if none is found.

    Small positive values are tried, since most identities are meant for those at least.
    """
    sympy = sys.modules["sympy"]
    point = {}
    for number, symbol in enumerate(sorted((left - right).free_symbols, key=str)):
        if symbol.is_integer:
            value = sympy.Integer(number + 5)
        else:
            value = sympy.Rational(3, 7 + 4 * number)
        if not symbol.is_Symbol or not sympy.check_assumptions(value, symbol):
            return {}
        point[symbol] = value
    a, b = (sympy.sympify(side).subs(point).evalf(30) for side in (left, right))
    are_real = all(side.is_Number and side.is_finite for side in (a, b))
    return point if are_real and abs(a - b) > 1e-9 * (1 + abs(a)) else {}


def as_ball(value: Any) -> Any:
    flint = sys.modules["flint"]
    if is_ball(value):
        return value
    number = as_numbers(value).array.item()
    if isinstance(number, Fraction):
        return flint.arb(number.numerator) / number.denominator
    return flint.arb(number)


def order_balls(relation: Operator, opposite: Operator, left: Any, right: Any) -> Comparison:
    """Judge a relation between balls. It is inconclusive unless it or its opposite is true.

    flint calls a relation true only if it holds for every point of both balls.
    """
    a, b = as_ball(left), as_ball(right)
    if relation(a, b) or opposite(a, b):
        return decided(relation(a, b), left, right)
    return undecided(left, right, "the balls overlap: split the range, or raise the precision")
