"""The evidence file. docs/evidence.md describes it; a change that old kb misreads raises FORMAT."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum

from kb.expect.results import Assertion, Outcome, Plot
from kb.parse.records import Role

FORMAT = 2


class Verdict(StrEnum):
    UNCHECKED = "unchecked"
    REFUTED = "refuted"
    ERROR = "error"
    UNDETERMINED = "undetermined"
    PARTIAL = "partial"
    PROVED = "proved"
    SUPPORTED = "supported"


@dataclass(frozen=True)
class CheckResult:
    id: str
    role: Role
    outcome: Outcome
    assertions: list[Assertion]
    claims: list[str] = field(default_factory=list)
    method: str = ""
    seed: int | None = None
    proof: bool = False  # marked exhaustive, drew no random number and computed no float
    error: str = ""  # its kind only: a message may hold a path or a secret
    plots: list[Plot] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  # where it may have read what is not tracked

    @property
    def as_intended(self) -> bool:
        """A check should hold, and a control should be refuted."""
        return self.outcome is (Outcome.REFUTED if self.role is Role.CONTROL else Outcome.HOLDS)


@dataclass(frozen=True)
class Fingerprint:
    """What the result depends on."""

    claim: str
    code: str
    stated: dict[str, bool]  # each phrase that a check looked for, and whether the prose had it
    files: dict[str, str]  # each module, data file and folder that was read, and its digest


@dataclass(frozen=True)
class Evidence:
    format: int
    note: str
    verdict: Verdict
    date: datetime.date
    kb: str
    fingerprint: Fingerprint
    checks: list[CheckResult]
    versions: dict[str, str] = field(default_factory=dict)  # of Python and distributions
