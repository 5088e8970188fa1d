"""Writing a change of status into a note, with its version and history."""

import re
from datetime import date
from typing import Any

from kb.edit.fields import FieldError, add_item, remove_field, set_field
from kb.edit.text import Edit, Source
from kb.parse.note import parse_text
from kb.vault import Note
from kb.wording import shorten

HISTORY_FIELDS = ("version", "history")

_WHO_OR_WHEN = re.compile(r"(?i)\b(?:by|pending|until)\b|\d")  # these belong to the old status


def with_history(text: str, note: Note, what: str, **details: Any) -> str:
    """Return a note's text with its version raised, and `what` and `details` in its history."""
    written = note.parsed.text("version") or "1"
    if not written.isdecimal() or len(written) > 9:
        raise FieldError(
            f"version is {shorten(written)}, which kb cannot increase", "make it a whole number"
        )
    version = int(written) + 1
    entry = {"version": version, "date": date.today(), "note": " ".join(what.split()), **details}
    return add_item(set_field(text, "version", version), "history", entry)


def with_status(
    text: str, note: Note, status: str, what: str, successor_link: str = "", /, **details: Any
) -> str:
    """Return a note's text with a new status, and `what` and `details` in its history.

    A status that stands in the body stays there, with `successor_link` after "by".
    """
    assert note.kind
    if note.retired and note.kind.successor_field and not successor_link:
        text = remove_field(text, note.kind.successor_field)
    line = parse_text(text).status_line if note.kind.status_line else None
    if line is None:
        return with_history(set_field(text, "status", status), note, what, **details)
    source = Source(text)
    start, end = source.range(line)
    old = re.compile(re.escape(note.status or ""), re.IGNORECASE).search(text, start, end)
    if old and not _WHO_OR_WHEN.search(text, old.end(), end):  # any other remark is still true
        start, end = old.span()
    else:
        details["was"] = " ".join(text[start:end].split())
    new = f"{status} by {successor_link}" if successor_link else status
    return with_history(source.apply([Edit(start, end, new)]), note, what, **details)
