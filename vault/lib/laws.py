"""Joint laws of two finite variables, as tables with a row for each x and a column for each z."""

import numpy as np


def load(name):
    """The law whose weights are in data/NAME.csv."""
    weights = np.loadtxt(f"data/{name}.csv", delimiter=",")
    return weights / weights.sum()


def random_law(rng):
    shape = rng.integers(2, 7, size=2)
    return rng.dirichlet(np.ones(shape.prod())).reshape(shape)


def product_of_marginals(joint):
    return np.outer(joint.sum(axis=1), joint.sum(axis=0))


def density_ratio(joint):
    return joint / product_of_marginals(joint)
