"""A statement as comparisons with zero, and what it takes for its terms to be real numbers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable, NamedTuple, Union

import sympy

from kb.expect.results import CheckError

Expression = Any  # sympy's
Point = dict[Any, Any]  # an exact number for each symbol
Box = dict[Any, tuple[Any, Any]]  # the ends of each symbol's closed range


class Atom(NamedTuple):
    """The claim that an expression has one of these signs."""

    expression: Expression
    signs: frozenset[int]


class Junction(NamedTuple):
    """A conjunction or a disjunction of formulas."""

    needs_all: bool  # of its parts; else it needs one
    parts: tuple[Any, ...]


Formula = Union[Atom, Junction]

POSITIVE, ZERO = frozenset({1}), frozenset({0})
NOT_NEGATIVE, NOT_ZERO = frozenset({0, 1}), frozenset({-1, 1})

_ANY_SIGN = frozenset({-1, 0, 1})
_SIGNS = {">": POSITIVE, ">=": NOT_NEGATIVE, "==": ZERO, "!=": NOT_ZERO}
_ALWAYS_REAL = (
    *(sympy.Add, sympy.Mul, sympy.Abs, sympy.Min, sympy.Max, sympy.exp, sympy.sin, sympy.cos),
    *(sympy.sinh, sympy.cosh, sympy.tanh, sympy.atan, sympy.asinh, sympy.erf, sympy.erfc),
)
# What each of the other functions asks of its argument.
_DOMAINS: dict[Any, Callable[[Expression], Formula]] = {
    sympy.log: lambda x: Atom(x, POSITIVE),
    sympy.gamma: lambda x: Atom(x, POSITIVE),
    sympy.tan: lambda x: Atom(sympy.cos(x), NOT_ZERO),
    sympy.sec: lambda x: Atom(sympy.cos(x), NOT_ZERO),
    sympy.cot: lambda x: Atom(sympy.sin(x), NOT_ZERO),
    sympy.csc: lambda x: Atom(sympy.sin(x), NOT_ZERO),
    sympy.asin: lambda x: Junction(True, (Atom(1 + x, NOT_NEGATIVE), Atom(1 - x, NOT_NEGATIVE))),
    sympy.acos: lambda x: Junction(True, (Atom(1 + x, NOT_NEGATIVE), Atom(1 - x, NOT_NEGATIVE))),
    sympy.atanh: lambda x: Junction(True, (Atom(1 + x, POSITIVE), Atom(1 - x, POSITIVE))),
    sympy.acosh: lambda x: Atom(x - 1, NOT_NEGATIVE),
}


class UndecidedError(Exception):
    """The statement is neither proved nor refuted. The message says why, and what to try."""


def as_formula(relation: Any) -> Formula:
    """Convert a sympy relation to comparisons with zero. Raise CheckError for anything else."""
    if isinstance(relation, sympy.core.relational.Relational):
        if not all(isinstance(side, sympy.Expr) for side in relation.args):
            raise CheckError("only terms can be compared: for two relations, use sympy.Equivalent")
        if relation.rel_op in _SIGNS:
            return Atom(relation.lhs - relation.rhs, _SIGNS[relation.rel_op])
        return Atom(relation.rhs - relation.lhs, _SIGNS[relation.rel_op.replace("<", ">")])
    parts = tuple(map(as_formula, getattr(relation, "args", ()))) if _is_logical(relation) else ()
    if not parts:
        raise CheckError(
            f"{relation} is not a relation: write one such as a <= b or sympy.Eq(a, b)"
        )
    if isinstance(relation, sympy.Not):
        return negated(parts[0])
    if isinstance(relation, sympy.Implies):
        return implied(*parts)
    if isinstance(relation, sympy.Equivalent):
        return Junction(True, tuple(map(implied, parts, (*parts[1:], parts[0]))))
    return Junction(isinstance(relation, sympy.And), parts)


def _is_logical(value: Any) -> bool:
    return isinstance(value, (sympy.And, sympy.Or, sympy.Not, sympy.Implies, sympy.Equivalent))


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Junction):
        return Junction(not formula.needs_all, tuple(map(negated, formula.parts)))
    others = _ANY_SIGN - formula.signs
    if 1 in others or others == ZERO:
        return Atom(formula.expression, others)
    return Atom(-formula.expression, frozenset(-sign for sign in others))


def implied(hypothesis: Formula | None, conclusion: Formula) -> Formula:
    """Return the formula "hypothesis implies conclusion"; with no hypothesis, the conclusion."""
    return conclusion if hypothesis is None else Junction(False, (negated(hypothesis), conclusion))


def atoms(formula: Formula) -> Iterator[Atom]:
    if isinstance(formula, Atom):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms(part)


def combined(formula: Junction, values: Iterator[bool | None]) -> bool | None:
    """Combine the truth values of a junction's parts in three-valued logic: None is unknown."""
    result: bool | None = formula.needs_all
    for value in values:
        if value is None:
            result = None
        elif value != formula.needs_all:
            return value
    return result


def conditions_of(term: Expression) -> Iterator[tuple[Expression, Formula]]:
    """Yield each part that is not always a real number, with the condition under which it is.

    Inner parts come first. Raise UndecidedError for a function that no method knows.
    """
    for part in sympy.postorder_traversal(term):
        if isinstance(part, sympy.Pow):
            if condition := _condition_of_power(*part.args):
                yield part, condition
        elif part.func in _DOMAINS and len(part.args) == 1:
            yield part, _DOMAINS[part.func](part.args[0])
        elif not (_is_real_atom(part) or isinstance(part, _ALWAYS_REAL) or part.is_Boolean):
            name = part if part.is_Atom else part.func.__name__.replace("ExprCondPair", "Piecewise")
            raise UndecidedError(f"kb has no method for {name}: write the statement without it")


def _is_real_atom(part: Expression) -> bool:
    constants = sympy.pi, sympy.E, sympy.EulerGamma, sympy.Catalan
    return bool(part.is_Symbol or part.is_Rational or part.is_Relational or part in constants)


def _condition_of_power(base: Expression, exponent: Expression) -> Formula | None:
    """Return the condition under which a power is a real number, or None if it always is."""
    if exponent.is_Integer:
        return Atom(base, NOT_ZERO) if exponent < 0 else None
    return Atom(base, NOT_NEGATIVE if exponent.is_number and exponent.is_positive else POSITIVE)
