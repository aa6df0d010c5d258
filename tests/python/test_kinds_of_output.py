"""Outputs that are words, counts or limits: every way to give them, and what is predicted of them."""

import functools
import pickle

import banp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

QUICK = {"steps": 5, "members": 1}
KINDS = {
    "fate": {},
    "events": {"count": "events"},
    "cases": {"out_of": {"cases": "n"}},
    "claims": {"exposure": {"claims": "years"}},
    "level": {"noise": {"level": "se"}},
    "assay": {},
    "floor": {"censored": {"floor": "mark"}},
}
DISCRETE = ["fate", "events", "cases", "claims"]


def subjects(count, seed):
    """An output of each kind, all driven by one line for each subject, f."""
    rng = np.random.default_rng(seed)
    task, rows = np.repeat(np.arange(count), 10), 10 * count
    x, n, years = rng.uniform(-1, 1, rows), rng.integers(1, 20, rows), rng.uniform(0.5, 3, rows)
    f, se = rng.normal(0, 1, count)[task] + x, 10 ** rng.uniform(-1.5, 0, rows)
    chance, value = 1 / (1 + np.exp(-f)), (f + rng.normal(0, 0.2, rows)).round(3)
    return pd.DataFrame(
        {"task": task, "x": x, "f": f, "n": n, "years": years, "se": se, "mark": (value < -0.5).astype(int)}
        | {"fate": np.where(rng.random(rows) < chance, "dead", "alive"), "events": rng.poisson(np.exp(f))}
        | {"cases": rng.binomial(n, chance), "claims": rng.poisson(years * np.exp(f))}
        | {"level": rng.normal(f, se), "floor": np.maximum(value, -0.5)}
        | {"assay": np.where(value < -0.5, "<-0.5", value.astype(str))}
    )


OLD, NEW = subjects(80, 0), subjects(60, 1)
ONE = NEW[NEW.task == NEW.task[NEW.mark.idxmax()]]


def fit(y, table=OLD, **options):
    return banp.train(table, **{"task": "task", "x": "x", "y": y} | options)


@functools.cache
def model_of(y):
    return fit(y, members=1, **KINDS[y])


def same(first, *others):
    return all(other.to_bytes() == first.to_bytes() for other in others)


@pytest.mark.parametrize("y", KINDS)
def test_the_command_trains_the_same_model(y, command):
    words = []
    for role, value in KINDS[y].items():
        words += ["--" + role.replace("_", "-"), value if value == y else f"{y}={value[y]}"]
    command("train", OLD, "--task", "task", "--x", "x", "--y", y, "--members", 1, "-o", "m", *words)
    assert same(model_of(y), banp.load(command.folder / "m"))
    assert model_of(y).summary.splitlines()[0] in command("info", "m")
    ours = model_of(y).predict(NEW, NEW[::3]).columns()
    theirs = command.table("predict", "m", "--context", NEW[::3], "--query", NEW, dtype={y: str})
    assert_array_equal(theirs[y].astype(str)[:9], NEW[y].astype(str)[:9])
    for name, values in ours.items():
        assert_allclose(theirs[name], values, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (OLD.fate == "dead", ["False", "True"]),
        ((OLD.fate == "dead").astype("boolean"), ["False", "True"]),
        (OLD.fate.astype("category"), ["alive", "dead"]),
        (((OLD.fate == "dead") + 1).astype("category"), ["1", "2"]),
    ],
)
def test_booleans_and_categoricals_of_two_levels_are_binary(cells, words):
    model, plain = fit("fate", OLD.assign(fate=cells), **QUICK), fit("fate", **QUICK)
    assert f"'{words[1]}' is 1 and '{words[0]}' is 0" in model.summary
    assert model.info["schema"]["outputs"][0]["categories"] == words
    x, y = OLD.x[:10].to_numpy(), cells[:10]
    expected = plain.posterior(x, OLD.fate[:10]).predict(x).mean
    for readings in (y, y.tolist(), np.array(y.tolist()), y.to_frame("fate")):
        assert_array_equal(model.posterior(x, readings).predict(x).mean, expected)
        assert_allclose(model.predict(x, (x, readings)).mean, expected, rtol=1e-5)


