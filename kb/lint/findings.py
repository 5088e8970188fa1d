"""A fault, and the place to mend it."""

from enum import StrEnum

from msgspec import Struct

from kb.parse.records import Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Finding(Struct, gc=False):
    """A rule gives the first four fields, and a vault rule `path` too. The engine adds the rest."""

    span: Span
    message: str
    help: str = ""
    target: str = ""  # the note, link or field that it is about: what an acknowledgement names
    path: str = ""
    rule: str = ""
    severity: Severity = Severity.ERROR
