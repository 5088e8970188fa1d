"""Any other statement on a bounded range, by interval arithmetic on ever smaller boxes.

Boxes alone never settle a point where the two sides touch, as eˣ and 1 + x do at 0. So where a
derivative keeps its sign in a box, only the face on which the expression is least is examined, and
a single point is examined exactly.
"""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, reduce
from typing import Any, Callable

import sympy

from kb.expect.proving import exact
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
    combined,
)

Ball = Any  # flint's arb: a midpoint and a radius, which surely hold the true value
Function = Callable[[dict[Any, Ball]], Ball]

_BITS = 128
_MOST_STEPS = 200_000  # evaluations. A count, unlike a time, gives one answer on every machine
_NARROWEST = sympy.Rational(1, 2**80)  # as a share of its range
_DERIVATIVES = {1: 6, 2: 3}  # how many in a row are tried, by the number of symbols
_KINKS = (sympy.Abs, sympy.Min, sympy.Max)
_METHODS = {sympy.Abs: "__abs__", sympy.Min: "min", sympy.Max: "max"}
_CONSTANTS = {
    sympy.pi: "pi",
    sympy.E: "const_e",
    sympy.EulerGamma: "const_euler",
    sympy.Catalan: "const_catalan",
}


def counterexamples(formula: Formula, box: Box, *, is_defined: bool) -> Iterator[Point]:
    """Yield candidate counterexamples. If they end without UndecidedError, there is none.

    `is_defined` says that the formula is known to be defined in all of the box.
    """
    import flint

    precision, flint.ctx.prec = flint.ctx.prec, _BITS
    try:
        yield from _Search(flint.arb, box, is_defined).candidates(formula)
    finally:
        flint.ctx.prec = precision


def unsettled_near(point: Point) -> UndecidedError:
    """Return the error for a search that gives up near this point."""
    place = ", ".join(f"{x} = {at.evalf(6)}" for x, at in point.items())
    return UndecidedError(
        f"interval arithmetic cannot settle it near {place}, where the sides may touch or a term "
        "may have a pole: leave that place out or, if they only touch, end a range exactly there"
    )


class _Search:
    """A breadth-first bisection of one box."""

    def __init__(self, arb: Any, box: Box, is_defined: bool) -> None:
        self._arb, self._whole, self._steps = arb, box, 0
        self._depth, self._is_defined = _DERIVATIVES.get(len(box), 1), is_defined
        self._function = cache(self._compile)
        self._ball_of = cache(lambda number: self._function(number)({}))
        self._derivative = cache(_derivative)
        self._is_zero = cache(exact.is_zero)

    def candidates(self, formula: Formula) -> Iterator[Point]:
        """Split boxes until the formula holds in each, and yield each centre where it may not."""
        waiting = deque([self._whole])
        while waiting:
            box = waiting.popleft()
            if self._truth(formula, box, self._depth):
                continue
            centre = {symbol: _simple_point(*ends) for symbol, ends in box.items()}
            at_centre = self._truth(formula, {x: (at, at) for x, at in centre.items()}, 0)
            if not at_centre:
                yield centre
            symbol = max(box, key=lambda x: self._relative_width(x, box), default=None)
            if (
                at_centre is False
                or self._steps > _MOST_STEPS
                or self._relative_width(symbol, box) < _NARROWEST
            ):
                raise unsettled_near(centre)
            low, high = box[symbol]
            waiting += [
                box | {symbol: ends} for ends in ((low, centre[symbol]), (centre[symbol], high))
            ]

    def _relative_width(self, symbol: Any, box: Box) -> float:
        """Return the symbol's width in `box`, as a fraction of its whole range."""
        if symbol is None:
            return 0.0
        part, whole = (self._width(*each[symbol]) for each in (box, self._whole))
        return part / whole if whole else 0.0

    def _width(self, low: Expression, high: Expression) -> float:
        return 0.0 if low == high else float(self._ball_of(high) - self._ball_of(low))

    def _truth(self, formula: Formula, box: Box, depth: int) -> bool | None:
        """Return True or False if the formula is so everywhere in the box, and otherwise None.

        `depth` is how many derivatives in a row may still be tried.
        """
        if isinstance(formula, Junction):
            return combined(formula, (self._truth(part, box, depth) for part in formula.parts))
        expression, signs = formula
        ball = self._enclosure(expression, box)
        if not ball.is_finite():
            return None
        may_be = {-1: not ball >= 0, 0: not (ball > 0 or ball < 0), 1: not ball <= 0}
        possible = {sign for sign, may in may_be.items() if may}
        if len(possible) > 1 and _is_a_point(box, expression):
            point = {symbol: low for symbol, (low, _) in box.items()}
            if self._is_zero(expression.xreplace(point)):
                possible = {0}
        if possible <= signs or not possible & signs:
            return possible <= signs
        if depth and signs != ZERO and (self._is_defined or not _has_restricted_domain(expression)):
            sides = [expression, -expression] if signs == NOT_ZERO else [expression]
            wanted = POSITIVE if signs == NOT_ZERO else signs
            if any(self._holds_where_least(Atom(side, wanted), box, depth) for side in sides):
                return True
        return None

    def _holds_where_least(self, atom: Atom, box: Box, depth: int) -> bool:
        """Return whether the expression is monotone in a symbol, and holds where it is least."""
        for symbol, (low, high) in box.items():
            slope = self._derivative(atom.expression, symbol) if low != high else None
            if slope is None:
                continue
            middle = {x: (_simple_point(*ends),) * 2 for x, ends in box.items()}
            falls = self._enclosure(slope, middle) < 0
            if self._truth(Atom(-slope if falls else slope, NOT_NEGATIVE), box, depth - 1):
                end = high if falls else low
                return self._truth(atom, box | {symbol: (end, end)}, depth) is True
        return False

    def _enclosure(self, expression: Expression, box: Box) -> Ball:
        """Return a ball that holds every value of the expression in the box."""
        self._steps += 1
        balls = {x: self._ball_of(low).union(self._ball_of(high)) for x, (low, high) in box.items()}
        return self._function(expression)(balls)

    def _compile(self, expression: Expression) -> Function:
        """Return a function that evaluates the expression on a ball for each symbol."""
        arb = self._arb
        if expression.is_Symbol:
            return operator.itemgetter(expression)
        if expression.is_Rational or expression in _CONSTANTS:
            if expression.is_Rational:
                ball = arb(expression.p) / expression.q
            else:
                ball = getattr(arb, _CONSTANTS[expression])()
            return lambda _: ball
        parts = list(map(self._function, expression.args))
        operation = self._operation(expression)
        if len(parts) == 1:
            return lambda balls: operation(parts[0](balls))
        return lambda balls: reduce(operation, [part(balls) for part in parts])

    def _operation(self, expression: Expression) -> Any:
        """Return the operation on balls for the expression's outermost step."""
        if expression.is_Add or expression.is_Mul:
            return operator.add if expression.is_Add else operator.mul
        if expression.is_Pow and expression.exp.is_Integer:
            return lambda base, _: _integer_power(base, int(expression.exp))
        if expression.is_Pow:
            return _real_power
        name = _METHODS.get(expression.func, expression.func.__name__)
        return lambda *balls: _applied(name, *balls)