def test_a_posterior_takes_words_and_numbers_alike():
    model = model_of("fate")
    assert same(*(model.posterior(0.5, y) for y in ("dead", "DEAD", 1, 1.0)))
    with pytest.raises(ValueError, match="'gone' is neither 'alive' nor 'dead'"):
        model.posterior(0.5, "gone")


def test_limits_as_text_numbers_and_marks():
    numbers = np.where(OLD.mark, banp.below(-0.5), OLD.floor)
    assert same(fit("assay", **QUICK), fit("assay", OLD.assign(assay=numbers), **QUICK))
    model, x = model_of("floor"), ONE.x.to_numpy()
    assert same(
        model.posterior(ONE),
        model.posterior(ONE[["x", "mark"]], ONE.floor),
        model.posterior(x, ONE[["floor", "mark"]]),
        model.posterior(x, ONE.assay.tolist()),
        model.posterior(x, np.where(ONE.mark, banp.below(ONE.floor), ONE.floor)),
    )
    assert not same(model.posterior(ONE), model.posterior(x, ONE.floor))
    assert same(model.posterior(0, ">2"), model.posterior(0, banp.above(2)))
    with pytest.raises(ValueError, match=r"row 0, column 'floor': 'BLQ' .* in censored="):
        model.posterior(0, "BLQ")


def test_a_limit_is_scored_by_its_probability():
    prediction = model_of("assay").predict([0.0, 1.0])
    assert_allclose(np.exp(prediction.log_density("<-0.5")), prediction.cdf(-0.5), rtol=1e-4)
    assert_allclose(np.exp(prediction.log_density(banp.above(1))), 1 - prediction.cdf(1), rtol=1e-4)


@pytest.mark.parametrize(
    ("y", "role", "column"),
    [(y, *next(iter(KINDS[y].items()))) for y in ("cases", "claims", "level", "floor")],
)
def test_arrays_take_a_companions_values(y, role, column):
    arrays, values = {"x": OLD.x, "y": OLD[y], "task": OLD.task, **QUICK}, OLD[column[y]]
    model = fit(y, **{role: column}, **QUICK)
    assert same(model, banp.train(**arrays, **{role: values}), banp.train(**arrays, **{role: {y: values}}))
    x, readings, nested = (part.to_numpy().reshape(-1, 10) for part in (OLD.x, OLD[y], values))
    assert len(banp.train(x=x, y=readings, **{role: nested}, **QUICK).inputs) == len(model.inputs)
    further = banp.train(**arrays, **{role: values.to_numpy()}, start_from=model)
    assert same(further, banp.train(OLD, start_from=model, **QUICK))
    assert further.summary.splitlines()[0] == model.summary.splitlines()[0]
    with pytest.raises(ValueError, match="has 5 rows"):
        banp.train(**arrays, **{role: values[:5]})


def test_a_standard_error_may_be_left_out():
    model = model_of("level")
    assert model.inputs == ["x", "se"]
    exact = model.predict([[0.5, 0]], ([[0.1, 0]], [1.0]))
    for query, known in [([0.5], [0.1]), ({"x": 0.5}, {"x": [0.1]}), ([[0.5, np.nan]], [[0.1, np.nan]])]:
        assert_allclose(model.predict(query, (known, [1.0])).std, exact.std, rtol=1e-5)
        assert_allclose(model.posterior(known, [1.0]).predict(query).std, exact.std, rtol=1e-5)
    assert model.predict([[0.5, 0]], ([[0.1, 1]], [1.0])).std > 2 * exact.std


def test_trials_are_needed_and_given_once():
    model = fit("cases", x=["n", "x"], out_of="n", **QUICK)
    assert model.inputs == ["n", "x"]
    assert_allclose(
        model.posterior().predict(ONE[["n", "x"]].to_numpy()).mean, model.predict(ONE).mean, rtol=1e-5
    )
    with pytest.raises(ValueError, match="no column 'n'"):
        model_of("cases").predict({"x": [0.0]})


def test_errors_name_keywords():
    with pytest.raises(ValueError, match=r"row 0, column 'level': .* continuous="):
        fit("level", count="level")
    with pytest.raises(ValueError, match="binary= and out_of= contradict"):
        fit("cases", binary="cases", out_of="n")
    with pytest.raises(TypeError, match="with a table"):
        fit("cases", out_of=OLD.n)


