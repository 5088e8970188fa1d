"""The evidence file. docs/evidence.md describes it; a change that old kb misreads raises FORMAT."""

import datetime
from enum import StrEnum

from msgspec import Struct

from kb.expect.results import Assertion, Outcome, Plot
from kb.parse.records import Role

FORMAT = 1


class Verdict(StrEnum):
    UNCHECKED = "unchecked"
    REFUTED = "refuted"
    ERROR = "error"
    UNDETERMINED = "undetermined"
    PARTIAL = "partial"
    PROVED = "proved"
    SUPPORTED = "supported"


class CheckResult(Struct, frozen=True, omit_defaults=True):
    id: str
    role: Role
    outcome: Outcome
    assertions: list[Assertion]
    claims: list[str] = []
    method: str = ""
    seed: int | None = None
    proof: bool = False  # marked exhaustive, drew no random number and compared no float
    error: str = ""  # its kind only: a message may hold a path or a secret
    plots: list[Plot] = []

    @property
    def as_intended(self) -> bool:
        """A check should hold, and a control should be refuted."""
        return self.outcome is (Outcome.REFUTED if self.role is Role.CONTROL else Outcome.HOLDS)


class Fingerprint(Struct, frozen=True):
    """What the result depends on."""

    claim: str
    code: str
    stated: dict[str, bool]  # each phrase that a check looked for, and whether the prose had it
    files: dict[str, str]  # each module, data file and folder that was read, and its digest


class Evidence(Struct, frozen=True):
    format: int
    note: str
    verdict: Verdict
    date: datetime.date
    kb: str
    fingerprint: Fingerprint
    checks: list[CheckResult]
