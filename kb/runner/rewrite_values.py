"""Rewriting arithmetic, so that kb sees wrapped integers, floats and means.

Arithmetic on names that are sure to be Python's integers is left alone. Where they may be, it runs
as written behind a test of their types, and only otherwise goes through a function.
"""

from __future__ import annotations

import ast
import copy
from typing import Any

from kb.runner.hooks import call_hook, hook, hook_name, last_name
from kb.runner.names import Names, keeps_integers

# Those that may wrap round, and then the others.
WRAPPING = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Pow: "pow"}
WRAPPING |= {ast.LShift: "lshift", ast.MatMult: "matmul"}
OPERATORS = WRAPPING | {ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod"}


_FLOAT = "a float"  # among names, for an operation that may give one


class ValueRewriter(ast.NodeTransformer):
    """Sends arithmetic through hooks; with `exact`, every value that may be rounded too."""

    def __init__(self, names: Names, exact: bool) -> None:
        self._names, self._exact = names, exact
        self._is_guarded = False

    def visit(self, node: ast.AST) -> Any:
        if type(node).__name__.startswith("Match") and not hasattr(node, "cases"):
            return node  # a pattern may hold only literals and names
        return super().visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        """Rewrite a function. For a compiled one, only add a hook call that announces it."""
        if node.name not in self._names.compiled:
            return self.generic_visit(node)
        notice = call_hook("compiled", node)
        if "random" in map(last_name, ast.walk(node)):
            notice = call_hook("drawn", node, notice)
        return [ast.copy_location(ast.Expr(notice), node), node]

    def _checked(self, node: ast.expr) -> ast.expr:
        """Wrap the node in the hook that notes rounded numbers, if exactness is being watched."""
        return call_hook("exact", node, node) if self._exact else node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return self._checked(node) if isinstance(node.value, (float, complex)) else node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_constant = "." in self._names.imported.get(node.id, "") and type(node.ctx) is ast.Load
        return self._checked(node) if is_constant else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        return self._checked(node) if isinstance(node.ctx, ast.Load) else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """Watch the operands for floats, if exactness is being watched.

        A float may come out of another library's object without any call.
        """
        if not self._exact:
            self.generic_visit(node)
            return node
        node.left = self._operand(node.left)
        node.comparators = [
            self.visit(right) if isinstance(op, (ast.In, ast.NotIn)) else self._operand(right)
            for op, right in zip(node.ops, node.comparators)
        ]
        return node

    def _operand(self, node: ast.expr) -> ast.expr:
        """Rewrite one side of a comparison, so that a float in a name or a subscript is seen."""
        if isinstance(node, (ast.Name, ast.Subscript)) and not self._names.is_integer(node):
            checked = self._checked(self.visit(copy.deepcopy(node)))
            if isinstance(node, ast.Name):
                return ast.copy_location(ast.IfExp(self._guard([node.id]), node, checked), node)
            return checked
        visited: ast.expr = self.visit(node)
        return visited

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_mean = isinstance(node.op, ast.Div) and self._names.is_total(node.left)
        if is_mean:
            return self._checked(
                call_hook("share", node, self.visit(node.left), self.visit(node.right))
            )
        if not self._is_guarded and (unknown := self._unknown_names(node)) is not None:
            if not unknown:
                return node
            self._is_guarded = True
            watched = self.visit(copy.deepcopy(node))
            self._is_guarded = False
            return ast.copy_location(ast.IfExp(self._guard(unknown), node, watched), node)
        is_watched = self._watches(node)
        self.generic_visit(node)
        if is_watched:
            return call_hook(OPERATORS[type(node.op)], node, node.left, node.right)
        return node

    def _watches(self, node: ast.BinOp) -> bool:
        """Return whether this operation must go through a hook."""
        if self._exact:
            return type(node.op) in OPERATORS
        return type(node.op) in WRAPPING and not self._is_float(node)

    def _is_float(self, node: ast.expr) -> bool:
        if isinstance(node, ast.BinOp):
            return (
                type(node.op) is ast.Div or self._is_float(node.left) or self._is_float(node.right)
            )
        return isinstance(node, ast.Constant) and isinstance(node.value, float)

    def _unknown_names(self, node: ast.expr) -> list[str] | None:
        """Return the names whose types decide whether the node needs watching.

        Return None if it is more than arithmetic on names and constants, or may be a mean.
        """
        if isinstance(node, ast.Name):
            return [] if self._names.is_integer(node) else [node.id]
        if isinstance(node, ast.Constant):
            return [_FLOAT] if self._exact and not isinstance(node.value, int) else []
        if isinstance(node, ast.UnaryOp):
            return self._unknown_names(node.operand)
        if not isinstance(node, ast.BinOp):
            return None
        if isinstance(node.op, ast.Div) and self._names.is_total(node.left):
            return None
        left, right = self._unknown_names(node.left), self._unknown_names(node.right)
        if left is None or right is None:
            return None
        names = left + right
        if self._exact and not keeps_integers(node):
            names.append(_FLOAT)
        return list(dict.fromkeys(names))

    def _guard(self, names: list[str]) -> ast.expr:
        """Return the test `type(a) in HARMLESS and type(b) in HARMLESS` for these names."""
        tests: list[ast.expr] = []
        for name in names:
            its_type: ast.expr
            if name == _FLOAT:
                its_type = hook("float")
            else:
                its_type = ast.Call(hook("type"), [ast.Name(name, ast.Load())], [])
            tests.append(ast.Compare(its_type, [ast.In()], [hook("harmless")]))
        return tests[0] if len(tests) == 1 else ast.BoolOp(ast.And(), tests)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """Rewrite `a += b` as `a = IADD(a, b)`, behind a test of types where one will do."""
        target, before = node.target, list[ast.stmt]()
        if not self._watches(ast.BinOp(target, node.op, node.value)):
            node.value = self.visit(node.value)
            return node
        unknown = self._unknown_names(ast.BinOp(target, node.op, node.value))
        if unknown == []:
            return node
        if not isinstance(target, ast.Name):
            target = self._evaluated_once(target, node.value, before)
        current = copy.deepcopy(target)
        current.ctx = ast.Load()
        value = self.visit(copy.deepcopy(node.value))
        result = call_hook("i" + OPERATORS[type(node.op)], node, current, value)
        watched: ast.stmt = ast.copy_location(ast.Assign([target], result), node)
        if unknown:
            watched = ast.If(self._guard(unknown), [node], [watched])
        return [ast.copy_location(statement, node) for statement in (*before, watched)]

    def _evaluated_once(
        self, target: ast.Attribute | ast.Subscript, change: ast.expr, before: list[ast.stmt]
    ) -> ast.Attribute | ast.Subscript:
        """Return a target that can be read and then assigned without repeating side effects.

        Assignments that hold its owner and its key are appended to `before`.
        """

        def kept(name: str, value: ast.expr) -> ast.expr:
            before.append(ast.Assign([ast.Name(hook_name(name), ast.Store())], value))
            return hook(name)

        may_rebind = any(
            isinstance(n, (ast.Call, ast.NamedExpr, ast.Yield)) for n in ast.walk(change)
        )
        if may_rebind or not isinstance(target.value, ast.Name):
            target.value = kept("owner", self.visit(target.value))
        if isinstance(target, ast.Subscript) and (may_rebind or type(target.slice) is not ast.Name):
            key = self.visit(target.slice)
            if isinstance(key, (ast.Slice, ast.Tuple)):
                key = ast.Subscript(hook("index"), key, ast.Load())
            target.slice = kept("key", key)
        return target
