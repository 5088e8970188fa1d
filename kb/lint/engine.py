"""Which rules run, and which of their findings are reported."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date

from kb.lint.acknowledgements import read_acknowledgements, silence
from kb.lint.findings import Finding, Severity
from kb.lint.kept_findings import remaining_work
from kb.lint.registry import all_rules, require_rule, unknown_rule_help
from kb.lint.rules.acknowledgements import bad_acknowledgement, unused_acknowledgement
from kb.lint.rules.ids import old_code
from kb.lint.running import all_work, attributed, run
from kb.parse.records import ACKNOWLEDGEMENT
from kb.vault import Note, Vault
from kb.vault.config_errors import setting_error
from kb.vault.root import CONFIG_FILE
from kb.vault.source_files import source_paths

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

    findings = []
    for found in _findings_by_path(vault, notes, needed, today or date.today()):
        kept = found if fixing else _sorted_without_repeats(found)
        findings += [finding for finding in kept if finding.rule in reported]
    for finding in findings:
        finding.severity = severities[finding.rule]
    return findings


def _findings_by_path(
    vault: Vault, notes: Collection[Note] | None, names: Collection[str], today: date
) -> list[list[Finding]]:
    """Run the named rules, and return each file's unacknowledged findings, in order of path."""
    rules = [rule for rule in all_rules(vault).values() if rule.name in names]
    source_texts, chosen = source_paths(vault), vault.notes if notes is None else notes
    if notes is None:
        work = remaining_work(rules, vault)
    else:
        work = all_work(rules, vault, [note for note in notes if note.path not in source_texts])
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in run(work, vault):
        by_path[finding.path].append(finding)
    for note in chosen:
        if note.traits.has_directives and note.path not in source_texts:
            by_path[note.path] = _acknowledge(note, vault, by_path[note.path], names, today)
    paths = by_path if notes is None else by_path.keys() & {note.path for note in notes}
    return [by_path[path] for path in sorted(paths)]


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


def _acknowledge(
    note: Note, vault: Vault, findings: list[Finding], rules_run: Collection[str], today: date
) -> list[Finding]:
    """Drop the findings that the note's comments accept, and add those about the comments."""
    if not findings and all(each.name != ACKNOWLEDGEMENT for each in note.parsed.directives):
        return findings
    acknowledgements = list(read_acknowledgements(note, vault, all_rules(vault)))
    for finding in bad_acknowledgement.check(acknowledgements):
        findings.append(attributed(finding, bad_acknowledgement, note.path))
    remaining = list(silence(findings, acknowledgements, vault, today))
    if note.parsed.damaged:  # what it would have been found to have is unknown
        return remaining
    unused = unused_acknowledgement.check(acknowledgements, remaining, rules_run)
    return remaining + [attributed(each, unused_acknowledgement, note.path) for each in unused]


def _sorted_without_repeats(findings: list[Finding]) -> list[Finding]:
    """Sort findings by position, and drop duplicates on the same line."""
    if len(findings) == 1:
        return findings
    first: dict[tuple[str, int, str], Finding] = {}
    for finding in sorted(findings, key=lambda f: (f.span.line, f.span.column, f.rule)):
        first.setdefault((finding.rule, finding.span.line, finding.message), finding)
    return list(first.values())
