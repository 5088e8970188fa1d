"""Deciding whether two bibliographic records describe the same work.

A match takes positive evidence, and nothing against it.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from kb.exchange.identifiers import arxiv_id, bare_doi
from kb.spelling import fold

# What tells apart works that share a title and an author.
_DETAILS = (
    *("volume", "edition", "part", "issue", "chapter"),
    *("pages", "eid", "isbn", "release", "month"),
)

_BOOKS = ("book", "mvbook", "collection", "mvcollection", "proceedings", "manual", "booklet")
_PARTS = ("inbook", "incollection", "inproceedings", "inreference", "bookinbook", "conference")
_THESES = ("thesis", "phdthesis", "mastersthesis")
_PREPRINT_SERVER = re.compile(r"(?i)\b(?:\w+rxiv|corr|ssrn|preprint)\b")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_PARTICLES = {"van", "von", "der", "den", "de", "del", "della", "di", "da", "la", "le", "ter"}
_SMALL_WORDS = {"of", "the", "on", "in", "and", "for", "proceedings", "proc"}
_ABOUT_ANOTHER = re.compile("errat|corrigend|correction|addend|supplement|comment|reply|response")
_IN_A_REMARK = {  # BibTeX's users often put these in `note`
    "volume": re.compile(r"(?i)\b(?:vol\.|volume|band|tome) ?([\dIVX]+\w?)\b"),
    "part": re.compile(r"(?i)\bpart ([\dIVX]+|[A-Z])\b"),
    "edition": re.compile(r"(?i)\b(\w+) (?:ed\.|edition)"),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NUMBERS = {f"{number:0{width}}" for number in range(1, 13) for width in (1, 2)}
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
    venue: list[str]  # its main words; none for a preprint server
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


def describe(fields: dict[str, Any], family_name: str = "") -> Work:
    """Return what identifies a work, given fields that are named as in a LIT note."""
    title, authors = fields.get("title", ""), fields.get("authors") or fields.get("editors", [])
    written = [fields.get(name, "") for name in ("doi", "arxiv", "url")]
    doi, arxiv = (fold(next(filter(None, map(read, written)), "")) for read in (bare_doi, arxiv_id))
    doi = "" if arxiv_id(doi) else doi  # arXiv's own DOI only repeats the id
    year = re.search(r"\d{4}", fields.get("year") or fields.get("published", ""))
    venue = fields.get("venue", "")
    is_on_server = bool(_PREPRINT_SERVER.search(venue))
    for name, pattern in _IN_A_REMARK.items():
        if not fields.get(name) and (said := pattern.search(fields.get("remark", ""))):
            fields = fields | {name: said[1]}
    is_preprint = is_on_server or bool(arxiv and not venue)
    if is_preprint and arxiv[:4].isdecimal():  # arXiv exports the year of the latest revision
        year = re.match(r"\d{4}", f"20{arxiv}")
    return Work(
        title=_title_key(title),
        main_title=_title_key(re.split(r":\s|\s[-–—]\s", title)[0]),
        title_words=len(title.split()),
        authors=[_name_words(name) for name in authors if words(name) not in ([], ["et", "al"])],
        family=_name_words(family_name),
        year=int(year[0]) if year else 0,
        venue=[] if is_on_server else [w for w in words(venue) if w not in _SMALL_WORDS],
        is_preprint=is_preprint,
        type=fields.get("entry_type", "").lower(),
        doi=doi,
        arxiv=arxiv,
        url=fields.get("url", ""),
        citekey=fold(fields.get("citekey", "")),
        details={name: _detail_key(name, fields[name]) for name in _DETAILS if fields.get(name)},
    )


def words(text: str) -> list[str]:
    """Split text into words, in lower case and without accents. Other scripts keep vowel signs."""
    letters = (
        character if unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFKD", fold(text))
        if not "\u0300" <= character <= "\u036f"
    )
    return "".join(letters).split()


def _name_words(name: str) -> list[str]:
    """Return the words of a name for comparison, with ö and oe alike.

    Particles are left out, since exporters put them in either the given or the family name.
    """
    found = [re.sub(r"(?<=[aou])e(?=.)", "", word) for word in words(name)]
    return [word for word in found if word not in _PARTICLES] or found


def _title_key(title: str) -> str:
    """Reduce a title to its letters, digits and meaningful symbols: C++ is not C."""
    parts = re.split(r"([+#<>=≤≥]|(?<=\d)[.,](?=\d))", title)
    return "".join(part if n % 2 else "".join(words(part)) for n, part in enumerate(parts))


def _detail_key(name: str, text: str) -> str:
    """Normalise a detail, such as an edition or a month, so that its spellings compare equal."""
    found = words(text)
    if name == "edition" and found and found[0] in _ORDINALS:
        return str(_ORDINALS.index(found[0]) + 1)
    if name == "edition" and (number := re.search(r"\d+", text)):
        return number[0]
    if name == "pages" and found:
        return found[0]  # the last page is spelt in many ways
    if name == "month" and found:
        return _MONTHS[int(found[0]) - 1] if found[0] in _MONTH_NUMBERS else found[0][:3]
    if name == "isbn" and (isbn := re.search(r"(?:97[89])?(\d{9})[\dXx]\b", text.replace("-", ""))):
        return isbn[1]  # the digits that its short and its long form share
    return ".".join(found)


def says_the_same(field: str, one: Any, other: Any) -> bool:
    """Return whether two values differ only in spelling, or in how fully names are given."""
    if isinstance(one, list) and isinstance(other, list):
        pairs = list(zip(map(_name_words, one), map(_name_words, other), strict=False))
        return len(one) == len(other) and all(a[-1:] == b[-1:] or {*a} == {*b} for a, b in pairs)
    return _spelt_alike(field, str(one), str(other))


def _spelt_alike(field: str, one: str, other: str) -> bool:
    if field in ("edition", "month", "isbn"):
        return _detail_key(field, one) == _detail_key(field, other)
    if field == "published":
        return one.startswith(other) or other.startswith(one)
    read = {"doi": bare_doi, "arxiv": arxiv_id}.get(field, str)
    return _title_key(read(one)) == _title_key(read(other))


def is_same(known: Work, new: Work) -> bool:
    """Return whether a new record describes the same work as a known one."""
    if _is_one_correction_apart(known, new):
        return True
    if new.arxiv and new.arxiv == known.arxiv:
        return _is_same_given_shared_arxiv_id(known, new)
    if new.doi and new.doi == known.doi:
        return _is_same_given_shared_doi(known, new)
    if known.main_title != new.main_title or any(_differences(known, new)):
        return False
    if _have_same_citekey(known, new):
        is_elsewhere = _venues_differ(known, new) and new.title_words < _WORDS_IN_A_RARE_TITLE
        return known.title in (new.title, new.main_title) and not is_elsewhere
    if known.title != new.title or _venues_differ(known, new):
        return False
    if _is_another_part_of_a_book(known, new):
        return False
    if _first_authors_agree(known, new):
        return True
    if not (known.authors or new.authors):
        imprint = known.year, known.venue, known.url
        if any(imprint) and imprint == (new.year, new.venue, new.url):
            return True
    return not known.authors and new.title_words >= _WORDS_IN_A_RARE_TITLE


def _is_one_correction_apart(known: Work, new: Work) -> bool:
    """Return whether the records are one article under one key, with at most one difference.

    That happens when a detail has been corrected in the note or in the library.
    """
    if not new.citekey or known.citekey != new.citekey or {known.type, new.type} & {*_BOOKS}:
        return False
    if _conflict(known.doi, new.doi) or _conflict(known.arxiv, new.arxiv):
        return False
    if not all({"volume", "pages"} <= work.details.keys() and work.venue for work in (known, new)):
        return False
    names = known.details.keys() & new.details.keys()
    differing = [name for name in names if known.details[name] != new.details[name]]
    if differing and (differing != ["pages"] or new.title_words < _WORDS_IN_A_RARE_TITLE):
        return False
    mismatches = [
        known.title != new.title,
        known.year != new.year,
        not _first_authors_agree(known, new),
    ]
    return mismatches.count(True) + len(differing) <= 1 and not _venues_differ(known, new)


def _have_same_citekey(known: Work, new: Work) -> bool:
    """Return whether the records have the same citation key and year.

    kb numbers a key that is taken, so `roe-2` may have come from `roe`.
    """
    keys = (known.citekey, re.sub(r"-\d+$", "", known.citekey))
    is_numbered = known.citekey != new.citekey and known.details != new.details
    return bool(new.citekey) and new.citekey in keys and known.year == new.year and not is_numbered


def _is_same_given_shared_arxiv_id(known: Work, new: Work) -> bool:
    """Return whether two records with the same arXiv id are the same work.

    A title may change from version to version, but an erratum often carries its paper's id.
    """
    if known.title == new.title:
        return True
    if _conflict(known.doi, new.doi) or any(_ABOUT_ANOTHER.match(w.title) for w in (known, new)):
        return False
    return _first_authors_agree(known, new) is not False


def _is_same_given_shared_doi(known: Work, new: Work) -> bool:
    """Return whether two records with the same DOI are the same work.

    They may not be, since chapters and volumes are often given the DOI of their book.
    """
    is_of_a_book = {known.type, new.type} & {*_BOOKS, *_PARTS}
    if is_of_a_book and (_details_differ(known, new) or _first_authors_agree(known, new) is False):
        return False
    if known.type and new.type and (known.type in _BOOKS) != (new.type in _BOOKS):
        return False
    if known.title in (new.title, new.main_title, "") or known.main_title == new.title:
        return True
    # The user has retitled the note, or has made it by hand under a title of their own.
    if known.citekey == new.citekey and _have_same_citekey(known, new) and new.type not in _PARTS:
        return _first_authors_agree(known, new) is not False
    return not (is_of_a_book or known.authors or known.citekey)


def _differences(known: Work, new: Work) -> Iterator[bool]:
    """Yield, for each sign that records with one title are different works, whether it is there."""
    yield _first_authors_agree(known, new) is False
    if len(known.authors) > 1 and len(new.authors) > 1:
        yield not set(new.authors[1][-1:]) <= {word for name in known.authors for word in name}
    yield _conflict(known.doi, new.doi) or _conflict(known.arxiv, new.arxiv)
    # A preprint and its publication are one work, though their years and volumes differ.
    if known.is_preprint != new.is_preprint:
        yield bool(known.year and new.year) and abs(known.year - new.year) > _YEARS_TO_PUBLICATION
    else:
        yield _conflict(known.year, new.year) or _details_differ(known, new)
    yield (known.type in _THESES) != (new.type in _THESES) and bool(known.authors)
    yield (known.type in _BOOKS) != (new.type in _BOOKS) and bool(known.venue and new.venue)
    if not (known.venue or new.venue or known.identifiers or new.identifiers):
        yield _conflict(known.url, new.url)


def _venues_differ(known: Work, new: Work) -> bool:
    """Return whether the venues differ by more than abbreviation or an added place and date."""
    shorter, longer = sorted((known.venue, new.venue), key=len)
    if not shorter:
        return False
    if len(shorter) == len(longer) and all(map(_words_match, shorter, longer)):
        return False
    if new.title_words < _WORDS_IN_A_RARE_TITLE:
        return True
    has_same_page = "pages" in new.details and new.details["pages"] == known.details.get("pages")
    return not (has_same_page or (len(shorter) > 2 and set(shorter) <= set(longer)))


def _is_another_part_of_a_book(known: Work, new: Work) -> bool:
    """Return whether the records may be different volumes, editions or parts of books.

    That is so if only one says which volume or edition it is, or if neither says which book a
    chapter with a common title is in.
    """
    is_common = new.title_words < _WORDS_IN_A_RARE_TITLE
    if known.type in _PARTS and new.type in _PARTS and is_common and not (known.venue or new.venue):
        return True
    first = {"edition": "1"}
    names = ["edition", "part"]
    if known.type in _BOOKS or new.type in _BOOKS:
        names.append("volume")
    return any((first | known.details).get(n) != (first | new.details).get(n) for n in names)


def _details_differ(known: Work, new: Work) -> bool:
    return any(_conflict(known.details.get(name), new.details.get(name)) for name in _DETAILS)


def _conflict(one: object, other: object) -> bool:
    """Return whether both values are given and they differ."""
    return bool(one and other and one != other)


def _first_authors_agree(known: Work, new: Work) -> bool | None:
    """Return whether the first authors match, or None if either record has no author.

    The whole family name must match, and so must an initial where both give one.
    """
    if not (known.authors and new.authors):
        return None
    family = set(new.family or new.authors[0][-1:])
    if not family <= set(known.authors[0]):
        return False
    given = [[word for word in work.authors[0] if word not in family] for work in (known, new)]
    if not all(given):
        return True
    if len(given[0]) == len(given[1]):
        return all(map(_given_names_match, *given))
    return any(_given_names_match(word, given[1][0]) for word in given[0])


def _given_names_match(one: str, other: str) -> bool:
    """Return whether two given names match, allowing for initials and short forms."""
    if min(len(one), len(other)) <= 2:  # initials, as in "JR"
        return one[0] == other[0]
    return _words_match(one, other)


def _words_match(one: str, other: str) -> bool:
    """Return whether one word is the other, or an abbreviation of it."""
    return one.startswith(other) or other.startswith(one)
