"""Whole-process times and peak memory of kb beside its peers, as ratios in one run.

python benchmarks/speed.py lint VAULT      lychee, rumdl and luria are timed if they are on PATH
python benchmarks/speed.py verify SCRIPT   SCRIPT does the example's InfoNCE checks without kb
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

KB = [str(Path(sys.executable).with_name("kb"))]
EXAMPLE = Path(__file__).parent.parent / "vault"


class Contender(NamedTuple):
    name: str
    command: list[str]
    folder: Path
    cold: bool = False
    runs: int = 5


def measure(contender: Contender, cache: Path) -> tuple[float, float]:
    """The median seconds, and the peak megabytes of the largest process."""
    times, peak = [], 0
    # A first run fills the caches. A peer that takes minutes gets one run only.
    for _ in range(contender.runs + (contender.runs > 1)):
        if contender.cold:
            shutil.rmtree(cache, ignore_errors=True)
        started = time.perf_counter()
        quiet = subprocess.DEVNULL
        environment = os.environ | {"KB_CACHE_DIR": str(cache)}
        process = subprocess.Popen(
            contender.command, cwd=contender.folder, env=environment, stdout=quiet, stderr=quiet
        )
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - started)
        peak = max(peak, usage.ru_maxrss)
        if contender.command[:1] == KB and os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"{contender.name} failed, so its time means nothing")
    return statistics.median(times[-contender.runs :]), peak / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def lint_contenders(vault: Path, scratch: Path) -> list[Contender]:
    rumdl = [
        "rumdl",
        "check",
        "--no-config",
        "--flavor",
        "obsidian",
        "--enable",
        "MD051,MD052,MD057",
    ]
    peers = [
        Contender(
            "lychee", ["lychee", "--offline", "--no-progress", "--include-fragments", "."], vault
        ),
        Contender(
            "rumdl, cold", [*rumdl, "--cache-dir", str(scratch / "cache"), "."], vault, cold=True
        ),
        Contender("rumdl, cached", [*rumdl, "--cache-dir", str(scratch / "cache"), "."], vault),
    ]
    most_cited = subprocess.check_output(
        [*KB, "list", "--sort", "-backlinks", "--limit", "1", "--format", "json"], cwd=vault
    )
    id = json.loads(most_cited)["notes"][0]["id"]
    everyday = [
        f"graph {id}",
        f"show {id}",
        f"impact {id}",
        "list --where 'pending and premises'",
        "search kernel",
        "next",
        "new lit Timed --dry-run",
    ]
    if (vault / "luria.yaml").exists():
        peers.append(Contender("luria", ["luria", "lint"], vault, runs=1))
    return [
        Contender("kb lint, cold", [*KB, "lint"], vault, cold=True),
        Contender("kb lint, warm", [*KB, "lint"], vault),
        *(
            Contender(f"kb {command}, warm", [*KB, *shlex.split(command)], vault)
            for command in everyday
        ),
        *(peer for peer in peers if shutil.which(peer.command[0])),
    ]


def verify_contenders(script: Path, scratch: Path) -> list[Contender]:
    trivial = scratch / "trivial"
    trivial.mkdir()
    for number in range(500):
        (trivial / f"n{number}.md").write_text("```python check=a\nassert 1 + 1 == 2\n```\n")
    return [
        Contender("kb verify, InfoNCE", [*KB, "verify", "--check", "THEORY-320"], EXAMPLE),
        Contender("plain numpy, InfoNCE", [sys.executable, str(script)], scratch, runs=2),
        Contender("kb verify, 500 trivial notes", [*KB, "verify"], trivial),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("work", choices=["lint", "verify"])
    parser.add_argument("path", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        choose = lint_contenders if arguments.work == "lint" else verify_contenders
        contenders = choose(arguments.path.resolve(), Path(folder))
        print(f"| Run | Seconds | × {contenders[0].name} | Peak MB |\n|---|---|---|---|")
        first = None
        for contender in contenders:
            seconds, megabytes = measure(contender, Path(folder, "cache"))
            first = first or seconds
            print(
                f"| {contender.name} | {seconds:.2f} | {seconds / first:.2f} | {megabytes:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
