"""Review stamps: who passed a note, and what it and its premises said then."""

from typing import NamedTuple

from kb.evidence.claims import claim_digest
from kb.evidence.digests import digest_text
from kb.vault import Note, Vault

FIELD = "review"

_LENGTH = 16


class Review(NamedTuple):
    by: str
    passed: bool
    text: str
    premises: dict[str, str]
    remark: str


def text_digest(note: Note) -> str:
    return digest_text(
        claim_digest(note), note.parsed.body_digest, *note.parsed.text("summary").split()
    )[:_LENGTH]


def premise_digest(note: Note) -> str:
    """What others rest on: its claim, or all of it if no section is its claim."""
    return claim_digest(note)[:_LENGTH] if note.parsed.claim_digest else text_digest(note)


def premise_digests(vault: Vault, note: Note) -> dict[str, str]:
    return {
        citation.target.id: premise_digest(citation.target) for citation in vault.premises(note)
    }


def is_stamp(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("text"), str)


def latest_review(note: Note) -> Review | None:
    stamps = [item for item in note.parsed.items(FIELD) if is_stamp(item)]
    if not stamps:
        return None
    stamp, premises = stamps[-1], stamps[-1].get("premises")
    passed = str(stamp.get("verdict")).lower() == "pass"
    premises = premises if isinstance(premises, dict) else {}
    return Review(
        str(stamp.get("by")), passed, stamp["text"], premises, str(stamp.get("note") or "")
    )


def review_changes(vault: Vault, note: Note) -> list[str]:
    """Why the latest review, if there is one, is no longer of this note."""
    if (review := latest_review(note)) is None:
        return []
    found = ["its own text changed"] * (review.text != text_digest(note))
    then = {
        (known.id if (known := vault.find(name)) else name): digest
        for name, digest in review.premises.items()
    }
    now = premise_digests(vault, note)
    found += [
        f"the claim of {id} changed" if id in then else f"it now rests on {id}"
        for id in now
        if then.get(id) != now[id]
    ]
    return found + [f"it no longer rests on {id}" for id in then if id not in now]


def standing_failure(vault: Vault, note: Note) -> str:
    """In words, if the latest review failed the note as it is now."""
    review = latest_review(note)
    if review is None or review.passed or review_changes(vault, note):
        return ""
    return f"{review.by} failed it in review" + f": {review.remark}" * bool(review.remark)


def is_reviewed(vault: Vault, note: Note) -> bool:
    review = latest_review(note)
    return review is not None and review.passed and not review_changes(vault, note)
