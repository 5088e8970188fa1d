"""Rules on quotations."""

from collections.abc import Iterator

from kb.errors import KbError
from kb.lint.findings import Finding, Severity
from kb.lint.rule import Scope, rule
from kb.quotes.cited import quotations_of
from kb.vault import Note, Vault
from kb.vault.notes import SOURCE_FIELD
from kb.wording import shorten


@rule("misquote", Severity.ERROR)
def misquote(note: Note, vault: Vault) -> Iterator[Finding]:
    """A quotation is not in the source text of the note that it cites.

    It covers a quotation of five words or more that a citation follows at once, and a block quote
    that ends with one, if the cited note names its source under `text`.

    Wrong:

        ==> paper.txt <==
        The ratio is the change of mea-
        sure from the marginal to the conditional law.
        ==> LIT-001.md <==
        ---
        status: Active
        text: paper.txt
        ---
        ==> ratio.md <==
        It is "the change of scale from the marginal" (LIT-001, §2.4).

    Right:

        ==> ratio.md <==
        It is "the change of measure from … the conditional law" (LIT-001, §2.4).
    """
    if not note.parsed.quotations:
        return
    for quotation, cited in quotations_of(vault, note):
        from kb.quotes.source_texts import source_text

        source = source_text(vault, cited)
        if source is None or isinstance(source, KbError) or source.has(quotation.text):
            continue
        if passage := source.nearest(quotation.text):
            help = f'it says: "{shorten(passage, 600)}"'
        else:
            help = "no passage there is much like this"
        yield Finding(quotation, f"these are not the words of {cited.id}", help, cited.id)


@rule("unreadable-source", Severity.WARNING, scope=Scope.VAULT)
def unreadable_source(vault: Vault) -> Iterator[Finding]:
    """A quoted note's source text cannot be read, so its quotations go unchecked.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        text: paper.txt
        ---
        ==> ratio.md <==
        It is "the change of measure from the marginal" (LIT-001).

    Right:

        ==> paper.txt <==
        The ratio is the change of measure from the marginal to the conditional law.
    """
    if not vault.matching(field=SOURCE_FIELD):
        return
    quoted = {
        cited: None
        for note in vault.notes
        if note.traits.has_quotations
        for _, cited in quotations_of(vault, note)
    }
    for note in quoted:
        from kb.quotes.source_texts import source_text

        if isinstance(error := source_text(vault, note), KbError):
            message = f"quotations from {note.id} are unchecked: {error}"
            yield Finding(
                note.parsed.span(SOURCE_FIELD), message, error.help, SOURCE_FIELD, note.path
            )
