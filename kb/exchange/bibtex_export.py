"""Notes as BibTeX entries."""

import re
from collections.abc import Iterable, Iterator

from kb.vault import Note

_SPECIAL = {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}
_ESCAPES = str.maketrans(_SPECIAL | {character: f"\\{character}" for character in "%&#_$"})
_MATH = re.compile(r"(\$[^$]+\$)")
_HARMLESS_COMMAND = re.compile(
    r"\\(?:(?i:(?:var)?(?:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi"
    r"|rho|sigma|tau|phi|chi|psi|omega))|math(?:bb|bf|cal|rm)|ell|frac|infty|log|sqrt|times)"
    r"(?![A-Za-z])"
)
# Each type of entry, and what it calls the place where the work appeared.
_VENUE_FIELDS = {
    "article": "journal",
    "book": "publisher",
    **dict.fromkeys(("inproceedings", "incollection", "inbook"), "booktitle"),
    **dict.fromkeys(("phdthesis", "mastersthesis"), "school"),
    **dict.fromkeys(("techreport", "report", "thesis"), "institution"),
}
_DETAILS = {
    "volume": "volume",
    "edition": "edition",
    "number": "issue",
    "pages": "pages",
    "publisher": "publisher",
}


def as_bibtex(notes: Iterable[Note]) -> Iterator[str]:
    for note in notes:
        parsed = note.parsed
        authors = [
            str(name)
            for name in parsed.items("authors")
            or parsed.items("author")
            or parsed.items("first_author")
        ]
        year = re.search(r"\d{4}", parsed.text("year") or parsed.text("published"))
        type = parsed.text("entry_type").lower()
        type = type if type in _VENUE_FIELDS else "article" if parsed.text("venue") else "misc"
        fields = {
            "title": f"{{{_latex(note.title)}}}",  # the inner braces keep its capitals
            "author": " and ".join(
                "others" if name == "et al." else _author(name) for name in authors
            ),
            "year": year[0] if year else "",
            "editor": " and ".join(map(_author, map(str, parsed.items("editors")))),
            **{
                name: _latex(parsed.text(field).replace("–", "--"))
                for name, field in _DETAILS.items()
            },
            _VENUE_FIELDS.get(type, "howpublished"): _latex(parsed.text("venue")),
            "doi": _verbatim(parsed.text("doi")),
            "eprint": _verbatim(parsed.text("arxiv")),
            "archiveprefix": "arXiv" * bool(parsed.text("arxiv")),
            "url": _verbatim(parsed.text("url")),
        }
        key = re.sub(r"[^\w:./+-]", "-", parsed.text("citekey") or note.id)
        yield f"@{type}{{{key},"
        yield from (f"  {name} = {{{value}}}," for name, value in fields.items() if value)
        yield from ("}", "")


def _latex(text: str) -> str:
    """Math with only symbols stays math. Anything else is text, and can run nothing in LaTeX."""
    parts = _MATH.split(" ".join(text.split()))
    return "".join(
        part if index % 2 and _is_harmless(part) else part.translate(_ESCAPES)
        for index, part in enumerate(parts)
    )


def _is_harmless(math: str) -> bool:
    rest = _HARMLESS_COMMAND.sub("", math)
    while rest != (rest := re.sub(r"\{([^{}]*)\}", r" \1 ", rest)):
        pass
    return not re.search(r"[\\{}%#&]|\^\^", rest)


def _author(name: str) -> str:
    return f"{{{_latex(name)}}}" if " and " in name else _latex(name)


def _verbatim(text: str) -> str:
    return re.sub(r"[{}\\\s]", lambda match: f"%{ord(match[0]):02X}", text)
