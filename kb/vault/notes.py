"""A note in its vault: what the configuration makes of a parsed file."""

import posixpath
import re
from collections.abc import Container

from msgspec import Struct

from kb.parse.codes import NUMBER, PREFIX, as_code, make_code
from kb.parse.records import ParsedNote, Span
from kb.spelling import fold
from kb.vault.schema import Config, Kind, Standing

SOURCE_FIELD = "text"
BIBTEX_FIELD = "bibtex"  # what an imported entry said, where the other fields cannot say it

# A number that goes on as a date, as in NOTE-2026-10-14, is no code.
CODE_NAME = re.compile(rf"({PREFIX})-({NUMBER})(?!-\d\d-\d\d(?!\d))(?:[-_ .].*)?", re.I | re.ASCII)
_CODE_BEFORE_TITLE = re.compile(r"(\S+?)(?::|\.| [-–—]) +")


class Note(Struct, frozen=True, eq=False, gc=False):
    """A parsed file, with the id, kind, status and standing that it has in its vault."""

    path: str
    id: str
    parsed: ParsedNote
    kind: Kind | None = None
    status: str | None = None  # as the kind spells it; as written if the kind has no such status
    standing: Standing | None = None

    def __repr__(self) -> str:
        return f"<Note {self.id}>"

    @property
    def in_force(self) -> bool:
        return self.standing is Standing.IN_FORCE

    @property
    def pending(self) -> bool:
        return self.standing is Standing.PENDING

    @property
    def retired(self) -> bool:
        return self.standing is Standing.RETIRED

    @property
    def kind_name(self) -> str | None:
        """Return the kind to show: the value of the kind's `shown_as` field, else its name."""
        return (self.parsed.text(self.kind.shown_as) or self.kind.name) if self.kind else None

    @property
    def stated_title(self) -> str:
        """Return `title`, else a leading top-level heading without the note's code or number."""
        if self.parsed.starts_with_title or self.parsed.text("title"):
            return self.title_or_first_heading
        return ""

    @property
    def title_or_first_heading(self) -> str:
        if title := self.parsed.text("title"):
            return " ".join(title.split())
        return self._without_code(self.parsed.headings[0].text if self.parsed.headings else "")

    def repeats_title(self, heading: str) -> bool:
        """Return whether a heading is the note's title, apart from a leading code or number."""
        return self._without_code(heading) == self.title

    def _without_code(self, heading: str) -> str:
        lead = _CODE_BEFORE_TITLE.match(heading)
        if self.kind and lead and self.id in map(as_code, (lead[1], f"{self.kind.name}-{lead[1]}")):
            return heading[lead.end() :]
        return heading

    @property
    def title(self) -> str:
        return self.stated_title or self.stem

    @property
    def stem(self) -> str:
        """Return the name of its file, without the extension."""
        return posixpath.basename(self.path).rpartition(".")[0]

    @property
    def citekey(self) -> str:
        return self.parsed.text("citekey").removeprefix("@")

    @property
    def tags(self) -> list[str]:
        """Return the tags in the `tags` field, then those in prose, each once."""
        written = [item for item in self.parsed.items("tags") if isinstance(item, str)]
        tags = [
            tag.strip().removeprefix("#")
            for item in written
            for tag in re.split(r",|\s(?=#)", item)
        ]
        spellings: dict[str, str] = {}
        for tag in filter(None, (*tags, *self.parsed.tags)):
            spellings.setdefault(fold(tag), tag)
        return list(spellings.values())

    @property
    def source_name(self) -> str:
        """Return the file of a typed note's source text, as the note names it."""
        return self.parsed.text(SOURCE_FIELD).strip("![]").partition("|")[0] if self.kind else ""

    @property
    def status_span(self) -> Span:
        return self.parsed.status_line or self.parsed.span("status")

    @property
    def successor_in_status(self) -> str | None:
        """Return what follows "by" in a status such as "Superseded by ADR-12"."""
        if not (self.retired and self.kind and self.kind.status_line):
            return None
        words = _written_status(self.parsed, self.kind).split(maxsplit=2)
        return words[2] if len(words) == 3 and words[1].lower().rstrip(":") == "by" else None


