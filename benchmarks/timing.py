"""Whole-process time and peak memory, of runs whose answers are checked."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0  # the peak of its largest process


class Run(NamedTuple):
    command: Sequence[str | Path]
    folder: Path
    must_print: Sequence[str] = ()  # so that a fast wrong answer cannot count
    prepare: Callable[[], object] = str  # before each run, and not timed
    exit_codes: Sequence[int] = (0,)


def once(run: Run) -> Cost:
    run.prepare()
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            run.command, cwd=run.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = (
            time.perf_counter() - started,
            os.waitstatus_to_exitcode(status),
        )
        output.seek(0)
        missing = {text.encode() for text in run.must_print}
        for line in output:
            missing -= {text for text in missing if text in line}
    if missing or process.returncode not in run.exit_codes:
        command = " ".join(map(str, run.command))
        sys.exit(f"{command} exited with {process.returncode}, and did not print {sorted(missing)}")
    return Cost(seconds, megabytes(usage.ru_maxrss))


def megabytes(maxrss: int) -> float:
    return maxrss / 1e6 if sys.platform == "darwin" else maxrss * 1024 / 1e6


def medians(runs: dict[str, Run], rounds: int = 5) -> dict[str, Cost]:
    """The runs take turns, so that drift hits all alike. A first round fills the caches."""
    costs = [{name: once(run) for name, run in runs.items()} for _ in range(rounds + 1)][1:]
    return {
        name: Cost(
            statistics.median(found[name].seconds for found in costs),
            max(found[name].megabytes for found in costs),
        )
        for name in runs
    }
