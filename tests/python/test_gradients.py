"""The slopes of the mean and the std, beside wide differences of the predictions themselves."""

import banp
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::banp.DataWarning")


def surfaces(readings, tasks=40, points=15):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0, 4, tasks * points), rng.uniform(100, 300, tasks * points)
    size, age = rng.normal(1, 0.3, tasks).repeat(points), rng.uniform(20, 60, tasks).repeat(points)
    f = size * np.sin(1.5 * a) + b / 200 + age / 50
    table = {"task": np.arange(tasks).repeat(points), "a": a, "b": b, "age": age, "n": np.full(len(a), 12)}
    return table | {
        "kind": rng.choice(["p", "q"], len(a)),
        "y": readings(f, rng),
        "z": rng.normal(a * f, 0.1),
    }


def plain(f, rng):
    return rng.normal(f, 0.05)


def assert_slopes(predict, x, steps, tolerance=0.02):
    """A spline's slope may jump at a knot, so a few points may differ."""
    found = predict(x)
    for i, step in steps.items():
        move = np.eye(x.shape[1])[i] * step
        ahead, behind = predict(x + move), predict(x - move)
        for name, slopes in (("mean", found.gradient), ("std", found.std_gradient)):
            expected = (getattr(ahead, name) - getattr(behind, name)) / (2 * step)
            allowed = tolerance * np.sqrt(np.mean(expected**2)) + 1e-6 * np.abs(found.mean).max() / step
            assert np.mean(np.abs(slopes[..., i] - expected) < allowed) > 0.93, (name, i)
            assert np.abs(expected).max() > 0 or name == "std"


KINDS = {
    "default": (plain, {}),
    "two outputs": (plain, {"y": ["y", "z"], "components": 11}),
    "relu": (plain, {"activation": "relu"}),
    "positive": (lambda f, rng: np.exp(rng.normal(f, 0.1)), {"positive": "y"}),
    "bounded": (lambda f, rng: 1 / (1 + np.exp(2 - rng.normal(f, 0.1))), {"bounded": {"y": (0, 1)}}),
    "counts": (lambda f, rng: rng.poisson(np.exp(f)), {"count": "y"}),
    "yes or no": (lambda f, rng: rng.normal(f, 0.5) > 1.8, {}),
    "trials": (lambda f, rng: rng.binomial(12, 1 / (1 + np.exp(2 - f))), {"out_of": {"y": "n"}}),
    **{
        f"{a} {loss}": (plain, {"aggregator": a, "loss": loss})
        for a, loss in (("ba", "pb"), ("ma", "vi"), ("ba", "mc"))
    },
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("span", [(0.1, 3.9), (4.1, 6)], ids=["inside", "past the end"])
def test_slopes_agree_with_differences(kind, span):
    readings, options = KINDS[kind]
    table = surfaces(readings)
    model = banp.train(table, task="task", x=["a", "b", "age"], steps=200, **{"y": "y"} | options)
    posterior, rng = model.posterior(), np.random.default_rng(1)
    posterior.add({name: values[:6] for name, values in table.items()})
    x = np.c_[rng.uniform(*span, 100), rng.uniform(80, 290, 100), rng.uniform(25, 55, 100), np.full(100, 12)]
    assert_slopes(posterior.predict, x[:, : len(model.inputs)], {0: 0.002, 1: 0.1, 2: 0.05})


def test_a_season_has_its_slope():
    rng, x = np.random.default_rng(0), np.tile(np.arange(72.0), 25)
    y = (
        rng.normal(1, 0.3, 25).repeat(72) * np.exp(np.sin(2 * np.pi * x / 12))
        + 0.02 * x
        + rng.normal(0, 0.05, len(x))
    )
    model = banp.train(x=x, y=y, task=np.arange(25).repeat(72), steps=200)
    posterior = model.posterior()
    posterior.add(x[:30], y[:30])
    assert model.info["settings"].get("seasons", 1) > 0
    assert_slopes(posterior.predict, rng.uniform(0, 80, (100, 1)), {0: 0.02})


def test_the_slope_along_time_includes_what_doses_do():
    rng, time = np.random.default_rng(0), np.tile([0, 1, 2, 4, 6, 9, 12, 18, 24.0], 30)
    dose = rng.uniform(50, 150, 30).repeat(9)
    level = dose * np.exp(-time / 6 + rng.normal(0, 0.2, 30).repeat(9)) / 10 + rng.normal(0, 0.1, len(time))
    table = {
        "id": np.arange(30).repeat(9),
        "t": time,
        "dose": np.where(time == 0, dose, 0),
        "y": np.where(time > 0, level, np.nan),
    }
    posterior = banp.train(table, task="id", x="t", y="y", events={"dose": "t"}, steps=200).posterior()
    posterior.add({name: values[:4] for name, values in table.items()})
    assert_slopes(posterior.predict, np.c_[rng.uniform(1, 23, 60), np.zeros(60)], {0: 0.01})


def test_a_category_has_no_slope_and_bulk_slopes_are_the_posterior_s():
    table = surfaces(plain)
    model = banp.train(table, task="task", x=["kind", "a"], y="y", steps=100)
    first = {name: values[:15] for name, values in table.items()}
    posterior = model.posterior()
    posterior.add(first)
    slopes = model.predict(first, first).gradient
    assert np.isnan(slopes[..., 0]).all()
    assert slopes[..., 1] == pytest.approx(posterior.predict(first).gradient[..., 1], abs=1e-4)


def test_an_optimiser_finds_the_peak():
    from scipy.optimize import minimize

    table = surfaces(lambda f, rng: rng.normal(f, 0.05))
    posterior = banp.train(table, task="task", x=["a", "b", "age"], y="y").posterior()

    def depth(x):
        prediction = posterior.predict([[x[0], 200, 40]])
        return -prediction.mean[0, 0], -prediction.gradient[0, 0, :1]

    assert minimize(depth, [0.3], jac=True, bounds=[(0, 3)]).x == pytest.approx(np.pi / 3, abs=0.1)
