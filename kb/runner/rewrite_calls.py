"""Rewriting calls, so that kb sees their file names, seeds and results. It knows them by name."""

from __future__ import annotations

import ast
import re

from kb.runner.hooks import PREFIX, call_hook, owner_name
from kb.runner.rewrite_values import ValueRewriter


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
    value_counts lstsq curve_fit fit"""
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
_TAKING_NO_FILE = _words(
    "append extend insert count index startswith endswith split strip format"
    " write writelines writerow writerows write_text"
)
# What these return is exact if what they are given is.
_KEEPING_EXACT = _words(
    """abs all any bin bool dict divmod enumerate frozenset int isinstance len list max min print
    range reversed set sorted str sum super tuple zip"""
)


class CallRewriter(ValueRewriter):
    """Rewrites calls, as well as the arithmetic that `ValueRewriter` handles."""

    def visit_Call(self, node: ast.Call) -> ast.expr:  # noqa: N802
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
        """Send each argument that may name a file through a hook of `inputs`."""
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
        """Send each argument that is a seed through the hook that varies it in a rerun."""
        if name in _TAKING_A_SEED and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = call_hook("seed", node, node.args[0])
        for keyword in node.keywords:
            is_generators = name in _TAKING_A_SEED and keyword.arg in ("seed", "entropy")
            if is_generators or keyword.arg == "random_state":
                keyword.value = call_hook("seed", node, keyword.value)

    def _watch_result(self, node: ast.Call, name: str, dotted: str, is_builtin: bool) -> ast.expr:
        """Add the hook for a call that sums, averages, solves, draws or rounds."""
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
    """Return the name of the hook of `inputs` that this call's arguments go through."""
    arguments = [*node.args[1:2], *(each.value for each in node.keywords if each.arg == "mode")]
    modes = [each.value for each in arguments if isinstance(each, ast.Constant)]
    if _WRITING.match(name) or any(mode in ("w", "wb", "w-", "w+", "x") for mode in modes):
        return "output"
    if name in ("exists", "isfile", "is_file"):
        return "tested"
    return "source" if _READING.search(name) else "name"
