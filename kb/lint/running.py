"""Running rules, and noting what they read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kb.lint.findings import Finding
from kb.lint.registry import Rule
from kb.parse.records import Span
from kb.vault import Note, Vault
from kb.vault.trace import Trace


class Checked(NamedTuple):
    findings: list[Finding]
    followed: set[Note]  # the notes whose citations the rules asked for
    wide: list[str]  # the rules that read more than those notes and what they cite


def run(rules: Sequence[Rule], vault: Vault, notes: Iterable[Note]) -> list[Finding]:
    note_rules = [rule for rule in rules if rule.per_note]
    findings = [f for note in notes for f in check_note(note_rules, vault, note).findings]
    return findings + list(check_vault((rule for rule in rules if not rule.per_note), vault))


def check_note(rules: Iterable[Rule], vault: Vault, note: Note) -> Checked:
    trace = vault.trace = Trace()
    findings, wide = [], []
    for rule in rules:
        for finding in rule.check(note, vault):
            finding.path = note.path
            findings.append(_signed(finding, rule))
        if trace.is_wide:
            wide.append(rule.name)
            trace.is_wide = False
    vault.trace = Trace()
    return Checked(findings, trace.followed, wide)


def check_vault(rules: Iterable[Rule], vault: Vault) -> Iterator[Finding]:
    return (_signed(finding, rule) for rule in rules for finding in rule.check(vault))


def _signed(finding: Finding, rule: Rule) -> Finding:
    span = finding.span  # a rule may give a whole link or field for its place
    finding.span, finding.rule = (
        Span(span.line, span.column, span.end_line, span.end_column),
        rule.name,
    )
    return finding
