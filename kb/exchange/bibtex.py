"""Reading papers from BibTeX and BibLaTeX files."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pybtex.database.input.bibtex import LowLevelParser, month_names
from pybtex.exceptions import PybtexError
from pybtex.utils import CaseInsensitiveDict

from kb.errors import KbError
from kb.exchange.entries import Entry
from kb.exchange.papers import Paper, paper_from

_START = re.compile(r"@\w+\s*[{(]")
_ENTRY = re.compile(rf"^(?=[ \t]*{_START.pattern})", re.MULTILINE)
# A comment on a line of its own or after a field.
_COMMENT = re.compile(r"""(?m)^[ \t]*%.*|^([ \t]*[\w-]+[ \t]*=[^%\n]*?[}"\w],)[ \t]*%[^{}\n]*$""")
_NO_ENTRY = re.compile(r"\s*@(?:comment|preamble)\b", re.IGNORECASE)
# Mendeley writes an entry with no key, or with spaces in it.
_HEAD = re.compile(
    r"(?i)\s*@(?!string\b)\w+\s*[{(](?:([^,=\n{}]*?|\s*[^\s,{}]+)\s*,|(?=\s*\w+\s*=))"
)
_FIELD_LINE = re.compile(r"(?m)^\s*([\w-]+)\s*=\s*[{\"]")
_PLACEHOLDER = "\x1a"  # for the key, while the parser reads the entry
# Other names for a field, and fields that an entry may have several times.
_ALIASES = {
    "journaltitle": "journal",
    "location": "address",
    "eprinttype": "archiveprefix",
    "eprintclass": "primaryclass",
    "hyphenation": "langid",
    "annotation": "annote",
    "comments": "comment",
    "review": "comment",
    "keyword": "keywords",
    "mendeley-tags": "keywords",
    "pdf": "file",
    "local-url": "file",
}
_JOINED_BY = {"annote": " ", "comment": " ", "keywords": ",", "file": ";"}
_MONTHS = {
    spelling: name
    for number, (macro, name) in enumerate(month_names.items(), 1)
    for spelling in (macro, name.lower(), str(number), f"{number:02}")
}
_NOT_INHERITED = re.compile(
    r"(?:sub|short|sort)?title(?:addon)?|doi|url|urldate|eprint|archiveprefix|primaryclass|abstract"
    r"|keywords|file|annote|comment|shorthand|sortkey|options|crossref|xdata|entrysubtype"
)
_MOST_PARENTS = 8


class _Macros(CaseInsensitiveDict):  # type: ignore[misc]
    """The @string macros, by name."""

    def __getitem__(self, name: str) -> str:
        """Return a macro's value, or its name if it is undefined, so that the field is kept."""
        return str(super().__getitem__(name)) if name in self else name


class _LocatedEntry(NamedTuple):
    """An entry, with the file and line where it starts."""

    entry: Entry
    path: Path
    line: int


def read_bibtex(texts: dict[Path, str]) -> Iterator[Paper | KbError]:
    """Yield each entry of the files as a paper, or as an error if it cannot be read.

    The files share their @strings, and a `crossref` may name an entry in any of them.
    """
    macros = _Macros(month_names)
    found = [item for path, text in texts.items() for item in _entries(path, text, macros)]
    entries = [item.entry for item in found if isinstance(item, _LocatedEntry)]
    by_key = {entry.key.lower(): entry for entry in reversed(entries)}
    for item in found:
        if isinstance(item, KbError):
            yield item
        elif item.entry.type not in ("xdata", "set"):
            try:
                yield paper_from(_completed(item.entry, by_key), item.path.parent)
            except (KbError, PybtexError, RecursionError) as error:
                yield KbError(f"{item.path}:{item.line}: {error}")


def _entries(path: Path, text: str, macros: _Macros) -> Iterator[_LocatedEntry | KbError]:
    """Yield each entry of one file, or an error in its place.

    Entries are parsed one at a time, so that a bad one or a repeated key does not affect the rest.
    """
    preamble, *chunks = _ENTRY.split(text)
    if not chunks:
        yield KbError(f"{path} has no BibTeX entry", "export it as BibTeX, BibLaTeX or CSL-JSON")
    line = preamble.count("\n") + 1
    for chunk in chunks:
        try:
            for entry in _parse(_COMMENT.sub(r"\1", chunk), macros):
                yield _LocatedEntry(entry, path, line)
        except (PybtexError, RecursionError) as error:
            if not _NO_ENTRY.match(chunk):
                message = f"{path}:{line}: cannot read this entry: {error.args[0]}"
                yield KbError(message, "check its braces and commas")
        line += chunk.count("\n")