@pytest.mark.parametrize("y", DISCRETE)
def test_a_discrete_prediction_is_one_distribution(y):
    model, values = model_of(y), np.arange(2 if y == "fate" else 400)
    point = {"task": ONE.task.iloc[0], "x": 0.2, "n": 399, "years": 2.0}
    prediction = model.predict(point, ONE)
    many = model.posterior(ONE).predict(pd.DataFrame([point] * len(values)))
    mass = np.exp(many.log_density(values)[:, 0])
    cdf, mean = np.cumsum(mass), mass @ values
    assert_allclose([mass.sum(), prediction.mean.item()], [1, mean], rtol=5e-3)
    assert_allclose(prediction.std.item() ** 2, mass @ (values - mean) ** 2, rtol=2e-2)
    assert_allclose(many.cdf(values + 0.5)[:, 0], cdf, atol=2e-3)
    assert_allclose([prediction.cdf(-0.5).item(), prediction.cdf(1e9).item()], [0, 1], atol=1e-6)
    assert_allclose(np.ravel(prediction.interval(0.8)), np.searchsorted(cdf, [0.1, 0.9]), atol=y == "cases")
    assert_allclose(prediction.crps(1).item(), np.sum((cdf - (values >= 1)) ** 2), rtol=1e-2)
    assert many.surprise(values)[mass.argmax()] < 0.5
    draws = model.posterior(ONE).sample(point, 4000, noise=True)
    assert (draws % 1 == 0).all()
    assert abs(draws.mean() - mean) < 0.1 * prediction.std.item()
    assert_array_equal(pickle.loads(pickle.dumps(prediction)).quantile(0.5), prediction.quantile(0.5))


@pytest.mark.parametrize("y", KINDS)
def test_a_stream_answers_as_its_context_would(y):
    model, stream = model_of(y), model_of(y).stream()
    last = [stream.step(row) for row in ONE.to_dict("records")][-1]
    expected = model.predict(ONE[-1:], ONE[:-1])
    assert_allclose(last[f"{y}_mean"], expected.mean[0], rtol=1e-2, atol=1e-3)
    assert_allclose(last[f"{y}_log_density"], expected.log_density()[0], atol=1e-2)


@pytest.mark.parametrize("y", KINDS)
def test_a_context_of_any_kind_informs(y):
    shown = NEW.index % 10 < 7
    prior, informed = (model_of(y).predict(NEW[~shown], known).log_density() for known in (None, NEW[shown]))
    assert informed.mean() > prior.mean() + 0.02


@pytest.mark.parametrize("y", ["fate", "cases", "floor"])
def test_folds_keep_the_likelihood(y):
    options, table = {"folds": 2, "sizes": [3]}, OLD.assign(task=OLD.task + 100).sort_values(["task", "x"])
    direct = banp.cross_validate(table, task="task", x="x", y=y, **options, **KINDS[y], **QUICK)
    again = fit(y, **KINDS[y], **QUICK).evaluate(table, **options)
    assert direct["log_likelihood"] == pytest.approx(again["log_likelihood"], abs=0.01)


def test_the_bar_ends_with_what_training_chose(capsys):
    model = fit("y", OLD.assign(y=(OLD.fate == "dead") * 1), progress=True, **QUICK)
    assert capsys.readouterr().err.endswith(model.summary + "\n")
    assert "y is binary, so its mean is the chance of 1" in model.summary


def test_the_summary_tells_of_transforms_and_tails():
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.1, len(OLD))

    def summary(y, **options):
        readings, scores = fit("y", OLD.assign(y=y), members=1, **options).summary.rsplit("\n", 1)
        assert scores.startswith("held-out tasks: ")
        return readings

    assert summary(OLD.f + noise) == "y is continuous\nno heavy tails seen; tasks share one scale"
    assert summary(OLD.f + noise, loss="pb", steps=5) == "y is continuous"
    assert "logarithmic from about" in summary(np.exp(2 * (OLD.f + noise)))
    assert "heavy tails: " in summary(OLD.f + np.where(rng.random(len(OLD)) < 0.06, 60, 1) * noise)
    assert "differ in scale" in summary(OLD.f + noise * np.exp(rng.normal(0, 1, 80))[OLD.task])
