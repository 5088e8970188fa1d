"""The table of rules. A rule is a decorated generator, and its docstring is its manual page."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from kb.errors import KbError
from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.spelling import did_you_mean
from kb.vault import Note, Vault

NoteCheck = Callable[[Note, Vault], Iterable[Finding]]
VaultCheck = Callable[[Vault], Iterable[Finding]]
Need = Callable[[Note, Vault], bool]
Check = TypeVar("Check", bound=Callable[..., Iterable[Finding]])


class Rule(NamedTuple):
    name: str
    severity: Severity
    check: Callable[..., Iterable[Finding]]
    per_note: bool
    docstring: str
    reads_heads_only: bool = False
    need: Need = needs.nothing

    @property
    def manual(self) -> str:
        import inspect

        return inspect.cleandoc(self.docstring)

    @property
    def summary(self) -> str:
        return " ".join(self.manual.partition("\n\n")[0].split())


_RULES: dict[str, Rule] = {}


def rule(
    name: str, severity: Severity, need: Need = needs.nothing
) -> Callable[[NoteCheck], NoteCheck]:
    """Registers a rule that looks at one note at a time, if that meets its `need`."""
    return _register(name, severity, per_note=True, need=need)


def vault_rule(
    name: str, severity: Severity, *, reads_heads_only: bool = False
) -> Callable[[VaultCheck], VaultCheck]:
    """Registers a rule that looks at the whole vault. Its findings say their own `path`.

    One that reads only fields, statuses and premises need not run after an edit to a note's prose.
    """
    return _register(name, severity, per_note=False, reads_heads_only=reads_heads_only)


def _register(
    name: str,
    severity: Severity,
    *,
    per_note: bool,
    reads_heads_only: bool = False,
    need: Need = needs.nothing,
) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        _RULES[name] = Rule(
            name, severity, check, per_note, check.__doc__ or "", reads_heads_only, need
        )
        return check

    return register


def all_rules(vault: Vault | None = None) -> dict[str, Rule]:
    """The built-in rules, and with a vault, its own."""
    import kb.lint.rules  # noqa: F401  # importing them registers them

    return vault.analysis(_with_own_rules) if vault and vault.config.rules else _RULES


def _with_own_rules(vault: Vault) -> dict[str, Rule]:
    from kb.lint.own_rules import own_rules

    for name in vault.config.rules.keys() & _RULES.keys():
        raise KbError(f"the vault's rule {name} has the name of a built-in rule", "rename it")
    return _RULES | own_rules(vault)


def unknown_rule_help(name: str, vault: Vault | None = None) -> str:
    return did_you_mean(name, list(all_rules(vault))) or "`kb rule` lists the rules"


def require_rule(name: str, vault: Vault | None = None) -> Rule:
    if found := all_rules(vault).get(name) or _RULES.get(name.lower()):
        return found
    raise KbError(f"there is no rule named {name}", unknown_rule_help(name, vault))
