"""What passes between kb and the process that runs one check."""

from __future__ import annotations

from dataclasses import dataclass, field

from kb.expect.results import ALPHA, Assertion, Instances, Plot, Value

LIBRARY = "lib"  # the vault's folder of modules that checks may import
MISSING_MODULE = "missing module"  # a kind of failure


@dataclass(frozen=True)
class Job:
    """A check to run, with its code and its limits."""

    root: str
    path: str
    id: str
    line: int
    blocks: list[tuple[int, str]]  # the line and code of each setup block, and then of the check
    exhaustive: bool
    reads: list[str]
    prose: str
    seed: int
    seconds: float
    memory: int
    alpha: float = ALPHA
    rerun: int = 0  # above 0, the same check with other draws


@dataclass(frozen=True)
class Failure:
    """Why a check did not run to its end."""

    kind: str
    message: str
    line: int
    module: str = ""  # the one that could not be imported


@dataclass(frozen=True)
class Draws:
    """What a check that drew random numbers did with them."""

    instances: list[Instances]
    averaged: bool  # it took a plain mean of many values after it began to draw
    has_many_means: bool
    wrote_files: bool


@dataclass(frozen=True)
class Run:
    """Everything that running a check found."""

    assertions: list[Assertion] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    assumes: list[str] = field(default_factory=list)
    failure: Failure | None = None
    stated: dict[str, bool] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # absolute paths, and their digests
    unseen: list[str] = field(default_factory=list)  # where it may have read what kb cannot see
    modules: list[str] = field(default_factory=list)  # the top-level ones that it imported
    versions: dict[str, str] = field(default_factory=dict)  # of Python and of distributions
    draws: Draws | None = None
    reruns: int = 0  # with other draws
    rerun_for: int = 0  # the line of the assertion that needed most of them
    no_proof: str = ""  # why a check that is exhaustive, or calls `forall`, proves nothing
    output: str = ""  # the end of what it printed
    seconds: float = 0.0
