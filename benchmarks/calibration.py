"""How often `expect` gives each outcome, and its intervals cover, where the truth is known.

python benchmarks/calibration.py [--seeds 2000] [--only outcomes|coverage]
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal, stats

import kb
from kb.expect.calls import Expect
from kb.expect.estimates import Estimate
from kb.expect.intervals import interval
from kb.expect.ledger import CheckContext, Ledger
from kb.expect.results import Outcome

RHO, CANDIDATES, DRAWS = 0.3, 32, 100_000
INFORMATION = -np.log(1 - RHO**2) / 2
TRUE_BOUND = 0.0456139  # by quadrature

# These need whole runs of `kb verify`, since it is the runner that tries other draws.
PLAIN_NUMBERS = {
    "true and tight, a bare mean of 100,000 dice": (
        "expect.ge(rng.integers(1, 7, 100_000).mean(), 3.5)"
    ),
    "false, a bare mean: 20 normal draws average below 0": "assert rng.normal(size=20).mean() < 0",
    "true and tight, 20 bare means in a loop": (
        "for mu in range(20): expect.ge(rng.normal(mu, 1, 100).mean(), mu)"
    ),
    "true, a bare mean of 10 coins is at least a half": (
        "expect.ge(rng.integers(2, size=10).mean(), 0.5)"
    ),
    "false, one instance in 200: a·b is at most 0.9, on 5,000 pairs": (
        "expect.le(rng.random(5_000) * rng.random(5_000), 0.9)"
    ),
}


def infonce_draws(rng: np.random.Generator) -> np.ndarray:
    """Unpaired draws of log N minus the loss, with the log density ratio as the score."""
    x = rng.standard_normal((DRAWS, 1), dtype=np.float32)
    y = rng.standard_normal((DRAWS, CANDIDATES), dtype=np.float32)
    y[:, :1] = RHO * x + (1 - RHO**2) ** 0.5 * y[:, :1]
    scores = y**2 / 2 - (y - RHO * x) ** 2 / (2 * (1 - RHO**2))
    return scores[:, 0] - np.log(np.exp(scores).mean(axis=1))


def metropolis_chain(rng: np.random.Generator, step: float) -> list[float]:
    """Its target is the standard normal."""
    x, chain = 0.0, []
    moves, thresholds = rng.normal(0, step, 50_000), np.log(rng.random(50_000))
    for move, threshold in zip(moves.tolist(), thresholds.tolist(), strict=True):
        if threshold < (x**2 - (x + move) ** 2) / 2:
            x += move
        chain.append(x)
    return chain


def clustered_rows(rng: np.random.Generator, share: float) -> np.ndarray:
    """A row of 200 for each of 20 subjects. `share` of the variance is between subjects."""
    return rng.normal(0, share**0.5, (20, 1)) + rng.normal(0, (1 - share) ** 0.5, (20, 200))


def outcome(check: Callable[[Expect], object]) -> Outcome:
    ledger = Ledger(CheckContext())
    check(Expect(ledger, ""))
    return max((assertion.outcome for assertion in ledger.close()), key=lambda found: found.rank)


def trial(seed: int) -> dict[str, Outcome]:
    rng = np.random.default_rng(seed)
    draws = infonce_draws(rng)
    checks: dict[str, Callable[[Expect], object]] = {
        "true and tight: the bound is at most its true value": lambda e: e.le(
            e.mean(draws), TRUE_BOUND
        ),
        "true and tight, 32 times in one check": lambda e: e.le(
            e.mean(rng.normal(size=(2_000, 32))), 0
        ),
        "true and tight, 1,000 skewed draws": lambda e: e.ge(
            e.mean(rng.exponential(size=1_000)), 1
        ),
        "true and tight, 10,000 heavy-tailed draws": lambda e: e.ge(
            e.mean(rng.lognormal(0, 2, 10_000)), np.exp(2)
        ),
        "false: the bound is at most 0.6 × I": lambda e: e.le(e.mean(draws), 0.6 * INFORMATION),
        "false: the same, with within=0.02": lambda e: e.le(
            e.mean(draws), 0.6 * INFORMATION, within=0.02
        ),
        "true and tight, a Metropolis chain of 50,000 short steps": lambda e: e.le(
            e.mean(metropolis_chain(rng, 0.1)), 0
        ),
        "true and tight, a well-tuned chain": lambda e: e.le(e.mean(metropolis_chain(rng, 2.4)), 0),
        "true and tight, 20 clusters with half the variance": lambda e: e.le(
            e.mean(clustered_rows(rng, 0.5).ravel()), 0
        ),
        "true and tight, the same clusters interleaved": lambda e: e.le(
            e.mean(clustered_rows(rng, 0.5).T.ravel()), 0
        ),
        "true and tight, 20 clusters with 2% of the variance": lambda e: e.le(
            e.mean(clustered_rows(rng, 0.02).ravel()), 0
        ),
        "true by far, 4,000 independent draws": lambda e: e.le(e.mean(rng.normal(size=4_000)), 1),
    }
    return {claim: outcome(check) for claim, check in checks.items()}


def verified_outcomes(code: str, seeds: int) -> list[Outcome]:
    """A check's draws follow from its name."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            Path(folder, f"{seed}.md").write_text(
                f"```python check=s{seed}\n{code}\n```\n", "utf-8"
            )
        reports = kb.open_vault(folder).verify(store=False, python=sys.executable)
    return [report.checks[0].result.outcome for report in reports]


