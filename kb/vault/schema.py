"""The form of kb.toml. docs/configuration.md explains each key."""

from enum import StrEnum
from functools import cache, cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

ANY_KIND = "*"

Quantity = Literal["any", "at-least-one", "at-most-one", "exactly-one"]
PublishMode = Literal["all", "marked"]
Condition = dict[str, list[str]]  # met when one of the fields holds one of its values


class Standing(StrEnum):
    """What a status means for the rules, whatever a kind calls it."""

    IN_FORCE = "in_force"
    PENDING = "pending"
    RETIRED = "retired"


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of kb.toml: a key that it does not have is an error."""


class ValueGroup(Table, frozen=True):
    """Some of a field's values, and how many of them a note may hold."""

    values: list[str]
    require: Quantity = "any"
    excluded_by: list[str] = []


class FieldSpec(Table, frozen=True):
    """The settings of one field of a kind."""

    required: bool = False
    required_when: Condition = {}
    required_while: Standing | None = None
    forbidden_when: Condition = {}
    many: bool | None = None  # unless it is set, a list is allowed and not expected
    type: Literal["text", "date"] = "text"
    values: list[str] | None = None
    strict: bool = False  # letter case matters, and a list of one is still a list
    groups: dict[str, ValueGroup] = {}
    unique: bool = False
    is_id: bool = False
    default: str | list[str] | None = None
    derive: str = ""
    derive_from: Annotated[str, Meta(pattern=r"^(\w+(\[\d+\])?)?$")] = ""
    # Reference fields only:
    refers_to: list[str] = []
    premise: bool = False
    status_rules: bool = True
    successor: bool = False
    converse_of: str = ""
    stored: bool = False  # of a converse: kb's own writes keep it up to date
    settled: bool = False
    rests_on_this: bool = False
    accounts_for_links: bool = True
    explain: bool = False
    shares: str = ""

    def takes(self, kind: "Kind | str | None") -> bool:
        """Return whether the field may name a kind, an outside prefix, or a plain note (None)."""
        return getattr(kind, "name", kind) in self.refers_to or ANY_KIND in self.refers_to


class FieldGroup(Table, frozen=True):
    """Some of a kind's fields, and how many of them a note must fill."""

    fields: list[str]
    require: Quantity = "at-least-one"


class Kind(Table, frozen=True, dict=True, eq=False):
    """The settings of one kind of note: which files are of it, its statuses and its fields."""

    name: str = ""  # the key of its table
    description: str = ""
    enabled: bool = True
    folder: str | None = None
    file_name: str = ""
    has_fields: list[str] = []
    shown_as: str = ""
    in_force: list[str] = []
    pending: list[str] = []
    retired: list[str] = []
    status_line: bool = False
    versioned: bool = False
    alias: str = ""
    prefixes: dict[str, str] = {}  # each value of the `shown_as` field, and how its ids start
    quotable: bool = False
    declares_premises: bool = False
    unproved_when: Condition = {}
    unfit_premise_when: Condition = {}
    promote_when: list[str | dict[str, str]] = []
    # For `kb new`:
    new_status: str = ""
    new_folder: str = ""
    template: str = ""
    skeleton: str = ""
    fields: dict[str, FieldSpec] = {}
    field_groups: dict[str, FieldGroup] = {}

    @cached_property
    def numbered(self) -> bool:
        """Return whether its notes' ids are codes such as LIT-251, and not their file names."""
        return not self.file_name or "(?P<number>" in self.file_name

    @cached_property
    def statuses(self) -> dict[str, tuple[str, Standing]]:
        """Map each status, in lower case, to its proper spelling and its standing."""
        return {
            status.casefold(): (status, standing)
            for standing in Standing
            for status in getattr(self, standing)
        }

    @cached_property
    def references(self) -> dict[str, FieldSpec]:
        """Return the fields that name other notes."""
        return {name: spec for name, spec in self.fields.items() if spec.refers_to}

    @cache  # noqa: B019  # kinds are few
    def fields_with(self, *settings: str) -> list[tuple[str, FieldSpec]]:
        """Return the fields that change one of these settings from its default."""
        plain = FieldSpec()
        return [
            (name, spec)
            for name, spec in self.fields.items()
            if any(getattr(spec, setting) != getattr(plain, setting) for setting in settings)
        ]

    @cached_property
    def successor_field(self) -> str | None:
        return next((name for name, spec in self.references.items() if spec.successor), None)


