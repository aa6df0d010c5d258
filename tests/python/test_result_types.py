"""Results join the data that they came from, and say what was left out of them."""

import datetime
import uuid
import warnings

import banp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("error")

QUICK = {"loss": "vi", "steps": 5}

IDS = {
    "int16": lambda n: n.astype("int16"),
    "beyond doubles": lambda n: n + 2**62,
    "float": lambda n: n + 0.5,
    "nullable": lambda n: n.astype("Int64"),
    "categorical": lambda n: (10 * n).astype("category"),
    "padded text": lambda n: n.map("{:03}".format),
    "timestamp": lambda n: pd.Timestamp("2024-01-01") + pd.to_timedelta(n, unit="h"),
    "zoned": lambda n: pd.Timestamp("2024-01-01", tz="Asia/Tokyo") + pd.to_timedelta(n, unit="D"),
    "period": lambda n: pd.period_range("2015Q1", periods=4, freq="Q")[n],
    "uuid": lambda n: n.map(lambda number: uuid.UUID(int=number)),
}


@pytest.mark.parametrize("kind", IDS)
def test_ids_keep_their_type(model, fresh, kind):
    fresh["cell"] = IDS[kind](pd.Series(np.repeat([2, 0, 3, 1], 12)))
    context, ids = fresh[::2], fresh[["cell"]].drop_duplicates()
    results = [
        model.grid("day=1:2:1", context),
        model.sample(fresh, context, draws=2),
        model.sample({"day": [1, 2]}, context, draws=2),
        model.curve(fresh, context, above=20, draws=5),
        model.suggest(context),
        {"cell": list(model.novelty(context))},
    ]
    for result in map(pd.DataFrame, results):
        assert list(result.cell.drop_duplicates()) == list(ids.cell)
        assert len(result.merge(ids, on="cell")) == len(result)
    assert results[0]["cell"].dtype.kind in (np.asarray(ids.cell).dtype.kind, "U", "i")


TIMES = {
    "days": lambda day: np.datetime64("2024-02-20") + day,
    "nanoseconds": lambda day: np.datetime64("2024-02-20T00:00:00.000000001") + day.astype("m8[D]"),
    "dates": lambda day: np.array([datetime.date(2024, 2, 1 + n) for n in day]),
    "hours": lambda day: day.astype("m8[h]"),
}


@pytest.mark.parametrize("kind", TIMES)
def test_dates_and_durations_keep_their_type(growth, kind):
    table = dict(growth) | {"day": TIMES[kind](growth.day.to_numpy())}
    model = banp.train(table, task="cell", x="day", y="weight", **QUICK)
    days = model.sample(table, draws=1)["day"]
    assert days.dtype == table["day"].dtype
    assert_array_equal(days, table["day"])
    computed = "m8[us]" if kind == "hours" else "M8[us]"
    assert model.grid("day")["day"].dtype == model.curve(table, draws=2)["weight_peak_q0.5"].dtype == computed


@pytest.mark.parametrize("levels", [[10, 30], [0.5, 2.0], [False, True], ["1", "02"]])
def test_categories_keep_their_type(growth, levels):
    growth["diet"] = np.take(levels, growth.diet == "rich")
    model = banp.train(growth, task="cell", x=["day", "diet"], y="weight", categorical="diet", **QUICK)
    for result in (model.suggest(growth[::3]), model.sample({"day": [1]}, growth, draws=1)):
        assert result["diet"].dtype.kind == np.array(levels).dtype.kind
        assert result["diet"].tolist() == levels * 20


MODES = {
    "predict": lambda model, rows: model.predict(rows, rows),
    "sample": lambda model, rows: model.sample(rows, rows),
    "curve": lambda model, rows: model.curve(model.grid("day"), rows, draws=2),
    "suggest": lambda model, rows: model.suggest(rows),
    "explain": lambda model, rows: model.explain(rows),
    "novelty": lambda model, rows: model.novelty(rows),
    "evaluate": lambda model, rows: model.evaluate(rows),
    "stream": lambda model, rows: model.stream().step(rows),
}


@pytest.mark.parametrize("mode", MODES)
def test_a_missing_task_column_is_reported(model, fresh, mode):
    warnings.filterwarnings("ignore", ".*set aside")  # four cells make a poor task
    with pytest.warns(banp.DataWarning, match="no column 'cell'.*: battery"):
        MODES[mode](model, fresh.rename(columns={"cell": "battery"}))
    with pytest.warns(banp.DataWarning, match="no column 'cell'.*index with no name"):
        MODES[mode](model, fresh.set_index("cell").rename_axis(None))
    MODES[mode](model, fresh[:12].drop(columns="cell"))


@pytest.mark.parametrize("mode", MODES)
def test_rows_with_a_blank_input_are_counted(model, fresh, mode):
    with pytest.warns(banp.DataWarning) as caught:
        MODES[mode](
            model, fresh.assign(day=fresh.day.replace(3, np.nan), diet=fresh.diet.mask(fresh.day == 3))
        )
    assert all("4 rows" in str(warning.message) and warning.filename == __file__ for warning in caught)


def test_messages_name_keywords(model, numeric_model, fresh):
    with pytest.raises(ValueError, match="give below= or above=, not both"):
        model.curve(fresh, below=1, above=2)
    with pytest.raises(ValueError, match="along= names '--x'"):
        model.curve(fresh, along="--x")
    with pytest.raises(ValueError, match="target= needs goal='minimize' or goal='maximize'"):
        model.suggest(fresh, target="weight")
    with pytest.raises(ValueError, match="forget"):
        model.stream(forget=2)


def test_one_limit_serves_every_output(numeric_model):
    points = numeric_model.grid(["x1=0.1:0.9", "x2=0.5"])
    assert {"y1_never", "y2_never"} <= set(numeric_model.curve(points, below=0, draws=2))
    assert "y1_never" not in numeric_model.curve(points, below={"y2": 0}, draws=2, quantiles=np.array([0.5]))


def test_a_stream_goes_on_after_a_bad_step(model, fresh):
    stream, steady = model.stream(quantiles=()), model.stream(quantiles=())
    with pytest.raises(ValueError, match="not a finite number"):
        stream.step(fresh.assign(day="raw"))
    np.testing.assert_equal(stream.step(fresh), steady.step(fresh))
    asked = stream.step({"cell": "s1c0", "day": 3})
    assert list(asked) == ["weight_mean", "weight_std", "weight_log_density"]
    assert abs(asked["weight_mean"] - fresh.weight[3]) < 3 * asked["weight_std"]
