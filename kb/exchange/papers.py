"""A paper, wherever its record came from, and adding those that a vault does not have."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import unquote

from kb.edit.creation import Creator, KindChoice
from kb.edit.markup import as_text
from kb.edit.plan import Plan
from kb.spelling import fold
from kb.vault import Note, Vault

_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
_ARXIV = re.compile(
    rf"(?:(?:.*\barxiv(?:\.org/(?:abs|pdf|html)/|[:.-] ?)|.*\babs/))?"
    rf"{_ARXIV_ID}(?:\.pdf|[/?#\s].*)?",
    re.I,
)
_DOI = re.compile(r"(?:doi: ?|(?:https?://)?(?:dx\.|www\.)?doi\.org/)?(10\.\d{4,9}/\S+)", re.I)


def arxiv_id(text: str) -> str:
    """From an id, an address, arXiv's DOI or "arXiv preprint arXiv:..."; with no version."""
    match = _ARXIV.fullmatch(text.strip()[:300])
    return match[1] if match else ""


def bare_doi(text: str) -> str:
    match = _DOI.fullmatch(unquote(text.strip()) if "doi.org/" in text else text.strip())
    return match[1] if match else ""


class Paper(NamedTuple):
    title: str
    authors: list[str]
    family_name: str = ""  # of the first author
    year: str = ""
    published: date | None = None
    venue: str = ""
    doi: str = ""
    arxiv: str = ""
    url: str = ""
    citekey: str = ""
    abstract: str = ""
    details: tuple[tuple[str, str | list[str]], ...] = ()  # volume, pages and the like


class Added(NamedTuple):
    paper: Paper
    note: Note
    is_new: bool


def add_papers(
    vault: Vault,
    plan: Plan,
    choice: KindChoice,
    papers: Iterable[Paper],
    fields: dict[str, Any],
    *,
    temporary: bool = False,
) -> list[Added]:
    shelf, creator, added = _Shelf(vault, choice), Creator(vault, plan), []
    for paper in papers:
        if known := shelf.find(paper):
            added.append(Added(paper, known, False))
            continue
        body = (
            f"## Abstract\n\n{as_text(paper.abstract)}\n\n{choice.kind.skeleton}"
            if paper.abstract
            else None
        )
        own = _fields(paper, shelf.free_key(paper), choice)
        note = creator.typed(choice, paper.title, own | fields, temporary=temporary, body=body)
        shelf.put(note)
        added.append(Added(paper, note, True))
    return added


def _fields(paper: Paper, citekey: str, choice: KindChoice) -> dict[str, Any]:
    year = int(paper.year) if paper.year else None
    fields = {
        "authors": paper.authors,
        "first_author": paper.family_name if "first_author" in choice.kind.alias else "",
        "year": year,
        "published": paper.published or (year if "published" in choice.kind.fields else None),
        "venue": paper.venue,
        **dict(paper.details),
        "doi": paper.doi,
        "arxiv": paper.arxiv,
        "url": paper.url,
        "citekey": citekey,
    }
    return {name: value for name, value in fields.items() if value}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(text))))


def _title_key(title: str) -> str:
    """Symbols count: C++ is not C."""
    return "".join(
        c for c in unicodedata.normalize("NFKD", fold(title)) if c.isalnum() or c in "+#<>=≤≥"
    )


class _Shelf:
    """The papers that the vault has, by what identifies them."""

    def __init__(self, vault: Vault, choice: KindChoice) -> None:
        self._by_id: dict[str, Note] = {}
        self._by_title: dict[str, list[Note]] = {}
        self._keys = set(vault.names.by_citekey)
        for note in vault.notes:
            if note.kind is choice.kind:
                self.put(note)

    def put(self, note: Note) -> None:
        written = [note.parsed.text(name) for name in ("doi", "arxiv", "url")]
        for id in filter(None, (*map(bare_doi, written), *map(arxiv_id, written))):
            self._by_id.setdefault(fold(id), note)
        self._by_title.setdefault(_title_key(note.title), []).append(note)
        self._keys.add(fold(note.parsed.text("citekey")))

    def find(self, paper: Paper) -> Note | None:
        by_id = (self._by_id.get(fold(id)) for id in (paper.doi, paper.arxiv))
        by_title = (
            n for n in self._by_title.get(_title_key(paper.title), ()) if not _contradicts(n, paper)
        )
        return next(filter(None, by_id), None) or next(by_title, None)

    def free_key(self, paper: Paper) -> str:
        word = next((word for word in map(_letters, paper.title.split()) if len(word) > 3), "")
        key = paper.citekey or f"{_letters(paper.family_name)}{paper.year}{word}" or "paper"
        keys = (
            key if number == 1 else f"{key}-{number}" for number in range(1, len(self._keys) + 2)
        )
        return next(key for key in keys if fold(key) not in self._keys)


def _contradicts(note: Note, paper: Paper) -> bool:
    """Two papers may share a title. A preprint and its publication are one, though years differ."""
    parsed = note.parsed
    doi, arxiv = bare_doi(parsed.text("doi")), arxiv_id(parsed.text("arxiv"))
    if (doi and paper.doi and not (arxiv_id(doi) or arxiv_id(paper.doi))) or (
        arxiv and paper.arxiv
    ):
        return True
    authors = _letters(str([parsed.items(name) for name in ("authors", "author", "first_author")]))
    year = parsed.text("year")
    is_years_apart = (
        year.isdecimal()
        and len(year) == 4
        and bool(paper.year)
        and abs(int(year) - int(paper.year)) > 3
    )
    venues = {
        _letters(venue)
        for venue in (parsed.text("venue"), paper.venue)
        if venue and not re.search("(?i)arxiv|corr", venue)
    }
    if len(venues) > 1 and year != paper.year:
        return True
    return is_years_apart or (bool(authors) and _letters(paper.family_name) not in authors)
