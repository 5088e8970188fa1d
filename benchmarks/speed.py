"""kb beside its peers, as ratios taken in one run. All parts together take an hour or so."""

import argparse
import compileall
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import peers
from subject import HERE, KB, Subject
from timing import Cost, Run, medians, once
from vaults import SHAPES

LARGE, LARGER, PROOFS, CHECKS = (
    "11,000 notes",
    "110,000 notes",
    "3,000 proofs",
    "500 trivial checks",
)
RATIOS = "Work | Seconds | MB | Against | Seconds | MB | Times as fast | Target | Met"
EDITS = {
    "warm": "warm",
    "prose": "after an edit",
    "fields": "after a field's edit",
    "new note": "after a new note",
}


def heading(title: str, columns: str) -> None:
    print(f"\n### {title}\n\n| {columns} |\n|{'---|' * (columns.count('|') + 1)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def cells(cost: Cost) -> list[str]:
    return [f"{cost.seconds:.3g}", f"{cost.megabytes:,.0f}" if cost.megabytes else ""]


def compare(
    work: str, own: Cost, against: str, other: Cost | None, target: float, most_mb: float = 0
) -> None:
    if other is None:
        row(work, *cells(own), against, "not run", "", "", f"{target:.3g}", "")
        return
    ratio = other.seconds / own.seconds
    is_met = ratio >= target and (not most_mb or own.megabytes < most_mb)
    wanted = f"{target:.3g}, under {most_mb:,.0f} MB" if most_mb else f"{target:.3g}"
    row(
        work,
        *cells(own),
        against,
        *cells(other),
        f"{ratio:.3g}",
        wanted,
        "yes" if is_met else "**no**",
    )


class Benchmark:
    def __init__(self, scratch: Path, seed: int) -> None:
        self._scratch, self._seed = scratch, seed

    def subject(self, source: str | Path, rounds: int = 5) -> Subject:
        return Subject(source, self._scratch / "subject", self._seed, rounds)

    def targets(self, source: str | Path) -> None:
        subject = self.subject(source)
        heading(source.name if isinstance(source, Path) else source, RATIOS)
        lint = subject.linting()
        if subject.has_wikilinks:  # which rumdl does not read
            compare("`lint`, cold", lint["cold"], "foam-cli", subject.foam(), 4)
            for name, when in EDITS.items():
                compare(f"`lint`, {when}", lint[name], "lychee", lint["lychee"], 1)
            return
        compare("`lint`, cold", lint["cold"], "rumdl, cold", lint["rumdl cold"], 1.1, most_mb=300)
        compare("`lint`, cold", lint["cold"], "rumdl, no cache", lint["rumdl without cache"], 1)
        compare("`lint`, cold", lint["cold"], "luria", subject.luria(), 50)
        compare(
            "`lint`, all times new", lint["all times new"], "rumdl, cold", lint["rumdl cold"], 3
        )
        compare("`lint`, warm", lint["warm"], "lychee", lint["lychee"], 2)
        for name, when in EDITS.items():
            compare(f"`lint`, {when}", lint[name], "rumdl, cached", lint["rumdl cached"], 1)
        self._beside_the_floor(lint, everyday := subject.everyday(with_floor=True), most_mb=60)
        indexing, searching = subject.qmd()
        compare("`search`, a word in every note", everyday["search, common"], "qmd", searching, 1)
        compare("the first `search`", subject.first_search(), "qmd's indexing", indexing, 5)
        compare("`new`", everyday["new"], "lychee", lint["lychee"], 1)
        compare("`mv`", subject.moving(), "`lint`, cold", lint["cold"], 1)
        own, marksman = subject.editing([KB, "lsp"]), peers.marksman()
        other = marksman and subject.editing(marksman)
        first, theirs = (
            found and Cost(found["first"], found["megabytes"]) for found in (own, other)
        )
        compare("`lsp`, first diagnostics", first, "marksman", theirs, 10)
        for name in "edit", "field", "completion", "hover":
            compare(f"`lsp`, {name}, 95th percentile", Cost(own[name]), "50 ms", Cost(0.05), 1)
        full, again = subject.publishing()
        compare("`site`", full, "bare markdown-it-py", subject.bare_rendering(), 0.5)
        compare("`site`, after an edit", again, "`site`", full, 10)
        self._calls(subject)

    def _beside_the_floor(
        self, lint: dict[str, Cost], everyday: dict[str, Cost], most_mb: float
    ) -> None:
        for name, when in EDITS.items():
            compare(f"`lint`, {when}", lint[name], "the floor", lint["floor"], 1 / 2.5)
        for name in "graph", "show", "impact", "why", "search":
            compare(f"`{name}`", everyday[name], "the floor", everyday["floor"], 1 / 2, most_mb)
        common = everyday["search, common"]
        compare(
            "`search`, a word in every note", common, "the floor", everyday["floor"], 1 / 2, most_mb
        )
        for name in "next", "list":
            compare(f"`{name}`", everyday[name], "the floor", everyday["floor"], 1 / 3)

    def _calls(self, subject: Subject) -> None:
        calls = subject.calls()
        heading("The Python API, in seconds", " | ".join(f"`{name}`" for name in calls))
        row(*(cells(cost)[0] for cost in calls.values()))

    def small(self) -> None:
        example, checks = HERE.parent / "vault", self.subject(CHECKS).root
        heading("Checks and start-up", RATIOS)
        verify = Run([KB, "verify", "--check", "THEORY-320"], example, ["supported"])
        costs = medians(
            {"kb": verify, "numpy": Run([sys.executable, HERE / "plain_infonce.py"], example)}, 2
        )
        compare(
            "`verify`, InfoNCE",
            costs["kb"],
            "plain numpy",
            costs["numpy"],
            5,
            costs["numpy"].megabytes / 10,
        )
        trivial = once(Run([KB, "verify"], checks, ["500 supported"]))
        compare(f"`verify`, {CHECKS}", trivial, "20 ms a note", Cost(10), 1)
        runs = {
            "`--help`": [KB, "--help"],
            "`lint`, the example": [KB, "lint"],
            "": [sys.executable, "-c", "import typer, yaml"],
        }
        costs = medians({name: Run(command, example) for name, command in runs.items()}, 21)
        for name in filter(None, runs):
            compare(name, costs[name], "`import typer, yaml`", costs[""], 0.5)

    def shapes(self) -> None:
        names = ["cold", "warm", "lychee", "rumdl cold", "rumdl cached"]
        columns = "Vault | `lint`, cold | warm | lychee | rumdl, cold | cached | Slowest other | MB"
        heading("Other shapes, in seconds", columns)
        for shape in (shape for shape in SHAPES if shape not in (LARGE, LARGER, PROOFS, CHECKS)):
            subject = self.subject(shape, rounds=3)
            lint, everyday = subject.linting(edits=False), subject.everyday()
            slowest = max(everyday, key=everyday.__getitem__)
            peak = max(cost.megabytes for cost in (lint["cold"], lint["warm"], *everyday.values()))
            seconds = (cells(lint[name])[0] if name in lint else "" for name in names)
            row(shape, *seconds, f"`{slowest}` {cells(everyday[slowest])[0]}", f"{peak:,.0f}")

    def growth(self) -> None:
        small = self._slow_work(self.subject(LARGE, rounds=1))
        subject = self.subject(LARGER, rounds=3)
        heading(LARGER, RATIOS)
        large = self._slow_work(subject)
        lint = subject.linting(only_warm=True)
        self._beside_the_floor(lint, subject.everyday(with_floor=True), most_mb=200)
        delays = subject.editing([KB, "lsp"])
        for name in "edit", "field":
            compare(f"`lsp`, {name}, 95th percentile", Cost(delays[name]), "50 ms", Cost(0.05), 1)
        self._calls(subject)
        _print_growth(small, large)

    def sites(self) -> None:
        names = "`site`", "`site`, after an edit"
        builds = (self.subject(shape, rounds=1).publishing() for shape in (LARGE, LARGER))
        _print_growth(*(dict(zip(names, costs, strict=True)) for costs in builds))

    def _slow_work(self, subject: Subject) -> dict[str, Cost]:
        costs = {f"`lint`, {name}": cost for name, cost in subject.linting_once().items()}
        return costs | {"`search`, indexing": subject.indexing(), "`mv`": subject.moving()}


def _print_growth(small: dict[str, Cost], large: dict[str, Cost]) -> None:
    columns = f"Work | Seconds | MB | × the time at {LARGE} | × the memory | Within 12"
    heading(f"Growth to {LARGER}", columns)
    for name, cost in large.items():
        time, memory = (now / before for now, before in zip(cost, small[name], strict=True))
        is_met = max(time, memory) <= 12
        row(name, *cells(cost), f"{time:.1f}", f"{memory:.1f}", "yes" if is_met else "**no**")


PARTS: dict[str, Callable[[Benchmark], None]] = {
    "large": lambda benchmark: benchmark.targets(LARGE),
    "proofs": lambda benchmark: benchmark.targets(PROOFS),
    "small": Benchmark.small,
    "shapes": Benchmark.shapes,
    "growth": Benchmark.growth,
    "sites": Benchmark.sites,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what", nargs="*", help=f"any of {', '.join(PARTS)}; or a vault, which is copied"
    )
    parser.add_argument("--seed", type=int, default=1, help="of the generated vaults")
    arguments = parser.parse_args()
    for name in arguments.what:
        if name not in PARTS and not Path(name).is_dir():
            parser.error(f"{name} is neither a part nor a folder")
    compileall.compile_dir(HERE.parent / "kb", quiet=1)  # as installing it would
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch).resolve(), arguments.seed)
        for name in arguments.what or PARTS:
            PARTS[name](benchmark) if name in PARTS else benchmark.targets(Path(name).resolve())


if __name__ == "__main__":
    main()
