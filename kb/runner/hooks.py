"""The names under which rewritten code finds the functions that watch it."""

from __future__ import annotations

import ast

PREFIX = "__kb_"


def hook_name(name: str) -> str:
    return f"{PREFIX}{name}__"


def hook(name: str) -> ast.Name:
    """Return the expression that reads the hook of this name."""
    return ast.Name(hook_name(name), ast.Load())


def call_hook(name: str, place: ast.AST, *arguments: ast.expr | str | bool | None) -> ast.Call:
    """Return a call of a hook, located at `place`. Plain arguments become constants."""
    nodes = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.copy_location(ast.Call(hook(name), nodes, []), place)


def last_name(node: ast.AST) -> str:
    """Return `sum` for both `sum` and `np.sum`, and "" for any other kind of node."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def owner_name(node: ast.AST) -> str:
    """Return `np` for `np.sum`, and "" for a node that is not an attribute."""
    return last_name(node.value) if isinstance(node, ast.Attribute) else ""
