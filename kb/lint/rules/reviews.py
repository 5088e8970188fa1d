"""Rules on reviews."""

from collections.abc import Iterator

from kb.evidence.reviews import current_review_failure, review_changes
from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.vault import Note, Vault
from kb.wording import listing


@rule("stale-review", Severity.WARNING, needs.review)
def stale_review(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note, or the claim of one of its premises, has changed since its latest review.

    Rewrapping lines, a change of status and `kb mv` do not count. Read it again, and run
    `kb review`.

    Wrong:

        ==> bread.md <==
        ---
        review:
          - {by: a reader, verdict: pass, text: 0123456789abcdef}
        ---
    """
    if note.retired or note.parsed.damaged:
        return
    if changes := review_changes(vault, note):
        span = note.parsed.fields["review"]
        yield Finding(
            span,
            f"the review is stale: {listing(changes)}",
            f"read it again, and run `kb review {note.id} --by NAME`",
            note.id,
        )


@rule("failed-review", Severity.WARNING, needs.review)
def failed_review(note: Note, vault: Vault) -> Iterator[Finding]:
    """A note is in force, and its latest review failed it.

    Mend what the reviewer found and have it reviewed again, or make the note pending. Once the
    note has changed, `stale-review` takes over.
    """
    if note.in_force and (failure := current_review_failure(vault, note)):
        help = f"mend it and run `kb review {note.id} --by NAME`, or make it pending"
        yield Finding(note.parsed.fields["review"], failure, help, note.id)
