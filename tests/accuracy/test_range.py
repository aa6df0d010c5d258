"""Past the ends of the training inputs, between them, and in other seasons."""

import functools

import numpy as np
import pandas as pd
import pytest
from panels import fit, outcome, panel, readings, split


def slopes(rng):
    x = np.arange(-10, 40.0)
    return readings(rng, x, rng.normal(50, 4) - rng.normal(3, 0.5) * x, 0.4)


@functools.cache
def slopes_model():
    table = panel(slopes, 40, 0)
    return fit(table[table.x.between(0, 29)])


@pytest.mark.parametrize("x", [-6, -1, 30, 36])
def test_a_line_goes_on(x):
    new = panel(slopes, 100, 1)
    found = outcome(slopes_model(), new[new.x.between(0, 29)], new[new.x == x])
    assert found.coverage > 0.8
    assert found.error < 0.6
    assert found.width < 8


def test_the_two_sides_do_not_disturb_each_other():
    new = panel(slopes, 100, 1)
    bent = new.assign(y=new.y + 0.1 * np.maximum(new.x - 29, 0) ** 2)
    assert outcome(slopes_model(), bent[bent.x >= 0], new[new.x == -8]).error < 0.8


def test_a_curve_that_bends_past_the_edge_is_covered():
    def draw(rng):
        x = np.arange(1, 16.0)
        return readings(rng, x, rng.normal(30, 3) * x / (4 + x), 0.15)

    old, new = panel(draw, 50, 0), panel(draw, 100, 1)
    found = outcome(fit(old[old.x <= 11]), new[new.x <= 11], new[new.x > 11])
    assert found.coverage > 0.85
    assert found.width < 4


def stores(seed, x, shared, tasks=10, std=1.0):
    return panel(lambda rng: readings(rng, x, rng.normal(60, 8) + shared, std), tasks, seed)


def test_shocks_that_all_tasks_share_are_in_the_intervals():
    covers = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        shocks = rng.normal(0, 3, 44) if seed % 2 else np.cumsum(rng.normal(0.5, 2, 44))
        known, asked = split(stores(seed, np.arange(1980, 2024.0), shocks), 40)
        covers.append(outcome(fit(known), known, asked).coverage)
    assert np.mean(covers) > 0.78


SEASONS = {
    "august": (pd.date_range("2015-01-31", periods=48, freq="ME"), 36, lambda x: -20.0 * (x.month == 8)),
    "quarter": (pd.date_range("2010-01-01", periods=28, freq="QS"), 24, lambda x: 12.0 * (x.quarter == 2)),
    "saturday": (pd.date_range("2024-01-01", periods=70), 56, lambda x: 15.0 * (x.dayofweek == 5)),
    "month's end": (pd.date_range("2023-06-01", periods=275), 213, lambda x: 25.0 * x.is_month_end),
    "summer time": (
        pd.date_range("2024-10-27", periods=24 * 9, freq="h", tz="America/New_York"),
        24 * 7,
        lambda x: 15.0 * (x.hour == 8),
    ),
    "every fifth": (np.arange(60.0), 50, lambda x: 10.0 * (x % 5 == 3)),
}


@pytest.mark.parametrize("name", SEASONS)
def test_a_season_of_any_shape_carries_on(name):
    x, history, shape = SEASONS[name]
    known, asked = split(stores(0, x, np.asarray(shape(x)), tasks=8), history)
    found = outcome(fit(known), known, asked)
    assert found.coverage > 0.8
    assert found.error < 1


def test_each_task_may_have_a_season_of_its_own():
    def draw(rng):
        x = np.arange(42.0)
        return readings(rng, x, rng.normal(0, 3) + np.tile(rng.normal(0, 4, 6), 7), 0.5)

    known, asked = split(panel(draw, 40, 0), 36)
    found = outcome(fit(known, forecast="x"), known, asked)
    assert found.coverage > 0.8
    assert found.error < 0.6


def test_weekends_that_training_never_saw_are_far_and_wide():
    x = pd.date_range("2024-01-01", periods=70)
    table = stores(0, x, np.array([9.0, 4, 3, 5, 12, 0, -2])[x.dayofweek])
    weekend = table.x.dt.dayofweek > 4
    model = fit(table[~weekend])
    found = outcome(model, table[~weekend], table[weekend])
    assert (found.far, outcome(model, table[~weekend], table[~weekend]).far) == (1, 0)
    assert found.coverage > 0.85


@pytest.mark.parametrize("rough", [False, True])
def test_points_between_a_grid_are_covered(rough):
    x = np.arange(0, 36.1, 0.5)
    shared = np.cumsum(np.random.default_rng(0).normal(0, 1, len(x))) if rough else 5 * np.sin(x / 2)
    old, new = stores(0, x, shared, 30, 0.03), stores(1, x, shared, 30, 0.03)
    found = outcome(fit(old[old.x % 1 == 0]), new[new.x % 1 == 0], new[new.x % 1 != 0])
    assert found.coverage > 0.8
    assert rough or found.width < 0.3


def test_a_gap_in_the_design_is_covered():
    def draw(rng):
        x = rng.uniform(0, 10, 30)
        return readings(rng, x, rng.normal(0, 1) + 3 * np.sin(0.7 * x), 0.1)

    old, new = panel(draw, 40, 0), panel(draw, 60, 1)
    found = outcome(fit(old[~old.x.between(5, 9)]), new[~new.x.between(5, 9)], new[new.x.between(6, 8)])
    assert found.coverage > 0.85
    assert found.far > 0.9
