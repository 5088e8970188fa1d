"""Keeping evidence and reviews fresh through edits that change what things are called, and no more.

Each digest that was right before the edit is replaced by the one that is right after it. A digest
that was stale stays stale.
"""

import json
import os
import re

from kb.edit.plan import Plan
from kb.edit.text import Edit, Source
from kb.edit.yaml_text import in_flow
from kb.errors import KbError
from kb.evidence import reviews
from kb.evidence.claims import claim_digest
from kb.evidence.store import assess, evidence_path
from kb.parse.note import parse_text
from kb.vault import Note, Vault
from kb.vault.notes import Classifier


def restamp(plan: Plan, vault: Vault) -> None:
    """Call it once the plan has all its other changes."""
    classifier, rewritten = Classifier(vault.config), plan.rewrites
    stamped = [note for note in vault.notes if reviews.latest_review(note)]
    becomes = {}
    for note in vault.notes:
        path = plan.destination(note.path) if plan.moves else note.path
        if (path != note.path or note.path in rewritten) and (
            stamped or assess(vault, note).evidence or assess(vault, note).error
        ):
            parsed = parse_text(plan.read(note.path)) if note.path in rewritten else note.parsed
            becomes[note] = classifier.note(path, parsed)
    for was, now in becomes.items():
        _carry_evidence(plan, vault, was, now)
    for note in stamped:
        _carry_reviews(plan, vault, note, becomes)


def _carry_evidence(plan: Plan, vault: Vault, was: Note, now: Note) -> None:
    assessment, path = assess(vault, was), evidence_path(was)
    if assessment.error and assessment.error.newer:
        raise assessment.error
    if not (assessment.evidence or assessment.error):
        return
    text = plan.read(path).replace(claim_digest(was), claim_digest(now))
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


def _carry_reviews(plan: Plan, vault: Vault, note: Note, becomes: dict[Note, Note]) -> None:
    words = {reviews.text_digest(note): reviews.text_digest(becomes.get(note, note))}
    for premise in (
        citation.target for citation in vault.premises(note) if citation.target in becomes
    ):
        words[reviews.premise_digest(premise)] = reviews.premise_digest(becomes[premise])
        words[premise.id] = becomes[premise].id
    if not (words := {old: new for old, new in words.items() if old != new}):
        return
    source = Source(plan.read_note(vault, note))
    spans = parse_text(source.text).fields[reviews.FIELD].spans
    start, end = source.range(spans[0])[0], source.range(spans[-1])[1]
    # A whole key or value, with its quotes if it has any.
    pattern = re.compile(
        rf"""(?<=[\s{{,])(['"]?)({"|".join(map(re.escape, words))})\1(?=[ \t]*(?:[:,}}\r\n]|$))"""
    )
    edits = [
        Edit(*match.span(), in_flow(words[match[2]]))
        for match in pattern.finditer(source.text, start, end)
    ]
    plan.write(note.path, source.apply(edits))