class Classifier:
    """The maker of notes, which tells a file's kind, and so its id, status and standing."""

    def __init__(self, config: Config, paths: Container[str] = ()) -> None:
        """Prepare to classify files. `paths` are those of the vault's notes."""
        self._paths, self._extensions = paths, config.note_extensions
        kinds = config.kinds.values()
        self._by_prefix = {kind.name: kind for kind in kinds if kind.numbered}
        self._by_pattern = [
            (re.compile(k.file_name, re.IGNORECASE), k) for k in kinds if k.file_name
        ]

    def note(self, path: str, parsed: ParsedNote) -> Note:
        folder, _, name = path.rpartition("/")
        typed = self._identify(folder, name.rpartition(".")[0], parsed)
        if typed is None:
            return Note(path, self._plain_id(path), parsed, None, parsed.text("status") or None)
        kind, id = typed
        return Note(path, id, parsed, kind, *_status(parsed, kind))

    def _plain_id(self, path: str) -> str:
        """Return a plain note's id: its path without the extension.

        The extension stays if that would be the id of a twin, such as README.md beside README.qmd.
        """
        id, dot, own = path.rpartition(".")
        for extension in self._extensions:
            if extension == dot + own.lower():
                break
            if id + extension in self._paths:
                return path
        return id

    def _identify(self, folder: str, stem: str, parsed: ParsedNote) -> tuple[Kind, str] | None:
        """Return the kind and the id of a typed note, or None for a plain one."""
        code = CODE_NAME.fullmatch(stem)
        if code and (kind := self._by_prefix.get(code[1].upper())):
            # `question-1.md` in a diary is a plain note; with a status, it is meant as typed.
            has_status = "status" in parsed.fields or parsed.status_line
            is_meant_as_typed = code[1] == kind.name or kind.folder or has_status
            if is_meant_as_typed and _admits(kind, folder, parsed):
                return kind, make_code(kind.name, code[2])
        for pattern, kind in self._by_pattern:
            if _admits(kind, folder, parsed) and (match := pattern.fullmatch(stem)):
                id = make_code(kind.name, match["number"] or "0") if kind.numbered else stem
                return kind, id
        return None


def _admits(kind: Kind, folder: str, parsed: ParsedNote) -> bool:
    """Return whether a file is in the kind's folder, and has the fields that mark the kind."""
    if kind.folder is not None and posixpath.normpath(kind.folder.strip("/")) != (folder or "."):
        return False
    return not kind.has_fields or all(name.lower() in parsed.fields for name in kind.has_fields)


def _written_status(parsed: ParsedNote, kind: Kind) -> str:
    if kind.status_line and parsed.status_line:
        return parsed.status_line.text
    return parsed.text("status") or ", ".join(map(str, parsed.items("status"))).strip()


def _status(parsed: ParsedNote, kind: Kind) -> tuple[str | None, Standing | None]:
    """Return a note's status as its kind spells it, and its standing."""
    written = _written_status(parsed, kind)
    if known := kind.statuses.get(written.casefold()):
        return known
    if kind.status_line:  # a decision log goes on: "Superseded by ...", "Accepted (2020-01-07)"
        goes_on = r"\b" if parsed.status_line else r" by\b"
        for status in sorted(kind.statuses, key=len, reverse=True):
            if re.match(rf"\W*{re.escape(status)}{goes_on}", written.casefold()):
                return kind.statuses[status]
    default = kind.fields["status"].default if "status" in kind.fields else None
    if not written and isinstance(default, str):
        return kind.statuses.get(default.casefold(), (default, None))
    return written or None, None
