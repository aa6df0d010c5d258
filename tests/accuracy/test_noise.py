"""Glitches, real jumps and unlike scales, with no options."""

import functools

import banp
import numpy as np
import pytest
from panels import fit, outcome, panel, readings, split


def arcs(rng, points=16):
    x = rng.uniform(-2, 2, points)
    return readings(rng, x, rng.normal(20, 3) + rng.normal(2, 1) * np.sin(x) - x**2, 0.15)


@functools.cache
def clean_model():
    return fit(panel(arcs, 80, 0))


@pytest.mark.parametrize("size", [-1.5, 4, -30, 1e5])
@pytest.mark.parametrize("spoilt", [1, 2])
def test_glitches_in_a_context_do_little_harm(size, spoilt):
    known, asked = split(panel(arcs, 150, 1), 12)
    place = known.groupby("task").cumcount()
    dirty = known.assign(y=known.y + size * (place < spoilt) * (1 + place))
    found, clean = outcome(clean_model(), dirty, asked), outcome(clean_model(), known, asked)
    assert found.coverage > 0.85
    assert found.typical < 1.4 * clean.typical
    if spoilt == 1:  # two that happen to be neighbours may be a real peak
        assert found.error < 2 * clean.error


@pytest.mark.parametrize(
    ("share", "spoil"), [(0.02, lambda y: 0 * y + 999), (0.06, lambda y: y + 4 * np.sin(99 * y))]
)
def test_glitches_in_training_do_little_harm(share, spoil):
    table, (known, asked) = panel(arcs, 80, 0), split(panel(arcs, 150, 1), 8)
    hit = np.random.default_rng(2).random(len(table)) < share
    clean = outcome(clean_model(), known, asked)
    dirty = outcome(fit(table.assign(y=table.y.mask(hit, spoil(table.y)))), known, asked)
    assert dirty.error < 1.3 * clean.error
    assert dirty.width < 1.4 * clean.width


@pytest.mark.parametrize("jump", [-2, 12])
@pytest.mark.parametrize("length", [30, 300])
def test_a_lasting_change_is_followed(jump, length):
    def draw(rng):
        x = np.linspace(-2, 2, length)
        return readings(rng, x, rng.normal(20, 3) + 2 * np.sin(x) - x**2 + jump * (x > 0.5), 0.15)

    known, later = split(panel(draw, 20, 1), 5 * length // 6)
    found = outcome(clean_model(), known, split(later, 1)[0])
    assert found.coverage >= 0.8
    assert found.error < 0.15 * abs(jump)


@pytest.mark.parametrize(("floor", "height"), [(0, -3), (0.3, 2)])
def test_a_peak_that_every_task_has_is_no_outlier(floor, height):
    def draw(rng):
        x = np.arange(150.0)
        bump = np.exp(-(((x - rng.uniform(30, 120)) / 3.5) ** 2))
        return readings(rng, x, floor + height * rng.uniform(0.8, 1.2) * bump, 0.03)

    new = panel(draw, 30, 1)
    tops = new.loc[(new.f - floor).abs().groupby(new.task).idxmax()]
    assert outcome(fit(panel(draw, 40, 0)), new, tops).error < 0.15 * abs(height)


@pytest.mark.parametrize("sign", [1, -1])
def test_small_tasks_get_small_intervals(sign):
    def draw(rng):
        x = rng.uniform(0, 1, 12)
        f = sign * 10 ** rng.uniform(-3, 2) * (1 + x * rng.normal(1, 0.2))
        return readings(rng, x, f, 0.04 * abs(f))

    model, (known, asked) = fit(panel(draw, 80, 0)), split(panel(draw, 200, 1), 6)
    found = outcome(model, known, asked[abs(asked.f) < 0.01])
    assert "logarithmic" in model.summary
    assert found.coverage > 0.8
    assert found.width < 0.002
    posterior = model.posterior()
    posterior.add([0.2, 0.4], [0, -sign])
    assert abs(posterior.predict([0.5, 30]).mean).max() < 1e5


def test_three_tasks_give_honest_priors():
    new = panel(arcs, 100, 9)
    assert np.mean([outcome(fit(panel(arcs, 3, seed)), new[:0], new).coverage for seed in range(8)]) > 0.8


def test_order_merging_and_removal_agree_with_the_batch_after_a_million_rows():
    model, rng = clean_model(), np.random.default_rng(3)
    task = arcs(rng, 1_000_000)
    x, y, query = task["x"], task["y"], np.linspace(-2, 2, 9)

    def posterior_of(rows):
        posterior = model.posterior()
        posterior.add(x[rows], y[rows])
        return posterior

    batch, merged, removed = (
        posterior_of(slice(-1000)).predict(query),
        posterior_of(slice(500_000)),
        posterior_of(slice(None)),
    )
    merged.merge(posterior_of(slice(500_000, -1000)))
    removed.remove(x[-1000:], y[-1000:])
    for posterior in (merged, removed, posterior_of(rng.permutation(len(x) - 1000))):
        found = posterior.predict(query)
        assert np.all(abs(found.mean - batch.mean) < 0.01 * batch.std)
        assert found.std == pytest.approx(batch.std, rel=0.01)


def test_the_curve_stays_covered_after_100000_readings():
    rng, covered = np.random.default_rng(4), []
    for _ in range(8):
        task, posterior = arcs(rng, 100_000), clean_model().posterior()
        posterior.add(task["x"], task["y"])
        found = posterior.predict(task["x"][:200])
        covered.append(abs(found.mean[:, 0] - task["f"][:200]) < 1.645 * found.std_without_noise[:, 0])
    assert np.mean(covered) > 0.85


def test_a_live_posterior_of_counts_agrees_with_a_batch_after_10000_readings():
    def draw(rng, points=12):
        x = rng.uniform(0, 3, points)
        f = np.exp(rng.normal(0, 0.7) + np.sin(x))
        return {"x": x, "f": f, "y": rng.poisson(f)}

    model, task = fit(panel(draw, 80, 0)), draw(np.random.default_rng(5), 10_000)
    live, query = model.posterior(), task["x"][:50]
    for x, y in zip(task["x"], task["y"], strict=True):
        live.add([x], [y])
    found, batch = live.predict(query), model.predict(query, (task["x"][::-1], task["y"][::-1]))
    assert "counts events" in model.summary
    assert np.all(abs(found.mean - batch.mean) < 0.03 * batch.std)
    assert found.mean[:, 0] == pytest.approx(task["f"][:50], rel=0.08)


def test_marks_with_a_cap_are_not_counts():
    def draw(rng):
        clean = arcs(rng)
        return clean | {"y": np.clip(np.round(clean["y"] - 12), 0, 10)}

    assert fit(panel(draw, 60, 0), steps=50).summary.startswith("y is continuous")


def test_standard_errors_are_never_far():
    table = panel(lambda rng: arcs(rng) | {"error": rng.uniform(0.1, 0.2, 16)}, 20, 0)
    model = banp.train(table, task="task", x="x", y="y", noise={"y": "error"}, steps=20, progress=False)
    assert not model.predict({"x": [0.0], "error": [50.0]}).far.any()
