"""The records in an evidence file, which docs/evidence.md describes.

Increase FORMAT with any change that an older kb would misread.
"""

import datetime
from dataclasses import dataclass, field

from kb.evidence import Verdict
from kb.expect.results import ALPHA, Assertion, Outcome, Plot, Value
from kb.parse.records import Role

FORMAT = 2


@dataclass(frozen=True)
class CheckResult:
    """The stored result of one check or control."""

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
        """Return what the outcome takes for granted, to be shown beside it."""
        alpha = [] if self.alpha == ALPHA else [f"α = {self.alpha:g}"]
        return [*alpha, *(f"assumes: {assumption}" for assumption in self.assumes)]

    @property
    def proof_methods(self) -> list[str]:
        return list(dict.fromkeys(each.method for each in self.assertions if each.method))

    @property
    def is_refuting(self) -> bool:
        """Return whether it refutes the note, as a control that fails does not."""
        return self.role is Role.CHECK and self.outcome is Outcome.REFUTED

    @property
    def as_intended(self) -> bool:
        """Return whether a check held, or a control was refuted."""
        return self.outcome is (Outcome.REFUTED if self.role is Role.CONTROL else Outcome.HOLDS)


def are_all_theorems(assertions: list[Assertion]) -> bool:
    """Return whether every assertion is a `forall`, which covers every case by its nature.

    The author then need not declare the check exhaustive.
    """
    return all(assertion.call == "forall" for assertion in assertions)


def uses_alpha(assertions: list[Assertion], values: list[Value]) -> bool:
    """Return whether any assertion or value is statistical, and so depends on α."""
    return any(each.confidence for each in assertions) or any(value.level for value in values)


@dataclass(frozen=True)
class Fingerprint:
    """The inputs that a note's results depend on."""

    claim: str
    code: str
    stated: dict[str, bool]  # each phrase that a check looked for, and whether the prose had it
    files: dict[str, str]  # each module, data file and folder that was read, and its digest


@dataclass(frozen=True)
class Evidence:
    """The contents of one note's evidence file."""

    format: int
    note: str
    verdict: Verdict
    date: datetime.date
    kb: str
    fingerprint: Fingerprint
    checks: list[CheckResult]
    versions: dict[str, str] = field(default_factory=dict)  # of Python and distributions
