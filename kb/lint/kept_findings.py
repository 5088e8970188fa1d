"""The findings of the whole vault, as a table of the index."""

import hashlib
import zlib
from copy import copy
from datetime import date
from functools import partial

from msgspec import msgpack

from kb.lint.acknowledgements import lasting_days
from kb.lint.findings import Finding
from kb.lint.running import WATCHED_ANALYSES, FindingsByPath, Run, by_path
from kb.parse.records import Record, Span
from kb.vault import Note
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
    # Unless this is None, the findings are not concluded yet, and these rules have still to run.
    unkept_rules: list[str] | None = None
    # The first and the last day on which its acknowledgements mean what they did.
    days: tuple[date, date] | None = None

    def restored(self) -> list[Finding]:
        path = self.path
        return [
            Finding(f.span, f.message, f.help, f.target, path, (), f.rule) for f in self.findings
        ]


_decode = msgpack.Decoder(_Row).decode


def kept_findings(run: Run) -> FindingsByPath:
    """Return the findings of the whole vault. Rules run only where a change has reached."""
    vault, table = run.vault, kept_table(_recipe(run), run.vault)
    found, unfinished, outdated = {}, {}, set()
    for _, data in table.rows.items():
        row = _decode(data)
        found[row.path] = row.restored()
        if row.unkept_rules is not None:
            unfinished[row.path] = row.unkept_rules
        elif row.days and not row.days[0] <= run.today <= row.days[1]:
            outdated.add(row.path)
    of_premises = [each for _, data in table.summary.items() for each in _decode(data).restored()]
    wider = by_path(of_premises + run.check_vault())
    for path in unfinished.keys() | wider.keys() | outdated:
        note, own = vault.get(path), found.get(path, [])
        if note and path in unfinished:
            own += run.check(note, only=unfinished[path]).findings
        elif note:  # its acknowledgements must be weighed anew
            own = run.check(note).findings
        found[path] = run.conclude(path, own + wider[path])
    return found


def _recipe(run: Run) -> Recipe:
    names = ascii([rule.name for rule in run.rules])
    watched = [sorted(run.vault.analysis(each)) for each in (*WATCHED_ANALYSES, source_paths)]
    return Recipe(
        f"findings {zlib.crc32(names.encode()):08x}",  # so that `--select` evicts no full run
        "Linting",
        partial(_row_of, run),
        hashlib.sha256(ascii((names, watched)).encode()).digest(),
        reads_other_notes=True,
        summarise=partial(_rows_of_premises, run),
    )


def _row_of(run: Run, note: Note) -> tuple[bytes, Reads]:
    """Check a note. What reads the whole vault, or has a fix, is not kept."""
    found, recorded, unkept = run.check(note)
    recorded.references(note)  # where they lead decides which cycles the note is in
    unkept += [finding.rule for finding in found if finding.fix]
    days = lasting_days(note, run.today)
    if not unkept:
        concluded = run.conclude(note.path, list(map(copy, found)) if days else found, recorded)
        if not any(finding.fix for finding in concluded):
            row = _encode(note.path, concluded, None, days) if concluded or days else b""
            return row, recorded.reads()
    kept = [finding for finding in found if finding.rule not in unkept]
    return _encode(note.path, kept, sorted(set(unkept))), recorded.reads()


def _rows_of_premises(run: Run, earlier: Table, rechecked: list[Note], _: object) -> Rows:
    """Return the findings of the rules on premises. A first one must involve a changed note."""
    had_findings = any(earlier.summary.items())
    found = by_path(run.check_premises(run.vault.notes if had_findings else rechecked))
    return Rows(changed={run.vault.at(path).number: _encode(path, found[path]) for path in found})


def _encode(
    path: str,
    findings: list[Finding],
    unkept_rules: list[str] | None = None,
    days: tuple[date, date] | None = None,
) -> bytes:
    kept = [_KeptFinding(f.span, f.message, f.help, f.target, f.rule) for f in findings]
    return msgpack.encode(_Row(path, kept, unkept_rules, days))
