import banp.plot
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose


@pytest.fixture
def ax():
    return Figure().subplots()


def test_predictions(model, context, fresh, ax):
    banp.plot.predictions(model, context, fresh, task="s1c1", span=(1, 9), ax=ax)
    day, mean = ax.lines[0].get_data()
    own = context[context.cell == "s1c1"]
    assert (day[0], day[-1], ax.get_xlabel(), ax.get_ylabel()) == (1, 9, "day", "weight")
    assert_allclose(mean, model.predict({"day": day}, own).mean[:, 0], rtol=1e-5)
    *_, truth, known = ax.collections
    assert len(truth.get_offsets()) == 12
    assert_allclose(known.get_offsets(), own[["day", "weight"]])
    assert list(np.argsort(known.get_sizes())) == list(np.argsort(model.explain(own)["weight"]))


def test_the_task_must_be_clear(model, context, fresh, ax):
    with pytest.raises(ValueError, match="choose one with task="):
        banp.plot.predictions(model, context, ax=ax)
    with pytest.raises(ValueError, match="a task 'c9'"):
        banp.plot.predictions(model, context, task="c9", ax=ax)
    banp.plot.predictions(model, context[3:6], fresh, ax=ax)
    assert_allclose(ax.collections[-2].get_offsets()[:, 1], fresh.weight[12:24])


def test_names_stay_text(growth):
    model = banp.train(
        growth.rename(columns={"day": r"$\oops$"}), task="cell", x=r"$\oops$", y="weight", loss="pb", steps=1
    )
    ax = banp.plot.predictions(model)
    ax.figure.canvas.draw()
    assert ax.get_xlabel() == r"$\oops$"


def test_scores_calibration_and_training(model, fresh):
    evaluation, axes = model.evaluate(fresh, sizes=[1, 5]), Figure().subplots(3)
    scores = banp.plot.scores(evaluation, "crps", ax=axes[0]).lines[0].get_xydata()
    assert scores.tolist() == [[row["context_size"], row["crps"]] for row in evaluation["by_context_size"]]
    coverage = dict(banp.plot.calibration(evaluation, ax=axes[1]).lines[0].get_xydata())
    assert coverage[0.9] == pytest.approx(evaluation["coverage_90"])
    assert banp.plot.training(model, ax=axes[2]).lines[0].get_ydata()[0] == model.training_curve["loss"][0]
