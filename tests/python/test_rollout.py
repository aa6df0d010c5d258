"""Roll-outs of tanks that drain at rates of their own, and are filled by a pump."""

import functools

import banp
import numpy as np
import pytest


def tanks(count, rng):
    keep = rng.uniform(0.6, 0.95, count).repeat(20)
    level, pump = rng.uniform(0, 10, 20 * count), rng.uniform(0, 1, 20 * count)
    after = rng.normal(keep * level + pump, 0.02)
    return {
        "tank": np.arange(count).repeat(20),
        "level": level,
        "pump": pump,
        "after": after,
        "rise": after - level,
    }, keep


@functools.cache
def model_of(output, loss=None):
    table, _ = tanks(60, np.random.default_rng(0))
    return banp.train(
        table, task="tank", x=["level", "pump"], y=output, loss=loss, steps=1500 if loss else None
    )


def course(keep, level, pumps):
    return [level := keep * level + pump for pump in pumps]


STEPS = np.c_[[8.0, *[np.nan] * 9], np.linspace(1, 0, 10)]


@pytest.mark.parametrize(("output", "way"), [("after", "next"), ("rise", "change")])
def test_trajectories_follow_the_system(output, way):
    table, keep = tanks(1, np.random.default_rng(1))
    posterior = model_of(output).posterior()
    posterior.add(table)
    found = posterior.rollout(STEPS, draws=200, **{way: {output: "level"}})
    assert found.names == ["level"]
    assert found.states.shape == found.outputs.shape == (200, 10, 1)
    assert found.states.mean(axis=0)[:, 0] == pytest.approx(course(keep[0], 8, STEPS[:, 1]), abs=0.12)
    assert found.states[:, -1].std() < 0.15


def test_a_trajectory_keeps_one_function():
    """With no context, a tank that drains slowly at the first step does so at the last."""
    found = model_of("after").posterior().rollout(STEPS, next={"after": "level"}, draws=300).states[..., 0]
    assert np.corrcoef((found[:, 0] - 1) / 8, found[:, -1] / found[:, -2])[0, 1] > 0.9
    assert found[:, -1].std() > 1


def test_sequences_share_their_functions_on_any_threads():
    posterior, plans = model_of("after").posterior(), np.stack([STEPS * [1, k / 70] for k in range(70)])
    together = posterior.rollout(plans, next={"after": "level"}, threads=3).states
    alone = posterior.rollout(plans[66], next={"after": "level"}, threads=1).states
    assert together[:, 66] == pytest.approx(alone, abs=1e-4)


def test_noise_is_fed_back():
    posterior = model_of("rise").posterior()
    posterior.add(tanks(1, np.random.default_rng(1))[0])
    quiet, noisy = (
        posterior.rollout(STEPS, change={"rise": "level"}, draws=500, noise=noise) for noise in (False, True)
    )
    assert np.diff(noisy.states, axis=1) == pytest.approx(noisy.outputs[:, 1:])
    assert noisy.outputs[:, 0].std() > 2 * quiet.outputs[:, 0].std()


@pytest.mark.parametrize("loss", ["pb", "vi"])
def test_the_paper_s_models_roll_out_too(loss):
    table, keep = tanks(1, np.random.default_rng(1))
    posterior = model_of("after", loss).posterior()
    posterior.add(table)
    states = posterior.rollout(STEPS, next={"after": "level"}, draws=30).states
    assert states.mean(axis=0)[:, 0] == pytest.approx(course(keep[0], 8, STEPS[:, 1]), abs=0.7)


def test_the_table_has_what_the_posterior_gives():
    model, (context, _) = model_of("rise"), tanks(2, np.random.default_rng(1))
    table = model.rollout(
        {"level": STEPS[:, 0], "pump": STEPS[:, 1]}, context, change={"rise": "level"}, draws=3
    )
    posterior = model.posterior()
    posterior.add({name: values[:20] for name, values in context.items()})
    assert list(table) == ["tank", "draw", "step", "level", "pump", "rise_sample", "level_next"]
    assert table["level_next"][:30] == pytest.approx(
        posterior.rollout(STEPS, change={"rise": "level"}, draws=3).states.ravel()
    )
    assert table["level"] + table["rise_sample"] == pytest.approx(table["level_next"])
    assert table["tank"].tolist() == [0] * 30 + [1] * 30


@pytest.mark.parametrize(
    ("steps", "options", "words"),
    [
        (STEPS, {}, "name at least one"),
        (STEPS, {"next": {"after": "depth"}}, "depth"),
        (STEPS, {"next": {"after": "level"}, "change": {"after": "level"}}, "two outputs"),
        (STEPS[1:], {"next": {"after": "level"}}, "first step must give the state"),
        (STEPS + np.array([0, np.inf]), {"next": {"after": "level"}}, "pump"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(steps, options, words):
    with pytest.raises(ValueError, match=words):
        model_of("after").posterior().rollout(steps, **options)
