"""What passes between kb and the process that runs one check."""

from msgspec import Struct

from kb.expect.results import Assertion, Plot
from kb.parse.records import Block

LIBRARY = "lib"  # the vault's folder of modules that checks may import


class Job(Struct, frozen=True):
    root: str
    path: str
    setup: list[Block]
    block: Block
    prose: str
    seed: int
    seconds: float
    memory: int


class Failure(Struct, frozen=True):
    """Why a check did not run to its end."""

    kind: str
    message: str
    line: int


class Run(Struct, frozen=True):
    assertions: list[Assertion] = []
    plots: list[Plot] = []
    failure: Failure | None = None
    stated: dict[str, bool] = {}
    files: dict[str, str] = {}
    no_proof: str = ""  # why an exhaustive check proves nothing
    output: str = ""  # the end of what it printed
    seconds: float = 0.0
