"""What an assertion found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import MISSING, Field, dataclass, fields, is_dataclass
from enum import Enum
from typing import Any, NamedTuple


class Outcome(str, Enum):
    """How an assertion came out. The members are ordered from best to worst."""

    HOLDS = "holds"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"
    REFUTED = "refuted"

    def __str__(self) -> str:
        return self.value

    @property
    def rank(self) -> int:
        """Return 0 for the best outcome, and higher numbers for worse ones."""
        return _RANKS[self]


_RANKS = {outcome: rank for rank, outcome in enumerate(Outcome)}

ALPHA = 0.001  # of a check, unless it or the vault says otherwise
MOST_INSTANCES = 100  # whose gaps or failures are kept, for one assertion


class CheckError(Exception):
    """The check cannot be judged as it is written."""


class UnsupportedError(CheckError):
    """kb has no rule for comparing values of this type."""


class Comparison(NamedTuple):
    """The result of a comparison, with the first pair of elements that failed, if one did."""

    outcome: Outcome
    left: Any
    right: Any
    reason: str = ""
    doubt: str = ""  # why some element was not decided, even if another refutes
    size: int = 1
    gaps: Sequence[float] = ()  # left − right, for the first elements
    failures: Sequence[int] = ()  # the indexes of the first elements that refute


def decided(holds: bool, left: Any, right: Any, reason: str = "") -> Comparison:
    """Return a comparison that holds, or else is refuted for `reason`."""
    if holds:
        return Comparison(Outcome.HOLDS, left, right)
    return Comparison(Outcome.REFUTED, left, right, reason, failures=(0,))


def undecided(left: Any, right: Any, reason: str) -> Comparison:
    """Return a comparison that is inconclusive for `reason`."""
    return Comparison(Outcome.INCONCLUSIVE, left, right, reason, reason)


@dataclass(frozen=True)
class Side:
    """One side of a comparison."""

    text: str
    value: float | None = None
    standard_error: float | None = None
    draws: int | None = None


@dataclass(frozen=True)
class Assertion:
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
    method: str = ""  # by which `forall` proved it


@dataclass(frozen=True)
class Value:
    """A number that a check reports by name. An estimate has an interval, at `level`."""

    name: str
    value: int | float
    low: float | None = None
    high: float | None = None
    level: float | None = None
    decimals: int | None = None


@dataclass
class Instances:
    """The plain values that one assertion compared, for telling whether luck decided it."""

    line: int
    call: str
    follows_draws: bool
    tolerance: float
    count: int
    gaps: list[float]
    failures: list[int]


@dataclass(frozen=True)
class Series:
    """One curve of a plot."""

    name: str
    values: list[float]
    standard_errors: list[float] | None = None
    intervals: list[tuple[float, float]] | None = None  # at 95%, in place of standard errors


@dataclass(frozen=True)
class Plot:
    x: list[float]
    series: list[Series]
    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    log: str = ""


def as_plain(value: Any) -> Any:
    """Convert records to JSON's types, leaving out the fields that have their default."""
    if is_dataclass(value):
        pairs = [(each, getattr(value, each.name)) for each in fields(value)]
        return {each.name: as_plain(item) for each, item in pairs if item != _default(each)}
    if isinstance(value, dict):
        return {as_plain(key): as_plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [as_plain(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _default(field: Field[Any]) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()
