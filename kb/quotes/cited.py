"""Which note each quotation is said to be from."""

from collections.abc import Iterator

from kb.parse.records import Quotation
from kb.vault import Note, Vault


def quotations_of(vault: Vault, note: Note) -> Iterator[tuple[Quotation, Note]]:
    """Yield each quotation in a note with the note that it cites, if that note exists."""
    if not note.parsed.quotations:
        return
    cited = {(c.span.line, c.span.column): c.target for c in vault.links(note).citations}
    for quotation in note.parsed.quotations:
        line, column = quotation.citation
        # The citation in [@key] starts at its @, one column later.
        if source := cited.get((line, column)) or cited.get((line, column + 1)):
            yield quotation, source
