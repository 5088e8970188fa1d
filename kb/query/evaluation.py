"""An expression's value for one note, by simpleeval."""

import ast
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import simpleeval

from kb.query import attributes, values
from kb.query.attributes import UnresolvedError
from kb.query.expressions import AS_LIST, CONSTANTS, DATE_PARTS, NOTE_METHODS, TEXT_METHODS
from kb.query.values import EvaluationError, as_list
from kb.vault import Note, Vault

MOST_STEPS = 500_000
simpleeval.MAX_COMPREHENSION_LENGTH = MOST_STEPS  # a hub has more backlinks than its default allows


def evaluate(tree: ast.expr, note: Note, vault: Vault) -> Any:
    """Return an expression's value for a note. Raise EvaluationError if it has none.

    `tree` must be, or be made from, one that `read_expression` gave.
    """
    return vault.analysis(_Evaluator).value(tree, note)


class _Evaluator(simpleeval.EvalWithCompoundTypes):  # type: ignore[misc]
    """An evaluator that looks attributes up in kb's tables, and never on a Python object."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._steps = 0
        functions = {
            "all": lambda items: all(as_list(items)),
            "any": lambda items: any(as_list(items)),
            "len": _length,
            "sum": _sum,
            "min": partial(_extreme, min),
            "max": partial(_extreme, max),
            "abs": lambda value: abs(values.number(value)),
            "note": self._find,
            AS_LIST: as_list,
            **{name: partial(self._own_method, name) for name in NOTE_METHODS},
        }
        super().__init__(_OPERATORS, functions, self._name)
        self.nodes |= {
            ast.Attribute: self._attribute,
            ast.Subscript: self._subscript,
            ast.Tuple: self._eval_list,
            ast.Set: self._eval_list,
        }

    def value(self, tree: ast.expr, note: Note) -> Any:
        self._note, self._steps = note, 0
        try:
            return self.eval("", tree)
        except (simpleeval.InvalidExpression, ArithmeticError, TypeError) as error:
            raise EvaluationError(str(error)) from None

    def _eval(self, node: ast.AST) -> Any:
        """Evaluate a node and count the work, which includes going through a long list or text."""
        result = self.nodes[type(node)](node)
        self._steps += 1
        if type(result) is list:
            self._steps += len(result)
        elif isinstance(result, str):
            self._steps += len(result) // 1024
        if self._steps > MOST_STEPS:
            raise EvaluationError(f"it takes more than the limit of {MOST_STEPS:,} steps")
        return result

    def _name(self, node: ast.Name) -> Any:
        if node.id in CONSTANTS:
            return CONSTANTS[node.id]
        return attributes.attribute(self._note, node.id.lower(), self._vault)

    def _attribute(self, node: ast.Attribute) -> Any:
        value, name = self._eval(node.value), node.attr.lower()
        if isinstance(value, list):  # `paper.status`: one value stands for a list of one
            if len(value) > 1:
                raise EvaluationError(
                    f"{ast.unparse(node.value)} has {len(value)} items: use all() or any()"
                )
            value = value[0] if value else None
        if name in NOTE_METHODS:
            return partial(self._method, name, value)
        if name in TEXT_METHODS:
            return getattr(str(value or ""), name)
        if isinstance(value, Note):
            return attributes.attribute(value, name, self._vault)
        if isinstance(value, dict) or value is None:
            return value.get(name) if value else value
        if name in DATE_PARTS:
            return getattr(values.moment(value), name, None)
        raise EvaluationError(f"{values.describe(value)} is not a note, so it has no {name}")

    def _subscript(self, node: ast.Subscript) -> Any:
        container, key = self._eval(node.value), self._eval(node.slice)
        if isinstance(container, dict):
            return container.get(str(key).lower())
        items = as_list(container)
        return items[key] if -len(items) <= key < len(items) else None

    def _method(self, name: str, note: Any, argument: Any) -> Any:
        """Call one of the `NOTE_METHODS` on a note. On anything else, the result is empty."""
        if not isinstance(note, Note):
            return None if name == "field" else []
        return getattr(attributes, name)(note, str(argument).lower(), self._vault)

    def _own_method(self, name: str, argument: Any) -> Any:
        return self._method(name, self._note, argument)

    def _find(self, name: Any) -> Note:
        if (note := name if isinstance(name, Note) else self._vault.find(str(name))) is None:
            raise UnresolvedError(f"there is no note {values.describe(name)}")
        return note


def _length(value: Any) -> int:
    """Return the length of a text, or else the number of items. A field's scalar is one item."""
    if isinstance(value, str) and not isinstance(value, values.Scalar):
        return len(value)
    return len(as_list(value))


def _sum(items: Any) -> int | float:
    return sum(values.number(item) for item in as_list(items) if item is not None)


def _extreme(choose: Callable[..., Any], *arguments: Any) -> Any:
    """Apply `min` or `max` to one list or to several arguments, skipping empty values."""
    items = as_list(arguments[0]) if len(arguments) == 1 else arguments
    return choose((item for item in items if item is not None), key=values.sort_key, default=None)


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Not: operator.not_,
    ast.USub: lambda value: -values.number(value),
    **dict.fromkeys((ast.Eq, ast.Is), values.equal),
    **dict.fromkeys((ast.NotEq, ast.IsNot), lambda a, b: not values.equal(a, b)),
    ast.In: lambda item, container: values.contains(container, item),
    ast.NotIn: lambda item, container: not values.contains(container, item),
    ast.Lt: values.ordering(operator.lt),
    ast.LtE: values.ordering(operator.le),
    ast.Gt: values.ordering(operator.gt),
    ast.GtE: values.ordering(operator.ge),
    ast.Add: values.arithmetic(operator.add),
    ast.Sub: values.arithmetic(operator.sub),
    ast.Mult: values.arithmetic(operator.mul),
    ast.Div: values.arithmetic(operator.truediv),
    ast.FloorDiv: values.arithmetic(operator.floordiv),
    ast.Mod: values.arithmetic(operator.mod),
}
