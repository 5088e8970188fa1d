"""Rewriting the comparisons that may select or count counterexamples, for `filters` to see."""

from __future__ import annotations

import ast
import copy
from typing import Any

from kb.runner.hooks import call_hook, hook, last_name
from kb.runner.names import Names
from kb.runner.rewrite_conditions import RELATIONS


class FilterRewriter(ast.NodeTransformer):
    """Sends comparisons through the `filter` hook.

    A test that steers a computation is left alone: it is often in the tightest loop.
    """

    def __init__(self, names: Names, filename: str) -> None:
        self._names, self._filename = names, filename
        self._selects = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node if node.name in self._names.compiled else self.generic_visit(node)

    def visit_While(self, node: ast.While | ast.IfExp | ast.If) -> ast.AST:
        """Rewrite everything in the node except its test."""
        test, node.test = node.test, ast.Constant(None)
        self.generic_visit(node)
        node.test = test
        return node

    visit_IfExp = visit_While  # noqa: N815

    def visit_If(self, node: ast.If) -> ast.AST:
        if node.orelse or not all(map(_only_records, node.body)):
            return self.visit_While(node)
        return self.generic_visit(node)

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.iter = self.visit(node.iter)
        outer, self._selects = self._selects, True
        node.ifs = [self.visit(test) for test in node.ifs]
        self._selects = outer
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        """Watch a comparison that may be of floats. Names that hold integers skip the hook."""
        self.generic_visit(node)
        relation, sides = RELATIONS.get(type(node.ops[0]), "is"), [node.left, *node.comparators]
        has_text = any(isinstance(s, ast.Constant) and isinstance(s.value, str) for s in sides)
        unknown = [side for side in sides if not self._names.is_integer(side)]
        if len(sides) > 2 or relation.startswith("is") or has_text or not unknown:
            return node
        key = f"{self._filename}:{node.lineno}:{node.col_offset}"
        watched = call_hook("filter", node, relation, key, self._selects, *copy.deepcopy(sides))
        if not all(isinstance(side, ast.Name) for side in unknown):
            return watched
        types = [ast.Call(hook("type"), [side], []) for side in copy.deepcopy(unknown)]
        are_integers = ast.Compare(hook("int"), [ast.Is() for _ in types], list(types))
        return ast.copy_location(ast.IfExp(are_integers, node, watched), node)


def _only_records(statement: ast.stmt) -> bool:
    """Return whether the statement only records a finding, and does not compute.

    Examples are `bad.append(x)`, `count += 1`, `found = True`, `return False` and an assert.
    """
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return last_name(statement.value.func) != "extend"
    if isinstance(statement, (ast.Assign, ast.AugAssign, ast.Return)):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, (ast.Assert, ast.If, ast.Raise, ast.Break))
