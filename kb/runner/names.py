"""What can be told about a piece of code's names without running it.

A name is judged by all its bindings, in any scope. What is known here need not be watched.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Sequence

from kb.runner.hooks import last_name

_COMPILERS = {"jit", "njit", "guvectorize", "cfunc", "stencil", "script"}
_GIVING_INTEGERS = {f"math.{name}" for name in ("comb", "factorial", "gcd", "isqrt", "lcm", "perm")}
_TOTALS = {"sum", "nansum", "fsum", "cumsum", "dot", "einsum", "len", "count", "count_nonzero"}
_TOTALS |= {"bincount", "histogram", "unique", "Counter", "binomial", "multinomial", "poisson"}


class Names:
    """What a set of syntax trees binds each name to."""

    def __init__(self, trees: Sequence[ast.Module]) -> None:
        self.imported: dict[str, str] = {}  # each name, and the dotted name that it stands for
        self.totals: set[str] = set()  # bound to a sum or a count
        self.compiled: set[str] = set()  # functions for numba and the like, which cannot be watched
        self._bindings: dict[str, list[ast.AST]] = defaultdict(list)
        self._sources: dict[ast.AST, ast.AST] = {}
        nodes = [node for tree in trees for node in ast.walk(tree)]
        for node in nodes:
            self._read(node)
        self._find_compiled(nodes)
        self._integers = set(self._bindings)
        while others := {name for name in self._integers if not self._is_bound_to_integers(name)}:
            self._integers -= others

    def _read(self, node: ast.AST) -> None:
        """Record what one node binds. This relies on meeting a statement before its targets."""
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                self._bindings[node.id].append(self._sources.get(node, node))
        elif isinstance(node, ast.Assign):
            self._sources.update(dict.fromkeys(node.targets, node.value))
            if self.is_total(node.value):
                self._add_totals(*node.targets)
        elif isinstance(node, ast.AugAssign):
            self._sources[node.target] = ast.BinOp(node.target, node.op, node.value)
            if isinstance(node.op, ast.Add):
                self._add_totals(node.target)
        elif isinstance(node, (ast.For, ast.comprehension)):
            self._sources[node.target] = node
            if self.is_total(node.iter):
                self._add_totals(node.target)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                self.imported[name] = module + (alias.name if alias.asname else name)
                self._bindings[name].append(node)
        elif not isinstance(node, (ast.alias, ast.keyword)):
            bound = getattr(node, "name", None) or getattr(node, "arg", None)
            if isinstance(bound, str):
                self._bindings[bound].append(node)

    def _add_totals(self, *targets: ast.expr) -> None:
        for target in targets:
            if isinstance(target, ast.Tuple):
                self._add_totals(*target.elts)
            else:
                self.totals.add(last_name(getattr(target, "value", target)))

    def _find_compiled(self, nodes: list[ast.AST]) -> None:
        """Record the functions that are decorated with, or passed to, a compiler such as numba."""
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                if any(map(self._is_compiler, node.decorator_list)):
                    self.compiled.add(node.name)
            elif isinstance(node, ast.Call) and node.args and self._is_compiler(node.func):
                self.compiled.add(last_name(node.args[0]))

    def _is_compiler(self, node: ast.expr) -> bool:
        name = self.dotted(node.func if isinstance(node, ast.Call) else node)
        return name.startswith("numba.") or name.rpartition(".")[2] in _COMPILERS

    def dotted(self, node: ast.AST) -> str:
        """Return the full dotted name: `numpy.prod` for `p` after `from numpy import prod as p`."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        return self.imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def is_unbound(self, node: ast.AST) -> bool:
        """Return whether this is a name that the code never binds: a builtin, or one of kb's."""
        is_name = isinstance(node, ast.Name)
        return is_name and last_name(node) not in self._bindings and "*" not in self._bindings

    def is_own_function(self, node: ast.AST) -> bool:
        """Return whether this is a name that the code binds only with `def`."""
        bindings = self._bindings.get(node.id) if isinstance(node, ast.Name) else None
        if not bindings:
            return False
        return all(isinstance(binding, ast.FunctionDef) for binding in bindings)

    def is_total(self, node: ast.AST) -> bool:
        """Return whether the expression looks like a sum or a count, or is made from one."""
        if isinstance(node, ast.BinOp):
            is_product = isinstance(node.op, ast.MatMult)
            return is_product or self.is_total(node.left) or self.is_total(node.right)
        if isinstance(node, ast.Call):
            is_copy = last_name(node.func) in ("array", "list") and any(
                map(self.is_total, node.args)
            )
            return is_copy or last_name(node.func) in _TOTALS or self.is_total(node.func)
        if isinstance(node, (ast.Subscript, ast.Attribute)):
            return self.is_total(node.value)
        return isinstance(node, ast.Name) and node.id in self.totals

    def is_integer(self, node: ast.AST) -> bool:
        """Return whether the node is sure to give one of Python's own integers."""
        if isinstance(node, ast.Constant):
            return isinstance(node.value, int)
        if isinstance(node, ast.Name):
            return node.id in self._integers
        if isinstance(node, ast.UnaryOp):
            return self.is_integer(node.operand)
        if isinstance(node, ast.BinOp):
            return (
                keeps_integers(node) and self.is_integer(node.left) and self.is_integer(node.right)
            )
        if isinstance(node, ast.IfExp):
            return self.is_integer(node.body) and self.is_integer(node.orelse)
        if isinstance(node, (ast.For, ast.comprehension)):
            return self._calls_builtin(node.iter, "range")
        if isinstance(node, ast.Call) and self.dotted(node.func) in _GIVING_INTEGERS:
            return True
        return self._calls_builtin(node, "len", "int")

    def _calls_builtin(self, node: ast.AST, *names: str) -> bool:
        if not isinstance(node, ast.Call):
            return False
        return last_name(node.func) in names and self.is_unbound(node.func)

    def _is_bound_to_integers(self, name: str) -> bool:
        return all(
            not (isinstance(source, ast.Name) and not isinstance(source.ctx, ast.Load))
            and self.is_integer(source)
            for source in self._bindings[name]
        )


def keeps_integers(node: ast.BinOp) -> bool:
    """Return whether the operation is sure to give an integer when its operands are integers.

    A power may not: 2 ** n is a float if n is negative.
    """
    if isinstance(node.op, ast.Pow):
        return isinstance(node.right, ast.Constant) and isinstance(node.right.value, int)
    return not isinstance(node.op, ast.Div)
