"""Running rules, and noting what they read."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from kb.lint.findings import Finding
from kb.lint.registry import Need, NoteCheck, Rule
from kb.parse.records import Span
from kb.vault import Note, Vault
from kb.vault.trace import Trace

RulesByNeed = dict[Need, list[tuple[str, NoteCheck]]]


class Checked(NamedTuple):
    findings: list[Finding]
    followed: set[Note]  # the notes whose citations the rules asked for
    wide: list[str]  # the rules that read more than those notes and what they cite


def by_need(rules: Iterable[Rule]) -> RulesByNeed:
    """The rules that look at one note at a time."""
    grouped: RulesByNeed = {}
    for rule in rules:
        if rule.per_note:
            grouped.setdefault(rule.need, []).append((rule.name, rule.check))
    return grouped


def run(rules: Sequence[Rule], vault: Vault, notes: Iterable[Note]) -> list[Finding]:
    note_rules = by_need(rules)
    findings = [f for note in notes for f in check_note(note_rules, vault, note).findings]
    for rule in (rule for rule in rules if rule.reads_heads_only):
        if rule.name not in vault.of_heads:
            vault.of_heads[rule.name] = list(check_vault([rule], vault))
        findings += map(copy, vault.of_heads[rule.name])
    return findings + list(
        check_vault((r for r in rules if not (r.per_note or r.reads_heads_only)), vault)
    )


def check_note(rules: RulesByNeed, vault: Vault, note: Note) -> Checked:
    trace = vault.trace = Trace()
    findings, wide = [], []
    for need, group in rules.items():
        for name, check in group if need(note, vault) else ():
            for finding in check(note, vault):
                finding.path = note.path
                findings.append(_signed(finding, name))
            if trace.is_wide:
                wide.append(name)
                trace.is_wide = False
    vault.trace = Trace()
    return Checked(findings, trace.followed, wide)


def check_vault(rules: Iterable[Rule], vault: Vault) -> Iterator[Finding]:
    return (_signed(finding, rule.name) for rule in rules for finding in rule.check(vault))


def _signed(finding: Finding, rule: str) -> Finding:
    span = finding.span  # a rule may give a whole link or field for its place
    finding.span = Span(span.line, span.column, span.end_line, span.end_column)
    finding.rule = rule
    return finding
