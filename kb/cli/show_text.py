"""One note's page in the terminal."""

import sys
import textwrap
from collections.abc import Iterator
from typing import Any

from kb.cli.filters import summary
from kb.cli.labels import inherited_lines, note_row
from kb.cli.terminal import Styled, columns, join, paint, safe, uses_colour
from kb.errors import KbError
from kb.evidence.reviews import latest_review, review_changes
from kb.evidence.store import assess
from kb.query.profile import citers, reading_minutes, sentence_around
from kb.quotes.source_texts import source_text
from kb.status.conditions import conditions_of, readiness
from kb.vault import Note, Vault
from kb.vault.lines import FileLines
from kb.vault.relations import successors_of
from kb.wording import listing

_MOST_LISTED = 15


class Page:
    def __init__(self, vault: Vault, note: Note) -> None:
        self._vault, self._note, self._sources = vault, note, FileLines(vault.root)
        self._body = self._sources.body(note).strip("\n")
        self._citers = citers(vault.edges_to(note))
        self._readiness = readiness(vault, note) if note.pending and conditions_of(note) else None
        self._width = min(columns() or 100, 100)

    def as_json(self) -> dict[str, Any]:
        note, found = self._note, self._readiness
        return summary(note) | {
            "status_note": note.parsed.text("status_note"),
            "version": note.parsed.text("version") or "1",
            "tags": note.tags,
            "reading_minutes": reading_minutes(self._body),
            "verdict": assess(self._vault, note).verdict,
            "caveats": assess(self._vault, note).caveats,
            "promotion": found
            and {
                "state": found.state,
                "unmet": list(map(str, found.obstacles)),
                "sign_off": found.prose,
            },
            "review": self._review(),
            "quotations": self._quotations(),
            "cited_by": {
                relation: [n.id for n in notes]
                for relation, notes in self._citers.by_relation.items()
            },
            "backlinks": [
                summary(link.source)
                | {"line": link.span.line, "sentence": sentence_around(link, self._sources)}
                for link in self._citers.backlinks
            ],
            "body": self._body,
        }

    def lines(self, show_all: bool) -> Iterator[str]:
        note, most = self._note, None if show_all else _MOST_LISTED
        yield from (
            paint(line, "bold")
            for line in textwrap.wrap(
                f"{note.id}: {note.title}" if note.kind else note.title, self._width
            )
        )
        yield from (paint(f"{note.path} · {reading_minutes(self._body)} min read", "dim"), "")
        for name, text in self._panel():
            for number, line in enumerate(textwrap.wrap(text, self._width - 12)):
                yield join(paint(f"{name * (not number):<12}", "bold"), line)
        yield from inherited_lines(note, self._vault)
        for relation, notes in self._citers.by_relation.items():
            yield paint(f"Cited as “{relation}” by", "bold")
            yield from (note_row("  ", other, self._vault) for other in notes[:most])
            yield from _more(len(notes), most)
        yield from ("", *self._rendered_body())
        if backlinks := self._citers.backlinks:
            yield from ("", paint(f"Backlinks ({len(backlinks):,})", "bold"))
            for link in backlinks[:most]:
                yield join(
                    "  ",
                    paint(link.source.id, "cyan"),
                    paint(f"  {link.source.path}:{link.span.line}", "dim"),
                )
                yield from textwrap.wrap(
                    sentence_around(link, self._sources),
                    self._width,
                    initial_indent="    ",
                    subsequent_indent="    ",
                    break_on_hyphens=False,
                )
            yield from _more(len(backlinks), most)

    def _panel(self) -> Iterator[tuple[str, str]]:
        note, assessment = self._note, assess(self._vault, self._note)
        yield "Status", " — ".join(filter(None, (note.status, note.parsed.text("status_note"))))
        yield "Successor", listing(successor.id for successor in successors_of(self._vault, note))
        yield "Version", note.parsed.text("version") or "1" * bool(note.kind)
        yield "Tags", ", ".join(note.tags)
        yield (
            "Rests on",
            listing((c.target.id for c in self._vault.premises(note)), limit=_MOST_LISTED),
        )
        if assessment.has_checks or assessment.evidence:
            yield (
                "Verdict",
                (assessment.verdict or "not yet verified")
                + f", and stale: {listing(assessment.changes)}" * bool(assessment.changes),
            )
            yield from (("", caveat) for caveat in assessment.caveats)
        if found := self._readiness:
            yield "Promotion", found.state
            yield from (("", f"✗ {shortfall}") for shortfall in found.obstacles)
            yield from (("", f"? {prose}") for prose in found.prose)
        yield "Review", self._review() or ""
        yield "Quotations", self._quotations() or ""

    def _review(self) -> str | None:
        review, changes = latest_review(self._note), review_changes(self._vault, self._note)
        return (
            review
            and f"{'passed' if review.passed else 'failed'}, by {review.by}"
            + f" ({review.remark})" * bool(review.remark)
            + f"; stale: {listing(changes)}" * bool(changes)
        )

    def _quotations(self) -> str | None:
        """Said of a paper, and of any other typed note that may be quoted."""
        note, source = self._note, source_text(self._vault, self._note)
        if source is not None:
            return (
                f"unchecked: {source}"
                if isinstance(source, KbError)
                else f"checked against {note.source_name}"
            )
        is_quoted = any(link.source.parsed.quotations for link in self._citers.backlinks)
        return (
            "unchecked: it names no source `text`"
            if note.kind and (note.kind.quotable or is_quoted)
            else None
        )

    def _rendered_body(self) -> Iterator[str]:
        lines = self._body.expandtabs(4).split("\n")
        if (
            self._note.parsed.headings
            and lines[0].startswith("# ")
            and self._note.repeats_title(lines[0][2:].strip())
        ):
            lines = "\n".join(lines[1:]).lstrip("\n").split("\n")  # the title is shown already
        if not uses_colour(sys.stdout) or len(self._body) > 200_000:
            yield from lines
            return
        from rich.console import Console
        from rich.markdown import Markdown

        console = Console(width=self._width)
        with console.capture() as capture:
            # A character given by its number could be a control character.
            text = "\n".join(map(safe, lines)).replace("&#", "&amp;#")
            console.print(Markdown(text, hyperlinks=False, code_theme="ansi_dark"))
        yield from map(Styled, capture.get().splitlines())


def _more(total: int, most: int | None) -> Iterator[str]:
    if most and total > most:
        yield paint(f"  … and {total - most:,} more (--all shows them)", "dim")
