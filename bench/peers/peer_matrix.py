import numpy as np


def square(side):
    return np.random.default_rng(1).normal(size=(side, side))


def numpy_product(folder, side):
    m, other = square(side), square(side)
    return lambda: m @ other


def numpy_standardise(folder, side):
    m = square(side)
    return lambda: np.tanh((m - m.mean(0)) / m.std(0, ddof=1))


def numpy_normal(folder, side):
    return lambda: square(side)
