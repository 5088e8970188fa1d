"""How often `expect` gives each outcome, over many seeds, for claims whose truth is known.

python benchmarks/calibration.py [--seeds 2000]
"""

import argparse
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from kb.expect.calls import Expect
from kb.expect.ledger import Ledger
from kb.expect.results import Outcome

RHO, CANDIDATES, DRAWS = 0.3, 32, 100_000
INFORMATION = -np.log(1 - RHO**2) / 2
TRUE_BOUND = 0.0456139  # by quadrature


def infonce_draws(rng: np.random.Generator) -> np.ndarray:
    """Unpaired draws of log N minus the loss, with the log density ratio as the score."""
    x = rng.standard_normal((DRAWS, 1), dtype=np.float32)
    y = rng.standard_normal((DRAWS, CANDIDATES), dtype=np.float32)
    y[:, :1] = RHO * x + (1 - RHO**2) ** 0.5 * y[:, :1]
    scores = y**2 / 2 - (y - RHO * x) ** 2 / (2 * (1 - RHO**2))
    return scores[:, 0] - np.log(np.exp(scores).mean(axis=1))


def outcome(check: Callable[[Expect], object]) -> Outcome:
    ledger = Ledger(lambda: 0)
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
    }
    return {claim: outcome(check) for claim, check in checks.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2_000)
    seeds = parser.parse_args().seeds
    with ProcessPoolExecutor() as pool:
        trials = list(pool.map(trial, range(seeds), chunksize=20))
    shown = Outcome.REFUTED, Outcome.INCONCLUSIVE, Outcome.HOLDS
    print(f"| Claim, over {seeds:,} seeds | {' | '.join(shown)} |\n|---|---|---|---|")
    for claim in trials[0]:
        counts = Counter(results[claim] for results in trials)
        print(f"| {claim} | {' | '.join(f'{counts[found] / seeds:.2%}' for found in shown)} |")


if __name__ == "__main__":
    main()
