"""Rewriting `assert` and `expect.true`, so that kb sees how each condition came to its value."""

from __future__ import annotations

import ast
import copy
from collections.abc import Sequence
from typing import NamedTuple

from kb.runner.hooks import call_hook, hook_name, last_name, owner_name
from kb.runner.names import Names

RELATIONS = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Is: "is_",
    ast.IsNot: "is_not",
}


class _Role(NamedTuple):
    """How a part of a condition bears on the whole."""

    wanted: bool = True  # the value that helps the whole to be true
    decisive: bool = True  # the other value makes the whole false
    counts_items: bool = True

    def under(self, *, needs_all: bool) -> _Role:
        """Return the role of this part's operands: of an `and` if `needs_all`, else an `or`."""
        return self._replace(decisive=self.decisive and needs_all == self.wanted)


def rewrite_conditions(trees: Sequence[ast.Module], names: Names) -> None:
    """Rewrite the assertions in place, and the assignments and functions that they name.

    A condition may be worked out beforehand, as in `ok = a <= b` or `return a <= b`.
    """
    rewriter = _Rewriter(names)
    for tree in trees:
        rewriter.visit(tree)
    named = {name: roles.pop() for name, roles in rewriter.named.items() if len(roles) == 1}
    if not named:
        return
    nodes = [node for tree in trees for node in ast.walk(tree)]
    for node in nodes:
        if isinstance(node, ast.Assign) and (role := named.get(last_name(node.targets[0]))):
            node.value = rewriter.condition(node.value, role)
        elif isinstance(node, ast.FunctionDef) and node.name in named.keys() - names.compiled:
            # A helper may well find nothing to test, as when 2 has no divisor to try.
            role = named[node.name]._replace(counts_items=False)
            for inner in ast.walk(node):
                if isinstance(inner, ast.Return) and inner.value:
                    inner.value = rewriter.condition(inner.value, role)


def _is_always_true(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int) and bool(node.value)


