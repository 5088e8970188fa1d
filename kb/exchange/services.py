"""A paper's record from doi.org, by content negotiation, or from arXiv's API."""

import html
import json
import re
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from datetime import date
from http.client import HTTPException
from typing import Any
from urllib.parse import quote, urlencode, urlsplit
from xml.etree import ElementTree

import kb
from kb.errors import KbError
from kb.exchange.identifiers import arxiv_id, bare_doi
from kb.exchange.papers import Paper

_MOST_BYTES = 16 << 20
_SECONDS = 30
_CSL = "application/vnd.citationstyles.csl+json"
# CSL's and Crossref's names for the types of work that may share a DOI.
_ENTRY_TYPES = {
    **dict.fromkeys(("book", "monograph", "edited-book"), "book"),
    **dict.fromkeys(("chapter", "book-chapter"), "incollection"),
    **dict.fromkeys(("paper-conference", "proceedings-article"), "inproceedings"),
}
_ATOM = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}


def fetch_doi(doi: str, server: str) -> Paper | KbError:
    """An error about this DOI alone is returned. One about the service is raised."""
    status, body = _get(f"{server.rstrip('/')}/{quote(doi)}", _CSL)
    if status == 404:
        return KbError(f"the DOI {doi} does not exist", "check it for a stray full stop or bracket")
    try:
        return _from_csl(json.loads(body), doi)
    except (ValueError, LookupError, TypeError, AttributeError):
        return KbError(
            f"the DOI {doi} has no record that kb can read",
            "save it as BibTeX from its publisher, and add that",
        )


def fetch_arxiv(ids: Sequence[str], server: str) -> Iterator[Paper | KbError]:
    """One request for them all, since arXiv allows one every three seconds."""
    if not ids:
        return
    _, body = _get(
        f"{server}?{urlencode({'id_list': ','.join(ids), 'max_results': len(ids)})}",
        "application/atom+xml",
    )
    try:
        entries = ElementTree.fromstring(body).findall("entry", _ATOM)
    except ElementTree.ParseError:
        raise KbError(
            "arXiv's answer is not an Atom feed, so nothing was written", "try again later"
        ) from None
    # It reports a malformed id as an entry, and an unknown one as an empty entry or none.
    for entry in entries:
        if "/api/errors" in _find(entry, "id"):
            raise KbError(f"arXiv says: {_find(entry, 'summary')}")
    papers = {paper.arxiv: paper for paper in map(_from_atom, entries) if paper.title}
    for id in ids:
        yield papers.get(re.sub(r"\.[A-Z]{2}/", "/", id)) or KbError(f"arXiv has no paper {id}")


def _get(url: str, accept: str) -> tuple[int, bytes]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise KbError(f"{url} is not an http or https address")
    request = urllib.request.Request(
        url, headers={"Accept": accept, "User-Agent": f"kb/{kb.__version__}"}
    )
    try:
        with urllib.request.urlopen(request, timeout=_SECONDS) as response:
            return response.status, response.read(_MOST_BYTES)
    except urllib.error.HTTPError as error:
        if error.code in (400, 404, 406):
            return error.code, error.read(_MOST_BYTES)
        raise KbError(
            f"{parts.netloc} answered {error.code} {error.reason}, so nothing was written",
            "try again later",
        ) from None
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise KbError(
            f"cannot reach {parts.netloc}, so nothing was written: {cause}",
            "go online, or add a BibTeX file",
        ) from None


def _plain(value: Any) -> str:
    """CSL text may be a list, and may hold HTML or JATS tags."""
    text = str((value[0] if isinstance(value, list) else value) if value else "")
    return " ".join(
        html.unescape(
            re.sub(r"</?[a-z][\w:]*(?: [^<>]*)?/?>", "", text.replace("</jats:", " </jats:"))
        ).split()
    )


def _from_csl(record: dict[str, Any], doi: str) -> Paper:
    people = record.get("author") or record.get("editor") or []
    parts = ("given", "non-dropping-particle", "family", "literal", "name")
    day = [int(part) for part in (record.get("issued") or {}).get("date-parts", [[]])[0] if part]
    if not (
        title := ": ".join(filter(None, (_plain(record["title"]), _plain(record.get("subtitle")))))
    ):
        raise ValueError("no title")
    return Paper(
        title=title,
        authors=[
            " ".join(_plain(person[part]) for part in parts if person.get(part))
            for person in people
        ],
        family_name=_plain(people[0].get("family")) if people else "",
        year=str(day[0]) if day else "",
        published=date(*day) if len(day) == 3 else None,
        venue=_plain(record.get("container-title")),
        doi=doi,
        arxiv=arxiv_id(doi),
        abstract=_plain(record.get("abstract")),
        details=(
            ("volume", _plain(record.get("volume"))),
            ("edition", _plain(record.get("edition") or record.get("edition-number"))),
            ("entry_type", _ENTRY_TYPES.get(str(record.get("type")), "")),
        ),
    )


def _find(entry: ElementTree.Element, path: str) -> str:
    return " ".join(entry.findtext(path, "", _ATOM).split())


def _from_atom(entry: ElementTree.Element) -> Paper:
    authors = [_find(author, "name") for author in entry.findall("author", _ATOM)]
    day = re.match(r"\d{4}-\d\d-\d\d", _find(entry, "published"))
    return Paper(
        title=_find(entry, "title"),
        authors=authors,
        family_name=authors[0].rpartition(" ")[2] if authors else "",
        year=day[0][:4] if day else "",
        published=date.fromisoformat(day[0]) if day else None,
        venue=_find(entry, "arxiv:journal_ref"),
        doi=bare_doi(_find(entry, "arxiv:doi")),
        arxiv=arxiv_id(_find(entry, "id")),
        abstract=_find(entry, "summary"),
    )
