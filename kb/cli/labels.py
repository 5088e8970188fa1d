"""A note's id, badges and inherited weaknesses, as lines in the terminal."""

from kb.cli.terminal import Styled, columns, join, paint, width_of
from kb.graph.inheritance import Weakness, inherited
from kb.query.badges import Badge, Tone, badges
from kb.vault import Note, Vault
from kb.wording import shorten

COLOURS = {Tone.GOOD: "green", Tone.CAUTION: "yellow", Tone.BAD: "red", Tone.QUIET: "dim"}
_WEAKNESSES = {Weakness.UNPROVED: "recorded without proof", Weakness.REFUTED: "refuted"}


def inherited_lines(note: Note, vault: Vault) -> list[str]:
    """Return a warning for each weakness that the note inherits from its premises."""
    lines: list[str] = []
    for weakness, origin in inherited(vault, note).items():
        state = _WEAKNESSES.get(weakness, origin.status)
        lines.append(paint(f"! rests on {origin.id}, which is {state}", "yellow"))
    return lines


def paint_badges(found: list[Badge]) -> Styled:
    """Return the badges in colour and in brackets, or "" if there are none."""
    if not found:
        return Styled("")
    return Styled(f"[{', '.join(paint(text, COLOURS[tone]) for text, tone in found)}]")


def note_row(lead: str, note: Note, vault: Vault, *, with_title: bool = True) -> str:
    """Return a line with `lead`, the note's id, its badges, and as much of its title as fits."""
    found, width = badges(note, vault), columns()
    used = width_of(f"{lead}{note.id}  [{', '.join(text for text, _ in found)}]  ")
    has_title = with_title and note.id.rpartition("/")[2] != note.title
    room = max(width - used, 12) if width else 120
    title = shorten(note.title, room) if has_title else ""
    parts = (join(part, "  ") for part in (paint(note.id, "cyan"), paint_badges(found)) if part)
    return join(paint(lead, "dim"), *parts, title)
