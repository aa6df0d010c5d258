"""numpy's and pandas' kinds of column give the model that plain values give."""

import datetime

import banp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

QUICK = {"loss": "pb", "steps": 5}


def fitted(table, **options):
    return banp.train(table, **{"task": "cell", "x": "day", "y": "weight", **QUICK, **options})


def with_day(table, day):
    return {"cell": table.cell, "weight": table.weight, "day": day}


def gaps(table):
    return np.arange(len(table)) % 7 == 3


@pytest.mark.parametrize("index", ["cell", ["cell", "day"], ["diet", "cell"]])
def test_named_levels_of_an_index_are_columns(model, growth, roles, context, fresh, index):
    assert fitted(growth.set_index(index), **roles).to_bytes() == fitted(growth, **roles).to_bytes()
    expected = model.predict(fresh, context).mean
    assert_array_equal(model.predict(fresh.set_index(index), context.set_index(index)).mean, expected)
    stepped = model.stream().step(fresh.set_index(index))
    assert_array_equal(stepped["weight_mean"], model.stream().step(fresh)["weight_mean"])
    with pytest.raises(ValueError, match="names 4"):
        model.posterior(fresh.set_index(index))


def test_a_column_comes_before_an_index_of_its_name(growth):
    assert fitted(growth.set_index(growth.diet.rename("cell"))).to_bytes() == fitted(growth).to_bytes()


def test_an_index_is_no_input_unless_it_is_named(growth):
    growth = growth.set_index("cell")
    assert banp.train(x=growth[["day"]], y=growth.weight, task=growth.index, **QUICK).inputs == ["day"]


@pytest.mark.skipif(not hasattr(np, "strings"), reason="StringDType came with numpy 2")
@pytest.mark.parametrize("blank", [np.nan, None, pd.NA])
def test_labels_stay_apart_across_a_blank(growth, roles, blank):
    diet = np.array(["lean", blank, "rich", blank, blank, "lean", "odd", "odd"] * 60, object)
    typed = diet.astype(np.dtypes.StringDType(na_object=blank))
    models = [fitted(dict(growth) | {"diet": form}, **roles) for form in (diet, typed, list(diet))]
    assert len({model.to_bytes() for model in models}) == 1


@pytest.mark.parametrize(("column", "asked"), [("dose", "dose"), ("Dose", "dose"), (" dose ", "DOSE")])
def test_declared_categories_are_found_as_their_columns_are(growth, column, asked):
    growth[column] = pd.Categorical(growth.day % 3 * 10 + 10)
    assert list(fitted(growth, x=["day", asked]).grid(["day=1", asked])[asked]) == ["10", "20", "30"]
    bare = dict(growth) | {column: growth[column].array}
    assert fitted(bare, x=["day", asked]).to_bytes() == fitted(growth, x=["day", asked]).to_bytes()


@pytest.mark.filterwarnings("ignore::banp.DataWarning")
@pytest.mark.parametrize("kind", ["M8[ns]", "M8[D]", "m8[ns]", "m8[h]", "i8", "f8", "U2"])
def test_masked_entries_of_any_kind_are_blank(growth, kind):
    days = growth.day.to_numpy()
    values = days.astype(f"{kind[:2]}[D]").astype(kind) if "[" in kind else days.astype(kind)
    kept = with_day(growth[~gaps(growth)], values[~gaps(growth)])
    model = fitted(with_day(growth, np.ma.array(values, mask=gaps(growth))))
    assert model.to_bytes() == fitted(kept).to_bytes()
    answers = model.predict(np.ma.array(values[:2], mask=[True, False])).mean[:, 0]
    assert list(np.isnan(answers)) == [True, False]


DURATIONS = {
    "timedelta": lambda spans: pd.Series(list(spans.astype("m8[us]").tolist()), dtype=object),
    "list": lambda spans: spans.astype("m8[us]").tolist(),
    "Timedelta": lambda spans: pd.Series(spans).astype(object),
    "scalars": lambda spans: np.array([None if np.isnat(span) else span for span in spans], object),
    "pandas": pd.Series,
}


@pytest.mark.filterwarnings("ignore::banp.DataWarning")
@pytest.mark.parametrize("form", DURATIONS)
def test_durations(growth, form):
    spans = ((growth.day.to_numpy() - 2) * 450).astype("m8[m]").astype("m8[ns]")
    spans[gaps(growth)] = "NaT"
    model = fitted(with_day(growth, DURATIONS[form](spans)))
    assert model.to_bytes() == fitted(with_day(growth, spans)).to_bytes()
    assert model.predict([datetime.timedelta(hours=36)]).mean == model.predict(np.timedelta64(36, "h")).mean


@pytest.mark.parametrize("frequency", ["M", "Q", "W", "D", "min"])
@pytest.mark.parametrize("boxed", [False, True])
def test_a_period_is_its_first_instant(growth, frequency, boxed):
    periods = pd.period_range("2015-01-01", periods=12, freq=frequency)[growth.day]
    model = fitted(with_day(growth, list(periods) if boxed else periods))
    assert model.to_bytes() == fitted(with_day(growth, periods.to_timestamp())).to_bytes()


def test_outputs_are_read_as_a_file_is(model):
    x = {"day": [1, 2, 3], "diet": "lean"}
    expected = model.posterior(x, [11.5, np.nan, 13]).to_bytes()
    for y in (
        ["11.5", "NA", " 13"],
        {"WEIGHT": [11.5, None, 13]},
        pd.Series([11.5, None, 13], dtype="Float64"),
    ):
        assert model.posterior(x, y).to_bytes() == expected
    ones = model.posterior(x, [1, 0, 1]).to_bytes()
    for y in ([True, False, True], pd.DataFrame({"weight": [True, False, True]})):
        assert model.posterior(x, y).to_bytes() == ones
    with pytest.raises(ValueError, match="row 1, column 'weight': 'heavy'"):
        model.posterior(x, ["11.5", "heavy", "13"])
