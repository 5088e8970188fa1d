"""What `kb site` published and withheld."""

from collections.abc import Iterator
from pathlib import Path

from kb.cli.options import shown_path
from kb.site.operation import SiteResult, Withheld
from kb.wording import count, listing


def site_lines(site: SiteResult) -> Iterator[str]:
    """Yield what was published, or would be, and what was withheld and why."""
    notes = count(site.notes, "note")
    if site.written:
        changes = f"wrote {count(site.changed, 'file')}"
        if site.removed:
            changes += f", and removed {site.removed:,}"
        yield f"Published {notes} ({changes}). Open {shown_path(Path(site.out), 'index.html')}"
    else:
        yield from site.published + site.attachments
        yield f"Would publish {notes} and {count(len(site.attachments), 'attachment')}."
    if not site.withheld:
        yield "No note was withheld."
    yield from _by_reason(site.withheld, "note")
    yield from _by_reason(site.withheld_files, "linked file")
    if site.opted_in:
        yield f"Unmarked notes stay private, because {site.opted_in} opts in or may be meant to."
        yield 'Under [site] in kb.toml, publish = "marked" keeps it so, and "all" publishes them.'


def _by_reason(withheld: list[Withheld], noun: str) -> Iterator[str]:
    """Yield how many files were withheld, and a line for each reason."""
    if withheld:
        yield f"Withheld {count(len(withheld), noun)}:"
    for reason in dict.fromkeys(each.reason for each in withheld):
        paths = [each.path for each in withheld if each.reason is reason]
        yield f"{len(paths):>7,}  since {reason}: {listing(paths, limit=3)}"
