"""Which rules run, and which of their findings are reported."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date

from kb.lint.acknowledgements import read_acknowledgements, silence
from kb.lint.findings import Finding, Severity
from kb.lint.registry import all_rules, require_rule, unknown_rule_help
from kb.lint.reuse import run_all
from kb.lint.rules.acknowledgements import UNUSED, unused
from kb.lint.rules.ids import OLD_CODE
from kb.lint.running import run
from kb.parse.records import ACKNOWLEDGEMENT
from kb.vault import Note, Vault
from kb.vault.config import CONFIG_FILE
from kb.vault.config_errors import setting_error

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
    """The findings in `notes`, or in the whole vault, in order of path and position.

    A rule in `select` runs even if it is off. `fixing` also runs `old-code`, and
    keeps a finding that its line repeats, since each has its own fix.
    """
    selected = {require_rule(name, vault).name for name in select}
    severities = dict.fromkeys(
        selected | ({OLD_CODE} - vault.config.severity.keys() if fixing else set()),
        Severity.WARNING,
    )
    severities |= _configured(vault)
    reported = (selected or severities.keys()) - {require_rule(name, vault).name for name in ignore}
    # Only the rule that an acknowledgement names can tell whether it is used.
    needed = reported | (
        _acknowledged_rules(vault) & severities.keys()
        if UNUSED in reported and severities.keys() - reported
        else set()
    )
    rules = [rule for rule in all_rules(vault).values() if rule.name in needed]
    linted = [
        note
        for note in (vault.notes if notes is None else notes)
        if note.path not in vault.source_texts
    ]
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in run_all(rules, vault) if notes is None else run(rules, vault, linted):
        by_path[finding.path].append(finding)
    for note in linted:
        if note.parsed.directives:
            by_path[note.path] = _acknowledge(
                note, vault, by_path[note.path], needed, today or date.today()
            )
    paths = by_path if notes is None else by_path.keys() & {note.path for note in notes}
    findings = [
        finding
        for path in sorted(paths)
        for finding in (by_path[path] if fixing else _once_each(by_path[path]))
        if finding.rule in reported
    ]
    for finding in findings:
        finding.severity = severities[finding.rule]
    return findings


def _configured(vault: Vault) -> Severities:
    """The severity of each rule that is on."""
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
    directives = (directive for note in vault.notes for directive in note.parsed.directives)
    return {d.arguments.partition(" ")[0].lower() for d in directives if d.name == ACKNOWLEDGEMENT}


def _acknowledge(
    note: Note, vault: Vault, findings: list[Finding], ran: Collection[str], today: date
) -> list[Finding]:
    if not findings and all(
        directive.name != ACKNOWLEDGEMENT for directive in note.parsed.directives
    ):
        return findings
    acknowledgements = list(read_acknowledgements(note, vault))
    remaining = list(silence(findings, acknowledgements, vault, today))
    return remaining + list(unused(note, acknowledgements, remaining, ran))


def _once_each(findings: list[Finding]) -> list[Finding]:
    """In order, and without what a line says twice."""
    if len(findings) == 1:
        return findings
    first: dict[tuple[str, int, str], Finding] = {}
    for finding in sorted(findings, key=lambda f: (f.span.line, f.span.column, f.rule)):
        first.setdefault((finding.rule, finding.span.line, finding.message), finding)
    return list(first.values())