def _applied(name: str, ball: Ball, *others: Ball) -> Ball:
    """Call the ball's method `name`, clipping the ball to [−1, 1] for asin and acos.

    A ball reaches a little past its range, and so past the end of these functions' domains.
    """
    if name in ("asin", "acos") and ball.is_finite():
        ends = ball.lower().max(-1), ball.upper().min(1)
        return getattr(ends[0], name)().union(getattr(ends[1], name)())
    return getattr(ball, name)(*others)


def _integer_power(base: Ball, exponent: int) -> Ball:
    """Raise a ball to an integer power, working from its ends."""
    if exponent < 0:
        return 1 / _integer_power(base, -exponent)
    if exponent % 2:
        low, high = base.lower(), base.upper()
    else:
        low, high = base.abs_lower(), base.abs_upper()
    return _power_by_squaring(low, exponent).union(_power_by_squaring(high, exponent))


def _power_by_squaring(ball: Ball, times: int) -> Ball:
    """Raise a ball to a power by squaring, since flint's own power is not finite at zero."""
    if times <= 1:
        return ball if times else ball * 0 + 1
    half = _power_by_squaring(ball, times // 2)
    return half * half * ball if times % 2 else half * half


def _real_power(base: Ball, exponent: Ball) -> Ball:
    """Raise a ball to a real power. This is only asked for where the base is not negative."""
    if base > 0 or not (exponent > 0 and base.is_finite()):
        return (exponent * base.log()).exp()
    top = base.abs_upper()
    return top if top.is_zero() else (exponent * top.log()).exp().union(0)


@cache
def _has_restricted_domain(expression: Expression) -> bool:
    """Return whether the expression has a non-integer power, asin or acos.

    Without those, a finite ball shows that the expression is defined in all of the box.
    """
    roots = (power for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer)
    return bool(expression.has(sympy.asin, sympy.acos)) or next(roots, None) is not None


def _derivative(expression: Expression, symbol: Any) -> Expression | None:
    """Return the derivative, or None if it is of no use.

    That is so if the expression has a kink, does not depend on the symbol, or has a function whose
    derivative is not known.
    """
    if expression.has(*_KINKS, sympy.gamma) or symbol not in expression.free_symbols:
        return None
    return expression.diff(symbol)


def _is_a_point(box: Box, expression: Expression) -> bool:
    """Return whether the box fixes every symbol of the expression to one value."""
    return all(box[symbol][0] == box[symbol][1] for symbol in expression.free_symbols)


@cache
def _simple_point(low: Expression, high: Expression) -> Expression:
    """Return a simple fraction near the middle of a range, or 0 if that lies inside it.

    Sides tend to touch at 0, at 1 and at other simple fractions.
    """
    if low == high:
        return low
    a, b = (Fraction(str(end if end.is_Rational else end.evalf(60))) for end in (low, high))
    if a < 0 < b:
        return sympy.Integer(0)
    middle, reach, denominator = (a + b) / 2, (b - a) / 4, 1
    while abs((simple := middle.limit_denominator(denominator)) - middle) > reach:
        denominator *= 2
    return sympy.Rational(simple)
