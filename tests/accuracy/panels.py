"""Invented tables as data frames, and how a model does on them. `f` is the curve without noise."""

import warnings
from typing import NamedTuple

import banp
import numpy as np
import pandas as pd


def panel(draw, tasks, seed):
    """draw(rng) gives one task's columns."""
    rng = np.random.default_rng(seed)
    return pd.concat([pd.DataFrame(draw(rng)).assign(task=t) for t in range(tasks)], ignore_index=True)


def readings(rng, x, f, std, **others):
    return {"x": x, "f": f, "y": f + std * rng.standard_normal(len(x)), **others}


def fit(table, x="x", **options):
    return banp.train(table, task="task", x=x, y="y", progress=False, threads=1, **options)


def split(table, rows):
    shown = table.groupby("task").cumcount() < rows
    return table[shown], table[~shown]


class Outcome(NamedTuple):
    coverage: float  # of the readings, by 90% intervals
    error: float  # the root mean square of the median's distance from the curve
    typical: float  # the median of that distance
    width: float  # the median of the intervals'
    far: float  # the share of points so marked


def outcome(model, known, asked):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", banp.DataWarning)
        prediction = model.predict(asked.drop(columns="y"), known if len(known) else None, threads=1)
    low, median, high = prediction.quantile([0.05, 0.5, 0.95])[:, 0].T
    covered = np.mean((low <= asked.y) & (asked.y <= high))
    errors = abs(median - asked.f)
    return Outcome(
        covered, np.sqrt(np.mean(errors**2)), np.median(errors), np.median(high - low), prediction.far.mean()
    )
