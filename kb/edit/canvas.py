"""Obsidian's canvas files, whose cards show files or hold Markdown."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.edit.plan import Plan
from kb.edit.text import Edit
from kb.errors import KbError
from kb.parse.note import parse_text
from kb.vault import Note
from kb.vault.classifier import plain_note

_ENTRY = re.compile(r'"((?:[^"\\]|\\.)*+)"(?:\s*:\s*("(?:[^"\\]|\\.)*+"))?')
_CHARACTER = re.compile(r"(?is)\\ud[89ab]..\\ud[c-f]..|(?-i:\\u....)|\\.|.")


class Card(NamedTuple):
    """A string in a canvas that holds either Markdown or the path of a file."""

    is_text: bool  # otherwise its value is the path of a file, from the root
    value: str
    start: int  # of the JSON string in the canvas, inside its quotes
    end: int

    def as_note(self, canvas: str) -> Note:
        """Return the card's Markdown, parsed as a note at the path of its canvas."""
        return plain_note(canvas, parse_text(self.value))


def canvases(plan: Plan) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each canvas that can be read.

    The others are not rewritten, but a move lists the old names that they mention.
    """
    for path in plan.vault.files.others:
        if path.lower().endswith(".canvas") and (plan.root / path).is_file():
            try:
                text = plan.read(path)
                json.loads(text.removeprefix("\ufeff"))
            except (KbError, ValueError, RecursionError):
                continue
            yield path, text


def cards_of(canvas: str) -> list[Card]:
    """Return the texts, file paths and background images in a canvas's JSON."""
    return [
        Card(entry[1] == "text", _decoded(entry[2]), entry.start(2) + 1, entry.end(2) - 1)
        for entry in _ENTRY.finditer(canvas)
        if entry[2] and entry[1] in ("file", "background", "text")
    ]


def _decoded(string: str) -> str:
    """Decode a JSON string, replacing any lone surrogate, which UTF-8 cannot hold."""
    return str(json.loads(string)).encode(errors="replace").decode()


def edits_in_canvas(canvas: str, card: Card, edits: list[Edit]) -> Iterator[Edit]:
    """Translate edits to a card's value into edits to the JSON that spells it."""
    starts = [match.start() for match in _CHARACTER.finditer(canvas, card.start, card.end)]
    starts.append(card.end)
    for start, end, text in edits:
        yield Edit(starts[start], starts[end], json.dumps(text, ensure_ascii=False)[1:-1])
