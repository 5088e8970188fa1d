"""Seeding every source of random numbers that a check may use, and telling whether it did."""

import random
from typing import Any

import numpy as np


class Randomness:
    """Changes global state, so it belongs in the process of one check."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        random.seed(seed)
        np.random.seed(seed)
        self._untouched = self._state()
        self._made_another = False
        unseeded = np.random.SeedSequence([seed, 1])
        default_rng, reseed = np.random.default_rng, random.Random.seed

        def seeded_default_rng(seed: Any = None) -> np.random.Generator:
            self._made_another = True
            return default_rng(unseeded.spawn(1)[0] if seed is None else seed)

        def watched_seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            self._made_another = True
            reseed(
                generator,
                int(unseeded.spawn(1)[0].generate_state(1)[0]) if a is None else a,
                version,
            )

        np.random.default_rng = seeded_default_rng
        random.Random.seed = watched_seed  # type: ignore[method-assign, assignment]

    @property
    def used(self) -> bool:
        return self._made_another or self._state() != self._untouched

    def _state(self) -> object:
        bits: Any = self.rng.bit_generator
        legacy: Any = np.random.get_state()
        return (
            bits.state,
            bits.seed_seq.n_children_spawned,
            random.getstate(),
            legacy[1].tobytes(),
            legacy[2:],
        )
