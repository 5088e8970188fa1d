"""Review stamps: who passed a note, and what it and its premises said then."""

from typing import NamedTuple

from kb.digests import digest_text
from kb.evidence.claims import claim_digest, sections_digest
from kb.vault import Note, Vault

FIELD = "review"

_LENGTH = 16


class Review(NamedTuple):
    by: str
    passed: bool
    text: str
    premises: dict[str, str]
    remark: str


class Digests(NamedTuple):
    """Of one note. A stamp that holds either is of the note as it is now."""

    current: str
    narrow: str  # as kb 0.1 stamped it, without `statement` or the prose around an Example


def text_digests(note: Note) -> Digests:
    body, summary = note.parsed.body_digest, note.parsed.text("summary").split()
    return Digests(
        digest_text(claim_digest(note), body + note.parsed.formula_digest)[:_LENGTH],
        digest_text(sections_digest(note), body, *summary)[:_LENGTH],
    )


def premise_digests(note: Note) -> Digests:
    """Of what others rest on."""
    narrow = sections_digest(note) if note.parsed.claim_digest else text_digests(note).narrow
    return Digests(claim_digest(note)[:_LENGTH], narrow[:_LENGTH])


def digests_of_premises(vault: Vault, note: Note) -> dict[str, Digests]:
    return {c.target.id: premise_digests(c.target) for c in vault.premises(note)}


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
    found = ["its own text changed"] * (review.text not in text_digests(note))
    then = {
        (known.id if (known := vault.find(name)) else name): digest
        for name, digest in review.premises.items()
    }
    now = digests_of_premises(vault, note)
    found += [
        f"the claim of {id} changed" if id in then else f"it now rests on {id}"
        for id in now
        if then.get(id) not in now[id]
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
