"""How a note stands, in the same few words wherever it is shown."""

from enum import StrEnum
from typing import NamedTuple

from kb.evidence.records import Verdict
from kb.evidence.store import assess
from kb.graph.inheritance import inherited, is_unproved
from kb.vault import Note, Standing, Vault


class Tone(StrEnum):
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
    """Its status and its verdict. A note without checks gets no word on them."""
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
    return found + [Badge("unproved", Tone.CAUTION)] * is_unproved(note, vault)


def badges(note: Note, vault: Vault) -> list[Badge]:
    """With what a note in force inherits from its premises."""
    return status_badges(note) + soundness_badges(note, vault)


def soundness_badges(note: Note, vault: Vault) -> list[Badge]:
    """All its badges but that of its status. None of them quotes the note."""
    below = inherited(vault, note) if note.in_force else {}
    inherited_badges = [Badge(f"rests on {what}", Tone.CAUTION) for what in below]
    return _evidence_badges(note, vault) + inherited_badges
