import banp.plot
import numpy as np
import pandas as pd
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


def test_outliers_are_marked_and_warned_of(model, fresh, ax):
    known = fresh[:12].assign(weight=lambda rows: rows.weight.mask(rows.day == 4, 95))
    message = "1 reading was set aside as an outlier: 95 in column 'weight', at day 4"
    with pytest.warns(banp.DataWarning, match=message):
        banp.plot.predictions(model, known, ax=ax)
    assert ax.collections[-1].get_label() == "context, set aside"
    assert ax.collections[-1].get_offsets().tolist() == [[4, 95]]
    with pytest.warns(banp.DataWarning, match=message):
        assert model.explain(known)["weight_set_aside"].tolist() == [day == 4 for day in range(12)]
    with pytest.warns(banp.DataWarning, match=message):
        model.predict(known, known)


def test_chances_counts_and_limits():
    rng = np.random.default_rng(0)
    dose, wells = rng.uniform(-2, 2, 400), rng.choice([10, 20], 400)
    data = pd.DataFrame({"plate": np.arange(400) // 10, "dose": dose, "wells": wells})
    data["cured"] = np.where(dose + rng.normal(size=400) > 0, "yes", "no")
    data["hits"] = rng.binomial(wells, 1 / (1 + np.exp(-dose)))
    data["level"] = ["<-1" if level < -1 else f"{level:.2f}" for level in dose + rng.normal(0, 0.2, 400)]
    outputs = ["cured", "hits", "level"]
    model = banp.train(data, task="plate", x="dose", y=outputs, out_of={"hits": "wells"}, members=1, steps=60)
    known, axes = data[:10], Figure().subplots(5)
    for output, ax in zip(outputs, axes, strict=False):
        banp.plot.predictions(model, known, output=output, at={"wells": 40}, ax=ax)

    band = axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert axes[0].get_ylabel() == "chance of cured = yes"
    assert axes[1].get_ylabel() == "hits, scaled to wells = 40"
    assert 0 < band.min() < 0.2 < 0.8 < band.max() < 1
    assert_allclose(axes[1].collections[-1].get_offsets()[:, 1], 40 * known.hits / known.wells)
    assert axes[2].collections[-1].get_offsets()[:, 1].tolist() == [-1] * (known.level == "<-1").sum()

    with pytest.warns(banp.DataWarning, match="trained on"):
        evaluation = model.evaluate(data, sizes=[3])
    drawn = banp.plot.reliability(evaluation, ax=axes[3]).lines[0].get_xydata()
    assert drawn.tolist() == [[row["predicted"], row["observed"]] for row in evaluation["reliability"]]
    assert banp.plot.scores(evaluation, "brier", ax=axes[4]).lines[0].get_ydata()[0] == evaluation["brier"]
    with pytest.raises(ValueError, match="no yes/no output 'hits'"):
        banp.plot.reliability(evaluation, "hits")


def test_a_plot_along_categories_a_report_and_a_notebook_s_summary(tmp_path):
    rng = np.random.default_rng(0)
    kinds, task = rng.integers(3, size=240), np.arange(20).repeat(12)
    table = {"id": task, "<i>": np.array(["$a$", "b", "c"])[kinds], "y": rng.normal(kinds + task / 20, 0.1)}
    model = banp.train(table, task="id", x="<i>", y="y", steps=100)
    axes = banp.plot.predictions(model, table, task=3)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["$a$", "b", "c"]
    assert np.diff([bar.get_center()[1] for bar in axes.patches[:3]]) == pytest.approx(1, abs=0.15)
    page = model.report(table, tmp_path / "page.html", title="Kinds", folds=2)
    assert page == (tmp_path / "page.html").read_text()
    assert "<h1>Kinds</h1>" in page
    assert "This table is small" in page
    assert "&lt;i&gt;" in model._repr_html_()
    assert "240 rows of 20 tasks" in model._repr_html_()
