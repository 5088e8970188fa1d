"""A paper, wherever its record came from, and adding those that a vault does not have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from kb.edit.creation import Creator, KindChoice
from kb.edit.markup import as_text
from kb.edit.plan import Notice, Plan
from kb.exchange.sameness import Work, describe, is_same, words
from kb.spelling import fold
from kb.vault import Note, Vault
from kb.wording import listing

REMARKS = ("annotation", "comment", "remark")  # a reader's own words, which stay off the site

_SHOWN_RESEMBLANCES = 3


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
    resembles: list[Note]  # of a new note: those that may be of the same work


def add_papers(
    plan: Plan,
    choice: KindChoice,
    papers: Iterable[Paper],
    fields: dict[str, Any],
    *,
    temporary: bool = False,
) -> list[Added]:
    shelf, creator, added = _Shelf(plan.vault, choice), Creator(plan), []
    for paper in papers:
        known, resembles = shelf.find(paper)
        if known:
            added.append(Added(paper, known, False, []))
            continue
        body = (
            f"## Abstract\n\n{as_text(paper.abstract)}\n\n{choice.kind.skeleton}"
            if paper.abstract
            else None
        )
        own = _fields(paper, shelf.free_key(paper), choice)
        note = creator.typed(choice, paper.title, own | fields, temporary=temporary, body=body)
        shelf.put(note)
        added.append(Added(paper, note, True, resembles))
    plan.notices += _not_copied([entry for entry in added if not entry.is_new])
    return added


def _not_copied(merged: list[Added]) -> Iterator[Notice]:
    """A note that is there already is left as it is, so the user hears what it lacks."""
    lines = []
    for paper, note, _, _ in merged:
        details = dict(paper.details)
        lacks = [
            f"its {name}" for name in REMARKS if details.get(name) and not note.parsed.items(name)
        ]
        if paper.citekey and not fold(note.parsed.text("citekey")).startswith(fold(paper.citekey)):
            lacks.append(f"the citekey {paper.citekey}")
        if lacks:
            lines.append(f"{note.path} lacks {listing(lacks)}")
    if lines:
        yield Notice("a note that is already there gains nothing from its entry:", lines)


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
    return "".join(words(text))


class _Shelf:
    """The papers that the vault has, by what identifies them."""

    def __init__(self, vault: Vault, choice: KindChoice) -> None:
        self._choice = choice
        self._by_id: dict[str, list[tuple[Note, Work]]] = defaultdict(list)
        self._by_title: dict[str, list[tuple[Note, Work]]] = defaultdict(list)
        self._by_key: dict[str, tuple[Note, Work]] = {}
        self._keys = set(vault.names.by_citekey)
        for note in vault.notes:
            if note.kind is choice.kind:
                self.put(note)

    def put(self, note: Note) -> None:
        parsed = note.parsed
        names = parsed.items("authors") or parsed.items("author") or parsed.items("first_author")
        fields = {name: parsed.text(name) for name in parsed.fields}
        work = describe(note.stated_title, list(map(str, names)), "", fields)
        for id in work.identifiers:
            self._by_id[id].append((note, work))
        self._by_title[work.main_title].append((note, work))
        self._keys.add(work.citekey)
        if work.citekey:
            self._by_key.setdefault(work.citekey, (note, work))

    def find(self, paper: Paper) -> tuple[Note | None, list[Note]]:
        """The note of this paper, or else the notes that share its identifier or its title."""
        fields = {n: str(value) for n, value in _fields(paper, paper.citekey, self._choice).items()}
        new = describe(paper.title, paper.authors, paper.family_name, fields)
        near = [entry for id in new.identifiers for entry in self._by_id.get(id, ())]
        near += self._by_title.get(new.main_title, ())
        if same := next((note for note, known in near if is_same(known, new)), None):
            return same, []
        keyed = self._by_key.get(new.citekey)
        if keyed and keyed[1].year == new.year and keyed[1].authors == new.authors:
            near.append(keyed)  # its title may have been edited
        return None, list(dict.fromkeys(note for note, _ in near))[:_SHOWN_RESEMBLANCES]

    def free_key(self, paper: Paper) -> str:
        word = next((word for word in map(_letters, paper.title.split()) if len(word) > 3), "")
        key = paper.citekey or f"{_letters(paper.family_name)}{paper.year}{word}" or "paper"
        keys = (
            key if number == 1 else f"{key}-{number}" for number in range(1, len(self._keys) + 2)
        )
        return next(key for key in keys if fold(key) not in self._keys)
