"""A note's status and verdict, in the same words and colours wherever they are shown."""

from kb.cli.terminal import Styled, paint
from kb.evidence.records import Verdict
from kb.evidence.store import Assessment
from kb.vault import Note, Standing

_STANDING_COLOURS = {
    Standing.IN_FORCE: "green",
    Standing.PENDING: "yellow",
    Standing.RETIRED: "red",
}
VERDICT_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.SUPPORTED: "green",
    Verdict.PARTIAL: "yellow",
    Verdict.UNDETERMINED: "yellow",
    Verdict.REFUTED: "red",
    Verdict.ERROR: "red",
    Verdict.UNCHECKED: "dim",
}


def badges(note: Note, assessment: Assessment) -> list[tuple[str, str]]:
    """Each as text and a colour. A note without checks gets no word on them."""
    found = []
    if note.status:
        found.append(
            (note.status[:40], _STANDING_COLOURS[note.standing] if note.standing else "dim")
        )
    verdict = assessment.verdict
    if verdict is None:
        found.append(("not yet verified", "yellow"))
    elif verdict is not Verdict.UNCHECKED:
        colour = (
            "yellow"
            if assessment.changes and verdict is not Verdict.REFUTED
            else VERDICT_COLOURS[verdict]
        )
        found.append((f"{verdict} (stale)" if assessment.changes else verdict, colour))
    return found


def paint_badges(found: list[tuple[str, str]]) -> Styled:
    return Styled(f"[{', '.join(paint(text, colour) for text, colour in found)}]" if found else "")