def estimates_of_zero(rng: np.random.Generator) -> dict[str, Estimate]:
    """Each is an estimate, less the true value."""
    e = Expect(Ledger(CheckContext()), "")

    def clustered(sizes: list[int], **options: str) -> Estimate:
        groups = np.repeat(np.arange(len(sizes)), sizes)
        rows = rng.normal(size=len(sizes))[groups] + rng.normal(size=len(groups))
        return e.mean(rows, groups=groups, **options)

    def series(memory: float, length: int) -> Estimate:
        values = signal.lfilter([1], [1, -memory], rng.normal(size=length + 2_000))
        return e.mean(values[2_000:], chain=True)

    x, small, large = rng.normal(size=30), rng.normal(0, 3, 8), rng.normal(0, 1, 25)
    y = 0.6 * x + 0.8 * rng.normal(size=30)
    fit, skewed = stats.linregress(x, y), rng.exponential(size=60)
    logs = stats.ttest_ind(rng.normal(1, 1, 15), rng.normal(0, 1, 15), equal_var=False)
    given = partial(e.interval, assumes="its model")
    return {
        '`assume="normal"`, 10 normal values': e.mean(rng.normal(size=10), assume="normal"),
        "the same, wrongly, on 15 exponential values": (
            e.mean(rng.exponential(size=15), assume="normal") - 1
        ),
        "`groups=`, 20 groups of 200": clustered([200] * 20),
        "`groups=`, 12 groups of 2 to 144": clustered([max(2, n * n) for n in range(1, 13)]),
        "`groups=`, 5 groups of 10, declared normal": clustered([10] * 5, assume="normal"),
        "`chain=True`, 50,000 well-tuned Metropolis steps": (
            e.mean(metropolis_chain(rng, 2.4), chain=True)
        ),
        "`chain=True`, 50,000 short steps": e.mean(metropolis_chain(rng, 0.1), chain=True),
        "`chain=True`, 5,000 values with autocorrelation 0.9": series(0.9, 5_000),
        "`chain=True`, 200 values with autocorrelation 0.3": series(0.3, 200),
        "`proportion`, 20 trials at 0.35": e.proportion(rng.binomial(20, 0.35), 20) - 0.35,
        "`proportion`, 100,000 trials at 0.0001": (
            e.proportion(rng.binomial(100_000, 1e-4), 100_000) - 1e-4
        ),
        "`interval`, Welch's on 8 and 25 values": (
            given(stats.ttest_ind(small, large, equal_var=False))
        ),
        "`interval`, a slope on 30 points": (
            given(lambda level: stats.t.interval(level, 28, fit.slope, fit.stderr)) - 0.6
        ),
        "`interval`, a correlation of 30 pairs": given(stats.pearsonr(x, y)) - 0.6,
        "`interval`, the median of 60 exponential values": (
            given(stats.quantile_test(skewed)) - np.log(2)
        ),
        "`interval`, a ratio of geometric means": (
            given(lambda level: np.exp(logs.confidence_interval(level))) - np.e
        ),
    }


def coverage_trial(seed: int) -> dict[str, list[bool] | None]:
    """Whether each interval covers, at each level. None where a guard withholds it."""
    found: dict[str, list[bool] | None] = {}
    for name, estimate in estimates_of_zero(np.random.default_rng(seed)).items():
        intervals = [interval(estimate, alpha) for alpha in (0.05, 0.001)]
        found[name] = None if estimate.guard else [low <= 0 <= high for low, high in intervals]
    return found


def print_coverage(seeds: int) -> None:
    with ProcessPoolExecutor() as pool:
        trials = list(pool.map(coverage_trial, range(seeds), chunksize=20))
    print(f"| Estimate, over {seeds:,} seeds | Withheld | 95% covers | 99.9% covers |")
    print("|---|---|---|---|")
    for name in trials[0]:
        kept = [results[name] for results in trials if results[name]]
        shares = [f"{share:.2%}" for share in np.mean(kept, axis=0)] if kept else ["", ""]
        print(f"| {name} | {1 - len(kept) / seeds:.2%} | {' | '.join(shares)} |")


def print_outcomes(seeds: int) -> None:
    with ProcessPoolExecutor() as pool:
        trials = list(pool.map(trial, range(seeds), chunksize=20))
    shown = Outcome.REFUTED, Outcome.INCONCLUSIVE, Outcome.HOLDS
    print(f"| Claim, over {seeds:,} seeds | {' | '.join(shown)} |\n|---|---|---|---|")
    rows = {claim: [results[claim] for results in trials] for claim in trials[0]}
    rows |= {claim: verified_outcomes(code, seeds) for claim, code in PLAIN_NUMBERS.items()}
    for claim, outcomes in rows.items():
        counts = Counter(outcomes)
        print(f"| {claim} | {' | '.join(f'{counts[found] / seeds:.2%}' for found in shown)} |")


def main() -> None:
    tables = {"outcomes": print_outcomes, "coverage": print_coverage}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2_000)
    parser.add_argument("--only", choices=tables)
    options = parser.parse_args()
    for name, print_table in tables.items():
        if options.only in (None, name):
            print_table(options.seeds)


if __name__ == "__main__":
    main()
