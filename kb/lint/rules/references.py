"""Rules on the fields that name other notes."""

from collections.abc import Iterator
from functools import lru_cache

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.rule import rule
from kb.parse.codes import as_code
from kb.spelling import nearest
from kb.vault import Note, Vault
from kb.vault.citations import ProblemKind
from kb.vault.field_values import field_values
from kb.vault.schema import Kind
from kb.wording import listing, shorten

_WORDS_FOR_PREMISES = ("premise", "premises", "depends", "depends_on", "requires", "deps")
_NEVER_RELATIONS = ("title", "summary", "number", "version", "history", "formerly", "aliases")


@rule("unknown-reference", Severity.ERROR, needs.misses)
def unknown_reference(note: Note, vault: Vault) -> Iterator[Finding]:
    """A reference field names a note that does not exist.

    Wrong:

        ==> NOTE-001.md <==
        ---
        status: Read
        paper: LIT-001
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
    """
    for miss in vault.references(note).misses:
        if miss.kind is ProblemKind.MISSING:
            written = shorten(miss.written)
            parts = written.replace(",", " ").replace(";", " ").split()
            message, help = f"{miss.field} names {written}, and there is no such note", ""
            if len(parts) > 1 and all(map(vault.find, parts)):
                message = f"{miss.field} names several notes as one"
                help = f"write a list: [{', '.join(parts)}]"
            elif len(parts) > 1 and vault.find(parts[0]):
                help = f"write {parts[0]} alone, and the rest in a # comment"
            elif "doi.org/" in written:
                help = f"write DOI:{written.partition('doi.org/')[2]}"
            yield Finding(miss.span, message, help or vault.names.suggest(written), miss.written)


@rule("wrong-kind", Severity.ERROR, needs.misses)
def wrong_kind(note: Note, vault: Vault) -> Iterator[Finding]:
    """A reference field names a note of a kind that it does not take.

    Wrong:

        ==> QUESTION-001.md <==
        ---
        status: Open
        ---
        ==> THEORY-001.md <==
        ---
        status: Active
        source: QUESTION-001
        ---

    Right:

        ==> THEORY-001.md <==
        ---
        status: Active
        source: ARXIV-2008.10150
        answers: QUESTION-001
        ---
    """
    for miss in vault.references(note).misses:
        if miss.kind is ProblemKind.WRONG_KIND and note.kind:
            target = miss.match.note if miss.match else None
            kind = target.kind.name if target and target.kind else None
            if kind:
                what = f"of kind {kind}"
            elif target:
                what = "a plain note"
            else:
                what = "an outside reference"
            takes = listing(note.kind.references[miss.field].refers_to, "or", limit=12)
            others = [name for name, spec in note.kind.references.items() if spec.takes(kind)]
            help = f"it could go in {listing(others, 'or')}" if others else ""
            yield Finding(
                miss.span,
                f"{miss.field} takes {takes}, and {miss.written} is {what}",
                help,
                miss.written,
            )


@rule("misspelt-relation", Severity.WARNING, needs.kind)
def misspelt_relation(note: Note, vault: Vault) -> Iterator[Finding]:
    """A field holds a code, and its own name is a slip for a reference field's, so it is no edge.

    `premises` and `depends_on` count as such slips too. Any other field is yours to use freely.

    Wrong:

        ==> ADR-001.md <==
        ---
        status: Active
        ---
        ==> ADR-002.md <==
        ---
        status: Active
        rests-on: ADR-001
        ---

    Right:

        ==> ADR-002.md <==
        ---
        status: Active
        rests_on: ADR-001
        ---
    """
    kind, fields = note.kind, note.parsed.fields
    if not kind:
        return
    for name in _undeclared(kind, tuple(fields)):
        value = fields[name].value
        first = value[0] if type(value) is list and value else value
        if type(first) is str and as_code(first) and (meant := _relation_meant(name, kind)):
            message = f"{name} is not a relation of {kind.name}, so kb does not follow it"
            yield Finding(fields[name], message, f"did you mean {meant}?", name)


@lru_cache(maxsize=1_000)
def _undeclared(kind: Kind, names: tuple[str, ...]) -> list[str]:
    """Return the names that the kind does not declare, and that could be meant as relations."""
    return [name for name in names if name not in kind.fields and name not in _NEVER_RELATIONS]


def _relation_meant(name: str, kind: Kind) -> str | None:
    """Return the reference field that `name` is probably a slip for, if any."""
    if name.replace("-", "_") in _WORDS_FOR_PREMISES:
        premises = sorted(kind.fields_with("premise"), key=lambda f: "*" in f[1].refers_to)
        return premises[-1][0] if premises else None
    alike = [known for known in kind.references if known[:2] == name[:2]]  # spares an import
    return nearest(name, alike) if alike else None


@rule("unexplained-reference", Severity.WARNING, needs.kind)
def unexplained_reference(note: Note, vault: Vault) -> Iterator[Finding]:
    """A field set to `explain` names a note that the prose never cites.

    Wrong:

        ==> kb.toml <==
        kinds.LIT.fields.corrects.explain = true
        ==> LIT-001.md <==
        ---
        status: Active
        ---
        ==> LIT-002.md <==
        ---
        status: Active
        corrects: LIT-001
        ---

    Right:

        ==> LIT-002.md <==
        ---
        status: Active
        corrects: LIT-001
        ---
        Lemma 2 of LIT-001 drops a factor.
    """
    if not note.kind:
        return
    for name, _ in note.kind.fields_with("explain"):
        cited = {citation.target for citation in vault.links(note).citations}
        for citation in vault.references(note).citations:
            if citation.relation == name and not citation.converse and citation.target not in cited:
                id = citation.target.id
                yield Finding(
                    citation.span,
                    f"{name} names {id}, which the prose never cites",
                    "say there how they relate",
                    id,
                )


@rule("unshared-value", Severity.WARNING, needs.kind)
def unshared_value(note: Note, vault: Vault) -> Iterator[Finding]:
    """Two notes are joined by a field set to `shares`, and have no value of that field in common.

    Wrong:

        ==> kb.toml <==
        kinds.LIT.fields.rivals.shares = "tags"
        ==> LIT-001.md <==
        ---
        status: Active
        tags: [ecology]
        ---
        ==> LIT-002.md <==
        ---
        status: Active
        tags: [optics]
        rivals: LIT-001
        ---

    Right:

        ==> LIT-001.md <==
        ---
        status: Active
        tags: [ecology, optics]
        ---
    """
    if not note.kind:
        return
    for name, spec in note.kind.fields_with("shares"):
        own = field_values(vault, note, spec.shares)
        for citation in vault.references(note).citations:
            other = citation.named
            if citation.relation == name and not any(
                value in own for value in field_values(vault, other, spec.shares)
            ):
                message = f"{name} names {other.id}, which shares no {spec.shares} with this note"
                yield Finding(citation.span, message, "", other.id)
