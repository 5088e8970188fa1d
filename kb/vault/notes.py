"""A note in its vault: what the configuration makes of a parsed file."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

from kb.parse.codes import NUMBER, PREFIX, as_code
from kb.parse.records import ParsedNote, Span
from kb.spelling import fold
from kb.vault.index.facts import digest_in
from kb.vault.schema import Kind, Standing

SOURCE_FIELD = "text"
BIBTEX_FIELD = "bibtex"  # what an imported entry said, where the other fields cannot say it

# A number that goes on as a date, as in NOTE-2026-10-14, is no code.
CODE_NAME = re.compile(rf"({PREFIX})-({NUMBER})(?!-\d\d-\d\d(?!\d))(?:[-_ .].*)?", re.I | re.ASCII)
_CODE_BEFORE_TITLE = re.compile(r"(\S+?)(?::|\.| [-–—]) +")


class Traits(Struct, frozen=True, array_like=True, cache_hash=True, gc=False):
    """What a pass over all notes asks of each, and many notes have in common."""

    kind: str
    shown_kind: str | None
    status: str | None
    standing: Standing | None
    fields: frozenset[str]  # the names of those that it has
    list_fields: frozenset[str]  # of those that hold a list without wikilinks
    has_blocks: bool
    has_directives: bool
    has_quotations: bool
    is_unreadable: bool


Source = Callable[["Note"], ParsedNote]


class Note(Struct, frozen=True, eq=False, gc=False):
    """A file, with the id, kind, status and standing that it has in its vault.

    These fields cost nothing to read. `parsed`, which is all that it says, may come from the disk.
    """

    path: str
    id: str
    title: str  # the stated one, else the name of its file
    citekey: str
    other_names: tuple[str, ...]  # besides its id: earlier codes, aliases and Zettelkasten ids
    unique_values: tuple[int, ...]  # the `unique_number` of each value that it may not share
    number: int  # of its path
    facts: bytes  # as `index.facts` describes them
    kind: Kind | None
    status: str | None  # as the kind spells it; as written if the kind has no such status
    standing: Standing | None
    traits: Traits
    _content: Any  # a `ParsedNote`, or the `Source` of one

    @property
    def parsed(self) -> ParsedNote:
        if type(content := self._content) is ParsedNote:
            return content
        parsed: ParsedNote = content(self)
        force_setattr(self, "_content", parsed)
        return parsed

    @property
    def digest(self) -> bytes:
        """Return the digest of its file, or of what was parsed if that is not on disk."""
        return digest_in(self.facts)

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
        return self.traits.shown_kind

    @property
    def stated_title(self) -> str:
        """Return `title`, else a leading top-level heading without the note's code or number."""
        return title_of(self.parsed, self.kind, self.id)

    @property
    def title_or_first_heading(self) -> str:
        return title_of(self.parsed, self.kind, self.id, any_heading=True)

    def repeats_title(self, heading: str) -> bool:
        """Return whether a heading is the note's title, apart from a leading code or number."""
        return _without_code(heading, self.kind, self.id) == self.title

    @property
    def stem(self) -> str:
        """Return the name of its file, without the extension."""
        return self.path.rpartition("/")[2].rpartition(".")[0]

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
        words = written_status(self.parsed, self.kind).split(maxsplit=2)
        return words[2] if len(words) == 3 and words[1].lower().rstrip(":") == "by" else None


def _without_code(heading: str, kind: Kind | None, id: str) -> str:
    lead = _CODE_BEFORE_TITLE.match(heading) if kind else None
    if kind and lead and id in map(as_code, (lead[1], f"{kind.name}-{lead[1]}")):
        return heading[lead.end() :]
    return heading


def title_of(parsed: ParsedNote, kind: Kind | None, id: str, *, any_heading: bool = False) -> str:
    """Return `title`, else a leading top-level heading without the note's code or number."""
    if title := parsed.text("title"):
        return " ".join(title.split())
    if parsed.headings and (any_heading or parsed.starts_with_title):
        return _without_code(parsed.headings[0].text, kind, id)
    return ""


def written_status(parsed: ParsedNote, kind: Kind) -> str:
    if kind.status_line and parsed.status_line:
        return parsed.status_line.text
    return parsed.text("status") or ", ".join(map(str, parsed.items("status"))).strip()
