"""Blanks, new categories, groups, events and wide tables, on simulated studies."""

import functools
import pickle
import warnings

import banp
import numpy as np
import pandas as pd
import pytest
from panels import panel

pytestmark = pytest.mark.filterwarnings("ignore::banp.DataWarning")


def judge(model, asked, known=None):
    """Coverage of the 90% intervals, the error of the mean, and the mean std, at the rows with a reading."""
    found, read = model.predict(asked.drop(columns="y"), known), asked.y.notna().to_numpy()
    low, high = (end[:, 0] for end in found.interval(0.9))
    errors = (found.mean[:, 0] - asked.y)[read]
    return asked.y.between(low, high)[read].mean(), np.sqrt(np.mean(errors**2)), found.std[read].mean()


def plants(rng, farms=8):
    day, light, soil, farm = np.arange(8.0), rng.normal(0, 1, 8), rng.normal(), rng.integers(farms)
    y = day / 2 + light + 2 * soil + 1.5 * np.sin(2.4 * farm) + rng.normal(0, 0.3) + rng.normal(0, 0.2, 8)
    return {"day": day, "light": light, "soil": soil, "farm": f"farm {farm}", "y": y}


@functools.cache
def plants_model():
    table, rng = panel(plants, 200, 0), np.random.default_rng(0)
    table["light"] = table.light.mask(rng.random(len(table)) < 0.25)
    table["soil"] = table.soil.mask(table.index // 8 % 4 == 0)
    return banp.train(table, task="task", x=["day", "light", "soil", "farm"], y="y")


@pytest.mark.parametrize(
    ("blank", "best"), [([], 0.36), (["light"], 1.06), (["soil"], 2.03), (["day", "soil"], 2.33)]
)
def test_a_blank_widens_the_intervals_by_what_it_hides(blank, best):
    coverage, error, std = judge(plants_model(), panel(plants, 200, 1).assign(**dict.fromkeys(blank, np.nan)))
    assert 0.84 < coverage < 0.97
    assert error < 1.2 * best
    assert std < 1.4 * best


def test_readings_teach_what_a_blank_hid():
    new = panel(plants, 200, 1).assign(soil=np.nan)
    coverage, error, std = judge(plants_model(), new[new.day > 2], new[new.day <= 2])
    assert coverage > 0.85
    assert error < 0.35
    assert std < 0.6


def test_a_constant_input_need_only_be_in_one_row():
    new = panel(plants, 20, 1)
    once = new.assign(soil=new.soil.where(new.day == 1))
    means = [plants_model().predict(rows[rows.day > 2], rows[rows.day <= 2]).mean for rows in (new, once)]
    assert np.array_equal(*means)


def test_new_categories_are_answered_counted_and_named():
    new = panel(functools.partial(plants, farms=60), 300, 1)
    new = new[~new.farm.isin([f"farm {k}" for k in range(8)])]
    with pytest.warns(
        banp.DataWarning, match=f"{len(new)} rows have a category .* farm '{new.farm.iloc[0]}'"
    ):
        coverage, _, std = judge(plants_model(), new)
    assert coverage > 0.85
    assert std < 1.8
    with pytest.warns(banp.DataWarning, match="farm 'elsewhere'"):
        live = plants_model().posterior().predict({"day": 1, "light": 0, "soil": 0, "farm": "elsewhere"})
    assert live.std.item() > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_clear_effect_of_a_number_survives_in_a_small_table(seed):
    def child(rng):
        age, income = np.arange(5.0), rng.normal()
        return {
            "age": age,
            "income": income,
            "y": age + 1.3 * income + rng.normal(0, 1.5) + rng.normal(0, 1, 5),
        }

    table = panel(child, 30, seed)
    means = table.groupby("task")[["income", "y"]].mean()
    model = banp.train(table, task="task", x=["age", "income"], y="y")
    effect = np.diff(model.predict({"age": [2, 2], "income": [-1, 1]}).mean[:, 0]).item() / 2
    assert effect > 0.7 * np.polyfit(means.income, means.y, 1)[0]


def schools(count, seed, shared):
    def school(rng):
        term, pupil = np.tile(np.arange(4.0), 5), np.repeat(np.arange(5), 4)
        level = rng.normal(0, shared) + rng.normal(0, 2, 5)[pupil]
        return {"term": term, "pupil": pupil, "y": 50 + term + level + rng.normal(0, 1, 20)}

    return panel(school, count, seed)


@pytest.mark.parametrize(("shared", "best"), [(6, 2.46), (0, 2.24)])
def test_siblings_help_as_far_as_they_are_alike(shared, best):
    model = banp.train(schools(30, 0, shared), task=["task", "pupil"], group="task", x="term", y="y")
    new = schools(150, 1, shared)
    asked, known = new[new.pupil == 0], new[new.pupil > 0]
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*got the prior")
        coverage, error, _ = judge(model, asked, known)
    assert 0.83 < coverage < 0.97
    assert error < 1.15 * best
    found = model.predict(asked, known)
    assert np.array_equal(pickle.loads(pickle.dumps(found)).quantile(0.3), found.quantile(0.3))
    draws = pd.DataFrame(model.sample(asked[:8].drop(columns="y"), known, draws=400))
    assert draws.groupby(["task,pupil", "term"]).y_sample.mean().to_numpy() == pytest.approx(
        found.mean[:8, 0], abs=0.5
    )


def test_tasks_with_no_input():
    def batch(rng):
        return {"y": rng.normal(7, 3) + rng.normal(0, 1, 6)}

    model, new = banp.train(panel(batch, 50, 0), task="task", x=[], y="y"), panel(batch, 200, 1)
    coverage, error, _ = judge(model, new[new.index % 6 >= 3], new[new.index % 6 < 3])
    assert 0.85 < coverage < 0.96
    assert error < 1.25
    assert model.inputs == []
    assert model.posterior({"y": [12, 12.5, 11.5]}).predict([]).mean.item() == pytest.approx(11.8, abs=0.4)


def oral(rng, scale=1):
    """Tablets at uneven times, which take some hours to be absorbed."""
    given, amounts = (
        np.cumsum(rng.uniform(4, 16, 24)),
        scale * rng.uniform(50, 150) * rng.uniform(0.5, 1.5, 24),
    )
    hour, weight = np.sort(rng.uniform(5, given[-1] + 20, 6)), rng.uniform(20, 100)
    since = np.maximum(hour[:, None] - given, 0)
    curve = np.exp(-since / rng.lognormal(2.5, 0.15)) - np.exp(-since / 2)
    y = curve @ amounts / weight * rng.lognormal(0, 0.2) + rng.normal(0, 0.1, 6)
    rows = pd.concat([pd.DataFrame({"hour": given, "dose": amounts}), pd.DataFrame({"hour": hour, "y": y})])
    return rows.sort_values("hour").assign(weight=weight, early=lambda rows: rows.hour <= hour[2])


@functools.cache
def oral_model():
    return banp.train(panel(oral, 80, 0), task="task", x="weight", y="y", events={"dose": "hour"})


@pytest.mark.parametrize("scale", [1, 3])
def test_doses_add_up_also_past_those_of_training(scale):
    new = panel(functools.partial(oral, scale=scale), 100, 1)
    coverage, error, _ = judge(oral_model(), new[~new.early], new[new.early])
    assert coverage > 0.82
    assert error < 0.25 * new.y.std()


def test_every_way_of_asking_sees_the_same_doses():
    model, rows = oral_model(), panel(oral, 1, 2)
    known, asked = rows[rows.early], rows[~rows.early].drop(columns="y")
    mean = model.predict(asked, known).mean
    assert model.predict(asked[::-1], known[::-1]).mean[::-1] == pytest.approx(mean, rel=1e-4)
    assert model.predict(rows, known).mean[len(known) :] == pytest.approx(mean, rel=1e-4)
    posterior = model.posterior()
    for row in known.to_dict("records"):
        posterior.add({name: value for name, value in row.items() if pd.notna(value)})
    for live in (posterior, pickle.loads(pickle.dumps(posterior)), posterior.copy(), model.posterior(known)):
        assert live.predict(asked).mean == pytest.approx(mean, rel=1e-3)
    streamed = model.stream().step(rows.assign(y=rows.y.where(rows.early)))["y_mean"]
    assert streamed[len(known) :] == pytest.approx(mean[:, 0], rel=1e-3)
    assert abs(model.predict(asked.assign(dose=0), known).mean[-1, 0]) < 0.3 * mean[-3:].max()


def test_a_posterior_says_when_it_has_forgotten_the_times_of_doses():
    rows = panel(oral, 1, 2)
    with pytest.raises(ValueError, match="before all that are remembered"):
        oral_model().posterior(rows).predict({"hour": 20, "weight": 50})


def test_a_promotion_acts_on_its_own_week_and_the_next():
    def shop(rng):
        offer = rng.uniform(1, 3, 40) * (rng.random(40) < 0.2)
        lift = np.convolve(offer, 0.5 ** np.arange(10))[:40] * rng.normal(4, 1)
        week = pd.date_range("2024-01-01", periods=40, freq="7D")
        return {"week": week, "offer": offer, "y": rng.normal(50, 8) + lift + rng.normal(0, 0.5, 40)}

    model = banp.train(panel(shop, 30, 0), task="task", x="week", y="y", events={"offer": "week"})
    new = panel(shop, 60, 1)
    coverage, error, _ = judge(model, new[new.index % 40 >= 25], new[new.index % 40 < 25])
    assert coverage > 0.84
    assert error < 0.75


def test_inputs_that_do_not_matter_cost_little():
    def run(rng):
        x = rng.normal(0, 1, (10, 300))
        y = np.sin(1.5 * x[:, 7]) + x[:, 200] + rng.normal() + rng.normal(0, 0.3, 10)
        return {f"x{i}": column for i, column in enumerate(x.T)} | {"y": y}

    old, new = panel(run, 40, 0), panel(run, 60, 1)
    errors = [
        judge(banp.train(old, task="task", x=x, y="y"), new[new.index % 10 >= 4], new[new.index % 10 < 4])[1]
        for x in (["x7", "x200"], [f"x{i}" for i in range(300)])
    ]
    assert errors[1] < 1.15 * errors[0]
