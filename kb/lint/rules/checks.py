"""Rules on checks and their stored evidence. Lint runs no check."""

from collections.abc import Iterator

from kb.evidence import Verdict
from kb.evidence.claims import unknown_claims
from kb.evidence.premises import refuted_premises
from kb.evidence.store import assess, blocking_faults, evidence_path
from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.lint.rules.files import parser_findings
from kb.parse.records import TOP, FaultKind, Role, Span
from kb.vault import Note, Vault
from kb.wording import listing


def _first_check(note: Note) -> Span:
    """Return the place of the note's first check, or else the top of the note."""
    return next((block for block in note.parsed.blocks if block.role is Role.CHECK), TOP)


@rule(FaultKind.CHECK, Severity.ERROR)
def bad_check(note: Note, vault: Vault) -> Iterator[Finding]:
    """A check block is not valid Python, has no name of its own, or has an option that is wrong.

    Wrong:

        ==> sums.md <==
        ```python check=sum timout=5s
        assert 1 + 1 == 2
        ```

    Right:

        ==> sums.md <==
        ```python check=sum timeout=5s
        assert 1 + 1 == 2
        ```
    """
    if note.parsed.faults or note.parsed.blocks:
        yield from parser_findings(note, FaultKind.CHECK)
        for block, message, help in unknown_claims(note.parsed):
            yield Finding(block, message, help, block.id)


@rule("refuted-claim", Severity.ERROR, needs.evidence)
def refuted_claim(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note is in force, and its stored evidence refutes it.

    A refutation stands, stale or not, until the checks are run again. Mend the claim and run
    `kb verify`, or take the note out of force.
    """
    evidence = assess(vault, note).evidence if note.in_force else None
    if evidence and evidence.verdict is Verdict.REFUTED:
        failed = [c.id for c in evidence.checks if c.is_refuting]
        message = f"{note.id} is {note.status}, but its evidence refutes it ({listing(failed)})"
        yield Finding(
            note.status_span,
            message,
            f"`kb verify {note.id}` shows how; mend the claim, or reject it",
            note.id,
        )


@rule("refuted-premise", Severity.ERROR, needs.premise_with_evidence)
def refuted_premise(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note in force rests on one whose stored evidence refutes it.

    Mend the premise and run `kb verify`, drop it, or take this note out of force. A premise that is
    retired is reported by `retired-premise` instead.
    """
    if not note.in_force:
        return
    for citation in refuted_premises(vault, note):
        id = citation.target.id
        help = f"`kb verify {id}` shows how; mend or drop it, or take this note out of force"
        yield Finding(citation.place, f"rests on {id}, which its evidence refutes", help, id)


@rule("stale-evidence", Severity.WARNING, needs.evidence)
def stale_evidence(note: Note, vault: Vault) -> Iterator[Finding]:
    """Something that the evidence depends on has changed, or a note in force was never verified.

    The inputs are the claim, the stated figures, the code, and the modules and data files that
    the checks read. `kb verify --stale` runs just these notes.
    """
    assessment = assess(vault, note)
    if assessment.changes and not blocking_faults(note):
        if assessment.has_checks:
            help = f"run `kb verify {note.id}`"
        else:
            help = f"restore the checks, or delete {evidence_path(note)}"
        message = f"the evidence is stale: {listing(assessment.changes)}"
        yield Finding(_first_check(note), message, help, note.id)
    elif (
        assessment.verdict is None
        and note.in_force
        and not assessment.error
        and not blocking_faults(note)
    ):
        help = f"run `kb verify {note.id}`"
        yield Finding(_first_check(note), "the checks have never been run", help, note.id)


@rule("bad-evidence", Severity.ERROR, needs.evidence)
def bad_evidence(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note's evidence file is damaged, or was written by a newer kb.

    `kb verify` replaces a damaged file, and never touches a newer one.

    Wrong:

        ==> sums.md <==
        ```python check=sum
        assert 1 + 1 == 2
        ```
        ==> evidence/sums.json <==
        {"format": 99}
    """
    if error := assess(vault, note).error:
        yield Finding(_first_check(note), str(error), error.help, note.id)
