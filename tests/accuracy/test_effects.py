"""The effects of inputs, on tables whose truth is known."""

import banp
import numpy as np
import pytest

TRUTH = {"week": 0.5, "age": -0.05, "arm": 1.0, "moon": 0.0}


def trial(seed, tasks=40, points=8):
    """Slopes differ by task, and the curve along the weeks bends."""
    rng = np.random.default_rng(seed)
    level, slope, age = (
        rng.normal(*moments, tasks).repeat(points) for moments in ((0, 1), (0.5, 0.2), (50, 10))
    )
    arm, week, moon = (
        (np.arange(tasks) % 2).repeat(points),
        np.tile(np.arange(points), tasks),
        rng.random(tasks * points),
    )
    y = level + slope * week + 0.05 * (week - 3.5) ** 2 - 0.05 * age + arm + rng.normal(0, 0.5, len(week))
    return {
        "id": np.arange(tasks).repeat(points),
        "week": week,
        "age": age,
        "arm": np.array(["a", "b"])[arm],
        "moon": moon,
        "y": y,
    }


def effects_of(table, **options):
    model = banp.train(table, task="id", x=list(TRUTH), y="y", threads=1, **options)
    return model.effects(table, threads=1)


@pytest.mark.filterwarnings("ignore::banp.DataWarning")
def test_intervals_cover_over_many_tables():
    found = [effects_of(trial(seed, 24), steps=150, members=2) for seed in range(60)]
    truth = np.array([TRUTH[name] for name in found[0]["input"]])
    covered = np.array([(own["effect_low"] < truth) & (truth < own["effect_high"]) for own in found])
    assert 0.85 < covered.mean() < 0.96
    assert covered.mean(axis=0).min() >= 0.78


def test_the_variance_is_shared_out():
    found = effects_of(trial(0, 300))
    between, within, noise = 1 + 0.04 * 3.5**2 + 0.25 + 0.25, (0.29 + 0.05**2 * 4) * 6, 0.25
    total = between + within + noise
    shares = [found[name][0] for name in ("between_tasks", "within_tasks", "noise")]
    assert shares == pytest.approx(np.array([between, within, noise]) / total, abs=0.06)
    assert sum(shares) == pytest.approx(1)
    importance = dict(zip(found["input"], found["importance"], strict=True))
    assert importance == pytest.approx(
        {"week": 0.3 * 5.25 / total, "age": 0.25 / total, "arm": 0.25 / total, "moon": 0}, abs=0.05
    )
    assert (found["category"][2], found["versus"][2]) == ("b", "a")


def test_a_glitch_moves_no_effect():
    table = trial(1)
    clean = effects_of(table)
    table["y"][5] = -9999
    with pytest.warns(banp.DataWarning, match="set aside"):
        found = effects_of(table)
    assert np.all(abs(found["effect"] - clean["effect"]) < (clean["effect_high"] - clean["effect"]) / 2)


def test_an_input_that_another_determines_gets_no_interval():
    table = trial(2)
    table["moon"] = 2 * table["week"]
    found = effects_of(table, steps=100)
    assert np.isnan(found["effect_low"]).tolist() == [True, False, False, True]
