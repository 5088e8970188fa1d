"""DOIs and arXiv ids, as people and exporters spell them."""

import re
from urllib.parse import unquote

_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
_ARXIV = re.compile(
    rf"(?:(?:.*\barxiv(?:\.org/(?:abs|pdf|html)/|[:.-] ?)|.*\babs/))?"
    rf"{_ARXIV_ID}(?:\.pdf|[/?#\s].*)?",
    re.I,
)
_ONLY_AN_ARXIV_ID = re.compile(
    r"(?:(?:arxiv|corr|preprint|e-?prints?|available|at|on|https?://(?:www\.)?arxiv\.org|abs|pdf)"
    rf"[ :,/]*)+{_ARXIV_ID}\.?"
    # Its subject class, its year, and the further `Key: value` lines of Zotero's Extra field.
    r"(?: ?[\[(][\w. -]+[\])])?(?:[,.;]? \d{4})?\.?(?: [\w ]{1,20}: .*)?",
    re.I,
)
_DOI = re.compile(r"(?:doi: ?|(?:https?://)?(?:dx\.|www\.)?doi\.org/)?(10\.\d{4,9}/\S+)", re.I)


def arxiv_id(text: str) -> str:
    """Return the arXiv id in the text, without its version, or "" if there is none.

    The text may be an id, a URL, arXiv's DOI or "arXiv preprint arXiv:...".
    """
    match = _ARXIV.fullmatch(text.strip()[:300])
    return match[1] if match else ""


def own_arxiv_id(text: str) -> str:
    """Return the arXiv id in free text that says nothing else, or else "".

    Text such as "Comment on arXiv:..." gives the id of another paper.
    """
    match = _ONLY_AN_ARXIV_ID.fullmatch(re.sub(r"\\url|[{}]", "", text).strip()[:300])
    return match[1] if match else ""


def bare_doi(text: str) -> str:
    """Return a DOI without any `doi:` or doi.org prefix, or "" if the text is not a DOI."""
    match = _DOI.fullmatch(unquote(text.strip()) if "doi.org/" in text else text.strip())
    return match[1] if match else ""
