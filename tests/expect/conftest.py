"""Real data, and a fixture that runs `expect` calls on them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kb.expect.calls import Expect
from kb.expect.ledger import CheckContext, Ledger

# Student's sleep data of 1908, as differences, and Dobson's plant weights.
SLEEP = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]
CONTROL = [4.17, 5.58, 5.18, 6.11, 4.5, 4.61, 5.17, 4.53, 5.33, 5.14]
TREATED = [6.31, 5.12, 5.54, 5.5, 5.37, 5.29, 4.92, 6.15, 5.8, 5.26]


@pytest.fixture
def judged():
    """Return a function that runs code which calls `e`, and returns its assertions."""

    def run(code, prose="", alpha=0.001):
        ledger = Ledger(CheckContext(), alpha)
        e = Expect(ledger, prose)
        scope = {"e": e, "np": np, "pd": pd, "stats": stats, "rng": np.random.default_rng(1)}
        scope |= {"sleep": SLEEP, "gain": e.mean(SLEEP, assume="normal")}
        scope["welch"] = stats.ttest_ind(TREATED, CONTROL, equal_var=False)
        exec(code, scope)
        return ledger.close()

    return run
