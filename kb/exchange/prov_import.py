"""A PROV-JSON record of a claim as a new note."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import frontmatter

from kb.edit.creation import NewNote, next_place
from kb.errors import KbError
from kb.evidence.digests import digest_text
from kb.exchange.prov_reading import ImportedClaim, read_prov
from kb.spelling import suggest_or_list
from kb.vault import Vault
from kb.vault.schema import Kind
from kb.wording import shorten

_MARKUP = re.compile(
    r"[\\`*_\[\]<>|$~#&%]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=[A-Z])-(?=\d|tmp)"
)


def plan_import(vault: Vault, file: Path, kind_name: str, sources: list[str]) -> NewNote:
    kinds = {
        name: kind
        for name, kind in vault.config.kinds.items()
        if not kind.file_name and kind.pending
    }
    if (kind := kinds.get(kind_name.upper())) is None:
        raise KbError(
            f"cannot make a pending note of kind {kind_name} here",
            suggest_or_list(kind_name, kinds),
        )
    claim = read_prov(file)
    digest = digest_text(*claim)[:16]
    for note in vault.notes:
        if any(
            isinstance(item, dict) and item.get("digest") == digest
            for item in note.parsed.items("imported")
        ):
            raise KbError(f"{file} was imported before, as {note.path}")
    cited = [name if vault.names.outside(name) else vault.require(name).id for name in sources]
    id, path = next_place(vault, kind)
    fields = _fields(claim, kind, cited or ([f"DOI:{claim.doi}"] if claim.doi else []), digest)
    post = frontmatter.Post("\n".join(_body(claim, id, fields["title"])))
    post.metadata = fields
    return NewNote(id, path, frontmatter.dumps(post, sort_keys=False, width=100) + "\n")


def _fields(claim: ImportedClaim, kind: Kind, sources: list[str], digest: str) -> dict[str, Any]:
    imported = {"verdict": claim.verdict, "by": claim.agent, "date": claim.date, "digest": digest}
    fields = {
        "title": shorten(claim.title, 160),
        "status": kind.pending[0],
        "date": date.today(),
        "source": sources,
        "doi": claim.doi,
        "claims": claim.sub_claims,
        "promote_when": "Its own checks hold. The imported verdict does not count.",
        "imported": {key: value for key, value in imported.items() if value},
    }
    # An empty `source` stays, so that lint points at the line to fill in.
    return {key: value for key, value in fields.items() if value or key == "source"}


def _body(claim: ImportedClaim, id: str, title: str) -> Iterator[str]:
    yield from (
        f"# {id}: {_as_text(title)}",
        "",
        "## Claim",
        "",
        _as_text(claim.statement),
        "",
        "## Imported record",
        "",
    )
    when = f" on {_as_text(claim.date)}" if claim.date else ""
    verdict = f"the verdict {_as_text(claim.verdict)}" if claim.verdict else "no verdict"
    yield f"{_as_text(claim.agent) or 'The record'} gave {verdict}{when}."
    yield "That is someone else's word: kb has run none of this."
    if claim.evidence:
        yield from ("", "| Evidence | Says | Method | Result |", "|---|---|---|---|")
        yield from (f"| {' | '.join(map(_as_text, row))} |" for row in claim.evidence)


def _as_text(text: str) -> str:
    """The record's words, which are on one line, can make no link, comment or check."""
    return _MARKUP.sub(r"\\\g<0>", text)
