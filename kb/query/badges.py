"""The short labels for a note's status and evidence, which are the same wherever it is shown."""

from enum import StrEnum
from typing import NamedTuple

from kb.evidence import Verdict
from kb.evidence.store import assess
from kb.graph.inheritance import inherited, is_unproved
from kb.vault import Note, Standing, Vault


class Tone(StrEnum):
    """Whether a badge is good or bad news, which decides its colour."""

    GOOD = "good"
    CAUTION = "caution"
    BAD = "bad"
    QUIET = "quiet"


class Badge(NamedTuple):
    text: str
    tone: Tone


_STANDING_TONES = {
    Standing.IN_FORCE: Tone.GOOD,
    Standing.PENDING: Tone.CAUTION,
    Standing.RETIRED: Tone.BAD,
    None: Tone.QUIET,
}
VERDICT_TONES = {
    Verdict.PROVED: Tone.GOOD,
    Verdict.SUPPORTED: Tone.GOOD,
    Verdict.PARTIAL: Tone.CAUTION,
    Verdict.UNDETERMINED: Tone.CAUTION,
    Verdict.REFUTED: Tone.BAD,
    Verdict.ERROR: Tone.BAD,
    Verdict.UNCHECKED: Tone.QUIET,
}


def own_badges(note: Note, vault: Vault) -> list[Badge]:
    """Return the badges for a note's status and verdict. A note without checks has no verdict."""
    return status_badges(note) + _evidence_badges(note, vault)


def status_badges(note: Note) -> list[Badge]:
    return [Badge(note.status[:40], _STANDING_TONES[note.standing])] if note.status else []


def _evidence_badges(note: Note, vault: Vault) -> list[Badge]:
    found = []
    assessment = assess(vault, note)
    verdict = assessment.verdict
    if verdict is None:
        found.append(Badge("not yet verified", Tone.CAUTION))
    elif verdict is not Verdict.UNCHECKED and assessment.changes:
        tone = Tone.BAD if verdict is Verdict.REFUTED else Tone.CAUTION
        found.append(Badge(f"{verdict} (stale)", tone))
    elif verdict is not Verdict.UNCHECKED:
        found.append(Badge(verdict, VERDICT_TONES[verdict]))
    if is_unproved(note, vault):
        found.append(Badge("unproved", Tone.CAUTION))
    return found


def badges(note: Note, vault: Vault) -> list[Badge]:
    """Return all of a note's badges, with those that a note in force inherits from its premises."""
    return status_badges(note) + soundness_badges(note, vault)


def soundness_badges(note: Note, vault: Vault) -> list[Badge]:
    """Return all of a note's badges but that of its status. None of them quotes the note."""
    below = inherited(vault, note) if note.in_force else {}
    inherited_badges = [Badge(f"rests on {what}", Tone.CAUTION) for what in below]
    return _evidence_badges(note, vault) + inherited_badges
