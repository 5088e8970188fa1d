"""The evidence file. docs/evidence.md describes it; a change that old kb misreads raises FORMAT."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum

from kb.expect.results import ALPHA, Assertion, Outcome, Plot, Value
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
    proof: bool = False  # it covers every case, drew no random number and computed no float
    error: str = ""  # its kind only: a message may hold a path or a secret
    plots: list[Plot] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  # where it may have read what is not tracked
    alpha: float = ALPHA  # of its tests on estimates, if it has any
    assumes: list[str] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)

    @property
    def caveats(self) -> list[str]:
        """What its outcome takes for granted, to be shown beside it."""
        alpha = [] if self.alpha == ALPHA else [f"α = {self.alpha:g}"]
        return [*alpha, *(f"assumes: {assumption}" for assumption in self.assumes)]

    @property
    def proof_methods(self) -> list[str]:
        return list(dict.fromkeys(each.method for each in self.assertions if each.method))

    @property
    def as_intended(self) -> bool:
        """A check should hold, and a control should be refuted."""
        return self.outcome is (Outcome.REFUTED if self.role is Role.CONTROL else Outcome.HOLDS)


def are_all_theorems(assertions: list[Assertion]) -> bool:
    """Whether they cover every case by their nature, with no word from their author."""
    return all(assertion.call == "forall" for assertion in assertions)


def uses_alpha(assertions: list[Assertion], values: list[Value]) -> bool:
    return any(each.confidence for each in assertions) or any(value.level for value in values)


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
