"""Aiming at a value or a window, constraints, and what BanpSampler makes of lost trials."""

import functools

import banp
import numpy as np
import optuna
import pytest
from banp.optuna import BanpSampler

optuna.logging.set_verbosity(optuna.logging.ERROR)
GRID = {"heat": np.linspace(0, 10, 201)}


def batch(heat, shift, rng):
    """More heat yields more, costs more, and at last spoils the batch."""
    noise = rng.normal(0, 0.05, (2, len(heat)))
    return {
        "heat": heat,
        "yield": heat + shift + noise[0],
        "cost": heat**2 / 10 + noise[1],
        "sound": heat + 3 * noise[0] < 8,
    }


@functools.cache
def reactor():
    rng = np.random.default_rng(0)
    batches = [batch(rng.uniform(0, 10, 15), rng.normal(), rng) | {"id": np.full(15, i)} for i in range(40)]
    table = {name: np.concatenate([own[name] for own in batches]) for name in batches[0]}
    return banp.train(table, task="id", x="heat", y=["yield", "cost", "sound"]), batch(
        np.array([1.0, 2, 3]), 1, rng
    )


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ({"aim": {"yield": 6}}, 4.8, 5.2),
        ({"aim": (7, 8), "target": "yield"}, 6.2, 6.8),
        ({"aim": {"yield": (9, None)}, "require": {"cost": (None, 8)}}, 8.1, 8.9),
        ({"goal": "maximize", "target": "yield"}, 9.8, 10),
        ({"goal": "maximize", "target": "yield", "require": {"cost": (None, 2.5)}}, 4.6, 5),
        ({"goal": "maximize", "target": "yield", "require": {"sound": True}}, 6.5, 8),
        ({"goal": "minimize", "target": "cost", "require": {"yield": (3.5, None)}}, 2.5, 2.9),
        ({"require": {"cost": (None, 2.5)}}, 0, 5),
    ],
)
def test_a_suggestion_meets_its_goal(options, low, high):
    model, context = reactor()
    found = model.suggest(context, GRID, **options)
    assert low <= found["heat"][0] <= high
    assert "require" not in options or found["feasibility"][0] > 0.5


def test_a_reading_that_breaks_a_constraint_is_not_the_best_so_far():
    model, _ = reactor()
    context = batch(np.array([1.0, 9.5]), 0, np.random.default_rng(0))
    found = model.suggest(context, GRID, goal="maximize", target="yield", require={"cost": (None, 2.5)})
    assert found["expected_improvement"][0] == pytest.approx(found["heat"][0] - 1, abs=0.3)


def test_constraints_hold_with_no_readings_and_in_a_batch():
    found = reactor()[0].suggest(
        None, GRID, goal="maximize", target="yield", require={"cost": (None, 2.5)}, count=3
    )
    assert len(set(found["heat"])) == 3
    assert (found["heat"] < 5.1).all()
    assert found["heat"][0] > 4


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"aim": 3}, "several outputs"),
        ({"aim": {"yield": 3}, "goal": "maximize"}, "takes the place"),
        ({"aim": {"yield": 3, "cost": 1}}, "one output"),
        ({"aim": {"yield": (5, 4)}}, "cannot aim"),
        ({"require": {"cost": 2}}, "wider window"),
        ({"require": {"price": (0, 1)}}, "price"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        reactor()[0].suggest(None, GRID, **options)


def study_of(objective, sampler, trials, shift=0.0, **options):
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: objective(trial, shift), n_trials=trials, catch=(OverflowError,), **options)
    return study


def sampler_after(objective, **options):
    earlier = [
        study_of(objective, optuna.samplers.RandomSampler(seed), 30, seed / 30 - 0.1) for seed in range(7)
    ]
    return BanpSampler(earlier, seed=0, steps=400, **options)


def faster_is_better(beyond):
    def objective(trial, shift):
        rate, decay = trial.suggest_float("rate", 1e-4, 1, log=True), trial.suggest_float("decay", 0, 1)
        value = (decay - 0.4 - shift) ** 2 - np.log10(rate) / 4
        return beyond(trial, value) if rate > 0.05 else value

    return objective


