"""The first argument of `expect.forall`, as it is written.

sympy simplifies as it builds: x / x becomes 1, x**2 >= 0 becomes True, and == compares forms. So
the runner sends each such step of that argument through a `Statement`.
"""

from __future__ import annotations

import importlib
from typing import Any, Callable


def _sympy() -> Any:
    return importlib.import_module("sympy")


class Statement:
    def __init__(self, build: Callable[[Statement], Any]) -> None:
        self.terms: list[Any] = []  # each quotient, power and function, even if it cancels
        self.relation = build(self)

    def term(self, value: Any) -> Any:
        if isinstance(value, _sympy().Expr):
            self.terms.append(value)
        return value

    def quotient(self, numerator: Any, denominator: Any) -> Any:
        if isinstance(denominator, _sympy().Expr):
            self.term(1 / denominator)
        return numerator / denominator

    def comparison(self, operators: str, *sides: Any) -> Any:
        """A chain such as a <= b < c has the operators "<= <"."""
        sympy = _sympy()
        pairs = zip(sides, sides[1:], operators.split())
        links = [sympy.Rel(a, b, operator, evaluate=False) for a, b, operator in pairs]
        return links[0] if len(links) == 1 else sympy.And(*links, evaluate=False)
