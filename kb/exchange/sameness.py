"""Whether two records are of one work. That takes positive evidence, and nothing against it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from kb.exchange.identifiers import arxiv_id, bare_doi
from kb.spelling import fold

# What tells apart works that share a title and an author.
DETAILS = ("volume", "edition", "part", "issue", "chapter", "pages", "isbn")

_BOOKS = ("book", "mvbook", "collection", "mvcollection", "proceedings", "manual", "booklet")
_PARTS = ("inbook", "incollection", "inproceedings", "inreference", "bookinbook", "conference")
_THESES = ("thesis", "phdthesis", "mastersthesis")
_PREPRINT_SERVER = re.compile(r"(?i)\b(?:\w*[ar]rxiv|arxiv|\w+rxiv|corr|ssrn|preprint)\b")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_YEARS_TO_PUBLICATION = 3
_WORDS_IN_A_RARE_TITLE = 5


class Work(NamedTuple):
    """What identifies a paper, from a note or from a new record. Any part may be empty."""

    title: str
    main_title: str  # without its subtitle
    title_words: int
    authors: list[list[str]]  # the words of each name
    family: list[str]  # of the first author, if it is known which words those are
    year: int
    venue: str  # empty for a preprint server
    is_preprint: bool
    type: str
    doi: str
    arxiv: str
    url: str
    citekey: str
    details: dict[str, str]

    @property
    def identifiers(self) -> list[str]:
        return list(filter(None, (self.doi, self.arxiv)))


def describe(title: str, authors: list[str], family_name: str, fields: dict[str, str]) -> Work:
    """`fields` are named as a LIT note names them."""
    written = [fields.get(name, "") for name in ("doi", "arxiv", "url")]
    doi, arxiv = (fold(next(filter(None, map(read, written)), "")) for read in (bare_doi, arxiv_id))
    doi = "" if arxiv_id(doi) else doi  # arXiv's own DOI only repeats the id
    year = re.search(r"\d{4}", fields.get("year") or fields.get("published", ""))
    venue = fields.get("venue", "")
    is_on_server = bool(_PREPRINT_SERVER.search(venue))
    return Work(
        title=_title_key(title),
        main_title=_title_key(re.split(r":\s|\s[-–—]\s", title)[0]),
        title_words=len(title.split()),
        authors=[words(name) for name in authors if words(name) not in ([], ["et", "al"])],
        family=words(family_name),
        year=int(year[0]) if year else 0,
        venue="" if is_on_server else "".join(words(venue)),
        is_preprint=is_on_server or bool(arxiv and not venue),
        type=fields.get("entry_type", "").lower(),
        doi=doi,
        arxiv=arxiv,
        url=fields.get("url", ""),
        citekey=fold(fields.get("citekey", "")),
        details={name: _detail(name, fields[name]) for name in DETAILS if fields.get(name)},
    )


def words(text: str) -> list[str]:
    """In lower case and without accents. Other scripts keep their vowel signs."""
    letters = (
        character if unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFKD", fold(text))
        if not "\u0300" <= character <= "\u036f"
    )
    return "".join(letters).split()


def _title_key(title: str) -> str:
    """Symbols count: C++ is not C."""
    parts = re.split(r"([+#<>=≤≥]|(?<=\d)[.,](?=\d))", title)
    return "".join(part if n % 2 else "".join(words(part)) for n, part in enumerate(parts))


def _detail(name: str, text: str) -> str:
    found = words(text)
    if name == "edition" and found and found[0] in _ORDINALS:
        return str(_ORDINALS.index(found[0]) + 1)
    if name in ("edition", "pages") and (number := re.search(r"\d+", text)):
        return number[0]  # "2nd ed."; or the first page, since the last is spelt in many ways
    return "".join(found)


def is_same(known: Work, new: Work) -> bool:
    if new.arxiv and new.arxiv == known.arxiv:  # its title may change from version to version
        return known.title == new.title or _first_authors_agree(known, new) is not False
    if new.doi and new.doi == known.doi:
        return _is_same_under_one_doi(known, new)
    if known.main_title != new.main_title or any(_differences(known, new)):
        return False
    if new.citekey and new.citekey == known.citekey and known.year == new.year:
        return known.title in (new.title, new.main_title)
    if known.title != new.title or _is_another_part_of_a_book(known, new):
        return False
    if _first_authors_agree(known, new):
        return True
    imprints = {(work.year, work.venue, work.url) for work in (known, new)}
    if not (known.authors or new.authors) and len(imprints) == 1 and any(*imprints):
        return True
    return not known.authors and new.title_words >= _WORDS_IN_A_RARE_TITLE


def _is_same_under_one_doi(known: Work, new: Work) -> bool:
    """Chapters and volumes are often given the DOI of their book."""
    is_of_a_book = {known.type, new.type} & {*_BOOKS, *_PARTS}
    if is_of_a_book and (_details_differ(known, new) or _first_authors_agree(known, new) is False):
        return False
    if known.title in (new.title, new.main_title, "") or known.main_title == new.title:
        return True
    return not (is_of_a_book or known.authors)  # a note made by hand, under a title of its own


def _differences(known: Work, new: Work) -> Iterator[bool]:
    """Each way in which two records with one title may show themselves to be different works."""
    yield _first_authors_agree(known, new) is False
    if len(known.authors) > 1 and len(new.authors) > 1:
        yield not set(new.authors[1][-1:]) <= {word for name in known.authors for word in name}
    yield _both_differ(known.doi, new.doi) or _both_differ(known.arxiv, new.arxiv)
    yield _both_differ(known.venue, new.venue)
    # A preprint and its publication are one work, though their years and volumes differ.
    if known.is_preprint != new.is_preprint:
        yield bool(known.year and new.year) and abs(known.year - new.year) > _YEARS_TO_PUBLICATION
    else:
        yield _both_differ(known.year, new.year) or _details_differ(known, new)
    yield (known.type in _THESES) != (new.type in _THESES) and bool(known.authors)
    yield (known.type in _BOOKS) != (new.type in _BOOKS) and bool(known.venue and new.venue)
    if not (known.venue or new.venue or known.identifiers or new.identifiers):
        yield _both_differ(known.url, new.url)


def _is_another_part_of_a_book(known: Work, new: Work) -> bool:
    """Only one of the two says which volume or edition it is."""
    first = {"edition": "1"}
    names = ["edition", "part"]
    if known.type in _BOOKS or new.type in _BOOKS:
        names.append("volume")
    return any((first | known.details).get(n) != (first | new.details).get(n) for n in names)


def _details_differ(known: Work, new: Work) -> bool:
    return any(_both_differ(known.details.get(name), new.details.get(name)) for name in DETAILS)


def _both_differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _first_authors_agree(known: Work, new: Work) -> bool | None:
    """By the whole family name, and by an initial where both give one. None if either has none."""
    if not (known.authors and new.authors):
        return None
    family = set(new.family or new.authors[0][-1:])
    if not family <= set(known.authors[0]):
        return False
    given = [[word for word in work.authors[0] if word not in family] for work in (known, new)]
    if not all(given):
        return True
    return any(_may_be_one_name(a, b) for a in given[0] for b in given[1][:1])


def _may_be_one_name(one: str, other: str) -> bool:
    if min(len(one), len(other)) <= 2:  # initials, as in "JR"
        return one[0] == other[0]
    return one.startswith(other) or other.startswith(one)
