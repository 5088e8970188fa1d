"""The first argument of `expect.forall`, as it is written.

sympy simplifies as it builds: x / x becomes 1, x**2 >= 0 becomes True, and == compares forms. So
the runner sends each such step of that argument through a `Statement`.
"""

from __future__ import annotations

import importlib
import operator
from typing import Any, Callable

from kb.expect.operands import library_of
from kb.expect.results import CheckError

_OPERATORS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_OPERATORS |= {">": operator.gt, ">=": operator.ge}


def _sympy() -> Any:
    return importlib.import_module("sympy")


def is_symbolic(value: Any) -> bool:
    """Return whether the value is a sympy object with free symbols."""
    return library_of(value) == "sympy" and bool(getattr(value, "free_symbols", None))


class Statement:
    """A sympy relation, with the terms that were written to build it."""

    def __init__(self, build: Callable[[Statement], Any]) -> None:
        self.terms: list[Any] = []  # each quotient, power and function, even if it cancels
        try:
            self.relation = build(self)
        except TypeError as error:
            advice = "use sympy's own functions, such as Max and exp, and ** for a power"
            raise CheckError(f"the statement cannot be built ({error}): {advice}") from error

    def term(self, value: Any) -> Any:
        """Record the value if it is a sympy expression, and return it."""
        if isinstance(value, _sympy().Expr):
            self.terms.append(value)
        return value

    def quotient(self, numerator: Any, denominator: Any) -> Any:
        """Divide, and record the denominator's reciprocal, so that its zeros are not lost."""
        if isinstance(denominator, _sympy().Expr):
            self.term(1 / denominator)
        return numerator / denominator

    def connective(self, name: str, *parts: Any) -> Any:
        """Apply the sympy connective of this name, such as And or Implies."""
        return getattr(_sympy(), name)(*parts)

    def comparison(self, operators: str, *sides: Any) -> Any:
        """Build a relation without evaluating it. A chain a <= b < c has the operators "<= <"."""
        sympy = _sympy()
        pairs = zip(sides, sides[1:], operators.split())
        links = [sympy.Rel(a, b, sign, evaluate=False) for a, b, sign in pairs]
        return links[0] if len(links) == 1 else sympy.And(*links, evaluate=False)

    def inner_comparison(self, operators: str, *sides: Any) -> Any:
        """Build a comparison within a term, or evaluate it if it has no symbols.

        One without symbols may choose an index or a branch.
        """
        if any(map(is_symbolic, sides)):
            return self.comparison(operators, *sides)
        pairs = zip(sides, sides[1:], operators.split())
        return all(_OPERATORS[sign](a, b) for a, b, sign in pairs)
