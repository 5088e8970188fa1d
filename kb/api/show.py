"""The operation behind `kb show`."""

from itertools import islice

from kb.api.results import Attached, NoteRow, Result, ids_of
from kb.errors import KbError
from kb.evidence import Verdict
from kb.evidence.reviews import latest_review, review_changes
from kb.evidence.store import assess
from kb.query.profile import Backlink, citers, reading_minutes, sentence_around
from kb.quotes.source_texts import source_text
from kb.search.mentions import unlinked_mentions
from kb.status.conditions import conditions_of, readiness
from kb.vault import Note, Vault
from kb.vault.lines import FileLines
from kb.vault.relations import successors_of


class Promotion(Result):
    state: str  # "ready", "needs a sign-off" or "blocked"
    unmet: list[str]
    sign_off: list[str]  # the conditions that only a person can judge


class LatestReview(Result):
    passed: bool
    by: str
    remark: str
    changes: list[str]  # what has made it stale


class Quotations(Result):
    """Whether quotations from a note are checked against its source text."""

    checked: bool
    source: str | None  # as the note names it
    problem: str | None = None  # why that cannot be read


class BacklinkRow(NoteRow):
    line: int
    sentence: str


class ShowResult(NoteRow):
    status_note: str
    version: str
    tags: list[str]
    reading_minutes: int
    successors: list[str]
    premises: list[str]
    verdict: Verdict | None  # None if it has checks that have never run
    evidence_changes: list[str]  # what has made the evidence stale
    caveats: list[str]  # what the verdict takes for granted
    promotion: Promotion | None
    review: LatestReview | None
    quotations: Quotations | None
    cited_by: dict[str, list[str]]  # by relation, leaving out mere mentions
    backlinks: list[BacklinkRow]  # the first mention in each note
    backlink_total: int
    unlinked_mentions: list[BacklinkRow]  # of its title or an alias: the first in each note
    body: str

    citing_notes = Attached[dict[str, list[Note]]]()  # `cited_by`, as notes


def show(vault: Vault, id: str, *, backlink_limit: int | None = None) -> ShowResult:
    """Describe one note: how it stands, what it rests on, and what cites it."""
    note, lines = vault.require(id), FileLines(vault.root, vault.files.unsaved)
    body, assessment = lines.body(note).strip("\n"), assess(vault, note)
    by_relation, backlinks = citers(vault.edges_to(note))
    # One more than the limit tells a reader that the list goes on.
    mentions = islice(unlinked_mentions(vault, note), backlink_limit and backlink_limit + 1)
    result = ShowResult.of(
        note,
        status_note=note.parsed.text("status_note"),
        version=note.parsed.text("version") or "1",
        tags=note.tags,
        reading_minutes=reading_minutes(body),
        successors=ids_of(successors_of(vault, note)),
        premises=[edge.target.id for edge in vault.premises(note)],
        verdict=assessment.verdict,
        evidence_changes=assessment.changes,
        caveats=assessment.caveats,
        promotion=_promotion(vault, note),
        review=_review(vault, note),
        quotations=_quotations(vault, note, backlinks),
        cited_by={relation: ids_of(notes) for relation, notes in by_relation.items()},
        backlinks=[_row(link, lines) for link in backlinks[:backlink_limit]],
        backlink_total=len(backlinks),
        unlinked_mentions=[_row(mention, lines) for mention in mentions],
        body=body,
    )
    result.citing_notes = by_relation
    return result


def _row(link: Backlink, lines: FileLines) -> BacklinkRow:
    return BacklinkRow.of(link.source, line=link.span.line, sentence=sentence_around(link, lines))


def _promotion(vault: Vault, note: Note) -> Promotion | None:
    if not (note.pending and conditions_of(note)):
        return None
    found = readiness(vault, note)
    return Promotion(found.state, list(map(str, found.obstacles)), found.prose)


def _review(vault: Vault, note: Note) -> LatestReview | None:
    review = latest_review(note)
    if review is None:
        return None
    return LatestReview(review.passed, review.by, review.remark, review_changes(vault, note))


def _quotations(vault: Vault, note: Note, backlinks: list[Backlink]) -> Quotations | None:
    """Return None unless the note is a paper, or another typed note that may be quoted."""
    source = source_text(vault, note)
    if isinstance(source, KbError):
        return Quotations(False, note.source_name, str(source))
    if source is not None:
        return Quotations(True, note.source_name)
    is_quoted = any(link.source.traits.has_quotations for link in backlinks)
    if note.kind and (note.kind.quotable or is_quoted):
        return Quotations(False, None)
    return None
