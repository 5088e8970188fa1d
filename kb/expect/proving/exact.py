"""What sympy can tell by itself: a statement's truth at a point, and identities."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

import sympy

from kb.expect.proving.formulas import (
    Atom,
    Box,
    Expression,
    Formula,
    Junction,
    Point,
    combined,
)

_MOST_SAMPLES = 40
_SHARES = (sympy.Rational(3, 7), sympy.Integer(0), sympy.Integer(1), sympy.Rational(10, 11))


def truth_at(formula: Formula, point: Point) -> bool | None:
    """Return the formula's truth at a point, or None if it is undefined or cannot be told."""
    if isinstance(formula, Junction):
        return combined(formula, (truth_at(part, point) for part in formula.parts))
    try:
        sign = sign_of(formula.expression.xreplace(point))
    except (ValueError, TypeError, ArithmeticError):  # as for Max of what is not real
        return None
    return None if sign is None else sign in formula.signs


def sign_of(number: Expression) -> int | None:
    """Return the number's sign, or None if it cannot be told.

    Digits count only if twice the precision gives them again.
    """
    if number.is_Rational:
        return int(sympy.sign(number))
    try:
        rough, fine = (number.evalf(digits, strict=True, maxn=400) for digits in (30, 60))
        if fine.is_Float and rough.is_Float and abs(rough - fine) < abs(fine) / 10**20:
            return 1 if fine > 0 else -1
    except sympy.PrecisionExhausted:
        pass
    return 0 if is_zero(number) else None


def is_zero(expression: Expression) -> bool:
    """Return whether sympy can show that the expression is 0 for all values of its symbols."""
    if expression.is_rational_function() and not expression.is_number:
        return bool(sympy.cancel(expression) == 0)
    if expression.has(sympy.CRootOf) and expression.is_number:
        try:
            return bool(sympy.minimal_polynomial(expression).is_Symbol)
        except sympy.polys.polyerrors.NotAlgebraic:
            return False
    return bool(
        sympy.expand(expression) == 0
        or sympy.simplify(expression) == 0
        or sympy.cancel(sympy.expand(expression.rewrite(sympy.exp))) == 0
    )


def is_plainly_true(formula: Formula, box: Box) -> bool:
    """Return whether the signs of its terms show that the formula holds, as for x² + 1 > 0."""
    if isinstance(formula, Junction):
        return combined(formula, (is_plainly_true(part, box) for part in formula.parts)) is True
    signed = _with_signs(formula.expression, box)
    may_be = {1: signed.is_positive, 0: signed.is_zero, -1: signed.is_negative}
    return bool(signed.is_real) and all(
        may_be[sign] is False for sign in may_be.keys() - formula.signs
    )


def is_identity(formula: Formula, box: Box) -> bool:
    """Return whether the formula holds because its sides are identically equal."""
    if isinstance(formula, Junction):
        return combined(formula, (is_identity(part, box) for part in formula.parts)) is True
    return 0 in formula.signs and is_zero(_with_signs(formula.expression, box))


def _with_signs(expression: Expression, box: Box) -> Expression:
    """Return the expression in symbols that are real, and have the sign of their range."""
    return expression.xreplace({symbol: signed_symbol(*ends) for symbol, ends in box.items()})


def signed_symbol(low: Expression, high: Expression) -> Expression:
    """Return a fresh real symbol that has the sign which this range implies."""
    facts = {
        "positive": low.is_extended_positive,
        "nonnegative": low.is_extended_nonnegative,
        "negative": high.is_extended_negative,
        "nonpositive": high.is_extended_nonpositive,
    }
    return sympy.Dummy(real=True, **{fact: True for fact, holds in facts.items() if holds})


def samples(box: Box) -> Iterator[Point]:
    """Yield a few points of the box, starting with one that is nowhere special."""
    choices = [_sample_values(*ends, number) for number, ends in enumerate(box.values())]
    for values in islice(product(*choices), _MOST_SAMPLES):
        yield dict(zip(box, values))


def _sample_values(low: Expression, high: Expression, number: int) -> list[Expression]:
    """Return values to try in a range. `number` makes the first differ between symbols."""
    if low.is_finite and high.is_finite:
        shares = (_SHARES[0] / (number + 1), *_SHARES[1:])
        values = [low + (high - low) * share for share in shares]
    else:
        start = next((end for end in (low, high) if end.is_finite), sympy.Integer(0))
        steps = (_SHARES[0] + number, 0, 1, 3, 20)
        values = [start + side * step for step in steps for side in (1, -1)]
    return [value for value in dict.fromkeys([*values, sympy.Integer(0)]) if low <= value <= high]


def is_at_least(a: Expression, b: Expression) -> bool:
    return bool(a is sympy.oo or b is -sympy.oo or sign_of(a - b) in (0, 1))


def is_within(point: Point, box: Box) -> bool:
    return all(
        is_at_least(point[x], low) and is_at_least(high, point[x]) for x, (low, high) in box.items()
    )


def may_be_identity(formula: Formula, box: Box) -> bool:
    """Return whether the formula is worth simplifying, which is slow."""
    if not isinstance(formula, Atom):
        return True
    if 0 not in formula.signs:
        return False
    return sign_of(formula.expression.xreplace(next(samples(box)))) in (0, None)
