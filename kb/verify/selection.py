"""Which checks a run of `kb verify` covers."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from kb.errors import KbError
from kb.evidence.records import Verdict
from kb.evidence.store import assess, barring_faults, has_checks
from kb.parse.records import Block, Flaw, Role
from kb.spelling import suggest_or_list
from kb.vault import Note, Vault
from kb.verify.interpreters import Interpreter
from kb.verify.versions import Installation


class Shard(NamedTuple):
    number: int
    total: int

    def holds(self, note: Note) -> bool:
        """By the note's id alone, so that shards agree whatever else they select."""
        return zlib.crc32(note.id.encode()) % self.total == self.number - 1


class Selected(NamedTuple):
    note: Note
    blocks: list[Block]

    @property
    def whole(self) -> bool:
        return len(self.blocks) == len(_runnable(self.note))


def select(
    vault: Vault,
    names: Sequence[str] = (),
    *,
    stale: bool = False,
    shard: Shard | None = None,
    interpreter: Interpreter | None = None,
) -> list[Selected]:
    """A name is a note, or one of its checks: THEORY-319:lemma-1. No names means every note.

    With `stale`, evidence from other versions than those of `interpreter` counts as stale too.
    """
    facts = interpreter.probe() if stale and interpreter else None
    installation = Installation(facts.version, facts.search_path) if facts else None
    wanted: dict[Note, set[str]] = {}
    for name in names:
        note, ids = _named(vault, name)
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
    return [block for block in note.parsed.blocks if block.role is not Role.SETUP]


def _named(vault: Vault, name: str) -> tuple[Note, list[str]]:
    note_name, colon, id = name.rpartition(":")
    whole = not colon or vault.find(name) is not None
    note = vault.require(name if whole else note_name)
    ids = [block.id for block in _runnable(note)]
    if not whole and id not in ids:
        raise KbError(f"{note.id} has no check named {id}", suggest_or_list(id, ids) if ids else "")
    return note, ids if whole else [id]


def _is_verifiable(vault: Vault, note: Note) -> bool:
    """A note whose checks cannot be read is not passed over in silence."""
    faults = barring_faults(note)
    if _runnable(note) or any(fault.flaw is Flaw.CHECK for fault in faults):
        return True
    return bool(faults) and assess(vault, note).evidence is not None


def _needs_a_run(vault: Vault, note: Note, installation: Installation | None) -> bool:
    """A check that ended in an error may not have got as far as reading what has since changed."""
    assessment = assess(vault, note)
    if (
        installation
        and assessment.evidence
        and installation.differs_from(assessment.evidence.versions)
    ):
        return True
    is_broken = bool(barring_faults(note)) or assessment.verdict is Verdict.ERROR
    return is_broken or (has_checks(note) and not assessment.fresh)
