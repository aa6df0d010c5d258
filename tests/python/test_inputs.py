"""The forms that data may take, and the errors for those that it may not."""

import datetime

import banp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

QUICK = {"loss": "pb", "steps": 5}

RETYPED = {
    "dictionary": lambda table: {name: list(table[name]) for name in table},
    "records": lambda table: table.to_records(index=False),
    "objects": lambda table: table.astype(object),
    "text": lambda table: table.astype(str),
    "nullable": lambda table: table.convert_dtypes(),
    "categories": lambda table: table.astype({"cell": "category", "diet": "category"}),
    "shuffled": lambda table: table.sample(frac=1, random_state=0),
    "other columns": lambda table: table.assign(notes=[{"a": 1}] * len(table)),
}


@pytest.mark.filterwarnings("ignore:.*with no output")
@pytest.mark.parametrize("form", RETYPED)
def test_every_form_of_a_table_gives_the_same_model(growth, roles, form):
    growth.loc[::5, "weight"] = np.nan
    assert (
        banp.train(RETYPED[form](growth), **roles, **QUICK).to_bytes()
        == banp.train(growth, **roles, **QUICK).to_bytes()
    )


def test_every_form_of_arrays_gives_the_same_model():
    table = banp.generate("sine", 6, 5)
    x, y = table["x"].reshape(6, 5), table["y"].reshape(6, 5)
    forms = [
        {"data": table, "task": "task", "x": "x", "y": ["y"]},
        table,
        {"x": x, "y": y},
        {"x": list(x[..., None]), "y": y.tolist()},
        {"x": pd.DataFrame(table)[["x"]], "y": pd.Series(table["y"]), "task": table["task"].astype(str)},
    ]
    assert len({banp.train(**form, **QUICK).to_bytes() for form in forms}) == 1


def test_every_form_of_a_point_gives_the_same_prediction(model, fresh):
    posterior, row = model.posterior(fresh[:3]), fresh.iloc[4]
    forms = [
        [4, "lean"],
        [[4, "lean"]],
        {"diet": "lean", "day": 4},
        {" DAY": ["4"], "diet": "lean"},
        row,
        fresh[4:5],
    ]
    assert len({posterior.predict(form).mean.item() for form in forms}) == 1


def test_codes_are_categories_and_not_indices(growth, roles):
    growth["diet"] = pd.Categorical(growth.diet.map({"lean": 1, "rich": 0.5}))
    prior = banp.train(growth, **roles, **QUICK).posterior()
    expected = prior.predict({"day": [2], "diet": ["1"]}).mean
    assert prior.predict(np.array([[2.0, 1.0]])).mean == prior.predict([2, 1]).mean == expected
    with pytest.raises(ValueError, match="'0'"):
        prior.predict([2, 0])


def test_series_keep_their_names(growth):
    model = banp.train(x=growth.day, y=growth.weight, task=growth.cell, **QUICK)
    assert (model.task, model.inputs, model.outputs) == ("cell", ["day"], ["weight"])
    assert model.posterior([1, 2], [3, pd.NA]).count == 1


def test_large_task_ids_stay_apart():
    ids = np.repeat(2**62 + np.arange(4), 3)
    assert banp.train(x=np.arange(12), y=np.arange(12), task=ids, **QUICK).info["training"]["tasks"] == 4


def test_dates(growth):
    growth["date"] = pd.Timestamp("2024-02-20") + pd.to_timedelta(growth.day, unit="D")
    model = banp.train(growth, task="cell", x="date", y="weight", **QUICK)
    forms = ["2024-02-25", datetime.date(2024, 2, 25), np.array(["2024-02-25"], "datetime64[ns]")]
    forms.append(pd.Series(pd.to_datetime(["2024-02-25T01:00+01:00"])))
    assert len({model.posterior().predict(form).mean.item() for form in forms}) == 1
    assert model.grid("date")["date"][5] == np.datetime64("2024-02-25")
    assert np.isnat(model.curve(model.grid("date"), above=1e6, draws=10)["weight_crossing_q0.5"]).all()


