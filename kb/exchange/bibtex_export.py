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
_SIMPLE_MATH = re.compile(r"(\$[^${}%\\]+\$)")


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
        fields = {
            "title": f"{{{_latex(note.title)}}}",  # the inner braces keep its capitals
            "author": " and ".join(
                "others" if name == "et al." else _author(name) for name in authors
            ),
            "year": year[0] if year else "",
            "journal": _latex(parsed.text("venue")),
            "doi": _verbatim(parsed.text("doi")),
            "eprint": _verbatim(parsed.text("arxiv")),
            "archiveprefix": "arXiv" * bool(parsed.text("arxiv")),
            "url": _verbatim(parsed.text("url")),
        }
        key = re.sub(r"[^\w:./+-]", "-", parsed.text("citekey") or note.id)
        yield f"@{'article' if fields['journal'] else 'misc'}{{{key},"
        yield from (f"  {name} = {{{value}}}," for name, value in fields.items() if value)
        yield from ("}", "")


def _latex(text: str) -> str:
    """Math without commands stays math. Anything else is text, and can run nothing in LaTeX."""
    parts = _SIMPLE_MATH.split(" ".join(text.split()))
    return "".join(
        part if index % 2 and "^^" not in part else part.translate(_ESCAPES)
        for index, part in enumerate(parts)
    )


def _author(name: str) -> str:
    return f"{{{_latex(name)}}}" if " and " in name else _latex(name)


def _verbatim(text: str) -> str:
    return re.sub(r"[{}\\\s]", lambda match: f"%{ord(match[0]):02X}", text)
