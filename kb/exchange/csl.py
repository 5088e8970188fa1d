"""Reading CSL-JSON, as reference managers export it and doi.org serves it, into BibTeX entries."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kb.errors import KbError
from kb.exchange.entries import Entry
from kb.exchange.papers import Paper, paper_from
from kb.exchange.people import Name, join_parts
from kb.exchange.tex import encode, encode_verbatim, from_markup

Item = dict[str, Any]

# By CSL's names for the types of work, and by Crossref's.
_TYPES = {
    **dict.fromkeys(("article-journal", "journal-article", "review", "review-book"), "article"),
    **dict.fromkeys(("article-magazine", "article-newspaper"), "article"),
    **dict.fromkeys(("book", "monograph", "edited-book", "reference-book"), "book"),
    **dict.fromkeys(("chapter", "book-chapter", "book-section", "book-part"), "incollection"),
    **dict.fromkeys(("entry", "entry-encyclopedia", "entry-dictionary"), "inreference"),
    **dict.fromkeys(("paper-conference", "proceedings-article"), "inproceedings"),
    **dict.fromkeys(("thesis", "dissertation"), "thesis"),
    **dict.fromkeys(("webpage", "post", "post-weblog"), "online"),
    **dict.fromkeys(("manuscript", "speech"), "unpublished"),
    **{name: name for name in ("report", "dataset", "software", "patent", "proceedings")},
}
_SUBTYPES = {"article-magazine": "magazine", "article-newspaper": "newspaper"}
_TEXTS = {
    "volume": "volume",
    "collection-number": "number",
    "number": "number",
    "issue": "number",
    "page": "pages",
    "edition": "edition",
    "edition-number": "edition",
    "chapter-number": "chapter",
    "article-number": "eid",
    "ISBN": "isbn",
    "ISSN": "issn",
    "PMID": "pmid",
    "PMCID": "pmcid",
    "version": "version",
    "number-of-pages": "pagetotal",
    "number-of-volumes": "volumes",
    "event-place": "venue",
    "genre": "type",
    "status": "pubstate",
    "abstract": "abstract",
    "note": "note",
    "annote": "annote",
    "keyword": "keywords",
}
_TITLES = {
    "title": "title",
    "subtitle": "subtitle",
    "collection-title": "series",
    "event-title": "eventtitle",
    "original-title": "origtitle",
    "title-short": "shorttitle",
}
_PEOPLE = {name: name for name in ("author", "editor", "translator", "director")}
_PEOPLE["container-author"] = "bookauthor"
_DATES = {"issued": "date", "accessed": "urldate", "original-date": "origdate"}
_PARTICLE = re.compile(r"([a-z]+(?: [a-z]+)*) ([^a-z].*)")
_KEY_IN_NOTE = re.compile(r"(?im)^citation key: *(\S+)")
_DATABASE_ID = re.compile(r"https?://.*|\d+(?:/\w{8})?|[0-9a-f-]{36}|ITEM-\d+")


def read_csl(path: Path, text: str) -> Iterator[Paper | KbError]:
    """Yield each item of a CSL-JSON file as a paper, or as an error if it cannot be read."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        yield KbError(f"{path}:{error.lineno}:{error.colno}: invalid JSON: {error.msg}")
        return
    except (ValueError, RecursionError) as error:
        yield KbError(f"{path} is not JSON that kb can read: {error}")
        return
    if isinstance(document, dict):
        document = document.get("references") or document.get("items") or [document]
    if not (document and isinstance(document, list)):
        yield KbError(f"{path} has no CSL item")
        return
    for number, item in enumerate(document, 1):
        try:
            yield paper_from(as_entry(item), path.parent)
        except KbError as error:
            yield KbError(f"{path}: item {number}: {error}", error.help)


