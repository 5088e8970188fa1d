"""Which checks a run of `kb verify` covers."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from kb.errors import KbError
from kb.evidence import Verdict
from kb.evidence.store import assess, blocking_faults, has_checks
from kb.parse.records import Block, FaultKind, Role
from kb.spelling import suggest_or_list
from kb.vault import Note, Vault
from kb.verify.interpreters import Interpreter
from kb.verify.versions import Installation


class Shard(NamedTuple):
    """One of `total` parts into which the notes are split, numbered from 1."""

    number: int
    total: int

    def holds(self, note: Note) -> bool:
        """Return whether the note is in this shard.

        Only its id counts, so that shards agree whatever else they select.
        """
        return zlib.crc32(note.id.encode()) % self.total == self.number - 1


class Selected(NamedTuple):
    """A note, and those of its checks and controls that are to be run."""

    note: Note
    blocks: list[Block]

    @property
    def whole(self) -> bool:
        """Return whether every check and control of the note is selected."""
        return len(self.blocks) == len(_runnable(self.note))


def select(
    vault: Vault,
    names: Sequence[str] = (),
    *,
    stale: bool = False,
    shard: Shard | None = None,
    interpreter: Interpreter | None = None,
) -> list[Selected]:
    """Return the notes to verify, each with the checks to run.

    A name is a note, or one of its checks: THEORY-319:lemma-1. No names means every note. With
    `stale`, only notes that need another run are kept, including those whose evidence came from
    other versions than those of `interpreter`.
    """
    facts = interpreter.probe() if stale and interpreter else None
    installation = Installation(facts.version, facts.search_path) if facts else None
    wanted: dict[Note, set[str]] = {}
    for name in names:
        note, ids = _resolve_name(vault, name)
        wanted.setdefault(note, set()).update(ids)
    if not names:
        wanted = {
            note: {b.id for b in _runnable(note)}
            for note in vault.notes
            if _is_verifiable(vault, note)
        }
    return [
        Selected(note, [block for block in _runnable(note) if block.id in ids])
        for note, ids in wanted.items()
        if (not shard or shard.holds(note))
        and (not stale or _needs_a_run(vault, note, installation))
    ]


def _runnable(note: Note) -> list[Block]:
    """Return the note's checks and controls, without its setup blocks."""
    return [block for block in note.parsed.blocks if block.role is not Role.SETUP]


def _resolve_name(vault: Vault, name: str) -> tuple[Note, list[str]]:
    """Return the note that a name refers to, and the ids of the checks that it selects."""
    note_name, colon, id = name.rpartition(":")
    whole = not colon or vault.find(name) is not None
    note = vault.require(name if whole else note_name)
    ids = [block.id for block in _runnable(note)]
    if not whole and id not in ids:
        raise KbError(f"{note.id} has no check named {id}", suggest_or_list(id, ids) if ids else "")
    return note, ids if whole else [id]


def _is_verifiable(vault: Vault, note: Note) -> bool:
    """Return whether a run over the whole vault includes this note.

    A note whose checks cannot be read is included, so that it is not skipped in silence.
    """
    faults = blocking_faults(note)
    if _runnable(note) or any(fault.kind is FaultKind.CHECK for fault in faults):
        return True
    return bool(faults) and assess(vault, note).evidence is not None


def _needs_a_run(vault: Vault, note: Note, installation: Installation | None) -> bool:
    """Return whether the note's evidence is missing or stale, or the note has errors.

    A check that ended in an error may not have got as far as reading what has since changed.
    """
    assessment = assess(vault, note)
    evidence = assessment.evidence
    if installation and evidence and installation.differs_from(evidence.versions):
        return True
    is_broken = bool(blocking_faults(note)) or assessment.verdict is Verdict.ERROR
    return is_broken or (has_checks(note) and not assessment.fresh)
