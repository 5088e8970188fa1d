"""Running rules on notes and on the vault."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kb.evidence.store import stored_ids
from kb.lint.findings import Finding
from kb.lint.rule import Need, Rule, Scope
from kb.vault import Note, Vault
from kb.vault.recording import RecordingVault

RulesByNeed = dict[Need, list[Rule]]

# All findings are worked out again if the result of one of these changes, so rules may read them.
WATCHED_ANALYSES = (stored_ids,)


class Work(NamedTuple):
    """What has to run to give all findings, beside those that are `known` already."""

    known: list[Finding]
    notes: list[tuple[Note, RulesByNeed]]
    vault_rules: list[Rule]


class Checked(NamedTuple):
    """The findings of the rules on one note, and what they read to reach them."""

    findings: list[Finding]
    recorded: RecordingVault  # what the rules asked of the vault
    whole_vault_rules: list[str]  # those that read more than can be recorded


def all_work(rules: list[Rule], vault: Vault, notes: Collection[Note]) -> Work:
    """Return the work of running these rules on these notes, without the kept findings."""
    note_rules = by_need(rules)
    vault_rules = [rule for rule in rules if rule.scope is Scope.VAULT]
    return Work(check_premises(rules, vault, notes), [(n, note_rules) for n in notes], vault_rules)


def run(work: Work, vault: Vault) -> list[Finding]:
    """Do the work, and return its findings along with those that were known."""
    findings = list(work.known)
    for note, rules in work.notes:
        findings += check_note(rules, vault, note).findings
    for rule in work.vault_rules:
        findings += [attributed(finding, rule, finding.path) for finding in rule.check(vault)]
    return findings


def by_need(rules: Iterable[Rule]) -> RulesByNeed:
    """Group the rules that look at one note at a time, so that each need is tested once."""
    grouped: RulesByNeed = {}
    for rule in rules:
        if rule.scope is Scope.NOTE:
            grouped.setdefault(rule.need, []).append(rule)
    return grouped


def check_note(rules: RulesByNeed, vault: Vault, note: Note) -> Checked:
    """Run each rule whose need the note meets, and record what the rules read."""
    reads = RecordingVault(vault, WATCHED_ANALYSES)
    findings, whole_vault_rules = [], []
    for need, group in rules.items():
        if not need(note, reads):
            continue
        for rule in group:
            for finding in rule.check(note, reads):
                findings.append(attributed(finding, rule, note.path))
            if reads.has_read_whole_vault:
                whole_vault_rules.append(rule.name)
                reads.has_read_whole_vault = False
    return Checked(findings, reads, whole_vault_rules)


def check_premises(rules: list[Rule], vault: Vault, notes: Collection[Note]) -> list[Finding]:
    """Run the rules on the graph of premises, as far as these notes take part in it."""
    return [
        attributed(finding, rule, finding.path)
        for rule in rules
        if rule.scope is Scope.PREMISES
        for finding in rule.check(notes, vault)
    ]


def attributed(finding: Finding, rule: Rule, path: str) -> Finding:
    """Complete a finding with its rule and its file."""
    finding.span = finding.span.plain()  # a rule may give a whole link or field for its place
    finding.rule, finding.path = rule.name, path
    return finding
