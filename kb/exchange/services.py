"""A paper's record from doi.org, by content negotiation, or from arXiv's API."""

import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from kb.errors import KbError
from kb.exchange.csl import as_entry
from kb.exchange.entries import Entry
from kb.exchange.identifiers import arxiv_id
from kb.exchange.papers import Paper, paper_from
from kb.exchange.people import write_name
from kb.exchange.requests import Service, UnavailableError
from kb.exchange.tex import decode, decode_accents, encode, encode_verbatim
from kb.wording import listing

# Seconds between requests. Crossref allows 5 a second, DataCite 1,000 in five minutes, and arXiv
# one in three seconds.
_DOI_INTERVAL = 0.3
_ARXIV_INTERVAL = 3.0
_IDS_A_REQUEST = 100
_CSL = "application/vnd.citationstyles.csl+json"
_ORGANISATION = re.compile(r"(?i)\b(?:collaborations?|consortium|team|group|project)\b")
_WITH_A_SUFFIX = re.compile(r"(.+) ([^ ,]+),? ([JS]r\.?|III?|IV)")
_ATOM = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}


def fetch_dois(dois: Sequence[str], server: str) -> Iterator[Paper | KbError]:
    """Yield the paper for each DOI, or an error.

    Each DOI has its own agency, so kb gives up only after two failures in a row, or when it is
    asked for a long wait.
    """
    service, failures = Service(f"{server.rstrip('/')}/", _DOI_INTERVAL, (429, 503)), 0
    for done, doi in enumerate(dois):
        try:
            yield _fetch_doi(doi, service)
            failures = 0
        except UnavailableError as error:
            failures += 1
            gives_up = failures > 1 or error.asks_to_wait
            yield _not_fetched(dois[done:] if gives_up else [doi], error)
            if gives_up:
                return


def _not_fetched(ids: Sequence[str], error: KbError) -> KbError:
    return KbError(f"{error}, so {listing(ids, limit=20)} could not be looked up", error.help)


def _fetch_doi(doi: str, service: Service) -> Paper | KbError:
    """Look up one DOI, and return its paper or the reason why there is none."""
    status, body, _ = service.get(quote(doi), _CSL)
    if status == 404:
        return KbError(f"the DOI {doi} does not exist", "check it for a stray full stop or bracket")
    if status > 400 and status != 406:
        return KbError(f"{service.host} answered {status} for the DOI {doi}", "try again later")
    try:
        entry = as_entry(json.loads(body))
        # The key and the address only repeat the DOI, and a publisher's capitals prove nothing.
        fields = {
            name: value for name, value in entry.fields.items() if name not in ("url", "langid")
        }
        if not re.search(r"\\emph|\\text", fields.get("title", "")):
            titles = (decode(fields.pop(name, "")) for name in ("title", "subtitle"))
            fields["title"] = f"{{{encode(': '.join(filter(None, titles)))}}}"
        return paper_from(Entry(entry.type, "", fields | {"doi": encode_verbatim(doi)}))
    except (ValueError, RecursionError, KbError):
        help = "save it as BibTeX from its publisher, and add that"
        return KbError(f"the DOI {doi} has no record that kb can read", help)


def fetch_arxiv(ids: Sequence[str], server: str) -> Iterator[Paper | KbError]:
    """Yield the paper for each arXiv id, or an error. The ids are looked up in batches."""
    service, waiting = Service(server, _ARXIV_INTERVAL, (406, 429, 503)), list(ids)
    while batch := waiting[:_IDS_A_REQUEST]:
        try:
            entries = _feed(batch, service)
        except KbError as error:
            yield _not_fetched(waiting, error)
            return
        # One malformed id spoils a whole request, and is reported as an entry.
        faults = [
            _child_text(e, "summary") for e in entries if "/api/errors" in _child_text(e, "id")
        ]
        if faults:
            blamed = [id for id in batch if id in faults[0]] or batch
            yield _not_fetched(blamed, KbError(f"arXiv says: {faults[0]}"))
            waiting = [id for id in waiting if id not in blamed]
            continue
        papers = {
            arxiv_id(_child_text(e, "id")): _from_atom(e)
            for e in entries
            if _child_text(e, "title")
        }
        for id in batch:
            yield papers.get(re.sub(r"\.[A-Z]{2}/", "/", id)) or KbError(f"arXiv has no paper {id}")
        del waiting[:_IDS_A_REQUEST]


def _feed(ids: list[str], service: Service) -> list[ElementTree.Element]:
    """Request these ids from arXiv, and return the entries of its Atom feed."""
    query = urlencode({"id_list": ",".join(ids), "max_results": len(ids)})
    status, body, _ = service.get(f"?{query}", "application/atom+xml")
    try:
        feed = ElementTree.fromstring(body)
    except ElementTree.ParseError:
        feed = None
    if feed is None or feed.tag != f"{{{_ATOM['']}}}feed":
        raise KbError(f"{service.host} answered {status} with no Atom feed", "try again later")
    return feed.findall("entry", _ATOM)


def _child_text(entry: ElementTree.Element, path: str) -> str:
    """Return the text of a child element, with its whitespace collapsed."""
    return " ".join(entry.findtext(path, "", _ATOM).split())


def _from_atom(entry: ElementTree.Element) -> Paper:
    authors = (_child_text(author, "name") for author in entry.findall("author", _ATOM))
    day, venue = _child_text(entry, "published")[:10], _child_text(entry, "arxiv:journal_ref")
    fields = {
        "title": f"{{{encode(decode_accents(_child_text(entry, 'title')))}}}",
        "author": " and ".join(_arxiv_name(name) for name in authors if name != ":"),
        "year": day[:4],
        "date": day,
        "journal": encode(venue),
        "doi": _child_text(entry, "arxiv:doi").partition(" ")[0],  # an erratum's may follow
        "eprint": arxiv_id(_child_text(entry, "id")),
        "archiveprefix": "arXiv",
    }
    paper = paper_from(Entry("article" if venue else "misc", "", fields))
    return paper._replace(abstract=decode_accents(_child_text(entry, "summary")))


def _arxiv_name(name: str) -> str:
    """Convert an author's name to BibTeX. arXiv gives it whole, as the author typed it."""
    name = decode_accents(name)
    if _ORGANISATION.search(name):
        return write_name(f"{{{name}}}")
    if parts := _WITH_A_SUFFIX.fullmatch(name):
        return write_name(f"{parts[2]}, {parts[3]}, {parts[1]}")
    return write_name(name)
