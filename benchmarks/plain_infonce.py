"""The example's six InfoNCE checks without kb: one process, and fresh draws at every grid point."""

from itertools import pairwise, product

import numpy as np

DRAWS, SLACK = 100_000, 0.02
SIZES = [2**power for power in range(1, 10)]
LAW = np.array([[30, 5, 5], [5, 25, 5], [2, 3, 20]]) / 100
LOG_RATIO = np.log(LAW / LAW.sum(axis=1, keepdims=True) / LAW.sum(axis=0))

rng = np.random.default_rng(1)


def estimate(scores: np.ndarray) -> float:
    """Column 0 holds each true partner's score."""
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.log(weights[:, 0] / weights.mean(axis=1)).mean()


def normal_views(rho: float, candidates: int, best: bool = True) -> float:
    x, y = rng.normal(size=(DRAWS, 1)), rng.normal(size=(DRAWS, candidates))
    y[:, 0] = rho * x[:, 0] + (1 - rho**2) ** 0.5 * y[:, 0]
    return estimate((y**2 - (y - rho * x) ** 2 / (1 - rho**2)) / 2 if best else x * y)


def three_values(candidates: int, best: bool = True) -> float:
    x, partner = np.unravel_index(rng.choice(LAW.size, DRAWS, p=LAW.flat), LAW.shape)
    y = np.column_stack([partner, rng.choice(3, (DRAWS, candidates - 1), p=LAW.sum(axis=0))])
    table = LOG_RATIO if best else np.outer(range(3), range(3))
    return estimate(table[x[:, None], y])


def climbs(values: list[float]) -> bool:
    return all(later > earlier - SLACK for earlier, later in pairwise(values))


for rho, n in product([0.3, 0.6, 0.8, 0.95], SIZES[:8]):
    assert normal_views(rho, n) < SLACK - np.log(1 - rho**2) / 2
for rho, n in product([0.5, 0.8], [8, 64, 256]):
    assert normal_views(rho, n) > normal_views(rho, n, best=False)
for rho in 0.5, 0.8, 0.95:
    assert climbs([normal_views(rho, n) for n in SIZES])
for n in 2, 8, 32, 128:
    assert three_values(n) < SLACK + (LAW * LOG_RATIO).sum()
assert three_values(32) > three_values(32, best=False)
assert climbs([three_values(n) for n in SIZES[:7]])
