"""One note's page in the terminal."""

import sys
import textwrap
from collections.abc import Iterator

from kb.api.show import BacklinkRow, LatestReview, Quotations, ShowResult
from kb.cli.labels import inherited_lines, note_row
from kb.cli.terminal import Styled, columns, join, more_line, paint, safe, uses_colour
from kb.evidence import Verdict
from kb.vault import Vault
from kb.wording import listing

MOST_LISTED = 15

_LABEL_WIDTH = 12
_LONGEST_RENDERED = 200_000  # characters; a longer body is printed as it is written


def page_lines(page: ShowResult, vault: Vault, most: int | None) -> Iterator[str]:
    """Yield the page, with at most `most` notes in each list."""
    width = min(columns() or 100, 100)
    title = f"{page.id}: {page.title}" if page.kind else page.title
    yield from (paint(line, "bold") for line in textwrap.wrap(title, width))
    yield paint(f"{page.path} · {page.reading_minutes} min read", "dim")
    yield ""
    for label, text in _panel(page):
        for line in textwrap.wrap(text, width - _LABEL_WIDTH):
            yield join(paint(label.ljust(_LABEL_WIDTH), "bold"), line)
            label = ""
    yield from inherited_lines(page.note, vault)
    for relation, notes in page.citing_notes.items():
        yield paint(f"Cited as “{relation}” by", "bold")
        yield from (note_row("  ", note, vault) for note in notes[:most])
        if most and len(notes) > most:
            yield more_line(len(notes) - most, "  ")
    yield ""
    yield from _body_lines(page, width)
    if page.backlinks:
        yield from _sentences(f"Backlinks ({page.backlink_total:,})", page.backlinks, width)
    if page.backlink_total > len(page.backlinks):
        yield more_line(page.backlink_total - len(page.backlinks), "  ")
    if page.unlinked_mentions:
        yield from _sentences("Named without a link", page.unlinked_mentions[:most], width)
    if most and len(page.unlinked_mentions) > most:
        yield paint("  … and more (--all shows them)", "dim")


def _panel(page: ShowResult) -> Iterator[tuple[str, str]]:
    """Yield each row's label and text. A row without text is not printed."""
    yield "Status", " — ".join(filter(None, (page.status, page.status_note)))
    yield "Successor", listing(page.successors)
    if page.kind or page.version != "1":
        yield "Version", page.version
    yield "Tags", ", ".join(page.tags)
    yield "Rests on", listing(page.premises, limit=MOST_LISTED)
    if page.verdict is not Verdict.UNCHECKED:
        stale = f", and stale: {listing(page.evidence_changes)}" if page.evidence_changes else ""
        yield "Verdict", f"{page.verdict or 'not yet verified'}{stale}"
        yield from (("", caveat) for caveat in page.caveats)
    if page.promotion:
        yield "Promotion", page.promotion.state
        yield from (("", f"✗ {condition}") for condition in page.promotion.unmet)
        yield from (("", f"? {condition}") for condition in page.promotion.sign_off)
    if page.review:
        yield "Review", _review_text(page.review)
    if page.quotations:
        yield "Quotations", _quotations_text(page.quotations)


def _review_text(review: LatestReview) -> str:
    text = f"{'passed' if review.passed else 'failed'}, by {review.by}"
    if review.remark:
        text += f" ({review.remark})"
    if review.changes:
        text += f"; stale: {listing(review.changes)}"
    return text


def _quotations_text(quotations: Quotations) -> str:
    if quotations.checked:
        return f"checked against {quotations.source}"
    return f"unchecked: {quotations.problem or 'it names no source `text`'}"


def _body_lines(page: ShowResult, width: int) -> list[str]:
    """Return the body without a heading that repeats the title, rendered if on a terminal."""
    body = page.body.expandtabs(4)
    first, _, rest = body.partition("\n")
    if first.startswith("# ") and page.note.repeats_title(first[2:].strip()):
        body = rest.lstrip("\n")
    if not uses_colour(sys.stdout) or len(body) > _LONGEST_RENDERED:
        return body.split("\n")
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(width=width)
    with console.capture() as capture:
        # A character given by its number could be a control character.
        text = "\n".join(map(safe, body.split("\n"))).replace("&#", "&amp;#")
        console.print(Markdown(text, hyperlinks=False, code_theme="ansi_dark"))
    return [Styled(line) for line in capture.get().splitlines()]


def _sentences(title: str, links: list[BacklinkRow], width: int) -> Iterator[str]:
    """Yield a title, and then each link's place and the sentence that it stands in."""
    yield from ("", paint(title, "bold"))
    for link in links:
        yield join("  ", paint(link.id, "cyan"), paint(f"  {link.path}:{link.line}", "dim"))
        for line in textwrap.wrap(link.sentence, width - 4, break_on_hyphens=False):
            yield f"    {line}"
