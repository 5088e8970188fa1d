"""The operation behind `kb rule`."""

from pathlib import Path

from kb.api.results import Result
from kb.lint.findings import Severity
from kb.lint.registry import all_rules, require_rule
from kb.vault import load_vault
from kb.vault.config import load_config


class RuleRow(Result):
    name: str
    severity: Severity
    summary: str
    manual: str


class RulesResult(Result):
    rules: list[RuleRow]


def rules(root: Path, name: str | None = None) -> RulesResult:
    """Describe one rule, or all. The vault at `root` is read only if it has rules of its own."""
    vault = load_vault(root) if load_config(root).rules else None
    if name:
        chosen = [require_rule(name, vault)]
    else:
        chosen = sorted(all_rules(vault).values(), key=lambda rule: (rule.severity, rule.name))
    return RulesResult([RuleRow(r.name, r.severity, r.summary, r.manual) for r in chosen])