def _parse(chunk: str, macros: _Macros) -> list[Entry]:
    """Parse the text from the start of one entry to the next, allowing for exporters' quirks."""
    first_key = ""
    if chunk.count("\\{") != chunk.count("\\}") and chunk.count("{") != chunk.count("}"):
        chunk = chunk.replace("\\{", "\\textbraceleft{}").replace("\\}", "\\textbraceright{}")
    if not _NO_ENTRY.match(chunk) and (head := _HEAD.match(chunk)):
        first_key = "".join((head[1] or "").split())
        start = head.end() if head[1] is None else head.start(1)
        chunk = f"{chunk[:start]}{_PLACEHOLDER},{chunk[head.end() :]}"
    # The words after the last entry are a comment, whatever @ they hold.
    most = len(_START.findall(chunk))
    commands = list(islice(LowLevelParser(chunk, macros=macros, handle_error=_raise_error), most))
    entries = []
    for type, parts in commands:
        if type.lower() not in ("string", "preamble"):
            key, fields = parts
            entries.append(
                Entry(
                    type.lower(),
                    first_key if key == _PLACEHOLDER else key,
                    _standard_fields(fields),
                )
            )
    if len(entries) == 1 and chunk.count("}") > chunk.count("{"):
        _, (_, fields) = commands[0]
        read = {name.lower() for name, _ in fields}
        if lost := [name for name in _FIELD_LINE.findall(chunk) if name.lower() not in read]:
            raise PybtexError(f"a brace closes it before its {lost[0]}")
    return entries


def _raise_error(error: PybtexError) -> None:
    raise error


def _standard_fields(written: list[tuple[str, list[str]]]) -> dict[str, Any]:
    """Return an entry's fields under their standard names, merging those that may be repeated."""
    fields: dict[str, str] = {}
    has_address = any(spelling.lower() == "address" for spelling, _ in written)
    for spelling, parts in written:
        name = "comment" if spelling.lower().startswith("comment-") else spelling.lower()
        if name == "location" and has_address:  # the ACM gives the place of the conference so
            name = "venue"
        name, value = _ALIASES.get(name, name), " ".join("".join(parts).split())
        if not fields.get(name):
            fields[name] = value
        elif name in _JOINED_BY:
            fields[name] += _JOINED_BY[name] + value
    return {name: value for name, value in fields.items() if value}


def _completed(entry: Entry, by_key: dict[str, Entry]) -> Entry:
    """Return the entry with its inherited fields, and its date, issue and URL in standard form."""
    fields = _with_inherited(entry, by_key, _MOST_PARENTS)
    if "year" not in fields and (year := re.match(r"\d{4}", fields.get("date", ""))):
        fields["year"] = year[0]
    if fields.get("date") == fields.get("year"):
        fields.pop("date", None)
    if "url" in fields:  # Mendeley lists every address that it knows
        fields["url"] = re.split(r" (?=https?://)", fields["url"])[0]
    if "month" in fields:
        fields["month"] = _MONTHS.get(fields["month"].lower().rstrip("."), fields["month"])
    if entry.type == "article" and "number" not in fields and fields.get("issue", "")[:1].isdigit():
        fields["number"] = fields.pop("issue")
    if fields.get("archiveprefix", "").lower() == "arxiv":
        fields["archiveprefix"] = "arXiv"
    return entry._replace(fields=fields)


def _with_inherited(entry: Entry, by_key: dict[str, Entry], depth: int) -> dict[str, str]:
    """Return the entry's fields, with those that it inherits through `xdata` and `crossref`."""
    fields = dict(entry.fields)
    keys = [*fields.get("xdata", "").split(","), fields.get("crossref", "")] if depth else []
    for key in filter(None, keys[:_MOST_PARENTS]):
        parent = by_key.get(key.strip().lower())
        if parent is None or parent is entry:
            continue
        theirs = _with_inherited(parent, by_key, depth // 2)
        if "year" in fields or "date" in fields:
            theirs = {name: value for name, value in theirs.items() if name not in ("year", "date")}
        fields = (
            theirs if parent.type == "xdata" else _inheritable_fields(parent.type, theirs)
        ) | fields
    return fields


def _inheritable_fields(type: str, fields: dict[str, str]) -> dict[str, str]:
    """Return the fields that a `crossref` parent of this type passes on to its parts.

    The parent's title becomes the part's `booktitle`, `journal` or `maintitle`.
    """
    if type.startswith("mv"):
        whole = "main"
    elif type == "periodical":
        whole = "journal"
    else:
        whole = "book"
    titles = {
        "journal" if whole + name == "journaltitle" else whole + name: fields[name]
        for name in ("title", "subtitle", "titleaddon")
        if name in fields
    }
    if whole + "title" in fields:
        titles = {}
    if type in ("book", "mvbook") and "author" in fields:
        titles["bookauthor"] = fields["author"]
    return titles | {
        name: value for name, value in fields.items() if not _NOT_INHERITED.fullmatch(name)
    }
