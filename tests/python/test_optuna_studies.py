import pickle

import banp
import numpy as np
import optuna
import pytest
from banp.optuna import BanpSampler


def objective(shift, kinds=("plain", "deep"), highest=1.0):
    def loss(trial):
        value = (np.log10(trial.suggest_float("rate", 1e-6, highest, log=True)) + 4 - shift) ** 2
        if trial.suggest_categorical("kind", kinds) == "deep":
            return value + abs(trial.suggest_int("depth", 1, 9, step=2) - 5)
        return value + 6

    return loss


def run(function, sampler, trials, **options):
    study = optuna.create_study(sampler=sampler, **options)
    study.optimize(function, trials)
    return study


@pytest.fixture(scope="module")
def earlier():
    shifts = np.linspace(-0.5, 0.5, 8)
    return [
        run(objective(shift), optuna.samplers.RandomSampler(seed), 30) for seed, shift in enumerate(shifts)
    ]


@pytest.fixture(scope="module")
def sampler(earlier):
    return BanpSampler(earlier, seed=0, members=1, steps=60)


def test_a_warm_start_finds_the_optimum_in_a_few_trials(sampler):
    study = run(objective(0.3), pickle.loads(pickle.dumps(sampler)), 6)
    assert (study.best_params["kind"], study.best_params["depth"]) == ("deep", 5)
    assert study.best_value < 0.2


def test_running_trials_are_not_repeated(sampler):
    study = optuna.create_study(sampler=sampler)
    trials = [study.ask() for _ in range(4)]
    for trial in trials:
        objective(0)(trial)
    assert len({str(trial.params) for trial in trials}) == 4


def test_the_space_may_differ_from_the_earlier_ones(sampler):
    def changed(trial):
        return objective(0, ("deep", None), 1e-5)(trial) + trial.suggest_float("new", 0, 1)

    trials = run(changed, sampler, 20).trials
    assert {trial.params["kind"] for trial in trials} == {"deep", None}
    assert all(trial.params["rate"] <= 1e-5 for trial in trials)


def test_unsuitable_studies_are_refused(earlier, sampler):
    with pytest.raises(ValueError, match="at least two earlier studies"):
        BanpSampler([earlier[0], optuna.create_study()])
    with pytest.raises(ValueError, match="earlier studies minimize"):
        run(objective(0), sampler, 1, direction="maximize")


@pytest.mark.parametrize("fixed", [{"loss": "pb"}, {"members": 1, "latent_size": 12}])
def test_tuning_continues_through_storage(growth, roles, tmp_path, fixed):
    growth = growth[:96]
    options = {**roles, **fixed, "steps": 2, "folds": 2}
    for _ in range(2):
        found = banp.tune(growth, trials=2, storage=f"sqlite:///{tmp_path}/search.db", **options)
    assert [bool(trial.params) for trial in found.study.trials] == [False, True, True, True]
    assert banp.cross_validate(growth, **options, **found.settings)["log_likelihood"] == found.score


@pytest.mark.parametrize(("first", "second"), [("log_likelihood", "crps"), ("crps", "rmse"), (None, "rmse")])
def test_a_stored_study_of_another_score_is_refused(growth, roles, first, second):
    storage = optuna.storages.InMemoryStorage()
    options = {**roles, "loss": "pb", "steps": 2, "folds": 2, "trials": 1, "storage": storage}
    if first:
        banp.tune(growth, score=first, **options)
    else:
        optuna.create_study(storage=storage, study_name="banp", direction="maximize")
    with pytest.raises(ValueError, match=f"not to minimize {second}; give another study_name="):
        banp.tune(growth, score=second, **options)
    assert len(optuna.load_study(study_name="banp", storage=storage).trials) == bool(first)
    assert banp.tune(growth, score=second, study_name="other", **options).score > 0


def test_whole_objectives_may_be_followed_by_fractions():
    def study_of(objective, sampler):
        study = optuna.create_study(sampler=sampler)
        study.optimize(lambda trial: objective(abs(trial.suggest_float("x", -1, 1))), n_trials=12)
        return study

    earlier = [study_of(lambda d: round(8 * d), optuna.samplers.RandomSampler(seed)) for seed in range(6)]
    sampler = BanpSampler(earlier, seed=0, members=1)
    assert study_of(lambda d: 8 * d - 0.25, sampler).best_value < 0.5


@pytest.mark.parametrize("score", ["log_likelihood", "crps"])
def test_counts_can_be_tuned(growth, roles, score):
    counts = growth.assign(weight=np.random.default_rng(0).poisson(growth.weight / 20))
    tuning = banp.tune(counts, **roles, count="weight", trials=2, folds=2, score=score, steps=20, members=1)
    assert 0.3 < abs(tuning.score) < 2
