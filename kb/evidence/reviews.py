"""Review stamps: who passed a note, and what it and its premises said then."""

from typing import NamedTuple

from kb.digests import digest_text
from kb.evidence.claims import claim_digest, sections_digest
from kb.vault import Note, Vault

FIELD = "review"

_LENGTH = 16


class Review(NamedTuple):
    """One review stamp. `text` and the values of `premises` are digests."""

    by: str
    passed: bool
    text: str
    premises: dict[str, str]
    remark: str


class Digests(NamedTuple):
    """Two digests of one note. A stamp that holds either matches the note as it is now."""

    current: str
    narrow: str  # as kb 0.1 stamped it, without `statement` or the prose around an Example


def text_digests(note: Note) -> Digests:
    """Return the digests of a note's own text, for a review of that note."""
    body, summary = note.parsed.body_digest, note.parsed.text("summary").split()
    return Digests(
        digest_text(claim_digest(note), body + note.parsed.formula_digest)[:_LENGTH],
        digest_text(sections_digest(note), body, *summary)[:_LENGTH],
    )


def premise_digests(note: Note) -> Digests:
    """Return the digests of a note's claim, for reviews of the notes that rest on it."""
    narrow = sections_digest(note) if note.parsed.claim_digest else text_digests(note).narrow
    return Digests(claim_digest(note)[:_LENGTH], narrow[:_LENGTH])


def digests_of_premises(vault: Vault, note: Note) -> dict[str, Digests]:
    """Return the digests of each of the note's premises, by id."""
    return {c.target.id: premise_digests(c.target) for c in vault.premises(note)}


def is_stamp(item: object) -> bool:
    """Return whether an item of the `review` field is a stamp, with a digest under `text`."""
    return isinstance(item, dict) and isinstance(item.get("text"), str)


def latest_review(note: Note) -> Review | None:
    items = note.parsed.items(FIELD) if FIELD in note.traits.fields else []
    stamps = [item for item in items if is_stamp(item)]
    if not stamps:
        return None
    stamp, premises = stamps[-1], stamps[-1].get("premises")
    passed = str(stamp.get("verdict")).lower() == "pass"
    premises = premises if isinstance(premises, dict) else {}
    return Review(
        str(stamp.get("by")), passed, stamp["text"], premises, str(stamp.get("note") or "")
    )


def review_changes(vault: Vault, note: Note) -> list[str]:
    """Return the reasons why the note's latest review, if it has one, is out of date."""
    if (review := latest_review(note)) is None:
        return []
    found = []
    if review.text not in text_digests(note):
        found.append("its own text changed")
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


def current_review_failure(vault: Vault, note: Note) -> str:
    """Return a message if the latest review failed the note as it is now, or else ""."""
    review = latest_review(note)
    if review is None or review.passed or review_changes(vault, note):
        return ""
    message = f"{review.by} failed it in review"
    return f"{message}: {review.remark}" if review.remark else message


def is_reviewed(vault: Vault, note: Note) -> bool:
    """Return whether the latest review passed the note as it is now."""
    review = latest_review(note)
    return review is not None and review.passed and not review_changes(vault, note)