class _Rewriter(ast.NodeTransformer):
    """Rewrites assertions, and gathers in `named` the names that their conditions use."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self.named: dict[str, set[_Role]] = {}

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node if node.name in self._names.compiled else self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        """Rewrite `assert a < b, why` to what is, in effect:

        if failure := ASSERT(COMPARE(a, b), "a < b"):
            raise failure(why)
        """
        if isinstance(node.test, ast.Tuple):
            message = "an assert of a tuple is always true: drop its parentheses"
            raise SyntaxError(message, (None, node.lineno, 1, ""))
        if _is_always_true(node.test):
            return ast.copy_location(ast.Pass(), node)
        source = ast.Constant(ast.unparse(node.test))
        judged = call_hook("assert", node, *self._whole(node.test), source)
        failed = ast.NamedExpr(ast.Name(hook_name("failure"), ast.Store()), judged)
        raising = ast.copy_location(ast.Raise(call_hook("failure", node, node.msg or source)), node)
        return ast.copy_location(ast.If(failed, [raising], []), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_true = (owner_name(node.func), last_name(node.func)) == ("expect", "true")
        if not is_true or not node.args or isinstance(node.args[0], ast.Starred):
            return node
        if _is_always_true(node.args[0]):
            return ast.copy_location(ast.Constant(None), node)
        call = call_hook("true", node, *self._whole(node.args[0]), *node.args[1:])
        call.keywords = node.keywords
        return call

    def _whole(self, test: ast.expr) -> tuple[ast.expr, bool]:
        """Return the rewritten condition, and whether it is one comparison with sides to show."""
        if isinstance(test, ast.Constant) and test.value == 0:
            return ast.Constant(False), False  # `assert 0` is an old way to write `assert False`
        has_sides = isinstance(test, ast.Compare) and len(test.ops) == 1
        return self.condition(test, _Role()), has_sides

    def condition(self, node: ast.expr, role: _Role) -> ast.expr:
        """Rewrite a part of a condition, so that its comparisons go through hooks."""
        if isinstance(node, ast.Compare):
            return self._comparison(node, role)
        if isinstance(node, ast.Call):
            return self._call(node, role)
        if isinstance(node, ast.Name):
            self.named.setdefault(node.id, set()).add(role)
        elif isinstance(node, ast.BoolOp):
            inner = role.under(needs_all=isinstance(node.op, ast.And))
            node.values = [self._definite(value, inner) for value in node.values]
        elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitAnd, ast.BitOr)):
            inner = role.under(needs_all=isinstance(node.op, ast.BitAnd))
            node.left, node.right = (self.condition(s, inner) for s in (node.left, node.right))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.Not, ast.Invert)):
            rewrite = self._definite if isinstance(node.op, ast.Not) else self.condition
            node.operand = rewrite(node.operand, role._replace(wanted=not role.wanted))
        elif isinstance(node, (ast.GeneratorExp, ast.ListComp)):
            node.elt = self.condition(node.elt, role)
        return node

    def _definite(self, node: ast.expr, role: _Role) -> ast.expr:
        """Rewrite an operand of `and`, `or`, `not` or bool(), and check that its truth is plain.

        A helper's operands are not checked: it may return `x or default`, which is not a condition.
        """
        rewritten = self.condition(node, role)
        if isinstance(node, ast.Compare) or not role.counts_items:
            return rewritten
        return call_hook("definite", node, rewritten)

    def _comparison(self, node: ast.Compare, role: _Role) -> ast.expr:
        if len(node.ops) == 1 and isinstance(node.ops[0], (ast.In, ast.NotIn)):
            if not role.counts_items:
                return node
            is_in = isinstance(node.ops[0], ast.In)
            return call_hook("contains", node, is_in, node.left, node.comparators[0])
        if not all(type(op) in RELATIONS for op in node.ops):
            return node
        relations = [RELATIONS[type(op)] for op in node.ops]
        operands = [node.left, *node.comparators]
        if len(relations) == 1:
            return call_hook("compare", node, relations[0], role.wanted, role.decisive, *operands)
        inner = role.under(needs_all=True)
        return call_hook(
            "compare_chain", node, " ".join(relations), inner.wanted, inner.decisive, *operands
        )

    def _call(self, node: ast.Call, role: _Role) -> ast.expr:
        """Rewrite a call of bool(), all(), any() or a numpy test. Note any other's name."""
        name, function = last_name(node.func), node.func
        has_argument = bool(node.args) and not isinstance(node.args[0], ast.Starred)
        if name == "bool" and has_argument:
            node.args[0] = self._definite(node.args[0], role)
        elif self._is_numpys_test(node):
            return call_hook("numpy_test", node, function, role.wanted, role.decisive, *node.args)
        elif name not in ("all", "any") or self._names.is_own_function(function):
            if isinstance(function, ast.Name):
                self.named.setdefault(name, set()).add(role)
        elif isinstance(function, ast.Attribute) and owner_name(function) not in ("np", "numpy"):
            if not has_argument or isinstance(node.args[0], (ast.Constant, ast.UnaryOp)):
                function.value = self._items(function.value, name, role, None)
        elif has_argument:
            node.args[0] = self._items(node.args[0], name, role, copy.deepcopy(function))
        return node

    def _is_numpys_test(self, node: ast.Call) -> bool:
        """Return whether this calls array_equal, allclose or isclose with its defaults."""
        owner, _, name = self._names.dotted(node.func).rpartition(".")
        is_test = owner in ("np", "numpy") and name in ("array_equal", "allclose", "isclose")
        return is_test and len(node.args) == 2 and not node.keywords

    def _items(
        self, node: ast.expr, quantifier: str, role: _Role, function: ast.expr | None
    ) -> ast.expr:
        """Rewrite what an all() or any() ranges over, so that an empty one is noticed."""
        items = self.condition(node, role.under(needs_all=quantifier == "all"))
        if not role.counts_items:
            return items
        return call_hook("items", node, items, f"{node.lineno}:{node.col_offset}", function)
