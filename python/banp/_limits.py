"""Censored readings as numbers."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ._native import lib
from ._types import Floats


def below(limit: ArrayLike) -> Floats:
    """What stands in an array of doubles for the reading "<limit", as in `np.where(y < 1, below(1), y)`.

    It is a reserved number past ±2.7e303, on which arithmetic means nothing.
    """
    return apply(lib.banp_below, limit)


def above(limit: ArrayLike) -> Floats:
    """The same for ">limit"."""
    return apply(lib.banp_above, limit)


def apply(censor: Callable[[float], float], limit: ArrayLike) -> Floats:
    limits, places = np.unique(np.asarray(limit, np.float64).ravel(), return_inverse=True)
    readings: Floats = np.array([*map(censor, limits)], np.float64)[places].reshape(np.shape(limit))[()]
    return readings
