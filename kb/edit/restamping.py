"""Keeping evidence fresh through edits that change how things are named, and not what is said."""

import json
import os

from kb.edit.plan import Plan
from kb.edit.text import MARK
from kb.errors import KbError
from kb.evidence.fingerprints import claim_digest
from kb.evidence.store import assess, evidence_path
from kb.parse.note import parse_text
from kb.vault import Note, Vault
from kb.vault.notes import Classifier


def carry_evidence(plan: Plan, vault: Vault, renamed: dict[Note, Note]) -> None:
    """Call it last. `renamed` has the notes whose ids change, each with what it becomes."""
    classifier = Classifier(vault.config)
    for note in {
        *renamed,
        *(vault.by_path[path] for path in plan.rewrites if path in vault.by_path),
    }:
        assessment, path = assess(vault, note), evidence_path(note)
        if assessment.error and assessment.error.newer:
            raise assessment.error
        if not (assessment.evidence or assessment.error):
            continue
        now = classifier.note(
            plan.destination(note.path), parse_text(plan.read(note.path).removeprefix(MARK))
        )
        text = plan.read(path).replace(claim_digest(note), claim_digest(now))
        plan.write(path, text.replace(f'"note": {_json(note.id)}', f'"note": {_json(now.id)}', 1))
        if now.id != note.id:
            if (
                os.path.lexists(vault.root / evidence_path(now))
                and now.id.casefold() != note.id.casefold()
            ):
                raise KbError(
                    f"{evidence_path(now)} exists already, and kb overwrites nothing",
                    "delete it if its note is gone",
                )
            plan.moves[path] = evidence_path(now)


def _json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
