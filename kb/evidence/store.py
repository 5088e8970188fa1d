"""The `evidence/` folder: one file for each note that has been verified."""

from __future__ import annotations

import os
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kb.digests import ABSENT, digest_path
from kb.evidence import Verdict
from kb.parse.records import Fault, FaultKind, Role
from kb.vault import Note, Vault

if TYPE_CHECKING:  # these are slow to import, and most notes have no evidence
    from kb.evidence.files import UnreadableEvidenceError
    from kb.evidence.records import CheckResult, Evidence

FOLDER = "evidence"

_PROSE_ONLY_FLAWS = (FaultKind.UNCLOSED_COMMENT, FaultKind.LONG_ROW)
_DEVICES = ("/proc/", "/sys/")


class Assessment(msgspec.Struct, frozen=True):
    """What the stored evidence says of a note as it is now."""

    evidence: Evidence | None = None
    changes: list[str] = []  # why it is stale
    error: UnreadableEvidenceError | None = None
    has_checks: bool = False

    @property
    def verdict(self) -> Verdict | None:
        """Return the stored verdict, or None if there are checks that have not been run.

        A note without checks is unchecked, except that a stale refutation stands.
        """
        stored = self.evidence.verdict if self.evidence else None
        return stored if self.has_checks or stored is Verdict.REFUTED else Verdict.UNCHECKED

    @property
    def fresh(self) -> bool:
        return self.evidence is not None and not self.changes

    @property
    def caveats(self) -> list[str]:
        """Return what the verdict takes for granted."""
        return list(dict.fromkeys(c for check in self.results.values() for c in check.caveats))

    @property
    def results(self) -> dict[str, CheckResult]:
        """Return the stored results, fresh or not, by the id of their check."""
        return {check.id: check for check in self.evidence.checks} if self.evidence else {}


_NOTHING = Assessment()


def evidence_path(note: Note) -> str:
    return f"{FOLDER}/{note.id}.json"


def has_checks(note: Note) -> bool:
    return any(block.role is Role.CHECK for block in note.parsed.blocks)


def blocking_faults(note: Note) -> list[Fault]:
    """Return the faults that prevent a verdict, as they leave the checks or claims in doubt."""
    return [fault for fault in note.parsed.faults if fault.kind not in _PROSE_ONLY_FLAWS]


def assess(vault: Vault, note: Note) -> Assessment:
    """Return the note's stored evidence, and whether it is still fresh."""
    return vault.analysis(_Assessor).assess(note) if may_have_evidence(vault, note) else _NOTHING


def may_have_evidence(vault: Vault, note: Note) -> bool:
    """Return whether the note has any blocks or an evidence file, without reading that file."""
    return note.traits.has_blocks or note.id in vault.analysis(stored_ids)


def stored_ids(vault: Vault) -> set[str]:
    """Return the ids of the notes that have an evidence file."""
    top = vault.root / FOLDER
    return {
        Path(folder, name).relative_to(top).as_posix().removesuffix(".json")
        for folder, _, names in os.walk(top)
        for name in names
    }


class _Assessor:
    """Assesses the notes of one vault, and digests each of their inputs only once."""

    def __init__(self, vault: Vault) -> None:
        self._root, self._names = vault.root, vault.names
        self._config = vault.config
        self._assessments: dict[Note, Assessment] = {}
        self._digest = cache(partial(_digest_input, vault.root))

    def assess(self, note: Note) -> Assessment:
        if note not in self._assessments:
            self._assessments[note] = (
                _NOTHING if self._names.original_of(note) else self._read(note)
            )
        return self._assessments[note]

    def _read(self, note: Note) -> Assessment:
        from kb.evidence.files import UnreadableEvidenceError, read_evidence
        from kb.evidence.fingerprints import changes

        try:
            evidence = read_evidence(self._root, evidence_path(note), note)
        except UnreadableEvidenceError as error:
            return Assessment(error=error, has_checks=has_checks(note))
        changed = list(changes(note, evidence, self._digest, self._config)) if evidence else []
        return Assessment(evidence, changed, has_checks=has_checks(note))


def _digest_input(root: Path, path: str) -> str:
    """Return the digest of an input, or ABSENT if its path is absolute or under /proc or /sys.

    An evidence file is untrusted, and must not make kb read from the system's devices.
    """
    is_device = os.path.realpath(root / path.replace("\0", "")).startswith(_DEVICES)
    return ABSENT if is_device or path.startswith(("/", "\\")) else digest_path(root, path)
