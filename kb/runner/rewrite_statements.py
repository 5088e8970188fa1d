"""Rewriting the first argument of `expect.forall`, so that a `Statement` sees its steps."""

from __future__ import annotations

import ast
from typing import Any

from kb.runner.hooks import call_hook, hook, hook_name, last_name, owner_name

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_RELATIONS = {"Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">=", "Eq": "==", "Ne": "!="}
_CONNECTIVES = ("And", "Or", "Not", "Implies")
# Their arguments may have symbols and poles that their result has not.
_OPERATORS = ("diff", "integrate", "limit", "subs", "summation", "doit")
_WRITTEN = "written"


def rewrite_statements(tree: ast.Module) -> None:
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Call) and _is_forall(node):
            parameters = ast.arguments([], [ast.arg(hook_name(_WRITTEN))], None, [], [], None, [])
            build = ast.Lambda(parameters, _relation(_Terms().visit(node.args[0])))
            node.args[0] = call_hook("statement", node, build)
    ast.fix_missing_locations(tree)


def _is_forall(call: ast.Call) -> bool:
    if not call.args or isinstance(call.args[0], ast.Starred):
        return False
    return owner_name(call.func) == "expect" and last_name(call.func) == "forall"


def _step(name: str, place: ast.expr, *arguments: ast.expr) -> ast.expr:
    method = ast.Attribute(hook(_WRITTEN), name, ast.Load())
    return ast.copy_location(ast.Call(method, list(arguments), []), place)


def _relation(node: ast.expr) -> ast.expr:
    """Only the statement's own comparisons are changed, and not one within a term."""
    if isinstance(node, ast.Compare) and all(type(op) in _SIGNS for op in node.ops):
        signs = ast.Constant(" ".join(_SIGNS[type(op)] for op in node.ops))
        return _step("comparison", node, signs, node.left, *node.comparators)
    if isinstance(node, ast.Call) and last_name(node.func) in _RELATIONS and len(node.args) == 2:
        return _step("comparison", node, ast.Constant(_RELATIONS[last_name(node.func)]), *node.args)
    if isinstance(node, ast.Call) and last_name(node.func) in _CONNECTIVES:
        node.args = list(map(_relation, node.args))
    elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitAnd, ast.BitOr, ast.RShift)):
        node.left, node.right = _relation(node.left), _relation(node.right)
    return node


class _Terms(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            return _step("quotient", node, node.left, node.right)
        return _step("term", node, node) if isinstance(node.op, ast.Pow) else node

    def visit_Call(self, node: ast.Call) -> Any:
        if last_name(node.func) not in _OPERATORS:
            self.generic_visit(node)
        is_relation = last_name(node.func) in (*_RELATIONS, *_CONNECTIVES)
        return node if is_relation else _step("term", node, node)
