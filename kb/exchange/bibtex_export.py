"""Notes as BibTeX entries."""

from collections.abc import Iterable, Iterator

from pybtex.database.input.bibtex import month_names

from kb.exchange.entries import write_entry
from kb.exchange.papers import fields_of
from kb.vault import Note

_MONTHS = {name: macro for macro, name in month_names.items()}  # a style spells these its own way


def as_bibtex(notes: Iterable[Note]) -> Iterator[str]:
    """Yield the lines of a BibTeX file that has an entry for each note."""
    for note in notes:
        own = {"title": note.title, "citekey": note.citekey or note.id}
        entry = write_entry(fields_of(note) | own)
        yield f"@{entry.type}{{{entry.key},"
        for name, latex in entry.fields.items():
            macro = _MONTHS.get(latex) if name == "month" else None
            yield f"  {name} = {macro or '{' + latex + '}'},"
        yield from ("}", "")
