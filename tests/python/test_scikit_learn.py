import numpy as np
import pytest
import sklearn
from banp.sklearn import BanpRegressor, condition
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GroupKFold, cross_val_score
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

    prior = score(groups=growth.cell, params={"banpregressor__groups": growth.cell})
    growth = growth.sample(frac=1, random_state=0)
    with sklearn.config_context(enable_metadata_routing=True):
        few_shot = score(params={"groups": growth.cell})
    assert 0.7 < prior < 0.95 < few_shot


def test_conditioning_leaves_the_original_alone(pipeline, growth, context, fresh):
    pipeline.fit(growth, growth.weight, banpregressor__groups=growth.cell)
    mean, std = condition(pipeline, context[:3], context.weight[:3]).predict(fresh[:12], return_std=True)
    assert (std < pipeline.predict(fresh[:12], return_std=True)[1]).all()
    assert (np.abs(mean - fresh.weight[:12]) < 4 * std).all()
    several = condition(pipeline, context, context.weight, context.cell).predict(fresh, groups=fresh.cell)
    assert_allclose(several[:12], mean, rtol=1e-5)
    with sklearn.config_context(enable_metadata_routing=True):
        conditioned = condition(pipeline, context, context.weight, context.cell)
        assert_allclose(conditioned.predict(fresh, groups=fresh.cell, return_std=True)[0], several)
