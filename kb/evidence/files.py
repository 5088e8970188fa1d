"""Reading and writing one note's evidence file."""

from dataclasses import replace
from pathlib import Path

import msgspec

from kb.errors import KbError
from kb.evidence.claims import sub_claims
from kb.evidence.records import FORMAT, Evidence, are_all_theorems
from kb.evidence.verdicts import outcome_of, verdict
from kb.expect.results import as_plain
from kb.vault import Note
from kb.vault.atomic import write_atomically


class UnreadableEvidenceError(KbError):
    """An evidence file is damaged or, if `newer` is set, has a format too new for this kb."""

    def __init__(self, message: str, help: str, *, newer: bool = False) -> None:
        super().__init__(message, help)
        self.newer = newer


class _Version(msgspec.Struct):
    format: int


def read_evidence(root: Path, path: str, note: Note) -> Evidence | None:
    """Return the note's evidence from the file at `path`, or None if there is none.

    Raise UnreadableEvidenceError if the file is damaged, or its format is too new.
    """
    try:
        text = (root / path).read_text(encoding="utf-8-sig")
        if (format := msgspec.json.decode(text, type=_Version).format) > FORMAT:
            message = (
                f"{path} has evidence format {format}, and this kb reads up to format {FORMAT}"
            )
            raise UnreadableEvidenceError(message, "upgrade kb", newer=True)
        return _recomputed(msgspec.json.decode(text, type=Evidence), note)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise UnreadableEvidenceError(
            f"cannot read {path}: {cause}", f"run `kb verify {note.id}` to write it anew"
        ) from None


def _recomputed(stored: Evidence, note: Note) -> Evidence:
    """Return the evidence with its outcomes and verdict worked out again from its assertions.

    The stored ones are not trusted, since a merge or an edit may have changed them.
    """
    not_exhaustive = {block.id for block in note.parsed.blocks if not block.exhaustive}
    checks = [
        replace(
            check,
            outcome=outcome_of(check.role, check.assertions, failed=bool(check.error)),
            proof=check.proof
            and (check.id not in not_exhaustive or are_all_theorems(check.assertions)),
        )
        for check in stored.checks
    ]
    return replace(stored, checks=checks, verdict=verdict(checks, sub_claims(note.parsed)))


def write_evidence(root: Path, path: str, evidence: Evidence) -> None:
    try:
        write_atomically(
            root / path,
            msgspec.json.format(msgspec.json.encode(as_plain(evidence))),
            b"\n",
        )
    except OSError as error:
        raise KbError(f"cannot write {path}: {error.strerror}") from None
