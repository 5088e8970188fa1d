"""Keeping evidence and reviews fresh through edits that only rename things.

Each digest that was right before the edit is replaced by the one that is right after it. A digest
that was stale stays stale.
"""

import json
import os
import re
from functools import partial

from kb.edit.plan import Plan
from kb.edit.text import Edit, Source
from kb.edit.yaml_text import in_flow
from kb.errors import KbError
from kb.evidence import reviews
from kb.evidence.claims import claim_digests
from kb.evidence.store import assess, evidence_path
from kb.parse.note import parse_text
from kb.vault import Note


def update_digests(plan: Plan) -> None:
    """Add to the plan the digest updates that keep evidence and reviews fresh.

    Call it once the plan has all its other changes.
    """
    after, pairs = plan.outcome(), plan.counterparts()
    changed = {was: now for was, now in pairs.items() if was is not now}
    for was, now in changed.items():
        _carry_evidence(plan, was, now)
    origins = {now: was for was, now in changed.items()}
    for was, now in pairs.items():
        if reviews.latest_review(was):
            premises = [citation.target for citation in after.premises(now)]
            _carry_reviews(plan, was, now, {origins[p]: p for p in premises if p in origins})


def _carry_evidence(plan: Plan, was: Note, now: Note) -> None:
    """Update the digests and the id in a note's evidence file, and move it if the id changes."""
    vault, path = plan.vault, evidence_path(was)
    holders = vault.names.holders(was.id) if was.kind else []
    assessment = assess(vault, holders[0] if holders else was)
    stored = assessment.evidence
    if holders and not (stored and stored.fingerprint.claim in claim_digests(was)):
        return  # the evidence under a shared id is of the note whose claim it has
    if assessment.error and assessment.error.newer:
        raise assessment.error
    if not (assessment.evidence or assessment.error):
        return
    text = plan.read(path)
    for before, after in zip(claim_digests(was), claim_digests(now), strict=True):
        text = text.replace(before, after)
    old, new = (f'"note": {json.dumps(note.id, ensure_ascii=False)}' for note in (was, now))
    plan.write(path, text.replace(old, new, 1))
    if now.id != was.id:
        if (
            os.path.lexists(vault.root / evidence_path(now))
            and now.id.casefold() != was.id.casefold()
        ):
            raise KbError(
                f"{evidence_path(now)} exists already, and kb overwrites nothing",
                "delete it if its note is gone",
            )
        plan.moves[path] = evidence_path(now)


def _carry_reviews(plan: Plan, note: Note, now: Note, premises: dict[Note, Note]) -> None:
    """Update the digests and the premise ids in a note's review stamps.

    `premises` maps each premise that the note will have, and that changes, to its new version.
    """
    replacements = dict(zip(reviews.text_digests(note), reviews.text_digests(now), strict=True))
    for was, premise in premises.items():
        replacements |= zip(
            reviews.premise_digests(was), reviews.premise_digests(premise), strict=True
        )
        replacements[was.id] = premise.id
    if not (replacements := {old: new for old, new in replacements.items() if old != new}):
        return
    plan.change_fields(
        note, [reviews.FIELD], partial(_replace_in_stamps, replacements=replacements)
    )


def _replace_in_stamps(text: str, replacements: dict[str, str]) -> str:
    """Return a note's text with whole keys and values of its review stamps replaced."""
    source = Source(text)
    spans = parse_text(source.text).fields[reviews.FIELD].spans
    start, end = source.range(spans[0])[0], source.range(spans[-1])[1]
    # A whole key or value, with its quotes if it has any.
    old = "|".join(map(re.escape, replacements))
    pattern = re.compile(rf"""(?<=[\s{{,])(['"]?)({old})\1(?=[ \t]*(?:[:,}}\r\n]|$))""")
    edits = [
        Edit(*match.span(), in_flow(replacements[match[2]]))
        for match in pattern.finditer(source.text, start, end)
    ]
    return source.apply(edits)
