"""A PROV-JSON record of a claim as a new note."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kb.digests import digest_text
from kb.edit.markup import as_text
from kb.edit.new_notes import Creator, KindChoice
from kb.edit.plan import Plan
from kb.errors import KbError
from kb.exchange.prov_reading import ImportedClaim, read_prov
from kb.vault import Note, Vault
from kb.wording import shorten

_FAILED = re.compile(r"(?i)\b(?:fail|not (?:found|verified)|unverified|mismatch)")


def import_prov(
    vault: Vault, plan: Plan, choice: KindChoice, file: Path, fields: dict[str, Any]
) -> Note:
    """Plan a note for the claim in a PROV-JSON file. Raise KbError if it was imported before."""
    claim = read_prov(file)
    *always, qualifier, sources = claim  # a record without the last two keeps its earlier digest
    digest = digest_text(*always, *filter(None, (qualifier, sources)))[:16]
    for note in vault.notes:
        if any(
            isinstance(item, dict) and item.get("digest") == digest
            for item in note.parsed.items("imported")
        ):
            raise KbError(f"{file} was imported before, as {note.path}")
    imported = {
        "verdict": _qualified_verdict(claim),
        "by": claim.agent,
        "date": claim.date,
        "digest": digest,
    }
    own = {
        "source": f"DOI:{claim.doi}" if claim.doi else "",
        "doi": claim.doi,
        "claims": claim.sub_claims,
        "imported": {key: value for key, value in imported.items() if value},
    }
    own = {name: value for name, value in own.items() if value}
    return Creator(plan).typed(
        choice, shorten(claim.title, 160), own | fields, body="\n".join(_body(claim))
    )


def _qualified_verdict(claim: ImportedClaim) -> str:
    """Return the verdict with its qualifier, and with a mention of any failed citation checks."""
    qualifier = claim.qualifier
    has_failed = any(_FAILED.search(source.check) for source in claim.sources.values())
    if has_failed and claim.verdict and "citation" not in f"{claim.verdict} {qualifier}".lower():
        failed = "failed citation checks"
        qualifier = f"{qualifier} and {failed}" if qualifier else failed
    if not qualifier or qualifier.lower() in claim.verdict.lower():
        return claim.verdict
    return f"{claim.verdict}, with {qualifier.removeprefix('with ')}"


def _body(claim: ImportedClaim) -> Iterator[str]:
    """Yield the lines of the new note's body."""
    yield from ("## Claim", "", as_text(claim.statement), "", "## Imported record", "")
    when = f" on {as_text(claim.date)}" if claim.date else ""
    verdict = f"the verdict {as_text(_qualified_verdict(claim))}" if claim.verdict else "no verdict"
    yield f"{as_text(claim.agent) or 'The record'} gave {verdict}{when}."
    yield "That is someone else's word: kb has run none of this."
    if claim.evidence:
        yield from ("", "| Evidence | Says | Method | Result |", "|---|---|---|---|")
        yield from (f"| {' | '.join(map(as_text, row))} |" for row in claim.evidence)
    if claim.sources:
        yield ""
        yield "| Evidence | Source | Address | Quotation | Citation check |"
        yield "|---|---|---|---|---|"
        for id, (name, address, quotation, check) in claim.sources.items():
            cells = (
                as_text(id),
                as_text(name),
                _address(address),
                as_text(quotation),
                as_text(check),
            )
            yield f"| {' | '.join(cells)} |"


def _address(text: str) -> str:
    """Return a source's address as Markdown.

    A local path is cut down to its file name, because the body of a note is published.
    """
    if re.fullmatch(r"https?://[^\s<>|\\]+", text) and "%%" not in text:
        return f"<{text}>"
    if re.match(r"(?i)file:|[~/\\]|[a-z]:[/\\]", text):
        text = re.split(r"[/\\]", text)[-1] + " (a local file)"
    return as_text(text)
