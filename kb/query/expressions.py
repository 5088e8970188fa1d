"""Reading an expression, and finding its mistakes before it is asked about any note."""

import ast
import keyword
import re
import warnings
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from kb.errors import KbError
from kb.evidence import Verdict
from kb.parse.codes import as_code
from kb.query.attributes import BUILT_IN
from kb.spelling import did_you_mean, fold, suggest_or_list
from kb.vault import MENTIONS, Vault
from kb.vault.relations import relation_names

LONGEST = 4_000
_DEEPEST = 60

AS_LIST = "_as_list"
NOTE_METHODS = ("cites", "cited_by", "field")
FUNCTIONS = ("all", "any", "len", "sum", "min", "max", "abs", "note", *NOTE_METHODS)
TEXT_METHODS = ("startswith", "endswith", "lower", "upper")
DATE_PARTS = ("year", "month", "day", "hour", "minute")
CONSTANTS = {"true": True, "false": False, "null": None}

_STRING = re.compile(r""""[^"]*"|'[^']*'""")
_BARE_DATE = re.compile(r"\b[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}\b")
_SYNTAX = (
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.USub, ast.IfExp, ast.Compare),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn, ast.Is, ast.IsNot),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod),
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant, ast.Load, ast.Store),
    *(ast.List, ast.Tuple, ast.Set, ast.ListComp, ast.GeneratorExp, ast.comprehension),
)


class ExpressionError(KbError):
    """A mistake in an expression. `start` and `end` are offsets in its text."""

    def __init__(self, message: str, help: str, text: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message, help)
        self.text, self.start, self.end = text, start, end


class Expression(NamedTuple):
    text: str
    tree: ast.expr


def read_expression(text: str, vault: Vault) -> Expression:
    """Parse and check an expression. Raise ExpressionError if it has a mistake.

    Each distinct text is read once for a vault.
    """
    return vault.analysis(_Reader).read(text)


def field_names(vault: Vault) -> Collection[str]:
    """Return every name that an expression can use in this vault."""
    return vault.analysis(_Reader).names


def known_words(vault: Vault, name: str) -> list[str]:
    """Return the values that `status`, `kind` or `verdict` can have."""
    return vault.analysis(_Reader).words[name]


