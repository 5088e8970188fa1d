"""A fault, and the place to mend it."""

from enum import StrEnum

from msgspec import Struct

from kb.edit.changes import Change, NewPremise
from kb.parse.records import Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    OFF = "off"  # for a rule that runs only when asked for


class Finding(Struct, gc=False):
    """A fault that a rule found, with its place and perhaps a fix.

    The engine adds `rule` and `severity`, and `path` unless the rule is a vault rule.
    """

    span: Span
    message: str
    help: str = ""
    target: str = ""  # the note, link or field that it is about: what an acknowledgement names
    path: str = ""
    fix: tuple[Change | NewPremise, ...] = ()
    rule: str = ""
    severity: Severity = Severity.ERROR

    @property
    def with_help(self) -> str:
        """Return the message, followed by a line of help if there is any."""
        return f"{self.message}\nhelp: {self.help}" if self.help else self.message
