"""Families of tasks whose law is known, and the scores of a model on fresh tasks of one.

Every score is a mean over independent tasks, so it comes with a standard error that tests can allow for.
"""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import banp
import numpy as np
from scipy import stats


def gaussian(fixed, share=0):
    """Noise whose std is fixed + share × |curve|."""
    return lambda curve: stats.norm(curve, fixed + share * abs(curve))


@dataclass(frozen=True)
class Family:
    """curve(u, x) maps standard normal effects u[effects, tasks, 1] and x[inputs, tasks, points], uniform
    within `spans`, to [tasks, points], or to a list of those for several outputs. likelihood(curve) is the
    frozen SciPy distribution of the readings, continuous or discrete.
    """

    curve: Callable
    likelihood: Callable
    spans: tuple = ((0, 10),)
    effects: int = 3

    def draw(self, tasks, points, seed):
        """x[tasks, points, inputs], and the curve and its readings, both [tasks, points, outputs]."""
        rng = np.random.default_rng(seed)
        u = rng.standard_normal((self.effects, tasks, 1))
        x = np.array([rng.uniform(*span, (tasks, points)) for span in self.spans])
        curve = np.moveaxis(np.reshape(self.curve(u, x), (-1, tasks, points)), 0, -1)
        return np.moveaxis(x, 0, -1), curve, self.likelihood(curve).rvs(random_state=rng).astype(float)


class Estimate(NamedTuple):
    value: float
    error: float  # standard error


class Scores(NamedTuple):
    coverage_50: Estimate
    coverage_90: Estimate
    curve_coverage_90: Estimate  # of the noiseless curve, by mean ± 1.645 std_without_noise
    regret: Estimate  # nats a reading lost against knowing the task's effects
    error: Estimate  # of the mean from the curve: absolute, in stds of a reading given the curve


@functools.cache
def train(family, tasks, points, seed=0):
    """The default model of one table of the family."""
    x, _, y = family.draw(tasks, points, seed)
    return banp.train(x=list(x), y=list(y), progress=False, threads=1)


@functools.cache
def score(model, family, context, tasks=400, targets=16, seed=1000):
    """Scores on fresh tasks that each show `context` readings and are asked for `targets` others."""
    x, curve, y = family.draw(tasks, targets + context, (seed, context))
    names = np.broadcast_to(np.arange(tasks)[:, None], x.shape[:2])
    asked = [np.concatenate(array[:, :targets]) for array in (x, y, names, curve)]
    known = tuple(np.concatenate(array[:, targets:]) for array in (x, y, names)) if context else None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", banp.DataWarning)
        prediction = model.predict(asked[0], known, task=asked[2], threads=1)
        rows = row_scores(prediction, family.likelihood(asked[3]), asked[1], np.random.default_rng(seed))
    by_task = [np.reshape(values, (tasks, -1)).mean(axis=1) for values in rows]
    return Scores(*(Estimate(values.mean(), stats.sem(values)) for values in by_task))


def row_scores(prediction, truth, y, rng):
    """The terms of `Scores`. Discrete readings are covered by their randomised PIT."""
    discrete = isinstance(truth.dist, stats.rv_discrete)
    pit = prediction.cdf(y)
    if discrete:
        pit = pit - rng.random(y.shape) * np.exp(prediction.log_density(y))
    error = abs(prediction.mean - truth.mean())
    return (
        abs(pit - 0.5) < 0.25,
        abs(pit - 0.5) < 0.45,
        error < stats.norm.ppf(0.95) * prediction.std_without_noise,
        (truth.logpmf(y) if discrete else truth.logpdf(y)) - prediction.log_density(y),
        error / truth.std(),
    )
