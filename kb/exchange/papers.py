"""A paper, wherever its record came from."""

import re
from pathlib import Path
from typing import NamedTuple

from kb.errors import KbError
from kb.exchange.entries import Entry, Fields, read_entry
from kb.exchange.people import read_name, split_names, uses_prefix
from kb.exchange.tex import decode
from kb.vault import Note
from kb.vault.notes import BIBTEX_FIELD


class Paper(NamedTuple):
    """The fields for a paper's note, and the rest of what its record gives."""

    fields: Fields
    family_name: str = ""  # of the first author
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    files: str = ""  # as a reference manager lists them
    folder: Path = Path()  # that their relative paths start from

    @property
    def title(self) -> str:
        return str(self.fields["title"])

    @property
    def citekey(self) -> str:
        return str(self.fields.get("citekey", ""))


def paper_from(entry: Entry, folder: Path = Path()) -> Paper:
    """Convert an entry to a paper. Raise KbError if it has nothing to make a title from."""
    latex = dict(entry.fields)
    if uses_prefix(latex.get("author") or latex.get("editor", "")):
        latex.setdefault("options", "useprefix=true")
    fields = read_entry(entry._replace(fields=latex))
    if "title" not in fields:
        raise KbError(
            f"the entry {entry.key} has no title and no author" if entry.key else "it has no title"
        )
    names = split_names(latex.get("author") or latex.get("editor", ""))
    listed = decode(latex.get("keywords", ""))
    keywords = (word.strip() for word in re.split("[;,]", listed))
    return Paper(
        fields,
        read_name(names[0]).family if names else "",
        decode(latex.get("abstract", "")),
        tuple(filter(None, keywords)),
        latex.get("file", ""),
        folder,
    )


def fields_of(note: Note) -> Fields:
    """Return what a note says of its paper, in the form that `read_entry` gives."""
    parsed = note.parsed
    fields: Fields = {name: " ".join(parsed.text(name).split()) for name in parsed.fields}
    authors = parsed.items("authors") or parsed.items("author")
    if not (authors or parsed.items("editors")):
        authors = parsed.items("first_author")
    kept = next((item for item in parsed.items(BIBTEX_FIELD) if isinstance(item, dict)), {})
    fields |= {
        "title": note.stated_title,
        "authors": list(map(str, authors)),
        "editors": list(map(str, parsed.items("editors"))),
        "citekey": note.citekey,
        BIBTEX_FIELD: {name.lower(): str(latex or "") for name, latex in kept.items()},
    }
    return {name: value for name, value in fields.items() if value}
