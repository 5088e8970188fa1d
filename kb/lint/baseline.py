"""The findings that a vault already had when it took up kb, which are no longer shown."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kb.errors import KbError
from kb.lint.findings import Finding
from kb.vault import Vault
from kb.vault.atomic import write_atomically
from kb.vault.lines import FileLines

if TYPE_CHECKING:
    from kb.edit.move.planning import Move

BASELINE_FILE = "kb-baseline.json"
FORMAT = 1

Key = tuple[str, str, str]


class _Entry(msgspec.Struct):
    """The known findings of one rule about one target in one file.

    It holds no line number and no message, so it outlives edits and new versions of kb.
    """

    path: str
    rule: str
    target: str
    lines: list[str]  # a digest of the text of each finding's line


class _Header(msgspec.Struct):
    format: int


class _Baseline(_Header):
    findings: list[_Entry]


def write_baseline(root: Path, findings: Iterable[Finding]) -> None:
    """Replace the baseline with these findings."""
    sources = FileLines(root)
    entries = [
        _Entry(*key, sorted(_line_digest(f, sources) for f in group))
        for key, group in _grouped(findings).items()
    ]
    try:
        write_atomically(root / BASELINE_FILE, _text(entries).encode())
    except OSError as error:
        raise KbError(f"cannot write {BASELINE_FILE}: {error.strerror}") from None


def follow_move(move: "Move") -> None:
    """Add to a move's plan a rewrite of the baseline, with the new paths and names."""
    entries = _read(move.plan.root)
    moved = []
    for entry in entries:
        name, mark, fragment = entry.target.partition("#")
        name = move.new_names.get((entry.path, name)) or move.ids.get(name, name)
        path = move.plan.destination(entry.path)
        moved.append(_Entry(path, entry.rule, name + mark + fragment, entry.lines))
    if moved != entries:
        move.plan.write(BASELINE_FILE, _text(moved))


def _text(entries: list[_Entry]) -> str:
    """Return the file's text, one entry a line, so that it merges and reads well in a diff."""
    lines = ",\n".join(sorted(msgspec.json.encode(entry).decode() for entry in entries))
    return f'{{"format": {FORMAT}, "findings": [\n{lines}\n]}}\n'


def new_findings(vault: Vault, findings: list[Finding]) -> list[Finding]:
    """Return the findings that the baseline, if there is one, does not account for."""
    known = {(entry.path, entry.rule, entry.target): entry.lines for entry in _read(vault.root)}
    if not known:
        return findings
    sources = FileLines(vault.root, vault.files.unsaved)
    new: set[int] = set()
    for key, group in _grouped(findings).items():
        lines = known.get(key, [])
        if lines and len(group) > len(lines):  # there are more now: the lines' text tells which
            unmatched, left = [], Counter(lines)
            for finding in group:
                digest = _line_digest(finding, sources)
                left[digest] -= 1
                if left[digest] < 0:
                    unmatched.append(finding)
            new.update(map(id, unmatched[len(lines) - len(group) :]))
        elif not lines:
            new.update(map(id, group))
    return [finding for finding in findings if id(finding) in new]


def _read(root: Path) -> list[_Entry]:
    """Return the baseline's entries, if any. Raise KbError if it is damaged or too new."""
    try:
        text = (root / BASELINE_FILE).read_text(encoding="utf-8-sig")
        if (format := msgspec.json.decode(text, type=_Header).format) > FORMAT:
            raise KbError(
                f"{BASELINE_FILE} has format {format}, and this kb reads up to format {FORMAT}",
                "upgrade kb",
            )
        return msgspec.json.decode(text, type=_Baseline).findings
    except FileNotFoundError:
        return []
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise KbError(
            f"cannot read {BASELINE_FILE}: {error}",
            "mend or restore it; --write-baseline would accept every new fault too",
        ) from None


def _grouped(findings: Iterable[Finding]) -> dict[Key, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.path, finding.rule, finding.target].append(finding)
    return groups


def _line_digest(finding: Finding, sources: FileLines) -> str:
    """Return a digest of the text around a finding on its line, ignoring changes of spacing."""
    column = finding.span.column
    text = sources.line(finding.path, finding.span.line)[max(0, column - 500) : column + 500]
    return f"{zlib.crc32(' '.join(text.split()).encode()):08x}"
