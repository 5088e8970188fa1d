"""The rules that a vault defines for itself in kb.toml."""

from collections.abc import Iterator
from functools import partial

from kb.errors import KbError
from kb.lint.findings import Finding, Severity
from kb.lint.rule import Rule, Scope
from kb.parse.records import Span
from kb.query.attributes import UnresolvedError
from kb.query.columns import value_of
from kb.query.evaluation import evaluate
from kb.query.explanation import witnesses
from kb.query.expressions import Expression, ExpressionError, read_expression
from kb.query.values import EvaluationError
from kb.vault import Note, Vault
from kb.vault.config_errors import setting_error
from kb.vault.root import CONFIG_FILE, LURIA_FILE
from kb.vault.templates import fill
from kb.wording import listing


def own_rules(vault: Vault) -> dict[str, Rule]:
    """Return the vault's own rules by name. Raise KbError if an expression is invalid."""
    return {
        name: Rule(
            name,
            Severity(own.severity),
            Scope.NOTE,
            partial(_check, _expression(vault, name), own.message),
            f"\n{own.message}\n\n    {own.where}",
        )
        for name, own in vault.config.rules.items()
    }


def _expression(vault: Vault, name: str) -> Expression:
    try:
        return read_expression(vault.config.rules[name].where, vault)
    except ExpressionError as error:
        raise _located_error(vault, name, error) from None


def _located_error(vault: Vault, name: str, error: ExpressionError) -> KbError:
    """Return the error at the line of kb.toml or luria.yaml that defines the rule."""
    toml = vault.root / CONFIG_FILE
    if toml.exists() and name in toml.read_text("utf-8"):
        return setting_error(
            toml, ("rules", name, "where"), f"at character {error.start + 1}: {error}", error.help
        )
    return setting_error(vault.root / LURIA_FILE, ("patterns", name), str(error), error.help)


def _check(expression: Expression, message: str, note: Note, vault: Vault) -> Iterator[Finding]:
    """Yield a finding if the expression is true of the note, or cannot be evaluated for it."""
    try:
        if note.parsed.damaged or not evaluate(expression.tree, note, vault):
            return
        others = witnesses(expression, note, vault)
    except UnresolvedError:
        return  # the reference has its own finding
    except EvaluationError as error:
        yield Finding(note.status_span, f"this rule cannot be evaluated for this note: {error}")
        return

    def lookup(name: str) -> str:
        value = [other.id for other in others] if name == "notes" else value_of(note, name, vault)
        text = listing(map(str, value)) if isinstance(value, list) else str(value or "")
        return text or "none"

    places: dict[Note, Span] = {
        c.target: c.span for c in vault.references(note).citations if not c.converse
    }
    span = places.get(others[0], note.status_span) if others else note.status_span
    target = others[0].id if len(others) == 1 else ""
    yield Finding(span, fill(message, lookup) or message, target=target)
