"""Seeding the random numbers that a check may use, and telling what it did with them."""

from __future__ import annotations

import os
import random
import sys
from functools import partial
from typing import Any, Callable, TypeVar

import numpy as np

from kb.expect.results import MOST_INSTANCES
from kb.runner.journal import Journal

T = TypeVar("T")

_MANY_VALUES = 10  # a mean of more is a statistic, and no longer a formula in a few numbers
_MEANS_KEPT = 10_000
# These shuffle their own work, and their answers do not depend on it.
_UNAFFECTED = {"mpmath", "sympy", "tempfile"}


class Randomness:
    """Seeds a check's generators, and notes its draws and its plain means.

    It changes global state, so it belongs in the process of one check.
    """

    def __init__(self, journal: Journal, seed: int, rerun: int) -> None:
        self._journal, self._rerun = journal, rerun
        self._has_drawn, self._means = False, 0
        self.bare_means: dict[int, float] = {}  # by id(), since a true value may equal one
        seed = self._varied(seed)
        self.rng = np.random.default_rng(seed)
        random.seed(seed)
        np.random.seed(seed)
        self._untouched = self._state()
        self._entropy = random.Random(seed + 1)
        self._seed_other_generators()

    def count_forks_as_draws(self) -> None:
        """Count any fork as a draw, since what a forked process draws leaves no trace here.

        This is for code that names a generator.
        """
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=partial(self._drawn, None))

    def hooks(self) -> dict[str, Any]:
        return {
            "seed": self._seed,
            "drawn": self._drawn,
            "averaging": lambda function: partial(self._average, function),
            "share": self._share,
        }

    def _seed_other_generators(self) -> None:
        """Patch numpy and `random`, so that generators that the code makes are repeatable too."""
        default_rng = np.random.default_rng
        seed_numpy = np.random.seed
        seed_python = random.Random.seed

        def entropy(bits: int) -> int:
            self._note_generator()
            return self._entropy.getrandbits(bits)

        def seeded_default_rng(seed: Any = None) -> np.random.Generator:
            return default_rng(self._seed(seed))

        def seeded_numpy(seed: Any = None) -> None:
            seed_numpy(self._seed(seed))

        def seeded_python(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed_python(generator, entropy(64) if a is None else self._seed(a), version)

        # Where every generator of numpy's that has no seed gets one.
        vars(sys.modules["numpy.random.bit_generator"])["randbits"] = entropy
        vars(np.random).update(default_rng=seeded_default_rng, seed=seeded_numpy)
        random.Random.seed = seeded_python  # type: ignore[method-assign, assignment]
        random.seed = random.random.__self__.seed  # type: ignore[attr-defined]

    def _seed(self, seed: Any) -> Any:
        """Return the seed to use in place of one that the code gives.

        A seed that the code fixes gives one set of draws too, so a rerun changes it.
        """
        return self._varied(seed) if self._note_generator() else seed

    def _varied(self, seed: Any) -> Any:
        """Return the seed as it is in the first run, and a different one in each rerun."""
        if self._rerun and isinstance(seed, (int, np.integer)):
            return (int(seed) + self._rerun * 0x9E3779B1) % 2**32
        if self._rerun and isinstance(seed, (list, tuple)):
            return [self._varied(part) for part in seed]
        return f"{seed} {self._rerun}" if self._rerun and isinstance(seed, str) else seed

    def _note_generator(self) -> bool:
        """Return whether the generator being seeded is the check's, and if so count a draw."""
        frame = sys._getframe()
        while frame.f_back and frame.f_globals.get("__name__") in (__name__, "random"):
            frame = frame.f_back
        caller = str(frame.f_globals.get("__name__")).partition(".")[0]
        if caller in _UNAFFECTED or self._journal.is_importing():
            return False
        return self._drawn(True)

    def _drawn(self, value: T) -> T:
        """Note that the check has drawn random numbers, and return `value`."""
        if not self._has_drawn:
            self._has_drawn = True
            self._journal.add("drew")
        return value

    def has_drawn(self) -> bool:
        if not self._has_drawn and (
            self._state() != self._untouched or self._journal.entries("drew")
        ):
            self._drawn(None)
        return self._has_drawn

    def averages(self) -> tuple[bool, bool]:
        """Return whether the check took a plain mean after it began to draw, and whether many."""
        return bool(self._journal.entries("averaged")), self._means >= MOST_INSTANCES

    def _state(self) -> object:
        """Return the state of `rng` and of the global generators, which any draw changes."""
        bits: Any = self.rng.bit_generator
        legacy: Any = np.random.get_state()
        return (
            bits.state,
            bits._seed_seq.n_children_spawned,
            random.getstate(),
            legacy[1].tobytes(),
            legacy[2:],
        )

    def _average(self, function: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
        """Call a function such as np.mean, and note its result as a plain mean."""
        result = function(*arguments, **options)
        owner = getattr(function, "__self__", None)
        values = owner if hasattr(owner, "__len__") or not arguments else arguments[0]
        results = result.size if isinstance(result, np.ndarray) else 1
        size = getattr(values, "size", None)
        if not isinstance(size, int):
            size = len(values) if isinstance(values, (list, tuple)) else sys.maxsize
        self._note_mean(result, size / max(results, 1), results)
        return result

    def _share(self, total: Any, count: Any) -> Any:
        """Return total / count, and note it as a plain mean if `count` is a whole number."""
        result = total / count
        if isinstance(count, (int, np.integer)) or (type(count) is float and count.is_integer()):
            self._note_mean(result, count)
        elif isinstance(count, np.ndarray) and count.dtype.kind in "iu" and count.size:
            self._note_mean(result, count.max())  # as for a running mean
        return result

    def _note_mean(self, result: Any, count: Any, results: int = 1) -> None:
        """Record a mean of `count` values, if they are many and the check has drawn."""
        if count > _MANY_VALUES and self.has_drawn():
            self._journal.add("averaged")
            self._means += results
            if isinstance(result, float) and len(self.bare_means) < _MEANS_KEPT:
                self.bare_means[id(result)] = result
