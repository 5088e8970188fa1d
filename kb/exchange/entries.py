"""A BibTeX entry as the fields of a note, and those as an entry again.

A note's fields are plain text. What they cannot say, such as which words of a name are the family's
or which capitals must stay, is kept under `bibtex`, as the entry had it. An export uses that only
while it still agrees with the plain fields, so an edit to the note always wins.
"""

import re
from datetime import date
from typing import Any, NamedTuple

from kb.exchange import people
from kb.exchange.identifiers import arxiv_id, bare_doi, own_arxiv_id
from kb.exchange.journals import JOURNALS
from kb.exchange.tex import (
    decode,
    decode_verbatim,
    encode,
    encode_verbatim,
    is_harmless,
    with_signs_escaped,
)
from kb.vault.notes import BIBTEX_FIELD

Fields = dict[str, Any]  # of a note: text, lists of names, and the mapping `bibtex`

_PEOPLE = {"author": "authors", "editor": "editors"}
_VENUES = ("journal", "booktitle", "school", "institution", "publisher")
_VENUE_OF_TYPE = {
    "article": "journal",
    **dict.fromkeys(("book", "mvbook", "collection", "proceedings"), "publisher"),
    **dict.fromkeys(("inproceedings", "conference", "incollection", "inbook"), "booktitle"),
    **dict.fromkeys(("phdthesis", "mastersthesis"), "school"),
    **dict.fromkeys(("techreport", "report", "thesis"), "institution"),
}
_DETAILS = {
    **{name: name for name in ("volume", "pages", "edition", "part", "chapter", "eid", "isbn")},
    "version": "release",  # a note's `version` counts its own changes
    "month": "month",
}
# The fields of an entry that together give some fields of a note.
_GROUPS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("title", "subtitle", "titleaddon"): ("title",),
    ("year", "date"): ("year", "published"),
    (*_VENUES, "howpublished"): ("venue", "publisher"),
    ("number", "issue"): ("issue",),
    ("doi", "url", "eprint", "archiveprefix", "primaryclass"): ("doi", "url", "arxiv"),
    ("note",): ("remark",),
    **{(name,): (field,) for name, field in _DETAILS.items()},
}
# The rest of what a style may print. Any other field may be private, and is not kept.
ALSO_CITED = """
    addendum address afterword annotator bookauthor booksubtitle booktitleaddon collaboration
    commentator day director editora editoratype editorb editorbtype editortype entrysubtype
    eventdate eventtitle foreword holder introduction issn issuesubtitle issuetitle journalsubtitle
    langid language mainsubtitle maintitle maintitleaddon nameaddon options organization origdate
    origlanguage origlocation origpublisher origtitle pagetotal pmcid pmid pubstate reportnumber
    series shortauthor shorthand shortjournal shorttitle sortkey translator type urldate venue
    volumes
""".split()  # noqa: SIM905
_KEPT = dict.fromkeys([*_PEOPLE, *(name for group in _GROUPS for name in group), *ALSO_CITED])
_VERBATIM = ("doi", "url", "eprint")
_ACCENT = re.compile(r"""\{\\(?:[`'^"~=.]|[uvHckr]\b) ?(?:\{\\?\w\}|\\?\w)\}|\\[&%#_]""")


class Entry(NamedTuple):
    """A BibTeX entry."""

    type: str
    key: str
    fields: dict[str, str]  # LaTeX, under BibTeX's names where BibLaTeX has others


def read_entry(entry: Entry) -> Fields:
    """Convert an entry to the fields of a note.

    They include `bibtex` if the plain fields alone would not give the same entry back.
    """
    fields = _plain_fields(entry)
    rebuilt = _plain_entry(fields).fields
    kept: dict[str, str] = {}
    for name in _KEPT:
        latex = entry.fields.get(name, "")
        if name in _PEOPLE:
            if ambiguous := people.ambiguous_names(latex):
                kept[name] = ambiguous
        elif name in _VERBATIM:
            if (address := encode_verbatim(decode_verbatim(latex))) != rebuilt.get(name, ""):
                kept[name] = address
        elif not _cites_alike(latex, rebuilt.get(name, "")):
            latex = with_signs_escaped(latex)
            if name in ALSO_CITED and not is_harmless(latex):
                latex = encode(decode(latex))
            if is_harmless(latex):
                kept[name] = latex
    if kept:
        fields[BIBTEX_FIELD] = kept
    return fields


def _cites_alike(latex: str, other: str) -> bool:
    """Return whether two LaTeX values would print the same in a bibliography."""
    if latex == other:
        return True
    has_markup = re.search(r"[\\{~]", _ACCENT.sub("", latex + other))
    return not has_markup and decode(latex) == decode(other)


