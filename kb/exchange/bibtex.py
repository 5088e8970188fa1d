"""BibTeX and BibLaTeX files as papers."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from pybtex import errors
from pybtex.database import BibliographyData
from pybtex.database.input.bibtex import Parser
from pybtex.exceptions import PybtexError

from kb.errors import KbError
from kb.exchange.identifiers import arxiv_id, bare_doi, own_arxiv_id
from kb.exchange.papers import Paper
from kb.latex import Decoder

_MOST_BYTES = 64 << 20
_ENTRY = re.compile(r"^(?=[ \t]*@\w+\s*[{(])", re.MULTILINE)
_NOT_ENTRIES = re.compile(r"\s*@(?:string|comment|preamble)\b", re.IGNORECASE)
_VENUES = ("journal", "journaltitle", "booktitle", "school", "institution", "publisher")
_DETAILS = {
    "volume": "volume",
    "number": "issue",
    "pages": "pages",
    "issue": "issue",
    "edition": "edition",
    "part": "part",
    "chapter": "chapter",
    "eid": "eid",
    "isbn": "isbn",
    "version": "release",  # a note's `version` counts its own changes
    "month": "month",
    "keywords": "keywords",
    "note": "remark",
    "annote": "annotation",
    "comment": "comment",
}
# BibLaTeX's and JabRef's names for a reader's remarks.
_REMARKS = re.compile(r"(annot)(?:e|ation)|comments?(?:-.+)?|review")
_DECODER = Decoder(math_mode="verbatim", strict_latex_spaces=True)


class _Parser(Parser):  # type: ignore[misc]
    """Zotero writes one `annote` for each of a reader's notes, and pybtex would keep the first."""

    def process_entry(self, entry_type: str, key: str, fields: list[tuple[str, list[str]]]) -> None:
        remarks: dict[str, list[str]] = {}
        others = []
        for name, parts in fields:
            if remark := _REMARKS.fullmatch(name.lower()):
                remarks.setdefault("annote" if remark[1] else "comment", []).extend([*parts, " "])
            else:
                others.append((name, parts))
        super().process_entry(entry_type, key, [*others, *remarks.items()])


def read_bibtex(path: Path) -> Iterator[Paper | KbError]:
    """Entries are parsed one at a time, so that a bad one, or a repeated key, costs no other."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise KbError(f"{path} is over the limit of {_MOST_BYTES >> 20} MiB")
        preamble, *chunks = _ENTRY.split(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise KbError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise KbError(f"{path} is not UTF-8", "export it again with that encoding") from None
    if not chunks:
        raise KbError(f"{path} has no BibTeX entry")
    parser, line = _Parser(), preamble.count("\n") + 1
    for chunk in chunks:
        parser.data = BibliographyData()
        try:
            with errors.capture() as problems:
                entries = parser.parse_string(re.sub(r"(?m)^[ \t]*%.*", "", chunk)).entries
            # A repeated field or an unknown macro loses that field only.
            fatal = [
                p
                for p in problems
                if type(p).__name__ not in ("DuplicateField", "UndefinedMacro", "InvalidNameString")
            ]
            if fatal and not (_NOT_ENTRIES.match(chunk) and "string" not in chunk[:12].lower()):
                raise fatal[0]
            yield from [_paper(entry) for entry in entries.values()]
        except (PybtexError, RecursionError) as error:
            yield KbError(
                f"{path}:{line}: cannot read this entry: {error.args[0]}",
                "check its braces and commas",
            )
        except KbError as error:
            yield KbError(f"{path}:{line}: {error}")
        line += chunk.count("\n")


def _text(latex: str) -> str:
    """A bare % or & is meant as itself here."""
    if re.search(r"[\\{}~]|--|``|''", latex):
        latex = re.sub(r"(?<![\w.,}\\])~", r"\\textasciitilde{}", latex)  # ~5 ms, and not A.~Ames
        latex = _DECODER.latex_to_text(re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", latex))
    return " ".join(latex.split())


def _verbatim(text: str) -> str:
    return re.sub(r"\\url|\\(?=[_%&#~$])|[{}]", "", text).strip()


def _paper(entry: Any) -> Paper:
    def field(name: str) -> str:
        return str(entry.fields.get(name, ""))

    if not (title := _text(field("title"))):
        raise KbError(f"the entry {entry.key} has no title")
    title = ": ".join(filter(None, (title, _text(field("subtitle")), _text(field("titleaddon")))))
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    url, venue = _verbatim(field("url")), _text(next(filter(None, map(field, _VENUES)), ""))
    if not url and (address := re.search(r"https?://\S+", _verbatim(field("howpublished")))):
        url = address[0]
    publisher = _text(field("publisher"))
    doi = bare_doi(_verbatim(field("doi"))) or bare_doi(url)
    year = re.search(r"\d{4}", field("year") or field("date"))
    arxiv_ids = [
        *map(arxiv_id, (field("eprint"), url, doi)),
        *map(own_arxiv_id, (venue, field("volume"), field("howpublished"), field("note"))),
    ]
    return Paper(
        title=title,
        authors=_names(people),
        family_name=_text(" ".join(people[0].last_names)) if people else "",
        year=year[0] if year else "",
        published=_day(field("date")),
        venue=venue,
        doi=doi,
        arxiv=next(filter(None, arxiv_ids), ""),
        url=url,
        citekey=entry.key,
        abstract=_text(field("abstract")),
        details=(
            *((name, _text(field(key))) for key, name in _DETAILS.items() if field(key)),
            ("entry_type", entry.type * (entry.type not in ("article", "misc"))),
            ("publisher", publisher * (publisher != venue)),
            (
                "editors",
                _names(entry.persons.get("editor", [])) if "author" in entry.persons else [],
            ),
        ),
    )


def _names(people: list[Any]) -> list[str]:
    words = (
        p.first_names + p.middle_names + p.prelast_names + p.last_names + p.lineage_names
        for p in people
    )
    return ["et al." if name == ["others"] else _text(" ".join(name)) for name in words]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None
