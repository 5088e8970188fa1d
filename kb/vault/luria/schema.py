"""The parts of luria.yaml that kb reads. Other keys are passed over: luria adds them often."""

from typing import Any

from msgspec import Struct, field

Names = str | list[str]


class Group(Struct):
    tags: list[str] = []
    require: str = "any"
    excluded_by: list[str] = []


class Field(Struct):
    vocabulary: str = ""
    closed: bool = True
    many: bool = False
    required: bool = False
    required_when: dict[str, Names] = {}
    forbidden_when: dict[str, Names] = {}
    derive: str = ""
    derive_from: str = field(name="from", default="")
    default: Names | None = None
    unique: bool = False
    groups: dict[str, Group] = {}


class Reference(Struct):
    scheme: Names
    many: bool = False
    required: bool = True
    required_when: dict[str, Names] = {}
    forbidden_when: dict[str, Names] = {}
    converse: str = ""
    derived: bool = False
    explain: str | bool = False
    invariant: str = ""
    group: bool = False


class FieldGroup(Struct):
    fields: list[str]
    require: str = "at-least-one"
    unique: bool = False


class Scheme(Struct):
    dir: str
    output: str = ""
    render: str = "index"
    active: str = "Active"
    successor: str = ""
    axis: str = ""
    alias: str = ""
    requires: list[str] = []
    fields: dict[str, Field] = {}
    references: dict[str, Reference] = {}
    field_groups: dict[str, FieldGroup] = {}


class Paths(Struct):
    docs: str = "docs"
    reports: str = "docs/reports"
    decisions: str = "record/decisions.d"


class Journal(Struct):
    dir: str
    output: str


class Fragment(Struct):
    file: str


class Remote(Struct):
    delim: str = "-"
    uid: str = r"[A-Z]{2,10}-\d{1,4}"
    url: str = ""
    repo: str = ""
    dir: str = "record/decisions.d"


class Page(Struct):
    """A chain, a view or a pattern."""

    output: str = ""
    match: str = ""
    blurb: str = ""
    report: bool = False
    invariant: str = ""


class Lint(Struct):
    fail_on: list[str] = []
    mute: list[str] = []
    baseline: dict[str, Any] = {}


class Code(Struct):
    globs: list[str] = []
    historical: list[str] = field(default_factory=lambda: ["CHANGELOG.md"])


class Luria(Struct):
    schemes: dict[str, Scheme] | None = None
    vocabularies: dict[str, dict[str, Any]] = {}
    paths: Paths = field(default_factory=Paths)
    journals: dict[str, Journal] = field(
        default_factory=lambda: {"devlog": Journal("record/devlog.d", "docs/devlog")}
    )
    fragments: dict[str, str | Fragment] = field(
        default_factory=lambda: {"record/changelog.d": "CHANGELOG.md"}
    )
    remotes: dict[str, Remote] = {}
    chains: dict[str, Page] = {}
    views: dict[str, Page] = {}
    patterns: dict[str, str | Page] = {}
    reliance: list[str] = []
    load_bearing: int | None = None
    include_records: list[str] = []
    lint: Lint = field(default_factory=Lint)
    code: Code = field(default_factory=Code)