def as_entry(item: Any) -> Entry:
    """Convert a CSL item to a BibTeX entry. Raise KbError if it is not a CSL item."""
    if not isinstance(item, dict):
        raise KbError("it is not a JSON object")
    if "itemType" in item:
        raise KbError("it is in Zotero's own JSON", "export the library as CSL JSON")
    kind, container = _text(item.get("type")), _container(item)
    default_type = "article" if container and kind in ("", "article") else "misc"
    type = _TYPES.get(kind.lower(), default_type)
    fields = {
        name: from_markup(text) for key, name in _TEXTS.items() if (text := _text(item.get(key)))
    }
    fields |= {name: _title(_text(item.get(key))) for key, name in _TITLES.items()}
    fields |= {name: _names(item.get(key)) for key, name in _PEOPLE.items()}
    fields |= {name: _date(item.get(key)) for key, name in _DATES.items()}
    is_issued_by_a_body = type in ("thesis", "report")
    if type.startswith("in"):
        fields["booktitle"] = _title(container)
    else:
        fields["journal"] = from_markup(container)
    fields |= {
        "institution" if is_issued_by_a_body else "publisher": _single_item(
            _text(item.get("publisher"))
        ),
        "address": _single_item(_text(item.get("publisher-place"))),
        "doi": encode_verbatim(_text(item.get("DOI") or item.get("doi"))),
        "url": encode_verbatim(_text(item.get("URL") or item.get("url"))),
        "langid": encode(_text(item.get("language"))),
        "entrysubtype": _SUBTYPES.get(kind, ""),
        "pages": re.sub(r"(?<=\w)[-–](?=\w)", "--", fields.get("pages", "")),
        "file": _text(item.get("file")),
    }
    if isinstance(item.get("keyword"), list):
        fields["keywords"] = ",".join(encode(_text(word)) for word in item["keyword"])
    if fields["address"] == _single_item(_text(item.get("event-place"))):
        fields.pop("venue", None)  # Zotero writes its one place under both names
    if year := re.match(r"\d{4}", fields["date"]):
        fields["year"] = year[0]
    elif fields["date"]:
        fields["year"] = fields["date"]  # such as "in press"
    if fields["date"] == fields.get("year"):
        del fields["date"]
    return Entry(type, _key(item), {name: value for name, value in fields.items() if value})


def _text(value: Any) -> str:
    """Return a JSON value as text. Crossref puts some texts in lists, so take a list's first."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _container(item: Item) -> str:
    """Return the title of the journal or book that contains the item.

    For a chapter, Crossref lists the series and then the book.
    """
    titles = item.get("container-title")
    is_in_a_series = isinstance(titles, list) and _text(item.get("type")).startswith("book")
    return _text(titles[-1:] if is_in_a_series and titles else titles)


def _title(text: str) -> str:
    """Return a title as LaTeX, with its capitals protected by braces.

    CSL's titles are in sentence case, so every capital is deliberate.
    """
    latex = from_markup(text, protects_capitals=True)
    return re.sub(r"^\{([^\W\d_][a-z]*)\}", r"\1", latex)


def _single_item(text: str) -> str:
    """Return a publisher or a place as LaTeX that BibLaTeX will not split at each "and"."""
    return from_markup(text).replace(" and ", " {and} ")


def _key(item: Item) -> str:
    """Return the item's citation key, or "" if it has none.

    Zotero's `id` is a URL, unless Better BibTeX has made it the key.
    """
    in_note = _KEY_IN_NOTE.search(_text(item.get("note")))
    id = _text(item.get("id"))
    key = _text(item.get("citation-key")) or (in_note[1] if in_note else "")
    if not key and not _DATABASE_ID.fullmatch(id):
        key = id
    return "".join(key.split())


def _names(people: Any) -> str:
    """Return CSL names as a BibTeX name list."""
    listed = people if isinstance(people, list) else [people]
    return " and ".join(filter(None, map(_name, listed)))


def _name(person: Any) -> str:
    """Return a CSL name in BibTeX's form, or in BibLaTeX's if its particle is cited with it."""
    if not isinstance(person, dict):
        return from_markup(_text(person))

    def part(*names: str) -> str:
        return " ".join(filter(None, (from_markup(_text(person.get(name))) for name in names)))

    if whole := part("literal") or part("name"):
        return f"{{{whole}}}"
    given, family = part("given"), part("family")
    if not (given and family):
        whole = part("given", "dropping-particle", "non-dropping-particle", "family", "suffix")
        return f"{{{whole}}}" if whole else ""
    particle = part("dropping-particle", "non-dropping-particle")
    if not particle and (written_in := _PARTICLE.fullmatch(family)):
        particle, family = written_in[1], written_in[2]
    if not particle or part("dropping-particle"):
        return join_parts(Name(given, particle, family, part("suffix")))
    parts = {"family": family, "given": given, "prefix": particle, "suffix": part("suffix")}
    written = (f"{key}={value.replace(',', '{,}')}" for key, value in parts.items())
    return ", ".join([*written, "useprefix=true"])


def _date(value: Any) -> str:
    """Return a CSL date as ISO 8601 if it is given in parts, or else as it is written."""
    if not isinstance(value, dict):
        return encode(_text(value))
    ends = value.get("date-parts")
    if not isinstance(ends, list):
        ends = [[value.get("year"), value.get("month")]]
    days = []
    for parts in ends:
        texts = map(_text, parts if isinstance(parts, list) else [parts])
        numbers = [int(text) for text in texts if re.fullmatch(r"[0-9]{1,4}", text) and int(text)]
        days.append("-".join(f"{n:0{width}}" for n, width in zip(numbers, (4, 2, 2), strict=False)))
    return "/".join(filter(None, days)) or encode(_text(value.get("raw") or value.get("literal")))
