"""What a note's text says. These records are what the cache holds."""

from enum import IntEnum, StrEnum
from typing import Any

from msgspec import Struct, msgpack


class Record(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The base of all records, which are immutable and are stored without field names."""


class Span(Record, frozen=True):
    """A stretch of a note. Lines and columns count characters from 1; the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    def plain(self) -> "Span":
        """Return the stretch alone, without what a link or a field adds to it."""
        return Span(self.line, self.column, self.end_line, self.end_column)


TOP = Span(1, 1, 1, 1)


class Text(Span, frozen=True):
    """A value and where it is written."""

    text: str


class LinkStyle(IntEnum):
    MARKDOWN = 0
    WIKI = 1
    CODE = 2  # LIT-251 in prose
    SPACED_CODE = 3  # LIT 251, which counts only where the configuration says so
    OUTSIDE = 4  # ARXIV-2008.10150, or anything else of that shape
    CITEKEY = 5  # [@tosh2021], or @tosh2021 in the text


class Link(Span, frozen=True):
    """A link or a bare code, as written."""

    style: LinkStyle
    target: str
    label_code: str = ""  # the code that the label shows, as in [LIT-251](...)
    fragment: str = ""
    field: str = ""  # set when a frontmatter value is this link and nothing else
    embed: bool = False
    definition: Text | None = None  # the `[name]: destination` that it goes through
    is_joined: bool = False  # a code that may be part of a longer name, as in LIT-251-style
    in_html: bool = False  # an `href` or a `src`, which is resolved as a Markdown link is
    is_doubtful: bool = False  # an @name that may be a person's handle, or a figure's label


_LINKS = msgpack.Decoder(tuple[Link, ...])


class Field(Span, frozen=True):
    """A top-level frontmatter entry. The span is its key's.

    `value` holds strings, lists, dicts and None only: scalars stay as typed. `spans` has one
    entry for each of `items`.
    """

    value: Any
    spans: tuple[Span, ...]
    inner: dict[str, Span] | None = None  # of a mapping: where each of its values is

    @property
    def items(self) -> list[Any]:
        """The value as a list. A single value gives a list of one, and an empty value none."""
        value = self.value
        if isinstance(value, list):
            return value
        return [value] if value else []


class Heading(Record, frozen=True):
    line: int
    level: int
    text: str
    written: str = ""  # its Markdown, if that holds a link


REFERENCE_DIRECTIVE = "ref::"  # a directive that stands for a value of a reference field
ACKNOWLEDGEMENT = "kb-ok"  # a directive of any other name counts if the configuration maps it


class Directive(Span, frozen=True):
    """A comment such as `kb-ok: ...`, which covers `first_line` to `last_line`."""

    name: str
    arguments: str
    first_line: int
    last_line: int
    until: str = ""
    reason: str = ""


class Role(StrEnum):
    """What a block is for, as its opening fence says."""

    SETUP = "setup"
    CHECK = "check"
    CONTROL = "control"


class Block(Span, frozen=True):
    """A fenced block of Python that `kb verify` runs. The span is its opening fence's."""

    role: Role
    id: str
    code: str
    claim: str = ""
    method: str = ""
    exhaustive: bool = False
    seconds: float | None = None
    memory: int | None = None
    reads: tuple[str, ...] = ()
    alpha: float | None = None


class FaultKind(StrEnum):
    """What the parser can find wrong. Each is the name of the rule that reports it."""

    UNREADABLE = "unreadable-note"
    CONFLICT = "merge-conflict"
    FRONTMATTER = "bad-frontmatter"
    MISPLACED = "misplaced-frontmatter"
    UNCLOSED_COMMENT = "unclosed-comment"
    CHECK = "bad-check"
    LONG_ROW = "long-table-row"


class Fault(Record, frozen=True):
    """A problem that the parser found in a note, which lint reports as a finding."""

    kind: FaultKind
    span: Span
    message: str
    help: str = ""


class Step(Text, frozen=True):
    """A numbered step, with the facts and steps that it cites. The span is its number's."""

    facts: tuple[Text, ...] = ()
    steps: tuple[Text, ...] = ()


class Argument(Record, frozen=True):
    """The steps of one section of a proof. It is finished if its last step has a mark such as ∎."""

    steps: tuple[Step, ...]
    is_finished: bool


class Proof(Record, frozen=True):
    """The structure of a note's proof: its sections, its labelled facts and its arguments."""

    sections: tuple[tuple[int, int], ...]  # the lines of the statement, the facts and the arguments
    facts: tuple[Text, ...]
    arguments: tuple[Argument, ...]

    @property
    def steps(self) -> list[Step]:
        return [step for argument in self.arguments for step in argument.steps]


class Quotation(Text, frozen=True):
    """Quoted words that are followed at once by what may be a citation."""

    citation: tuple[int, int]  # the line and column of what follows it


class Prose(Record, frozen=True):
    """A note's words, without code blocks and comments."""

    text: str
    claim: str  # the sections headed Claim, Statement, Definition or Example


class ParsedNote(Record, frozen=True):
    """Everything that the parser reads from one note."""

    fields: dict[str, Field] = {}  # keys in lower case
    packed_links: bytes = b""
    digest: bytes = b""  # of the whole text; empty if that could not be read
    head_digest: bytes = b""  # of the parts that give its fields, its status and its premises
    body_line: int = 1  # the first line after the frontmatter
    # Spacing, comments and a status line change neither of the next two digests.
    body_digest: str = ""
    claim_digest: str = ""  # of sections headed Claim, Statement, Definition or Example, if any
    claimed_prose_digest: str = ""  # of the rest of its claim: its theorems, or all its prose
    formula_digest: str = ""  # of the formulas that `body_digest` leaves out
    headings: tuple[Heading, ...] = ()
    starts_with_title: bool = False  # its first heading is of the top level, and above all prose
    tags: tuple[str, ...] = ()
    directives: tuple[Directive, ...] = ()
    anchors: tuple[Text, ...] = ()  # `^block` ids, `{#id}` attributes and HTML ids
    status_line: Text | None = None  # where a decision log states its status in the body
    definitions: tuple[Text, ...] = ()  # each `[name]: destination`, used or not
    # The next two cite nothing, but a move keeps them right.
    other_links: tuple[Link, ...] = ()  # within the text of a field that is not read as prose
    file_names: tuple[Text, ...] = ()  # frontmatter values such as `img/a.png`, at any depth
    rules: tuple[Text, ...] = ()  # the value of each `rule:` key, as it is written
    proof: Proof | None = None
    quotations: tuple[Quotation, ...] = ()
    faults: tuple[Fault, ...] = ()
    damaged: bool = False  # some of the frontmatter could not be read
    blocks: tuple[Block, ...] = ()
    prose: Prose | None = None  # kept only where evidence needs it: in notes with blocks

    @property
    def links(self) -> tuple[Link, ...]:
        """The note's links, decoded anew on each access.

        They are kept packed because they are half of a note's objects, and most runs ask for few
        notes' links.
        """
        return _LINKS.decode(self.packed_links) if self.packed_links else ()

    def fault(self, *flaws: FaultKind) -> Fault | None:
        """Return the first fault that has one of these flaws, if any."""
        return next((fault for fault in self.faults if fault.kind in flaws), None)

    def field_at(self, line: int) -> str:
        """Return the name of the field that a line of the frontmatter belongs to, or ""."""
        above = [(field.line, name) for name, field in self.fields.items() if field.line <= line]
        return max(above)[1] if above else ""

    def items(self, name: str) -> list[Any]:
        """Return the values of a field, or of a key in one (`provenance.proof`); [] if absent."""
        if field := self.fields.get(name):
            return field.items
        if "." not in name:
            return []
        outer, _, key = name.partition(".")
        value = field.value if (field := self.fields.get(outer)) else None
        if not isinstance(value, dict):
            return []
        found = next((v for k, v in value.items() if k.lower() == key), None)
        if isinstance(found, list):
            return found
        return [found] if found else []

    def text(self, name: str) -> str:
        """Return the stripped value of a field that holds one string, and "" for any other."""
        if (field := self.fields.get(name)) and type(field.value) is str:
            return field.value.strip()
        items = self.items(name)
        return items[0].strip() if len(items) == 1 and isinstance(items[0], str) else ""

    def span(self, name: str) -> Span:
        """Return where a field's first value is, else its key, else the top of the note."""
        field = self.fields.get(name)
        if field is None:
            outer, _, key = name.partition(".")
            if outer not in self.fields:
                return TOP
            return (self.fields[outer].inner or {}).get(key, TOP)
        return field.spans[0] if field.spans else field


def unreadable(message: str, help: str = "", span: Span = TOP) -> ParsedNote:
    """Return a stand-in for a note that cannot be read, so that links still find it."""
    return ParsedNote(faults=(Fault(FaultKind.UNREADABLE, span, message, help),), damaged=True)


def is_quoted(span: Span, parsed: ParsedNote) -> bool:
    """Return whether `span` starts within a quotation, which kb never rewrites."""
    place = span.line, span.column
    return any((q.line, q.column) <= place < (q.end_line, q.end_column) for q in parsed.quotations)
