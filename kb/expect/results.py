"""What an assertion found."""

from enum import StrEnum

from msgspec import Struct


class Outcome(StrEnum):
    """From best to worst."""

    HOLDS = "holds"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"
    REFUTED = "refuted"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {outcome: rank for rank, outcome in enumerate(Outcome)}


class CheckError(Exception):
    """The check cannot be judged as it is written."""


class Side(Struct, frozen=True, omit_defaults=True):
    """One side of a comparison."""

    text: str
    value: float | None = None
    standard_error: float | None = None
    draws: int | None = None


class Assertion(Struct, frozen=True, omit_defaults=True):
    """One call, or `count` of them with the same line and label, shown by the worst."""

    call: str
    outcome: Outcome
    count: int
    label: str = ""
    line: int = 0  # left out of evidence, where any edit above it would make it wrong
    left: Side | None = None
    right: Side | None = None
    interval: tuple[float, float] | None = None  # for left − right
    confidence: float | None = None
    tolerance: float | None = None  # `within` or `tol`
    reason: str = ""


class Series(Struct, frozen=True, omit_defaults=True):
    name: str
    values: list[float]
    standard_errors: list[float] | None = None


class Plot(Struct, frozen=True, omit_defaults=True):
    x: list[float]
    series: list[Series]
    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    log: str = ""
