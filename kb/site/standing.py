"""A note's evidence, review and conditions, told without a word of any note that is withheld."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.evidence.reviews import latest_review, review_changes
from kb.evidence.store import Assessment, assess
from kb.graph.inheritance import Weakness, inherited
from kb.query.badges import Badge, Tone
from kb.query.explanation import Shortfall
from kb.site.publication import Publication
from kb.status.conditions import conditions_of, unmet
from kb.vault import Note
from kb.wording import listing

_WEAKNESSES = {
    Weakness.UNPROVED: "is recorded without proof",
    Weakness.PENDING: "is still pending",
    Weakness.RETIRED: "is retired",
    Weakness.REFUTED: "is refuted",
}
_WITHHELD = "it depends on a note that is not published"


class Condition(NamedTuple):
    text: str
    is_rule: bool
    badge: Badge
    reasons: list[str]


class Standing(NamedTuple):
    """All that a page shows which may change while every note near it stays as it is."""

    assessment: Assessment
    review: Badge | None
    stale_review: str
    conditions: list[Condition]
    weaknesses: list[tuple[Note | None, str]]  # what it rests on, if that is published


def standing(note: Note, publication: Publication) -> Standing:
    vault, review = publication.vault, latest_review(note)
    changes = review_changes(vault, note)
    badge = None
    if review:
        words = f"review {'passed' if review.passed else 'failed'} ({review.by})"
        tone = Tone.CAUTION if changes else Tone.GOOD if review.passed else Tone.BAD
        badge = Badge(words + ", stale" * bool(changes), tone)
    weaknesses = [
        (origin if origin in publication else None, _WEAKNESSES[weakness])
        for weakness, origin in inherited(vault, note).items()
    ]
    return Standing(
        assess(vault, note),
        badge,
        staleness(changes, publication),
        list(_conditions(note, publication)),
        weaknesses,
    )


def staleness(changes: list[str], publication: Publication) -> str:
    """Why evidence or a review is stale. That may name a premise, or a file that a check read."""
    return (
        "something that it depends on has changed"
        if changes and publication.withheld
        else listing(changes)
    )


def told(shortfall: Shortfall, publication: Publication) -> str:
    if not all(note in publication for note in shortfall.notes):
        return _WITHHELD
    # Any other explanation may quote a value or a name from anywhere in the vault.
    is_known_safe = not publication.withheld or shortfall.notes or shortfall.clause.isidentifier()
    return str(shortfall) if is_known_safe else shortfall.clause


def _conditions(note: Note, publication: Publication) -> Iterator[Condition]:
    for condition in conditions_of(note) if note.kind and not note.retired else ():
        reasons = []
        if not condition.is_rule:
            badge = (
                Badge("needs a sign-off", Tone.CAUTION)
                if note.pending
                else Badge("for a person to judge", Tone.QUIET)
            )
        elif shortfalls := unmet(condition, note, publication.vault):
            badge = Badge("unmet", Tone.BAD)
            reasons = [told(s, publication).removeprefix(f"{condition.text}: ") for s in shortfalls]
        else:
            badge = Badge("met", Tone.GOOD)
        yield Condition(
            condition.text, condition.is_rule, badge, [r for r in reasons if r != condition.text]
        )
