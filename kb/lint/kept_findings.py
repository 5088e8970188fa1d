"""The findings of the whole vault, as a table of the index."""

import hashlib
import zlib
from collections import defaultdict
from functools import partial

from msgspec import msgpack

from kb.lint.findings import Finding
from kb.lint.rule import Rule, Scope
from kb.lint.running import WATCHED_ANALYSES, RulesByNeed, Work, by_need, check_note, check_premises
from kb.parse.records import Record, Span
from kb.vault import Note, Vault
from kb.vault.kept import Reads, Recipe, Rows, Table, kept_table
from kb.vault.source_files import source_paths


class _KeptFinding(Record, frozen=True):
    """A finding without its path. One that has a fix is never kept."""

    span: Span
    message: str
    help: str
    target: str
    rule: str


class _Row(Record, frozen=True):
    """The outcome for one note, if there is anything to say."""

    path: str
    findings: list[_KeptFinding]
    unkept_rules: tuple[str, ...] = ()  # they read the whole vault or gave a fix, so always run


_decode = msgpack.Decoder(_Row).decode


def remaining_work(rules: list[Rule], vault: Vault) -> Work:
    """Return the findings that the index has or now gets, and the rules that run every time."""
    names = ascii([rule.name for rule in rules])
    watched = [sorted(vault.analysis(analyse)) for analyse in (*WATCHED_ANALYSES, source_paths)]
    recipe = Recipe(
        f"findings {zlib.crc32(names.encode()):08x}",  # so that `--select` evicts no full run
        "Linting",
        partial(_check_note, by_need(rules), vault),
        hashlib.sha256(ascii((names, watched)).encode()).digest(),
        reads_other_notes=True,
        summarise=partial(_check_premises, rules, vault),
    )
    table = kept_table(recipe, vault)
    known, notes = [], []
    for row in (_decode(data) for rows in (table.summary, table.rows) for _, data in rows.items()):
        known += [
            Finding(f.span, f.message, f.help, f.target, row.path, (), f.rule) for f in row.findings
        ]
        if row.unkept_rules:
            unkept = by_need(rule for rule in rules if rule.name in row.unkept_rules)
            notes.append((vault.at(row.path), unkept))
    return Work(known, notes, [rule for rule in rules if rule.scope is Scope.VAULT])


def _check_note(rules: RulesByNeed, vault: Vault, note: Note) -> tuple[bytes, Reads]:
    """Run the rules on a note, unless it is a source text, and return its row."""
    found, recorded, unkept = check_note(
        {} if note.path in source_paths(vault) else rules, vault, note
    )
    unkept += [finding.rule for finding in found if finding.fix]
    recorded.references(note)  # where they lead decides which cycles the note is in
    if not (found or unkept):
        return b"", recorded.reads()
    kept = [finding for finding in found if finding.rule not in unkept]
    return _encode(note.path, kept, tuple(sorted(set(unkept)))), recorded.reads()


def _check_premises(
    rules: list[Rule], vault: Vault, earlier: Table, rechecked: list[Note], _: object
) -> Rows:
    """Return the findings of the rules on premises. A first one must involve a changed note."""
    had_findings = any(earlier.summary.items())
    by_path = defaultdict(list)
    for finding in check_premises(rules, vault, vault.notes if had_findings else rechecked):
        by_path[finding.path].append(finding)
    return Rows(changed={vault.at(path).number: _encode(path, by_path[path]) for path in by_path})


def _encode(path: str, findings: list[Finding], unkept_rules: tuple[str, ...] = ()) -> bytes:
    kept = [_KeptFinding(f.span, f.message, f.help, f.target, f.rule) for f in findings]
    return msgpack.encode(_Row(path, kept, unkept_rules))
