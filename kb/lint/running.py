"""Running rules on notes and on the vault."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from kb.evidence.store import stored_ids
from kb.lint.acknowledgements import read_acknowledgements, silence
from kb.lint.findings import Finding
from kb.lint.registry import all_rules
from kb.lint.rule import Need, Rule, Scope
from kb.lint.rules.acknowledgements import bad_acknowledgement, unused_acknowledgement
from kb.parse.records import ACKNOWLEDGEMENT
from kb.vault import Note, Vault
from kb.vault.recording import RecordingVault
from kb.vault.source_files import source_paths

RulesByNeed = dict[Need, list[Rule]]
FindingsByPath = dict[str, list[Finding]]

# All findings are worked out again if the result of one of these changes, so rules may read them.
WATCHED_ANALYSES = (stored_ids,)


class Checked(NamedTuple):
    """The findings of the rules on one note, and what they read to reach them."""

    findings: list[Finding]
    recorded: RecordingVault  # what the rules asked of the vault
    whole_vault_rules: list[str]  # those that read more than can be recorded


class Run:
    """Some rules, and the steps of running them on one vault."""

    def __init__(
        self, rules: list[Rule], vault: Vault, today: date, *, keeps_repeats: bool
    ) -> None:
        self.rules, self.vault, self.today = rules, vault, today
        self._keeps_repeats = keeps_repeats
        self._names = {rule.name for rule in rules}
        self._note_rules, self._source_texts = by_need(rules), source_paths(vault)

    def findings_in(self, notes: Collection[Note]) -> FindingsByPath:
        """Return the findings of these notes, without using any that are kept."""
        found = by_path([*self.check_premises(notes), *self.check_vault()])
        return {
            note.path: self.conclude(note.path, self.check(note).findings + found[note.path])
            for note in notes
        }

    def check(self, note: Note, only: Collection[str] | None = None) -> Checked:
        """Run the rules on one note, or `only` those with these names. A source text has none."""
        rules = self._note_rules
        if only is not None:
            rules = by_need(rule for rule in self.rules if rule.name in only)
        return check_note({} if note.path in self._source_texts else rules, self.vault, note)

    def check_premises(self, notes: Collection[Note]) -> list[Finding]:
        """Run the rules on the graph of premises, as far as these notes take part in it."""
        rules = (rule for rule in self.rules if rule.scope is Scope.PREMISES)
        return [
            attributed(f, rule, f.path) for rule in rules for f in rule.check(notes, self.vault)
        ]

    def check_vault(self) -> list[Finding]:
        rules = (rule for rule in self.rules if rule.scope is Scope.VAULT)
        return [attributed(f, rule, f.path) for rule in rules for f in rule.check(self.vault)]

    def conclude(
        self, path: str, findings: list[Finding], through: Vault | None = None
    ) -> list[Finding]:
        """Take all the findings of a file, and return those to report, in order of position.

        `through` is a view of the vault that records what the acknowledgements read.
        """
        note = self.vault.get(path)
        if note and note.traits.has_directives and path not in self._source_texts:
            findings = self._acknowledged(note, findings, through or self.vault)
        if len(findings) < 2:
            return findings
        first: dict[object, Finding] = {}
        for found in sorted(findings, key=lambda f: (f.span.line, f.span.column, f.rule)):
            is_wanted = self._keeps_repeats and found.fix
            first.setdefault(
                id(found) if is_wanted else (found.rule, found.span.line, found.message), found
            )
        return list(first.values())

    def _acknowledged(self, note: Note, findings: list[Finding], vault: Vault) -> list[Finding]:
        """Drop the findings that the note's comments accept, and add those about the comments."""
        if not findings and all(each.name != ACKNOWLEDGEMENT for each in note.parsed.directives):
            return findings
        acknowledgements = list(read_acknowledgements(note, vault, all_rules(self.vault)))
        bad = bad_acknowledgement.check(acknowledgements)
        findings = findings + [attributed(each, bad_acknowledgement, note.path) for each in bad]
        remaining = list(silence(findings, acknowledgements, vault, self.today))
        if note.parsed.damaged:  # what it would have been found to have is unknown
            return remaining
        unused = unused_acknowledgement.check(acknowledgements, remaining, self._names)
        return remaining + [attributed(each, unused_acknowledgement, note.path) for each in unused]


def by_path(findings: Iterable[Finding]) -> defaultdict[str, list[Finding]]:
    found = defaultdict(list)
    for finding in findings:
        found[finding.path].append(finding)
    return found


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


def attributed(finding: Finding, rule: Rule, path: str) -> Finding:
    """Complete a finding with its rule and its file."""
    finding.span = finding.span.plain()  # a rule may give a whole link or field for its place
    finding.rule, finding.path = rule.name, path
    return finding
