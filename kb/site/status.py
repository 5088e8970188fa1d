"""The status of a note as the site shows it: its badges, evidence, review and conditions.

These depend on all that the vault says, private or not. So this is the one module of the site that
reads the full vault, and whatever it hands on is a redacted note or has been through `redaction`.
"""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from kb.api.lint import findings_in
from kb.api.worklist import worklist
from kb.evidence.reviews import latest_review, review_changes
from kb.evidence.store import Assessment, assess
from kb.graph.inheritance import Weakness, inherited
from kb.lint.findings import Severity
from kb.query.badges import Badge, Tone, soundness_badges, status_badges
from kb.query.explanation import Shortfall
from kb.site.publication import Publication
from kb.site.redaction import redacted_record, redacted_text
from kb.status.conditions import FIELD, conditions_of, unmet
from kb.vault import Citation, Note
from kb.wording import listing

if TYPE_CHECKING:
    from kb.graph.export import Graph

_WEAKNESSES = {
    Weakness.UNPROVED: "is recorded without proof",
    Weakness.PENDING: "is still pending",
    Weakness.RETIRED: "is retired",
    Weakness.REFUTED: "is refuted",
}
_WITHHELD = "it depends on a note that is not published"
_UNMET = "a condition is not met"

Work = dict[str, list[tuple[Note, list[str]]]]


class Condition(NamedTuple):
    """A promotion condition as a page shows it, with the reasons why it is unmet."""

    text: str
    is_rule: bool
    badge: Badge
    reasons: list[str]


class NoteStatus(NamedTuple):
    """The parts of a note's page that may change while every note near it stays as it is."""

    assessment: Assessment
    stale_evidence: str
    review: Badge | None
    stale_review: str
    conditions: list[Condition]
    weaknesses: list[tuple[Note | None, str]]  # each weak premise (None if withheld), and why