def test_arrays_of_many_tasks(numeric_model):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0.1, 0.9, size=(2, 12, 2))
    tasks = np.arange(12) % 3
    together = numeric_model.predict(np.asfortranarray(x), (x, y, tasks), task=tasks)
    for task in range(3):
        own = x[tasks == task], y[tasks == task]
        assert_allclose(
            together.mean[tasks == task], numeric_model.posterior(*own).predict(own[0]).mean, atol=1e-5
        )
        assert_allclose(together.std[tasks == task], numeric_model.predict(own[0], own).std, atol=1e-5)
    with pytest.raises(ValueError, match="which of the context's 3 tasks"):
        numeric_model.predict(x, (x, y, tasks))


def test_masked_readings_are_blank(numeric_model):
    masked = numeric_model.posterior([0.5, 0.5], np.ma.array([1.0, 99.0], mask=[False, True]))
    assert masked.to_bytes() == numeric_model.posterior([0.5, 0.5], [1, np.nan]).to_bytes()


def test_empty_context_and_query(model, fresh):
    assert model.predict(fresh[:0], fresh).quantile([0.1, 0.9]).shape == (0, 1, 2)
    assert_array_equal(model.posterior(fresh[:0]).predict(fresh).mean, model.predict(fresh).mean)


def test_what_is_left_out_is_counted(model, growth, context, fresh):
    with pytest.warns(banp.DataWarning, match="3 tasks .* got the prior: cell 's1c1'") as caught:
        model.predict(fresh, context[:3])
    assert caught[0].filename == __file__
    with pytest.warns(banp.DataWarning, match="48 rows .* got no answer"):
        assert np.isnan(model.predict(fresh.assign(day=np.nan, diet=None)).mean).all()
    with pytest.warns(banp.DataWarning, match="1 row is far from the training inputs.*'day' at 500"):
        model.predict([500, "lean"])
    with pytest.warns(banp.DataWarning, match="left out 4 rows"):
        model.explain(
            context.assign(day=context.day.replace(3, np.nan), diet=context.diet.mask(context.day == 3))
        )
    with pytest.warns(banp.DataWarning, match="trained on 40 of these 40"):
        model.evaluate(growth)


def test_transposed_arrays_name_both_shapes(numeric_model):
    posterior = numeric_model.posterior()
    with pytest.raises(ValueError, match=r"x has shape \(2, 5\).*\(n, 2\)"):
        posterior.predict(np.zeros((2, 5)))
    with pytest.raises(ValueError, match=r"y has shape \(4, 2\).*\(5, 2\)"):
        posterior.add(np.zeros((5, 2)), np.zeros((4, 2)))
    with pytest.raises(ValueError, match=r"x has shape \(2, 6\), y \(6,\)"):
        banp.train(x=np.zeros((2, 6)), y=np.zeros(6), task=np.arange(6))


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        ({"y": "wieght"}, ValueError, "no column 'wieght'; its columns are: cell, diet, day, weight"),
        ({"y": "diet", "continuous": "diet", "x": "day"}, ValueError, "row 0, column 'diet': 'lean'"),
        ({"task": None}, TypeError, "task="),
        ({"stesp": 3}, TypeError, "no setting 'stesp'.*steps"),
        ({"steps": 2.5}, ValueError, "steps takes a whole number"),
        ({"loss": "l2"}, ValueError, "auto|pb"),
        ({"threads": 2**32}, ValueError, "threads: 4294967296 is out of range"),
        ({"bounded": {"weight": (0, 1)}}, ValueError, "bound of 1"),
        ({"family": "rbf"}, TypeError, "not on both"),
        ({"resume": True}, ValueError, "checkpoint="),
    ],
)
def test_bad_training_calls(growth, roles, change, kind, message):
    with pytest.raises(kind, match=message):
        banp.train(growth, **roles | change)


def test_bad_files(model, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        banp.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError):
        model.save(tmp_path / "absent" / "model")
    with pytest.raises(ValueError, match="cut"):
        banp.load(model.to_bytes()[:-8])
