"""Rewriting the first argument of `expect.forall`, so that a `Statement` sees its steps.

Elsewhere, Python answers `x == 0` with False before sympy sees it, and a statement built from that
answer says something else than was meant. So such comparisons are watched.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from kb.runner.hooks import call_hook, hook, hook_name, last_name, owner_name

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_RELATIONS = {"Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">=", "Eq": "==", "Ne": "!="}
_CONNECTIVES = ("And", "Or", "Not", "Implies", "Equivalent")
# Their arguments may have symbols and poles that their result has not.
_OPERATORS = ("diff", "integrate", "limit", "subs", "summation", "doit", "Sum", "Integral")
_WRITTEN = "written"


def rewrite_statements(trees: Sequence[ast.Module], *, is_note: bool) -> None:
    """Rewrite each `expect.forall` in place, and watch the == and != outside it.

    Code with no such call is left alone, unless it is a module that imports sympy.
    """
    nodes = [node for tree in trees for node in ast.walk(tree)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and _is_forall(node)]
    if not calls and (is_note or not any(map(_imports_sympy, nodes))):
        return
    for tree in trees:
        _Equations().visit(tree)
    for call in calls:
        parameters = ast.arguments([], [ast.arg(hook_name(_WRITTEN))], None, [], [], None, [])
        build = ast.Lambda(parameters, _Terms().visit(_relation(call.args[0])))
        call.args[0] = call_hook("statement", call, build)
    for tree in trees:
        ast.fix_missing_locations(tree)


def _imports_sympy(node: ast.AST) -> bool:
    if isinstance(node, ast.ImportFrom):
        return (node.module or "").startswith("sympy")
    return isinstance(node, ast.alias) and node.name.startswith("sympy")


def _is_forall(call: ast.Call) -> bool:
    if not call.args or isinstance(call.args[0], ast.Starred):
        return False
    return owner_name(call.func) == "expect" and last_name(call.func) == "forall"


def _is_equation(node: ast.Compare) -> bool:
    return any(isinstance(operator, (ast.Eq, ast.NotEq)) for operator in node.ops)


def _step(name: str, place: ast.expr, *arguments: ast.expr | str) -> ast.expr:
    """Return a call of the method `name` of the `Statement` that is being built."""
    call = call_hook(name, place, *arguments)
    call.func = ast.Attribute(hook(_WRITTEN), name, ast.Load())
    return call


def _comparison(name: str, node: ast.Compare) -> ast.expr:
    """Return a call of the `Statement` method `name` in place of a comparison that sympy has."""
    if not all(type(operator) in _SIGNS for operator in node.ops):
        return node
    signs = " ".join(_SIGNS[type(operator)] for operator in node.ops)
    return _step(name, node, signs, node.left, *node.comparators)


def _relation(node: ast.expr) -> ast.expr:
    """Rewrite the statement's own comparisons and connectives, but not those within its terms."""
    if isinstance(node, ast.Compare):
        return _comparison("comparison", node)
    if isinstance(node, ast.BoolOp):
        return _step("connective", node, type(node.op).__name__, *map(_relation, node.values))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.Not, ast.Invert)):
        return _step("connective", node, "Not", _relation(node.operand))
    if isinstance(node, ast.Call) and last_name(node.func) in _RELATIONS and len(node.args) == 2:
        return _step("comparison", node, _RELATIONS[last_name(node.func)], *node.args)
    if isinstance(node, ast.Call) and last_name(node.func) in _CONNECTIVES:
        return _step("connective", node, last_name(node.func), *map(_relation, node.args))
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitAnd, ast.BitOr, ast.RShift)):
        node.left, node.right = _relation(node.left), _relation(node.right)
    return node


class _SkipsComprehensionTests(ast.NodeTransformer):
    """A transformer that leaves the conditions of comprehensions alone."""

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        """Rewrite only the iterable.

        In `for a in v for b in v if a != b`, Python's answer is the one that is meant.
        """
        node.iter = self.visit(node.iter)
        return node


class _Terms(_SkipsComprehensionTests):
    """Sends a statement's quotients, powers, calls and inner equations through the `Statement`."""

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        return _comparison("inner_comparison", node) if _is_equation(node) else node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            return _step("quotient", node, node.left, node.right)
        return _step("term", node, node) if isinstance(node.op, ast.Pow) else node

    def visit_Call(self, node: ast.Call) -> Any:
        if last_name(node.func) in _OPERATORS:
            _Equations().generic_visit(node)
        else:
            self.generic_visit(node)
        return node if owner_name(node.func) == hook_name(_WRITTEN) else _step("term", node, node)


class _Equations(_SkipsComprehensionTests):
    """Watches the sides of == and !=, except in assertions, whose comparisons kb judges itself."""

    def visit_Assert(self, node: ast.Assert) -> Any:
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        return node if owner_name(node.func) == "expect" else self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        text = ast.unparse(node)
        self.generic_visit(node)
        if _is_equation(node):
            node.left = call_hook("side", node, node.left, text)
            node.comparators = [call_hook("side", node, each, text) for each in node.comparators]
        return node
