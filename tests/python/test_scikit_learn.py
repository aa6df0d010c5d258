import contextlib

import banp
import numpy as np
import pandas as pd
import pytest
import sklearn
from banp.sklearn import BanpRegressor, condition, few_shot_r2
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks


@parametrize_with_checks([BanpRegressor(steps=10, members=1, n_jobs=1)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture
def pipeline():
    columns = make_column_transformer((StandardScaler(), ["day"]), (OneHotEncoder(), ["diet"]))
    return make_pipeline(columns, BanpRegressor(steps=150, members=1))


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
