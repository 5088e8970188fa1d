"""Why an expression is false for a note, or which notes make it true."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from kb.evidence.reviews import latest_review
from kb.evidence.store import assess
from kb.query.evaluation import evaluate
from kb.query.expressions import Expression
from kb.query.values import EvaluationError, as_list, describe
from kb.vault import Note, Vault
from kb.wording import listing


class Shortfall(NamedTuple):
    """An unmet clause. To meet it, all of `notes` must change; or one, if `any_will_do`."""

    clause: str
    why: str = ""
    notes: tuple[Note, ...] = ()
    any_will_do: bool = False

    def __str__(self) -> str:
        return f"{self.clause}: {self.why}" if self.why else self.clause


def shortfalls(expression: Expression, note: Note, vault: Vault) -> Iterator[Shortfall]:
    """Yield a shortfall for each clause between `and`s that fails."""
    failed = False
    for clause in _clauses(expression.tree):
        try:
            if not evaluate(clause, note, vault):
                failed = True
                yield _explain(_text(expression, clause), clause, note, vault)
        except EvaluationError as error:
            if not failed:  # an earlier clause may be there to guard this one
                yield Shortfall(_text(expression, clause), str(error))
            failed = True


def witnesses(expression: Expression, note: Note, vault: Vault) -> list[Note]:
    """Return the notes that satisfy the any(...) clauses of an expression that is true."""
    loops = [loop for clause in _clauses(expression.tree) if (loop := _quantified(clause, "any"))]
    found: list[Note] = []
    for loop in loops:
        found += _members(loop, len(loop.generators), note, vault, loop.elt)
    return list(dict.fromkeys(found))


def _clauses(tree: ast.expr) -> list[ast.expr]:
    """Split an expression at its top-level `and`s."""
    if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
        return [clause for value in tree.values for clause in _clauses(value)]
    return [tree]


def _text(expression: Expression, node: ast.expr) -> str:
    """Return the source text of a part of an expression, on one line."""
    written = expression.text.lstrip().encode()[node.col_offset : node.end_col_offset]
    return " ".join(written.decode(errors="ignore").split())


def _quantified(clause: ast.expr, name: str) -> ast.GeneratorExp | ast.ListComp | None:
    """Return the loop inside a clause such as `any(... for ...)`, if the clause calls `name`."""
    if isinstance(clause, ast.Call) and getattr(clause.func, "id", "") == name:
        argument = clause.args[0]
        if isinstance(argument, ast.GeneratorExp | ast.ListComp):
            return argument
    return None


def _members(
    loop: ast.GeneratorExp | ast.ListComp,
    depth: int,
    note: Note,
    vault: Vault,
    test: ast.expr | None = None,
) -> tuple[Note, ...]:
    """Return the notes that the loop at `depth` goes through, and that pass `test`."""
    *outer, inner = loop.generators[:depth]
    conditions = [*inner.ifs, test] if test else inner.ifs
    filtered = ast.comprehension(inner.target, inner.iter, conditions, 0)
    found = evaluate(ast.ListComp(inner.target, [*outer, filtered]), note, vault)
    return tuple(dict.fromkeys(item for item in found if isinstance(item, Note)))


def _with_status(notes: tuple[Note, ...]) -> str:
    return listing(f"{note.id} ({note.status})" if note.status else note.id for note in notes)


def _explain(text: str, clause: ast.expr, note: Note, vault: Vault) -> Shortfall:
    """Return why a clause is false, and which notes would have to change."""
    if loop := _quantified(clause, "all"):
        failing = _members(
            loop, len(loop.generators), note, vault, ast.UnaryOp(ast.Not(), loop.elt)
        )
        return Shortfall(text, f"fails for {_with_status(failing)}" if failing else "", failing)
    if isinstance(clause, ast.UnaryOp) and (loop := _quantified(clause.operand, "any")):
        failing = _members(loop, len(loop.generators), note, vault, loop.elt)
        return Shortfall(text, f"fails for {_with_status(failing)}" if failing else "", failing)
    if loop := _quantified(clause, "any"):
        for depth in range(len(loop.generators), 0, -1):
            if tried := _members(loop, depth, note, vault):
                if depth == len(loop.generators):
                    why = "holds for none of"
                else:
                    why = "there are no notes to test under"
                return Shortfall(text, f"{why} {_with_status(tried)}", tried, any_will_do=True)
        return Shortfall(text, "there are no notes to test")
    subject = clause.left if isinstance(clause, ast.Compare) else clause
    if isinstance(subject, ast.Attribute):
        others = tuple(
            n for n in as_list(evaluate(subject.value, note, vault)) if isinstance(n, Note)
        )
        if others:
            return Shortfall(text, f"fails for {_with_status(others)}", others)
    if isinstance(clause, ast.Compare) and not isinstance(subject, ast.Constant):
        return Shortfall(text, f"it is {describe(evaluate(subject, note, vault))}")
    return Shortfall(text, _why_not(getattr(clause, "id", ""), note, vault))


def _why_not(name: str, note: Note, vault: Vault) -> str:
    """Return why `verified` or `reviewed` is false, or an empty text for any other name."""
    if name == "verified":
        assessment = assess(vault, note)
        if assessment.changes:
            return "its evidence is stale"
        if not assessment.has_checks:
            return "it has no checks"
        if assessment.verdict:
            return f"its verdict is {assessment.verdict}"
        return "its checks have not been run"
    if name == "reviewed":
        if not (review := latest_review(note)):
            return "it has no review"
        return "its review is stale" if review.passed else "it failed its review"
    return ""