def _plain_fields(entry: Entry) -> Fields:
    """Return the plain-text fields that a note gets from an entry."""

    def latex(name: str) -> str:
        return entry.fields.get(name, "")

    def text(name: str) -> str:
        return decode(latex(name))

    url = decode_verbatim(latex("url"))
    if not url and (address := re.search(r"https?://\S+", decode_verbatim(latex("howpublished")))):
        url = address[0]
    venue = next(filter(None, map(latex, _VENUES)), "")
    venue = JOURNALS.get(venue.strip("{} ")) or decode(venue)
    doi = bare_doi(decode_verbatim(latex("doi"))) or bare_doi(url)
    year = re.search(r"(?:^-)?[0-9]{4}", latex("year") or latex("date"))
    is_on_arxiv = latex("archiveprefix").lower() in ("", "arxiv")
    arxiv_ids = [
        *map(arxiv_id, (latex("eprint") if is_on_arxiv else "", url, doi)),
        *map(own_arxiv_id, (venue, latex("volume"), latex("howpublished"), latex("note"))),
    ]
    fields = {
        "title": _title(entry),
        **{
            field: [str(people.read_name(name)) for name in people.split_names(latex(role))]
            for role, field in _PEOPLE.items()
        },
        "year": str(int(year[0]) or "") if year else "",
        "published": _iso_date(latex("date")),
        "entry_type": entry.type if entry.type != _default_type(venue) else "",
        "venue": venue,
        "issue": text("number") or text("issue"),
        **{field: text(name) for name, field in _DETAILS.items()},
        "publisher": text("publisher") if text("publisher") != venue else "",
        "doi": doi,
        "arxiv": next(filter(None, arxiv_ids), ""),
        "url": url,
        "citekey": entry.key,
        "remark": text("note"),
        "annotation": text("annote"),
        "comment": text("comment"),
    }
    return {name: value for name, value in fields.items() if value}


def _title(entry: Entry) -> str:
    """Return the entry's full title, or a substitute if it has none.

    Some disciplines cite a paper without its title, and a whole issue has none of its own.
    """
    latex = entry.fields
    parts = (decode(latex.get(name, "")) for name in ("title", "subtitle", "titleaddon"))
    if title := ": ".join(filter(None, parts)):
        return title
    has_people = any(latex.get(role) for role in _PEOPLE)
    other = latex.get("shorttitle") or latex.get("issuetitle") or latex.get("maintitle", "")
    return decode(other) or (f"Untitled ({entry.key})" if has_people and entry.key else "")


def _default_type(venue: str) -> str:
    """Return the entry type that is assumed when a note gives none."""
    return "article" if venue else "misc"


def _iso_date(text: str) -> str:
    """Return a full date as YYYY-MM-DD, or "" if the text is not one."""
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        return ""


def write_entry(fields: Fields) -> Entry:
    """Convert a note's fields to an entry, with the parts of `bibtex` that still agree."""
    plain = _plain_entry(fields)
    kept = {
        name: latex
        for name, latex in fields.get(BIBTEX_FIELD, {}).items()
        if name in _KEPT and name not in _PEOPLE and (name in _VERBATIM or is_harmless(latex))
    }
    kept |= {name: encode_verbatim(kept[name]) for name in _VERBATIM if name in kept}
    if kept:
        implied = _plain_fields(plain._replace(fields=plain.fields | kept))
        for names, own in _GROUPS.items():
            if any(implied.get(name, "") != _comparable(fields, name) for name in own):
                kept = {name: latex for name, latex in kept.items() if name not in names}
    return plain._replace(fields={n: latex for n, latex in (plain.fields | kept).items() if latex})


def _comparable(fields: Fields, name: str) -> str:
    """Return a note's field in the form that `_plain_fields` gives it."""
    return _iso_date(fields.get(name, "")) if name == "published" else str(fields.get(name, ""))


def _plain_entry(fields: Fields) -> Entry:
    """Build an entry from a note's plain fields. Only the spelling of names comes from `bibtex`."""

    def text(name: str) -> str:
        return str(fields.get(name, ""))

    year = re.search(r"\d{4}", text("year") or text("published"))
    day = _iso_date(text("published"))
    type = text("entry_type").lower()
    if not re.fullmatch(r"(?!string$|comment$|preamble$)[a-z]+", type):
        type = _default_type(text("venue"))
    kept_latex = fields.get(BIBTEX_FIELD, {})
    entry = {
        "title": f"{{{encode(text('title'))}}}",  # the inner braces keep its capitals
        **{
            role: people.write_names(fields.get(field, []), kept_latex.get(role, ""))
            for role, field in _PEOPLE.items()
        },
        "year": year[0] if year else "",
        "date": day if year and day.startswith(year[0]) else "",
        "publisher": encode(text("publisher")),
        "number": encode(text("issue")),
        **{name: encode(text(field)).replace("–", "--") for name, field in _DETAILS.items()},
        "doi": encode_verbatim(text("doi")),
        "eprint": encode_verbatim(text("arxiv")),
        "archiveprefix": "arXiv" if text("arxiv") else "",
        "url": encode_verbatim(text("url")),
    }
    place = _VENUE_OF_TYPE.get(type, "howpublished")
    if text("venue"):
        entry["howpublished" if entry.get(place) else place] = encode(text("venue"))
    key = re.sub(r'[\s,{}\\%#"~^]', "-", text("citekey"))
    return Entry(type, key, {name: latex for name, latex in entry.items() if latex})
