"""Compiling a block so that `assert` is counted and comparisons can be seen."""

import ast
import contextlib
from collections.abc import Iterator
from types import CodeType

from kb.parse.records import Block

ASSERT, OPERAND, ANY_OPERAND = "__kb_assert__", "__kb_operand__", "__kb_any_operand__"

# Sources of randomness that cannot be watched as the check runs, and comparisons with a tolerance.
_RANDOM_NAMES = {
    "Generator",
    "RandomState",
    "SystemRandom",
    "getrandom",
    "secrets",
    "urandom",
    "uuid4",
}
_INEXACT_NAMES = {"allclose", "isclose", "assert_allclose"}


def compile_block(block: Block, path: str, *, watch_all: bool) -> CodeType:
    """Line numbers are the note's. `watch_all` also watches comparisons outside assertions."""
    tree = ast.parse("\n" * block.line + block.code, path)
    tree = ast.fix_missing_locations(_Rewriter(watch_all).visit(tree))
    return compile(tree, path, "exec", dont_inherit=True, optimize=0)


def names_randomness(sources: list[str]) -> bool:
    return not _RANDOM_NAMES.isdisjoint(_names(sources))


def names_tolerance(sources: list[str]) -> bool:
    return not _INEXACT_NAMES.isdisjoint(_names(sources))


def has_float_literal(sources: list[str]) -> bool:
    """For imported modules, whose comparisons are not watched."""
    return any(
        isinstance(node, ast.Constant) and isinstance(node.value, float) for node in _nodes(sources)
    )


def _names(sources: list[str]) -> set[str]:
    return {getattr(node, key, "") for node in _nodes(sources) for key in ("id", "attr", "name")}


def _nodes(sources: list[str]) -> Iterator[ast.AST]:
    for source in sources:
        with contextlib.suppress(SyntaxError):  # a .py file that was read, and not imported
            yield from ast.walk(ast.parse(source.removeprefix("\ufeff")))


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.copy_location(
        ast.Call(ast.Name(name, ast.Load()), list(arguments), []), arguments[0]
    )


def _kept(name: str, value: ast.expr) -> tuple[ast.expr, ast.expr]:
    """An expression that stores `value`, and one that reads it back."""
    return ast.NamedExpr(ast.Name(name, ast.Store()), value), ast.Name(name, ast.Load())


class _Rewriter(ast.NodeTransformer):
    def __init__(self, watch_all: bool) -> None:
        self._watcher = ANY_OPERAND if watch_all else None

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        """`assert a < b, why` becomes, in effect:

        if failure := ASSERT((left := a) < (right := b), "a < b", (left, right)):
            raise failure(why)
        """
        if isinstance(node.test, ast.Tuple):
            raise SyntaxError(
                "an assert of a tuple is always true: drop its parentheses",
                (None, node.lineno, 1, ""),
            )
        source = ast.Constant(ast.unparse(node.test))
        test = self._asserted(node.test)
        sides: list[ast.expr] = [ast.Constant(None), ast.Constant(None)]
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            test.left, sides[0] = _kept("__kb_left__", test.left)
            test.comparators[0], sides[1] = _kept("__kb_right__", test.comparators[0])
        failed, failure = _kept(
            "__kb_failure__", _call(ASSERT, test, source, ast.Tuple(sides, ast.Load()))
        )
        raising = ast.copy_location(ast.Raise(ast.Call(failure, [node.msg or source], [])), node)
        return ast.copy_location(ast.If(failed, [raising], []), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if node.args and isinstance(node.func, ast.Attribute) and node.func.attr == "true":
            node.args[0] = self._asserted(node.args[0])
            return node
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if watcher := self._watcher:
            node.left = _call(watcher, node.left)
            node.comparators = [_call(watcher, operand) for operand in node.comparators]
        return node

    def _asserted(self, condition: ast.expr) -> ast.expr:
        outer, self._watcher = self._watcher, OPERAND
        rewritten: ast.expr = self.visit(condition)
        self._watcher = outer
        return rewritten