class _Reader:
    """A parser that checks expressions against one vault's names, and remembers the results."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._known: dict[str, Expression | ExpressionError] = {}

    @cached_property
    def names(self) -> dict[str, None]:
        """Return the built-in names, and the fields that a kind declares or some note has."""
        declared = [name for kind in self._vault.config.kinds.values() for name in kind.fields]
        traits = {note.traits for note in self._vault.notes}
        written = sorted({name for each in traits for name in each.fields})
        return dict.fromkeys([*BUILT_IN, *declared, *written])

    @cached_property
    def _inner_keys(self) -> set[str]:
        """Return the keys of all mappings that are nested in any note's fields."""
        return {
            key.lower()
            for note in self._vault.notes
            for field in note.parsed.fields.values()
            for key in _keys(field.value)
        }

    @cached_property
    def words(self) -> dict[str, list[str]]:
        kinds, notes = self._vault.config.kinds.values(), self._vault.notes
        statuses = [spelling for kind in kinds for spelling, _ in kind.statuses.values()]
        statuses += [note.status for note in notes if note.status and not note.kind]
        return {
            "status": list(dict.fromkeys(statuses)),
            "kind": [name for kind in kinds for name in kind.prefixes or [kind.name]],
            "verdict": list(Verdict),
        }

    def read(self, text: str) -> Expression:
        if text not in self._known:
            try:
                self._known[text] = self._read(text)
            except ExpressionError as error:
                self._known[text] = error
        if isinstance(found := self._known[text], ExpressionError):
            raise found
        return found

    def _read(self, text: str) -> Expression:
        if len(text) > LONGEST:
            raise ExpressionError(
                f"the expression is over the limit of {LONGEST:,} characters", "", text
            )
        if date := _BARE_DATE.search(_STRING.sub(lambda string: " " * len(string[0]), text)):
            raise ExpressionError(
                "this is a subtraction, not a date", f'write "{date[0]}"', text, *date.span()
            )
        line = "".join(" " if character.isspace() else character for character in text)
        indent = len(line) - len(line.lstrip())
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(line[indent:], mode="eval").body
        except SyntaxError as error:
            at = indent + max((error.offset or 1) - 1, 0)
            help = "write == to compare" if line[at : at + 1] == "=" else ""
            help = self._field_call_help(text) or help
            raise ExpressionError(
                f"invalid expression: {error.msg}", help, text, at, at + 1
            ) from None
        except (ValueError, RecursionError, MemoryError):
            raise ExpressionError(
                "the expression is nested too deeply, or is not text", "", text
            ) from None
        for node, message, help in self._mistakes(tree, frozenset(), tree, 0):
            encoded = line[indent:].encode()
            start, end = (
                indent + len(encoded[:n].decode()) for n in (node.col_offset, node.end_col_offset)
            )
            if isinstance(node, ast.Attribute):
                start = end - len(node.attr)
            raise ExpressionError(message, self._field_call_help(text) or help, text, start, end)
        for part in ast.walk(tree):
            if isinstance(part, ast.comprehension):  # a lone value is looped over as a list
                part.iter = ast.Call(ast.Name(AS_LIST, ast.Load()), [part.iter], [])
            elif isinstance(part, ast.Constant) and as_code(code := str(part.value)):
                note = None if self._vault.names.typed(code) else self._vault.find(code)
                part.value = note.id if note else code  # an earlier code means the note that had it
        return Expression(text, tree)

    def _field_call_help(self, text: str) -> str:
        """Return help if the text names a field that can only be written as field("...")."""
        outside = _STRING.sub("", text).lower()
        for name in self.names:
            is_odd = keyword.iskeyword(name) or not name.replace(".", "").isidentifier()
            if is_odd and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", outside):
                return f'write that field as field("{name}")'
        return ""

    def _mistakes(
        self, node: ast.AST, bound: frozenset[str], place: ast.expr, depth: int
    ) -> Iterator[tuple[ast.expr, str, str]]:
        """Yield the place, message and help of each mistake in or below a node.

        `bound` holds the loop variables, and `place` is the nearest node that has a position.
        """
        place = node if isinstance(node, ast.expr) else place
        children = list(ast.iter_child_nodes(node))
        # The parts whose truth is tested: operands, and the whole expression.
        tested = [*getattr(node, "values", ()), getattr(node, "operand", None)]
        if depth == 0:
            tested.append(node)
        for loop in tested:
            if isinstance(loop, ast.ListComp | ast.GeneratorExp) and not any(
                g.ifs for g in loop.generators
            ):
                yield loop, "this is true whatever its items are", "put it in all() or any()"
        if depth > _DEEPEST:
            yield place, "the expression is nested too deeply", ""
        elif not isinstance(node, _SYNTAX) or (
            isinstance(node, ast.comprehension) and not isinstance(node.target, ast.Name)
        ):
            yield place, "this is not part of kb's expression language", ""
        elif isinstance(node, ast.ListComp | ast.GeneratorExp):
            bound |= {
                loop.target.id for loop in node.generators if isinstance(loop.target, ast.Name)
            }
        elif isinstance(node, ast.Name) and node.id not in bound and node.id not in CONSTANTS:
            yield from self._unknown_name(node, node.id, bound)
        elif isinstance(node, ast.Attribute) and node.attr not in DATE_PARTS:
            yield from self._unknown_name(node, node.attr, ())
        elif isinstance(node, ast.Compare):
            yield from self._unknown_words(node)
        elif isinstance(node, ast.Call):
            yield from self._bad_call(node)
            children[:1] = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        for child in children:
            yield from self._mistakes(child, bound, place, depth + 1)

    def _unknown_name(
        self, node: ast.expr, name: str, bound: Collection[str]
    ) -> Iterator[tuple[ast.expr, str, str]]:
        """Yield a mistake if the name is not a known one, or starts with an underscore."""
        is_known = name.lower() in self.names or (
            isinstance(node, ast.Attribute) and name.lower() in self._inner_keys
        )
        if name.startswith("_") or not is_known:
            is_word = any(fold(name) in map(fold, words) for words in self.words.values())
            if is_word:
                help = f'put it in quotes: "{name}"'
            else:
                help = did_you_mean(name, [*bound, *self.names])
            help = help or "if it is a new field, declare it in kb.toml"
            yield node, f"no note has a field named {name}", help

    def _unknown_words(self, comparison: ast.Compare) -> Iterator[tuple[ast.expr, str, str]]:
        """Yield a mistake for each status, kind or verdict in a comparison that does not exist."""
        sides = [comparison.left, *comparison.comparators]
        names = {
            str(getattr(side, "id", None) or getattr(side, "attr", "")).lower() for side in sides
        }
        for name in names & {"status", "kind", "verdict"}:
            for word in (item for side in sides for item in getattr(side, "elts", [side])):
                if (
                    isinstance(word, ast.Constant)
                    and isinstance(word.value, str)
                    and fold(word.value) not in map(fold, self.words[name])
                ):
                    help = suggest_or_list(word.value, self.words[name])
                    yield word, f"there is no {name} {word.value}", help

    def _bad_call(self, call: ast.Call) -> Iterator[tuple[ast.expr, str, str]]:
        """Yield a mistake if a call's function is unknown, or its arguments are wrong."""
        name = str(getattr(call.func, "id", None) or getattr(call.func, "attr", "this"))
        known = FUNCTIONS if isinstance(call.func, ast.Name) else (*NOTE_METHODS, *TEXT_METHODS)
        wanted = 0 if name in ("lower", "upper") else 1
        if name not in known:
            yield call.func, f"there is no function {name}", suggest_or_list(name, known)
        elif name not in ("min", "max") and len(call.args) != wanted:
            yield call, f"{name} takes {'one argument' if wanted else 'no arguments'}", ""
        elif call.args and isinstance(argument := call.args[0], ast.Constant):
            value = str(argument.value)
            if name == "note" and not self._vault.find(value):
                yield argument, f"there is no note {value}", self._vault.names.suggest(value)
            elif name == "field":
                if not {value.lower(), value.lower().partition(".")[0]} & self.names.keys():
                    message = f"no note has a field named {value}"
                    yield argument, message, did_you_mean(value, self.names)
            elif (
                name in NOTE_METHODS
                and value.lower() not in self.names
                and value.lower() != MENTIONS
            ):
                help = suggest_or_list(value, relation_names(self._vault))
                yield argument, f"there is no relation {value}", help


def _keys(value: Any) -> Iterator[str]:
    """Yield the keys of each mapping in a value, at any depth."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            if not isinstance(item, str):
                yield from _keys(item)