class StatusReader:
    """A reader of each note's status from the full vault.

    Its public methods take and return redacted notes.
    """

    def __init__(self, publication: Publication) -> None:
        self._publication, self._vault = publication, publication.full_vault
        # A reason in free words may quote a value or a name from anywhere in the vault.
        self._may_quote = not publication.withheld and publication.vault is self._vault

    def _full(self, note: Note) -> Note:
        return self._vault.at(note.path)

    def _redacted(self, note: Note) -> Note:
        return self._publication.vault.at(note.path)

    def _published(self, notes: Iterable[Note]) -> list[Note]:
        """Return the redacted copies of those of the notes that are published."""
        return self._publication.among(map(self._redacted, notes))

    def _if_published(self, note: Note) -> Note | None:
        """Return a note's redacted copy, or None if it is withheld."""
        redacted = self._redacted(note)
        return redacted if redacted in self._publication else None

    def status_of(self, note: Note) -> NoteStatus:
        """Return a note's evidence, review, conditions and inherited weaknesses."""
        vault, full = self._vault, self._full(note)
        review, badge = latest_review(note), None
        changes = review_changes(vault, full) if review else []
        if review:
            words = f"review {'passed' if review.passed else 'failed'} ({review.by})"
            if changes:
                badge = Badge(f"{words}, stale", Tone.CAUTION)
            else:
                badge = Badge(words, Tone.GOOD if review.passed else Tone.BAD)
        weaknesses = [
            (self._if_published(origin), _WEAKNESSES[weakness])
            for weakness, origin in inherited(vault, full).items()
        ]
        assessment = self.assessment(note)
        return NoteStatus(
            assessment,
            listing(assessment.changes),
            badge,
            listing(self._public_changes(changes)),
            list(self._conditions(note)),
            weaknesses,
        )

    def assessment(self, note: Note) -> Assessment:
        """Return the assessment of a note's evidence, redacted."""
        found = assess(self._vault, self._full(note))
        if found.evidence is None:
            return found
        evidence = redacted_record(found.evidence)
        if "claims" not in note.parsed.fields:  # the field may be hidden
            checks = [dataclasses.replace(check, claims=[]) for check in evidence.checks]
            evidence = dataclasses.replace(evidence, checks=checks)
        return replace(found, evidence=evidence, changes=self._public_changes(found.changes))

    def badges(self, note: Note) -> list[Badge]:
        return status_badges(note) + soundness_badges(self._full(note), self._vault)

    def graph(self, notes: list[Note], edges: list[Citation]) -> "Graph":
        """Return a graph of the notes to draw, labelled from their redacted copies."""
        from kb.graph.export import nodes_and_edges, to_networkx

        full_edges = [
            replace(edge, source=self._full(edge.source), target=self._full(edge.target))
            for edge in edges
        ]
        graph = to_networkx(*nodes_and_edges(self._vault, map(self._full, notes), full_edges))
        for id, note in zip(graph, notes, strict=True):
            node = graph.nodes[id]
            node.update(title=note.title, kind=note.kind_name, status=note.status, tags=note.tags)
            node["rests_on"] = dict.fromkeys(node["rests_on"], "")
        return graph

    def finding_counts(self) -> Counter[Severity]:
        """Count the lint findings in the published notes, by severity."""
        paths = {note.path for note in self._publication.notes}
        findings = findings_in(self._vault)
        return Counter(finding.severity for finding in findings if finding.path in paths)

    def work(self) -> Work:
        """Return the worklist's non-empty sections: each published note, with remarks on it."""
        found = worklist(self._vault)
        sections: Work = {
            "In force, and unsound": [
                (row.note, row.reasons if self._may_quote else []) for row in found.unsound
            ],
            "Ready to promote": [(ready.note, []) for ready in found.ready],
            "Needs only a sign-off": [(r.note, self._sign_offs(r.note)) for r in found.sign_off],
            "Blocked": [
                (
                    r.note,
                    [self._public_reason(shortfall, r.note) for shortfall in r.readiness.obstacles],
                )
                for r in found.blocked
            ],
            "Holding others back": [
                (blocker.note, [f"holds back {listing((note.id for note in held), limit=8)}"])
                for blocker in found.blockers
                if (held := self._published(blocker.blocked_notes))
            ],
            "Stale evidence": [
                (row.note, [listing(self._public_changes(row.changes))])
                for row in found.stale_evidence
            ],
            "Stale reviews": [
                (row.note, [listing(self._public_changes(row.changes))])
                for row in found.stale_reviews
            ],
        }
        shown: Work = {}
        for name, rows in sections.items():
            for note, words in rows:
                if (public := self._redacted(note)) in self._publication:
                    shown.setdefault(name, []).append((public, words))
        return shown

    def _sign_offs(self, full: Note) -> list[str]:
        """Return the text of each published condition that a person must judge."""
        return [c.text for c in conditions_of(self._redacted(full)) if not c.is_rule]

    def _public_changes(self, changes: list[str]) -> list[str]:
        """Return why evidence or a review is stale, in words that may be published.

        A change may name a premise or a file, so a vague phrase stands in if that could be private.
        """
        is_outside = any(change.startswith("../") for change in changes)
        if changes and (is_outside or not self._may_quote):
            return ["something that it depends on has changed"]
        return list(map(redacted_text, changes))

    def _public_reason(self, shortfall: Shortfall, full: Note) -> str:
        """Return why a condition is unmet, in as much detail as may be published."""
        if self._may_quote:
            return redacted_text(str(shortfall))
        if len(self._published(shortfall.notes)) < len(set(shortfall.notes)):
            return _WITHHELD
        note = self._redacted(full)
        rules = (" ".join(c.text.split()) for c in conditions_of(note) if c.is_rule)
        if note is not full and not any(shortfall.clause in rule for rule in rules):
            return _UNMET
        are_unredacted = all(self._redacted(other) is other for other in (full, *shortfall.notes))
        is_safe = shortfall.clause.isidentifier() or (shortfall.notes and are_unredacted)
        return redacted_text(str(shortfall) if is_safe else shortfall.clause)

    def _conditions(self, note: Note) -> Iterator[Condition]:
        """Yield each published promotion condition of a note, as evaluated in the full vault."""
        if note.kind is None or note.retired:
            return
        full = self._full(note)
        as_written = {c.span: c for c in conditions_of(full) if FIELD in note.parsed.fields}
        for shown in conditions_of(note):
            condition = as_written[shown.span] if shown.span else shown
            reasons = []
            if not condition.is_rule and note.pending:
                badge = Badge("needs a sign-off", Tone.CAUTION)
            elif not condition.is_rule:
                badge = Badge("for a person to judge", Tone.QUIET)
            elif shortfalls := unmet(condition, full, self._vault):
                badge = Badge("unmet", Tone.BAD)
                reasons = [
                    self._public_reason(s, full).removeprefix(f"{shown.text}: ") for s in shortfalls
                ]
            else:
                badge = Badge("met", Tone.GOOD)
            reasons = [reason for reason in reasons if reason not in (shown.text, _UNMET)]
            yield Condition(shown.text, condition.is_rule, badge, reasons)