def overflow(trial, value):
    raise OverflowError


def unharmed(trial, value):
    return value


@pytest.mark.parametrize(
    "loss",
    [overflow, lambda trial, value: 1e9, lambda trial, value: np.inf],
    ids=["error", "penalty", "infinity"],
)
@pytest.mark.parametrize("foreseen", [True, False])
def test_the_sampler_keeps_out_of_a_region_where_trials_are_lost(loss, foreseen):
    sampler = sampler_after(faster_is_better(loss if foreseen else unharmed))
    study = study_of(faster_is_better(loss), sampler, 24)
    assert sum(trial.params["rate"] > 0.05 for trial in study.trials) <= 12
    assert study.best_value < 0.45


def test_the_sampler_obeys_constraints():
    def limit(trial):
        return [np.log10(trial.params["rate"]) + 2]

    objective = faster_is_better(unharmed)
    earlier = [study_of(objective, optuna.samplers.RandomSampler(seed), 30, seed / 30) for seed in range(6)]
    copies = [optuna.create_study() for _ in earlier]
    for copy, study in zip(copies, earlier, strict=True):
        for trial in study.trials:
            trial.system_attrs["constraints"] = limit(trial)
            copy.add_trial(trial)
    study = study_of(objective, BanpSampler(copies, seed=0, steps=400, constraints_func=limit), 12)
    assert sum(trial.params["rate"] <= 0.01 for trial in study.trials) >= 8
    assert 0.005 < study.best_params["rate"] <= 0.01


def test_trials_that_run_together_differ():
    def objective(trial, shift):
        return (trial.suggest_int("depth", 1, 9) - 4 - shift) ** 2 + trial.suggest_int("width", 1, 9)

    study = optuna.create_study(sampler=sampler_after(objective))
    trials = [study.ask() for _ in range(6)]
    for trial in trials:
        trial.suggest_int("depth", 1, 9)
    assert len({(trial.params["depth"], trial.suggest_int("width", 1, 9)) for trial in trials}) == 6


def test_choices_match_by_equality_and_the_fallback_hears_of_trials():
    class Listener(optuna.samplers.RandomSampler):
        def before_trial(self, study, trial):
            heard.append("before")

        def after_trial(self, study, trial, state, values):
            heard.append("after")

    def objective(choices):
        return lambda trial, shift: (
            abs(trial.suggest_categorical("rate", choices) - 0.3) + trial.suggest_float("x", 0, 1) / 50
        )

    heard, choices = [], [k / 10 for k in range(10)]
    sampler = sampler_after(objective(choices), fallback=Listener())
    study = study_of(objective([np.float64(choice) for choice in choices]), sampler, 2)
    assert [trial.params["rate"] for trial in study.trials] == [0.3, 0.3]
    assert heard == ["before", "after"] * 2


@pytest.mark.parametrize("side", [1, -1])
def test_a_search_keeps_away_from_where_runs_blow_up(side):
    rng = np.random.default_rng(1)

    def runs(count):
        rate = rng.uniform(0, 1, count)
        blown = np.exp(rng.normal(12 * (rate - 0.8), 6 * np.maximum(rate - 0.55, 0)))
        loss = rng.lognormal(0, 0.5) * (1 + (rate - 0.3) ** 2 + rng.normal(0, 0.02, count) + blown)
        return {"rate": rate, "loss": side * loss}

    earlier = [runs(100) for _ in range(12)]
    model = banp.train(x=[own["rate"] for own in earlier], y=[own["loss"] for own in earlier])
    picks = []
    for new in (runs(150) for _ in range(4)):
        tried = [int(np.argmin(abs(new["rate"] - 0.1)))]
        for _ in range(10):
            known, goal = (new["rate"][tried], new["loss"][tried]), "minimize" if side > 0 else "maximize"
            tried.append(int(model.suggest(known, {"x": new["rate"]}, goal=goal)["candidate"][0]))
        picks.extend(new["rate"][tried[1:]])
    assert np.mean(np.array(picks) > 0.7) <= 0.1