class Outside(Table, frozen=True):
    """References to things that live elsewhere: the table's key, followed by `pattern`."""

    pattern: str
    url: str = ""


class Folder(Table, frozen=True):
    historical: bool = False
    links_from: str | None = None


_ORDINARY_FOLDER = Folder()


class OwnRule(Table, frozen=True):
    """A lint rule that a vault defines: it reports each note for which `where` is true."""

    where: str
    message: str
    severity: Literal["error", "warning", "off"] = "warning"


class Journal(Table, frozen=True):
    path: str = "journal/%Y-%m-%d.md"
    time_field: str = ""


class Verify(Table, frozen=True):
    timeout: str | float = "120s"
    memory: str = "4GiB"
    python: str | None = None
    alpha: float | None = None


class Search(Table, frozen=True):
    model: str = "Xenova/all-MiniLM-L6-v2"


class Site(Table, frozen=True):
    title: str = ""
    publish: PublishMode | None = None
    hidden_fields: list[str] = []


class Config(Table, frozen=True, dict=True):
    extensions: list[Annotated[str, Meta(pattern=r"^(\*?\.)?[A-Za-z0-9]+$")]] = []
    plain_name: str = "{title}"
    source_folders: list[str] = []
    include: list[str] = []
    exclude: list[str] = []
    generated: list[str] = []
    unchecked_links: list[str] = []
    spaced_codes: bool = False
    severity: dict[str, Literal["error", "warning", "off"]] = {}
    rules: dict[str, OwnRule] = {}
    directives: dict[str, list[str]] = {}
    kinds: dict[str, Kind] = {}
    outside: dict[str, Outside] = {}
    folders: dict[str, Folder] = {}
    journal: Journal = field(default_factory=Journal)
    search: Search = field(default_factory=Search)
    site: Site = field(default_factory=Site)
    verify: Verify = field(default_factory=Verify)

    @cached_property
    def note_extensions(self) -> tuple[str, ...]:
        """Return the notes' extensions, in lower case with their dots. Any `.md` comes first."""
        listed = dict.fromkeys(
            f".{name.lstrip('*.').lower()}" for name in self.extensions or ["md"]
        )
        return tuple(sorted(listed, key=lambda extension: extension != ".md"))

    @cached_property
    def reference_fields(self) -> set[str]:
        """Return the names of the reference fields of all kinds."""
        return {name for kind in self.kinds.values() for name in kind.references}

    @cached_property
    def _folders_by_path(self) -> dict[str, Folder]:
        return {path.strip("/"): folder for path, folder in self.folders.items()}

    def folder_of(self, path: str) -> Folder:
        """Return the settings of the innermost configured folder around a file."""
        folders = self._folders_by_path
        while folders and path and path not in folders:
            path = path.rpartition("/")[0]
        return folders.get(path, _ORDINARY_FOLDER)

    def link_folder(self, path: str) -> str:
        """Return the folder that the relative links of the note at `path` start from."""
        elsewhere = self.folder_of(path).links_from
        return path.rpartition("/")[0] if elsewhere is None else elsewhere.strip("/")

    def is_note_name(self, name: str) -> bool:
        return name.lower().endswith(self.note_extensions)

    def without_extension(self, name: str) -> str:
        """Return a name without a note's extension. Any other dot is part of the name."""
        return name.rpartition(".")[0] if self.is_note_name(name) else name

    def with_extension(self, name: str) -> str:
        return name if self.is_note_name(name) else name + self.note_extensions[0]
