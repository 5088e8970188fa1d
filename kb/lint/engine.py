"""Which rules run, and which of their findings are reported."""

from collections.abc import Collection, Iterable
from datetime import date

from kb.lint.findings import Finding, Severity
from kb.lint.kept_findings import kept_findings
from kb.lint.registry import all_rules, require_rule, unknown_rule_help
from kb.lint.rules.acknowledgements import unused_acknowledgement
from kb.lint.rules.ids import old_code
from kb.lint.running import Run
from kb.parse.records import ACKNOWLEDGEMENT
from kb.vault import Note, Vault
from kb.vault.config_errors import setting_error
from kb.vault.root import CONFIG_FILE

Severities = dict[str, Severity]


def lint(
    vault: Vault,
    notes: Collection[Note] | None = None,
    *,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    today: date | None = None,
    fixing: bool = False,
) -> list[Finding]:
    """Return the findings in `notes`, or in the whole vault, in order of path and position.

    A rule in `select` runs even if it is off. `fixing` also runs `old-code`, and keeps a finding
    that its line repeats, since each has its own fix.
    """
    selected = {require_rule(name, vault).name for name in select}
    severities = dict.fromkeys(selected, Severity.WARNING)
    if fixing and old_code.name not in vault.config.severity:
        severities[old_code.name] = Severity.WARNING
    severities |= _configured(vault)
    reported = (selected or severities.keys()) - {require_rule(name, vault).name for name in ignore}
    needed = set(reported)
    if unused_acknowledgement.name in reported and severities.keys() - reported:
        # Only the rule that an acknowledgement names can tell whether it is used.
        needed |= _acknowledged_rules(vault) & severities.keys()

    rules = [rule for rule in all_rules(vault).values() if rule.name in needed]
    run = Run(rules, vault, today or date.today(), keeps_repeats=fixing)
    by_path = kept_findings(run) if notes is None else run.findings_in(notes)
    findings = [each for path in sorted(by_path) for each in by_path[path] if each.rule in reported]
    for finding in findings:
        finding.severity = severities[finding.rule]
    return findings


def _configured(vault: Vault) -> Severities:
    """Return the severity of each rule that is on. Raise KbError if kb.toml names no such rule."""
    config, rules = vault.config, all_rules(vault)
    named = [(("severity", name), name) for name in config.severity]
    named += [
        (("directives", key), name) for key, names in config.directives.items() for name in names
    ]
    for keys, name in named:
        if name not in rules:
            raise setting_error(
                vault.root / CONFIG_FILE,
                keys,
                f"there is no rule named {name}",
                unknown_rule_help(name, vault),
            )
    levels = {name: config.severity.get(name, rule.severity) for name, rule in rules.items()}
    return {name: Severity(level) for name, level in levels.items() if level != "off"}


def _acknowledged_rules(vault: Vault) -> set[str]:
    """Return the names of the rules that any `kb-ok` comment in the vault names."""
    notes = (note for note in vault.notes if note.traits.has_directives)
    directives = (directive for note in notes for directive in note.parsed.directives)
    return {d.arguments.partition(" ")[0].lower() for d in directives if d.name == ACKNOWLEDGEMENT}
