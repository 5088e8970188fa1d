"""Compiling a check's code with the calls that watch it. Line numbers stay the note's."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Sequence
from types import CodeType

from kb.runner.hooks import last_name
from kb.runner.names import Names
from kb.runner.rewrite_calls import CallRewriter
from kb.runner.rewrite_conditions import rewrite_conditions
from kb.runner.rewrite_filters import FilterRewriter
from kb.runner.rewrite_statements import rewrite_statements


def parse_blocks(blocks: Sequence[tuple[int, str]], filename: str) -> list[ast.Module]:
    """Parse each block, padded with blank lines so that its line numbers are the note's."""
    return [ast.parse("\n" * line + code, filename) for line, code in blocks]


def register_source(blocks: Sequence[tuple[int, str]], filename: str) -> None:
    """Put the blocks in linecache, for inspect.getsource and the warnings that Python prints."""
    lines: list[str] = []
    for line, code in sorted(blocks):
        lines += ["\n"] * (line - len(lines)) + [f"{text}\n" for text in code.split("\n")]
    linecache.cache[filename] = 0, None, lines, filename


def compile_trees(
    trees: Sequence[ast.Module], filename: str, *, is_note: bool, exact: bool
) -> list[CodeType]:
    """Rewrite and compile trees that share one scope.

    With `exact`, every value that they compute is watched.
    """
    names = Names(trees)
    rewrite_statements(trees, is_note=is_note)
    if is_note:
        rewrite_conditions(trees, names)
    trees = [FilterRewriter(names, filename).visit(tree) for tree in trees]
    rewritten = [ast.fix_missing_locations(CallRewriter(names, exact).visit(t)) for t in trees]
    return [compile(tree, filename, "exec", dont_inherit=True, optimize=0) for tree in rewritten]


def strings_and_names(trees: Sequence[ast.Module]) -> tuple[set[str], set[str]]:
    """Return the string literals in the trees, and the names and attributes that they use."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    strings = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    return strings, set(map(last_name, nodes))
