import copy
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import banp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def test_rows_can_be_added_merged_removed_and_forgotten(any_model, fresh):
    cell = fresh[:12]
    posterior = any_model.posterior(cell[:2])
    posterior.merge(any_model.posterior(cell[["day", "diet"]][2:7], cell.weight[2:7]))
    posterior.remove(cell[5:7])
    assert posterior.count == 5
    assert_allclose(posterior.predict(cell).mean, any_model.predict(cell, cell[:5]).mean, rtol=1e-4)
    posterior.merge(posterior)
    posterior.forget(0.1)
    assert posterior.count == pytest.approx(1)
    posterior.reset()
    assert posterior.to_bytes() == any_model.posterior().to_bytes()


def test_a_failed_call_changes_nothing(numeric_model, model):
    posterior = numeric_model.posterior([0.1, 0.2], [0.3, 0.4])
    before = posterior.to_bytes()
    with pytest.raises(ValueError, match="x2"):
        posterior.add([[0, 0], [0, np.nan]], np.zeros((2, 2)))
    with pytest.raises(ValueError, match="different models"):
        posterior.merge(model.posterior())
    assert posterior.to_bytes() == before


def test_rows_of_several_tasks_are_refused(model, fresh):
    with pytest.raises(ValueError, match="of one task, but the column 'cell' names 4"):
        model.posterior(fresh)


def test_long_calls_go_in_blocks(numeric_model, monkeypatch):
    x = np.random.default_rng(0).uniform(0.1, 0.9, (300, 2))
    whole = numeric_model.posterior(x, x)
    expected = whole.predict(x).quantile(0.9)
    for module in (banp._prediction, banp._posterior):
        monkeypatch.setattr(module, "BLOCK_ROWS", 128)
    posterior = numeric_model.posterior(x, x)
    with pytest.raises(ValueError, match="x1"):
        posterior.add(np.vstack([x, [np.nan, 0]]), np.zeros((301, 2)))
    assert posterior.to_bytes() == whole.to_bytes()
    assert_array_equal(posterior.predict(x).std[128:256], whole.predict(x[128:256]).std)
    assert_allclose(numeric_model.predict(x, (x, x)).quantile(0.9), expected, atol=1e-5)


def test_a_prediction_keeps_the_context_that_it_was_made_from(model, fresh):
    posterior, made, expected = model.posterior(), [], []
    for row in range(6):
        prediction = posterior.predict(fresh[:12])
        if row != 1:
            made.append(prediction)
            expected.append(prediction.quantile(0.9))
        posterior.add(fresh[row : row + 1])
    del posterior
    gc.collect()
    assert_allclose([prediction.quantile(0.9) for prediction in made], expected, rtol=1e-5)


def test_a_prediction_keeps_its_points(numeric_model):
    x = np.full((3, 2), 0.5)
    prediction = numeric_model.posterior().predict(x)
    x[:] = 9
    assert_allclose(prediction.quantile(0.5), prediction.mean, atol=1e-5)


def test_the_parts_of_a_prediction_agree(any_model, fresh):
    cell = fresh[:12]
    posterior = any_model.posterior(cell[:3])
    prediction = posterior.predict(cell)
    low, high = prediction.interval(0.8)
    assert_allclose([prediction.cdf(low), prediction.cdf(high)], [[[0.1]] * 12, [[0.9]] * 12], atol=1e-4)
    assert_allclose(prediction.log_density(cell)[:, 0], posterior.score(cell).marginal, atol=1e-4)
    assert (prediction.crps(prediction.mean) < prediction.crps(high)).all()
    draws = posterior.sample(cell, 2000, noise=True)
    assert_allclose((draws.mean(axis=0) - prediction.mean) / prediction.std, 0, atol=0.3)


def test_files(model, numeric_model, fresh, tmp_path):
    posterior = model.posterior(fresh[:4])
    posterior.save(tmp_path / "cell")
    assert model.load_posterior(tmp_path / "cell").to_bytes() == posterior.to_bytes()
    with pytest.raises(ValueError, match="model"):
        numeric_model.load_posterior(posterior.to_bytes())


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_pickling(model, fresh, context, duplicate):
    posterior = model.posterior(fresh[:4])
    assert duplicate(model).to_bytes() == model.to_bytes()
    twin = duplicate(posterior)
    twin.merge(posterior)
    assert (twin.count, posterior.count) == (8, 4)
    for prediction in (posterior.predict(fresh), model.predict(fresh, context), model.predict(fresh)):
        assert_array_equal(duplicate(prediction).quantile(0.2), prediction.quantile(0.2))


def test_results_outlive_their_model(model, fresh, context):
    expected = model.predict(fresh, context).quantile(0.2)
    prediction = banp.load(model.to_bytes()).predict(fresh, context.copy())
    gc.collect()
    assert_array_equal(prediction.quantile(0.2), expected)


def test_threads_can_share_a_posterior(numeric_model):
    posterior, x = numeric_model.posterior(), np.random.default_rng(0).uniform(size=(100, 2))

    def work(_):
        posterior.add(x, x)
        prediction = posterior.predict(x)
        assert_allclose(prediction.quantile(0.5), prediction.mean, atol=1e-4)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(100)))
    assert posterior.count == 10_000


def test_ten_million_points_in_a_row_do_not_drift():
    """The sums take one point at a time. Doubling by merges is exact, so it gives their true values."""
    small = {"latent_size": 4, "encoder": [8], "encoder_variance": [8]}
    model = banp.train(
        banp.generate("sine", tasks=20, points=10), task="task", x="x", y="y", loss="pb", steps=50, **small
    )
    x, y = np.linspace(-2, 2, 10), np.linspace(1, 0, 10)
    added, doubled = model.posterior(), model.posterior()
    for _ in range(2**5):
        added.add(np.tile(x, 2**15), np.tile(y, 2**15))
    doubled.add(x, y)
    for _ in range(20):
        doubled.merge(doubled)
    np.testing.assert_allclose(added.predict(x).mean, doubled.predict(x).mean, atol=1e-6)
    np.testing.assert_allclose(added.predict(x).std, doubled.predict(x).std, rtol=1e-6)


def test_a_posterior_names_its_outliers(model, fresh):
    rows = fresh[:12].assign(weight=fresh.weight[:12].mask(fresh.day[:12] == 5, 200))
    assert model.posterior(rows).outliers(rows)[:, 0].tolist() == (rows.day == 5).tolist()
