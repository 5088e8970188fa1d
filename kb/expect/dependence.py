"""Signs, in the order of the draws, that they are not independent.

Each test is one-sided: draws that offset each other, as antithetic ones do, only make an interval
too wide.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_FIRST_DRAWS = 4_096  # which are kept whole
_MOST_BATCHES = 4_096
_NEIGHBOUR_LIMIT = 4.0  # in standard errors
_ANY_LAG_LIMIT = 5.3  # higher, since there are thousands of lags
_BATCH_LIMIT = 4.2


class IndependenceTest:
    """A running test of whether the draws in each row are independent.

    It keeps the first draws of each row, and the sums of batches that grow as draws come in.
    """

    def __init__(self, rows: int) -> None:
        self._first = self._sums = np.empty((rows, 0))
        self._batch = 1
        self._open_sum, self._open_count = np.zeros(rows), 0

    def add(self, rows: Floats) -> None:
        """Take in the next draws, which are the columns of `rows`."""
        if room := _FIRST_DRAWS - self._first.shape[1]:
            self._first = np.hstack([self._first, rows[:, :room]])
        while self._sums.shape[1] + rows.shape[1] // self._batch > _MOST_BATCHES:
            self._double_batches()
        needed = self._batch - self._open_count
        self._open_sum = self._open_sum + rows[:, :needed].sum(axis=1)
        self._open_count += min(needed, rows.shape[1])
        if self._open_count == self._batch:
            rest = rows[:, needed:]
            whole = _batch_sums(rest, self._batch)
            self._sums = np.hstack([self._sums, self._open_sum[:, None], whole])
            self._open_count = rest.shape[1] % self._batch
            self._open_sum = rest[:, rest.shape[1] - self._open_count :].sum(axis=1)

    def _double_batches(self) -> None:
        """Merge the batches in pairs. An odd one out joins the unfinished batch."""
        if self._sums.shape[1] % 2:
            self._open_sum = self._open_sum + self._sums[:, -1]
            self._open_count += self._batch
        self._sums, self._batch = _batch_sums(self._sums, 2), 2 * self._batch

    def evidence_of_dependence(self, row: int, variance: float) -> str:
        """Describe the evidence that a row's draws are dependent, or return "" if there is none.

        `variance` is that of one draw.
        """
        if lag := _correlated_lag(self._first[row]):
            return "each is like the one before" if lag == 1 else f"draws {lag:,} apart are alike"
        sums = self._sums[row : row + 1]
        for count in 1_000, 100, 20:
            merged = sums.shape[1] // count
            if merged * self._batch >= 10:
                batches = _batch_sums(sums, merged)
                ratio = float(batches.var(ddof=1)) / (variance * merged * self._batch)
                if _chi_square_score(ratio, batches.size - 1) > _BATCH_LIMIT:
                    return f"runs of them vary {ratio:.2g} times as much as they should"
        return ""


def _batch_sums(rows: Floats, size: int) -> Floats:
    """Return the sums of each row's whole batches of `size`, leaving out any remainder."""
    count = rows.shape[1] // size
    sums: Floats = rows[:, : count * size].reshape(len(rows), count, size).sum(axis=2)
    return sums


def _correlated_lag(draws: Floats) -> int:
    """Return a lag at which the draws are positively correlated, or 0 if there is none.

    Each sum of products is scaled by its own spread, so rare events raise no false alarm.
    """
    if not (spread := draws.std()):
        return 0
    scaled = (draws - draws.mean()) / spread
    spectra = np.fft.rfft([scaled, scaled**2], 2 * len(draws))
    products, squares = np.fft.irfft(abs(spectra) ** 2)[:, 1 : len(draws) // 2 + 1]
    scores = products / np.sqrt(np.maximum(squares, len(draws) - np.arange(len(squares))))
    if scores[0] > _NEIGHBOUR_LIMIT:
        return 1
    return int(scores.argmax()) + 1 if scores.max() > _ANY_LAG_LIMIT else 0


def _chi_square_score(ratio: float, freedom: int) -> float:
    """Return the z-score of a variance ratio, by Wilson and Hilferty's approximation."""
    variance = 2 / (9 * freedom)
    return float((ratio ** (1 / 3) - 1 + variance) / variance**0.5)
