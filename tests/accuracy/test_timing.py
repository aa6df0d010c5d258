"""Tasks that differ in when and how fast things happen, from a small table."""

import banp
import numpy as np
import pytest
from numpy import exp
from scipy.special import expit
from simulation import Family, gaussian, score, train


def bump(x):
    return exp(-0.5 * x * x)


def rise_and_rate(u, x):
    time = x[0] - 5 - 1.3 * u[0]
    return [(5 + u[1]) * expit(2 * time), 4 * bump(time / 0.8) + 0.4 * u[2]]


TIMED = {
    "pulse": Family(lambda u, x: (3 + 0.5 * u[0]) * bump((x[0] - 5 - 1.4 * u[1]) / 0.6), gaussian(0.1)),
    "pace": Family(lambda u, x: u[0] / 5 + np.sin(1.2 * exp(0.2 * u[1]) * x[0]), gaussian(0.06)),
    "cliff": Family(lambda u, x: 0.1 * u[0] - expit(4 * (x[0] - 6 - 1.2 * u[1])), gaussian(0.02)),
    "two outputs": Family(rise_and_rate, gaussian(0.15)),
}
# After 8 readings. Without simulated tasks they are 0.78, 0.61, 0.77 and 0.56.
REGRETS = {"pulse": 0.52, "pace": 0.41, "cliff": 0.43, "two outputs": 0.31}


@pytest.mark.parametrize("name", TIMED)
def test_forty_tasks_teach_the_timing(name):
    model = train(TIMED[name], 40, 14)
    assert score(model, TIMED[name], 8).regret.value < REGRETS[name]
    for context in (1, 4, 8, 30):
        assert 0.86 < score(model, TIMED[name], context).coverage_90.value < 0.97, context


def test_a_narrow_pulse_is_not_taken_for_noise_that_grows():
    assert "logarithmic" not in train(TIMED["pulse"], 40, 14).summary


def test_a_task_input_that_sets_the_timing_still_counts():
    rng = np.random.default_rng(0)
    warm, x = rng.integers(2, size=(60, 1)), rng.uniform(0, 10, (60, 12))
    y = rng.normal(bump((x - 6.5 + 3 * warm - rng.normal(0, 0.6, (60, 1))) / 0.6), 0.03)
    table = {"task": np.arange(60).repeat(12), "warm": warm.repeat(12), "x": x.ravel(), "y": y.ravel()}
    model = banp.train(table, task="task", x=["x", "warm"], y="y")
    prior = model.posterior().predict([[3.5, 1], [6.5, 0], [6.5, 1], [3.5, 0]]).mean[:, 0]
    assert prior == pytest.approx([0.71, 0.71, 0, 0], abs=0.15)


def test_simulated_tasks_do_not_depend_on_the_threads():
    x, _, y = TIMED["cliff"].draw(20, 10, 0)
    first, second = (banp.train(x=list(x), y=list(y), steps=100, threads=n).to_bytes() for n in (1, 3))
    assert first == second
