"""Simulated families, each unlike the others in something that the default model must learn."""

import numpy as np
from numpy import exp
from scipy.special import expit
from simulation import Family, gaussian


def wiggle(u, x):
    """A Gaussian process with a squared-exponential kernel of length 1.5, by its sine basis on [-5, 15]."""
    frequency = np.pi * np.arange(1, len(u) + 1)[:, None, None] / 20
    spectrum = 1.5 * np.sqrt(2 * np.pi) * exp(-0.5 * (1.5 * frequency) ** 2)
    return (u * np.sqrt(spectrum / 10) * np.sin(frequency * (x[0] + 5))).sum(axis=0)


def pair(u, x):
    """Two outputs on unlike scales that share an effect."""
    return [
        1e3 * (5 + u[0] + 0.3 * x[0] + 0.4 * u[1] * np.sin(x[0] / 2)),
        1e-3 * (8 + u[0] - 0.1 * u[2] * x[0]),
    ]


FAMILIES = {
    "lines": Family(lambda u, x: 50 + 5 * u[0] + (2 + 0.8 * u[1]) * x[0], gaussian(2)),
    "saturation": Family(
        lambda u, x: u[0] + 20 * exp(0.15 * u[1]) * -np.expm1(-0.4 * exp(0.3 * u[2]) * x[0]), gaussian(0.5)
    ),
    "step": Family(lambda u, x: 0.2 * u[0] + (3 + 0.4 * u[1]) * expit(2 * (x[0] - 5 - u[2])), gaussian(0.15)),
    "decay": Family(lambda u, x: 9 * exp(0.2 * u[0] - 0.25 * exp(0.2 * u[1]) * x[0]), gaussian(0.05, 0.08)),
    "seasons": Family(
        lambda u, x: u[0] + 0.05 * u[1] * x[0] + (2 + 0.4 * u[2]) * np.sin(np.pi * x[0]), gaussian(0.3)
    ),
    "wiggle": Family(wiggle, gaussian(0.2), effects=24),
    "surface": Family(
        lambda u, x: u[0] + (1 + 0.3 * u[1]) * np.sin(3 * x[0]) + (1 + 0.5 * u[2]) * x[1] ** 2,
        gaussian(0.2),
        spans=((-1, 1),) * 3,  # the third input has no effect
    ),
    "pair": Family(pair, gaussian(0, 0.03)),
}
