"""Stamping a note as reviewed."""

from datetime import date

from kb.edit.fields import add_item
from kb.edit.plan import Plan
from kb.errors import KbError
from kb.evidence.reviews import FIELD, digests_of_premises, is_stamp, text_digests
from kb.vault import Note, Vault


def stamp(vault: Vault, plan: Plan, note: Note, by: str, verdict: str, remark: str | None) -> None:
    """Plan to add a review's stamp to a note, with digests of its text and its premises."""
    if not by.strip():
        raise KbError("a review needs the reviewer's name")
    if not all(map(is_stamp, note.parsed.items(FIELD))):
        raise KbError(
            f"{note.path} uses the field `{FIELD}` for something else", "rename that field"
        )
    entry = {
        "by": by.strip(),
        "verdict": verdict,
        "date": date.today(),
        "note": remark,
        "text": text_digests(note).current,
        "premises": {id: it.current for id, it in digests_of_premises(vault, note).items()},
    }
    plan.change_fields(
        note, [FIELD], lambda text: add_item(text, FIELD, {k: v for k, v in entry.items() if v})
    )
