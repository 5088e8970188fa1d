"""A note's status and verdict, in the same words and colours wherever they are shown."""

from kb.cli.terminal import Styled, columns, join, paint, width_of
from kb.evidence.records import Verdict
from kb.evidence.store import assess
from kb.graph.inheritance import Weakness, inherited, is_unproved
from kb.vault import Note, Standing, Vault
from kb.wording import shorten

_STANDING_COLOURS = {
    Standing.IN_FORCE: "green",
    Standing.PENDING: "yellow",
    Standing.RETIRED: "red",
}
_WEAKNESSES = {Weakness.UNPROVED: "recorded without proof", Weakness.REFUTED: "refuted"}
VERDICT_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.SUPPORTED: "green",
    Verdict.PARTIAL: "yellow",
    Verdict.UNDETERMINED: "yellow",
    Verdict.REFUTED: "red",
    Verdict.ERROR: "red",
    Verdict.UNCHECKED: "dim",
}


def badges(note: Note, vault: Vault) -> list[tuple[str, str]]:
    """Each as text and a colour. A note without checks gets no word on them."""
    found, assessment = [], assess(vault, note)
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
    if is_unproved(note, vault):
        found.append(("unproved", "yellow"))
    below = inherited(vault, note) if note.in_force else {}
    return found + [(f"rests on {weakness}", "yellow") for weakness in below]


def inherited_lines(note: Note, vault: Vault) -> list[str]:
    return [
        paint(
            f"! rests on {origin.id}, which is {_WEAKNESSES.get(weakness, origin.status)}", "yellow"
        )
        for weakness, origin in inherited(vault, note).items()
    ]


def paint_badges(found: list[tuple[str, str]]) -> Styled:
    return Styled(f"[{', '.join(paint(text, colour) for text, colour in found)}]" if found else "")


def note_row(lead: str, note: Note, vault: Vault, *, with_title: bool = True) -> str:
    """Its id, how it stands, and as much of its title as fits."""
    found, width = badges(note, vault), columns()
    used = width_of(f"{lead}{note.id}  [{', '.join(text for text, _ in found)}]  ")
    has_title = with_title and note.id.rpartition("/")[2] != note.title
    title = shorten(note.title, max(width - used, 12) if width else 120) if has_title else ""
    parts = (join(part, "  ") for part in (paint(note.id, "cyan"), paint_badges(found)) if part)
    return join(paint(lead, "dim"), *parts, title)
