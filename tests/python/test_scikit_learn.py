import contextlib

import banp
import numpy as np
import pandas as pd
import pytest
import sklearn
from banp.sklearn import BanpClassifier, BanpRegressor, condition, few_shot_accuracy, few_shot_r2
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks


@parametrize_with_checks([kind(steps=10, members=1, n_jobs=1) for kind in (BanpRegressor, BanpClassifier)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture
def pipeline():
    columns = make_column_transformer((StandardScaler(), ["day"]), (OneHotEncoder(), ["diet"]))
    return make_pipeline(columns, BanpRegressor())


def test_a_pipeline_under_group_k_fold(pipeline, growth):
    def score(**options):
        return cross_val_score(
            pipeline, growth, growth.weight, cv=GroupKFold(2), error_score="raise", **options
        ).mean()

    with pytest.warns(banp.DataWarning, match="predicts the prior"):
        prior = score(groups=growth.cell, params={"banpregressor__groups": growth.cell})
    growth = growth.sample(frac=1, random_state=0)
    with sklearn.config_context(enable_metadata_routing=True):
        few_shot = score(params={"groups": growth.cell}, scoring=few_shot_r2)
    assert 0.7 < prior < 0.95 < few_shot


def test_conditioning_leaves_the_original_alone(pipeline, growth, context, fresh):
    pipeline.fit(growth, growth.weight, banpregressor__groups=growth.cell)
    mean, std = condition(pipeline, context[:3], context.weight[:3]).predict(fresh[:12], return_std=True)
    with pytest.warns(banp.DataWarning, match="predicts the prior"):
        assert (std < pipeline.predict(fresh[:12], return_std=True)[1]).all()
    assert (np.abs(mean - fresh.weight[:12]) < 4 * std).all()
    several = condition(pipeline, context, context.weight, context.cell).predict(fresh, groups=fresh.cell)
    assert_allclose(several[:12], mean, rtol=1e-5)
    with sklearn.config_context(enable_metadata_routing=True):
        conditioned = condition(pipeline, context, context.weight, context.cell)
        assert_allclose(conditioned.predict(fresh, groups=fresh.cell, return_std=True)[0], several)


def test_the_pipeline_of_the_manual_conditions_on_each_group(growth):
    growth = growth.sample(frac=1, random_state=0)
    pipeline = make_pipeline(StandardScaler(), BanpRegressor(shots=3, steps=150, members=1))
    data = {"X": growth[["day"]].to_numpy(), "y": growth.weight.to_numpy(), "cv": GroupKFold(2)}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, {"banpregressor__shots": [0, 3]}, cv=data["cv"], scoring=few_shot_r2)
        prior, few_shot = search.fit(data["X"], data["y"], groups=growth.cell).cv_results_["mean_test_score"]
        assert prior < 0.9 < 0.95 < few_shot
        routes = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 8)
        with contextlib.nullcontext() if routes else pytest.warns(banp.DataWarning, match="few_shot_r2"):
            score = cross_val_score(pipeline, **data, params={"groups": growth.cell}).mean()
        assert score == pytest.approx(few_shot if routes else prior)
        with pytest.warns(banp.DataWarning, match="predicts the prior.*'r2'"):
            cross_val_score(pipeline, **data, params={"groups": growth.cell}, scoring="r2")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("label", [np.asarray, pd.Categorical, lambda cell: list(pd.factorize(cell)[0])])
def test_groups_that_fit_saw_are_predicted_from_their_rows(growth, label):
    X, y, groups = growth[["day"]], growth.weight, label(growth.cell)
    regressor = BanpRegressor(steps=50, members=1).fit(X, y, groups=groups)
    own = regressor.condition(X[12:24], y[12:24]).predict(X[12:24])
    assert_allclose(regressor.predict(X[12:36], groups=groups[12:36])[:12], own, rtol=1e-5)
    prior = regressor.condition(X[:0], y[:0]).predict(X[:2])
    with pytest.warns(banp.DataWarning, match="prior"):
        assert_allclose(regressor.predict(X[:2], groups=["new", "new"]), prior, rtol=1e-5)
    assert regressor.set_params(shots=0).score(X, y, groups=groups) < 0.9


def visits(subjects, seed):
    """Features, each row's chance of "relapse" as opposed to "stable", its label, and its subject."""
    rng = np.random.default_rng(seed)
    groups, x = np.repeat(np.arange(subjects), 12), rng.uniform(-1, 1, (12 * subjects, 1))
    chance = 1 / (1 + np.exp(-rng.normal(0, 2, subjects)[groups] - 2 * x[:, 0]))
    return x, chance, np.where(rng.random(len(x)) < chance, "relapse", "stable"), groups


def test_the_classifier_learns_each_subjects_chance():
    x, _, labels, groups = visits(100, 0)
    classifier = BanpClassifier(members=1).fit(x, labels, groups)
    x, chance, labels, groups = visits(100, 1)
    assert classifier.classes_.tolist() == ["relapse", "stable"]
    informed = classifier.condition(x, labels, groups).predict_proba(x, groups)[:, 0]
    prior = classifier.condition(x[:0], labels[:0]).predict_proba(x)[:, 0]
    assert np.std(informed - chance) < 0.14 < 0.25 < np.std(prior - chance)
    with pytest.raises(ValueError, match="the label 'cured'"):
        classifier.condition(x[:1], ["cured"])


def test_the_classifier_is_scored_after_a_few_shots():
    x, _, labels, groups = visits(60, 0)

    def score(shots):
        pipeline = make_pipeline(StandardScaler(), BanpClassifier(members=1, shots=shots))
        options = {"cv": GroupKFold(2), "params": {"groups": groups}, "scoring": few_shot_accuracy}
        return cross_val_score(pipeline, x, labels, **options).mean()

    with sklearn.config_context(enable_metadata_routing=True):
        assert score(6) > score(0) + 0.04 > 0.6


@pytest.mark.parametrize("aggregator", [None, "ba"])
@pytest.mark.parametrize("trials", [1, 3])
def test_whole_targets_are_measurements_to_the_regressor(aggregator, trials):
    x, chance, _, groups = visits(20, 0)
    y = np.random.default_rng(0).binomial(trials, chance)
    regressor = BanpRegressor(aggregator, steps=100, members=1).fit(x, y, groups)
    high, low = (regressor.condition(x[:4], np.full(4, level)).predict(x[:4]) for level in (0.9, -0.1))
    assert high.mean() > low.mean()


def test_the_regressor_takes_counts_on_request():
    x, chance, _, groups = visits(20, 0)
    y = np.random.default_rng(0).poisson(chance)
    regressor = BanpRegressor(steps=20, members=1, settings={"count": "y0"}).fit(x, y, groups)
    assert "counts events" in regressor.model_.summary
