"""The table of rules: those in `kb.lint.rules`, and those that a vault defines."""

from kb.errors import KbError
from kb.lint import rules
from kb.lint.rule import Rule
from kb.spelling import did_you_mean
from kb.vault import Vault

_BUILT_IN = {
    member.name: member
    for module in rules.__all__
    for member in vars(getattr(rules, module)).values()
    if isinstance(member, Rule)
}


def all_rules(vault: Vault | None = None) -> dict[str, Rule]:
    """Return the built-in rules by name and, given a vault, its own rules too."""
    if vault and vault.config.rules:
        return vault.analysis(_with_own_rules)
    return _BUILT_IN


def _with_own_rules(vault: Vault) -> dict[str, Rule]:
    from kb.lint.own_rules import own_rules

    if clashes := sorted(vault.config.rules.keys() & _BUILT_IN.keys()):
        raise KbError(f"the vault's rule {clashes[0]} has the name of a built-in rule", "rename it")
    return _BUILT_IN | own_rules(vault)


def unknown_rule_help(name: str, vault: Vault | None = None) -> str:
    return did_you_mean(name, list(all_rules(vault))) or "`kb rule` lists the rules"


def require_rule(name: str, vault: Vault | None = None) -> Rule:
    """Return the rule with this name. Raise KbError if there is none."""
    if found := all_rules(vault).get(name) or _BUILT_IN.get(name.lower()):
        return found
    raise KbError(f"there is no rule named {name}", unknown_rule_help(name, vault))
