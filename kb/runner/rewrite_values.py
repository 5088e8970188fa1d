"""Rewriting arithmetic and calls, so that kb sees wrapped integers, floats, means and file names.

Arithmetic on names that are sure to be Python's integers is left alone. Where they may be, it runs
as written behind a test of their types, and only otherwise goes through a function.
"""

from __future__ import annotations

import ast
import copy
import re
from typing import Any

from kb.runner.hooks import PREFIX, call_hook, hook, hook_name, last_name, owner_name
from kb.runner.names import Names, keeps_integers

# Those that may wrap round, and then the others.
WRAPPING = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Pow: "pow"}
WRAPPING |= {ast.LShift: "lshift", ast.MatMult: "matmul"}
OPERATORS = WRAPPING | {ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod"}


_FLOAT = "a float"  # among names, for an operation that may give one


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ACCUMULATING = _words(
    """sum nansum cumsum cumulative_sum prod nanprod cumprod cumulative_prod power pow square add
    subtract multiply mul sub left_shift dot vdot matmul inner outer kron cross tensordot einsum
    trace matrix_power multi_dot convolve correlate polyval polymul vander diff reduce accumulate
    reduceat lcm"""
)
_AVERAGING = _words(
    """mean nanmean average fmean median nanmedian var nanvar std nanstd variance pvariance stdev
    pstdev sem quantile percentile corr corrcoef correlation cov covariance pearsonr spearmanr skew
    kurtosis linregress polyfit ttest_1samp ttest_ind ttest_rel kstest ks_2samp chisquare histogram
    value_counts lstsq curve_fit"""
)
_TAKING_A_SEED = _words("RandomState PCG64 PCG64DXSM MT19937 Philox SFC64 SeedSequence")
_DRAWING = _words(
    """SystemRandom getrandom urandom uuid4 randbelow randbits token_bytes token_hex manual_seed
    PRNGKey randn randperm rvs randprime randMatrix random_poly"""
)
_ROUNDING_WITHIN = re.compile(
    r"\b(?:isclose|allclose|assert_allclose|matrix_rank|nsimplify)$"
    r"|^scipy\.(?:integrate|interpolate|linalg|optimize|signal|spatial|stats)\."
)
_WRITING = re.compile(r"to_|save|write|dump|export")
_READING = re.compile(r"read|load|open|scan|dataset|^from_|^run$|^check_|^popen$", re.IGNORECASE)
_TAKING_NO_FILE = _words("append extend insert count index startswith endswith split strip format")
# What these return is exact if what they are given is.
_KEEPING_EXACT = _words(
    """abs all any bin bool dict divmod enumerate frozenset int isinstance len list max min print
    range reversed set sorted str sum super tuple zip"""
)


class ValueRewriter(ast.NodeTransformer):
    def __init__(self, names: Names, exact: bool) -> None:
        self._names, self._exact = names, exact
        self._is_guarded = False

    def visit(self, node: ast.AST) -> Any:
        if type(node).__name__.startswith("Match") and not hasattr(node, "cases"):
            return node  # a pattern may hold only literals and names
        return super().visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        if node.name not in self._names.compiled:
            return self.generic_visit(node)
        notice = call_hook("compiled", node)
        if "random" in map(last_name, ast.walk(node)):
            notice = call_hook("drawn", node, notice)
        return [ast.copy_location(ast.Expr(notice), node), node]

    def _checked(self, node: ast.expr) -> ast.expr:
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
        """A float may come out of another library's object without any call."""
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
        """The names whose types decide if it needs watching; None if it is not so simple."""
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
        may_round = self._exact and not keeps_integers(node)
        return list(dict.fromkeys(left + right + [_FLOAT] * may_round))

    def _guard(self, names: list[str]) -> ast.expr:
        """`type(a) in HARMLESS and type(b) in HARMLESS`."""
        types = [
            hook("float")
            if name == _FLOAT
            else ast.Call(hook("type"), [ast.Name(name, ast.Load())], [])
            for name in names
        ]
        tests: list[ast.expr] = [
            ast.Compare(each, [ast.In()], [hook("harmless")]) for each in types
        ]
        return tests[0] if len(tests) == 1 else ast.BoolOp(ast.And(), tests)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        target, before = node.target, list[ast.stmt]()
        if not self._watches(ast.BinOp(target, node.op, node.value)):
            node.value = self.visit(node.value)
            return node
        unknown = self._unknown_names(ast.BinOp(target, node.op, node.value))
        if unknown == []:
            return node
        if not isinstance(target, ast.Name):
            target = self._evaluated_once(target, before)
        current = copy.deepcopy(target)
        current.ctx = ast.Load()
        value = self.visit(copy.deepcopy(node.value))
        result = call_hook("i" + OPERATORS[type(node.op)], node, current, value)
        watched: ast.stmt = ast.copy_location(ast.Assign([target], result), node)
        if unknown:
            watched = ast.If(self._guard(unknown), [node], [watched])
        return [ast.copy_location(statement, node) for statement in (*before, watched)]

    def _evaluated_once(
        self, target: ast.Attribute | ast.Subscript, before: list[ast.stmt]
    ) -> ast.Attribute | ast.Subscript:
        def kept(name: str, value: ast.expr) -> ast.expr:
            before.append(ast.Assign([ast.Name(hook_name(name), ast.Store())], value))
            return hook(name)

        if not isinstance(target.value, ast.Name):
            target.value = kept("owner", self.visit(target.value))
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Name):
            target.slice = kept(
                "key", ast.Subscript(hook("index"), self.visit(target.slice), ast.Load())
            )
        return target

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, dotted = node.func, self._names.dotted(node.func)
        name, owner = dotted.rpartition(".")[2], owner_name(function)
        is_builtin = self._names.is_unbound(function)
        is_own = (
            self._names.is_own_function(function) or name.startswith(PREFIX) or owner == "expect"
        )
        is_fed_functions = name in ("map", "filter", "reduce", "starmap", "vectorize")
        self._visit_arguments(node, is_fed_functions)
        if isinstance(function, ast.Attribute):
            function.value = self.visit(function.value)
        elif not isinstance(function, ast.Name):
            node.func = self.visit(function)
        if is_own:
            return node
        is_numeric = name in _ACCUMULATING | _AVERAGING or dotted.startswith(("math.", "rng."))
        if is_fed_functions or not (is_builtin or is_numeric or name in _TAKING_NO_FILE):
            self._watch_file_names(node, name)
        self._watch_seeds(node, name)
        result = self._watch_result(node, name, dotted, is_builtin)
        return result if is_builtin and name in _KEEPING_EXACT else self._checked(result)

    def _visit_arguments(self, node: ast.Call, is_fed_functions: bool) -> None:
        node.args = [self.visit(argument) for argument in node.args]
        if is_fed_functions and node.args and isinstance(node.args[0], ast.Name):
            node.args[0] = self._checked(node.args[0])  # as in map(float, words)
        for keyword in node.keywords:
            keyword.value = self.visit(keyword.value)

    def _watch_file_names(self, node: ast.Call, name: str) -> None:
        role = _role_of_arguments(node, name)
        if role == "tested" and isinstance(node.func, ast.Attribute) and not node.args:
            node.func.value = call_hook(role, node, node.func.value)

        def watched(argument: ast.expr) -> ast.expr:
            if isinstance(argument, ast.Starred):
                return ast.Starred(watched(argument.value), ast.Load())
            if isinstance(argument, ast.GeneratorExp):
                argument.elt = watched(argument.elt)
                return argument
            if self._names.is_integer(argument):
                return argument
            return call_hook(role, argument, argument)

        node.args = list(map(watched, node.args))
        for keyword in node.keywords:
            if keyword.arg != "random_state":
                keyword.value = watched(keyword.value)

    def _watch_seeds(self, node: ast.Call, name: str) -> None:
        if name in _TAKING_A_SEED and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = call_hook("seed", node, node.args[0])
        for keyword in node.keywords:
            is_generators = name in _TAKING_A_SEED and keyword.arg in ("seed", "entropy")
            if is_generators or keyword.arg == "random_state":
                keyword.value = call_hook("seed", node, keyword.value)

    def _watch_result(self, node: ast.Call, name: str, dotted: str, is_builtin: bool) -> ast.expr:
        if (is_builtin and name == "sum") or dotted in ("math.prod", "functools.reduce"):
            return call_hook("total", node, node)
        if name in _ACCUMULATING:
            node.func = call_hook("accumulating", node, node.func)
        elif name in _AVERAGING:
            node.func = call_hook("averaging", node, node.func)
        if name == "check":
            return call_hook("answer", node, node)
        if name in _DRAWING or dotted.startswith(("secrets.", "torch.rand", "jax.random.")):
            return call_hook("drawn", node, node)
        if self._exact and _ROUNDING_WITHIN.search(dotted):
            return call_hook("rounded", node, node)
        return node


def _role_of_arguments(node: ast.Call, name: str) -> str:
    """The hook of `inputs` that they go through."""
    arguments = [*node.args[1:2], *(each.value for each in node.keywords if each.arg == "mode")]
    modes = [each.value for each in arguments if isinstance(each, ast.Constant)]
    if _WRITING.match(name) or any(mode in ("w", "wb", "w-", "w+", "x") for mode in modes):
        return "output"
    if name in ("exists", "isfile", "is_file"):
        return "tested"
    return "source" if _READING.search(name) else "name"
