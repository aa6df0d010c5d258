"""Python and the command read each other's files and give the same numbers."""

import json

import banp
import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("error")


def assert_same(ours, theirs):
    """The command rounds what it writes."""
    ours = pd.DataFrame(ours).replace(np.inf, np.nan).astype({name: int for name in ours if name == "far"})
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs, check_dtype=False, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("settings", [{"members": 1}, {"loss": "mc", "encoder": "8,8", "forecast": "day"}])
def test_training_gives_the_same_file(command, growth, roles, settings):
    growth["start"] = pd.Timestamp("2024-02-20") + pd.to_timedelta(growth.day, unit="D")
    growth["wet"] = growth.day % 3 == 0
    growth.loc[::7, "weight"] = np.nan
    roles["x"] += ["start", "wet"]
    options = [word for name, value in settings.items() for word in (f"--{name}", value)]
    columns = ["--task", "cell", "--x", "day,diet,start,wet", "--y", "weight", "--positive", "weight"]
    command("train", growth, *columns, "--steps", 5, "--seed", 3, *options, "-o", "m")
    with pytest.warns(banp.DataWarning, match="left out 69 rows with no output"):
        model = banp.train(growth, **roles, positive="weight", steps=5, seed=3, **settings)
    assert model.to_bytes() == (command.folder / "m").read_bytes()
    assert banp.load(command.folder / "m").info == json.loads(command("info", model, "--json"))


def test_preset_gives_the_same_file(command):
    command("train", "--preset", "rbf-ba-pb", "--steps", 3, "-o", "m")
    assert banp.train(steps=3, preset="rbf-ba-pb").to_bytes() == (command.folder / "m").read_bytes()


def test_predict(command, any_model, context, fresh):
    query = fresh.sample(frac=1, random_state=0).drop(columns="diet").reset_index(drop=True)
    prediction = any_model.predict(query, context)
    ours = query.assign(
        **prediction.columns([0.1, 0.5]),
        weight_p_below=prediction.probability_below(20)[:, 0],
        weight_std_without_noise=prediction.std_without_noise[:, 0],
        weight_surprise=prediction.surprise()[:, 0],
        novelty=query.cell.map(any_model.novelty(context)),
        far=prediction.far,
    )
    options = ["--quantiles", "0.1,0.5", "--below", 20, "--without-noise", "--alarms"]
    assert_same(ours, command.table("predict", any_model, "--context", context, "--query", query, *options))


def test_grid(command, model, context):
    grid = model.grid("day=0:11:0.5", context)
    theirs = command.table("predict", model, "--context", context, "--grid", "day=0:11:0.5")
    assert_same(grid | model.predict(grid, context).columns(), theirs.drop(columns="diet"))


def test_stream(command, any_model, fresh):
    rows = fresh.sort_values("day", ignore_index=True)
    rows.loc[5, "weight"] = np.nan
    stream = any_model.stream(forget=0.9, alarms=True)
    parts = [stream.step(rows.iloc[0].to_dict()), stream.step(rows.iloc[1]), stream.step(rows[2:])]
    ours = rows.join(pd.concat(map(pd.DataFrame, parts), ignore_index=True))
    assert_same(
        ours, command.table("predict", any_model, "--stream", "--query", rows, "--forget", 0.9, "--alarms")
    )


def test_sample(command, any_model, context):
    ours = any_model.sample(any_model.grid("day"), context, draws=3, noise=True, seed=5)
    options = ["--grid", "day", "--draws", 3, "--noise", "--seed", 5]
    assert_same(ours, command.table("sample", any_model, "--context", context, *options))


def test_curve(command, any_model, context):
    ours = any_model.curve(any_model.grid("day"), context, above=25, draws=100)
    assert_same(
        ours,
        command.table(
            "curve", any_model, "--context", context, "--grid", "day", "--above", 25, "--draws", 100
        ),
    )


def test_suggest(command, any_model, context, fresh):
    assert_same(
        any_model.suggest(context, count=2),
        command.table("suggest", any_model, "--context", context, "--count", 2),
    )
    candidates = fresh[["cell", "day"]]
    ours = any_model.suggest(context, candidates, goal="maximize")
    assert list(candidates.day.iloc[ours["candidate"]]) == list(ours["day"])
    assert_same(
        ours,
        command.table("suggest", any_model, "--context", context, "--candidates", candidates, "--maximize"),
    )


def test_explain(command, any_model, context):
    shuffled = context.sample(frac=1, random_state=0)
    theirs = command.table("explain", any_model, "--context", shuffled).iloc[:, context.shape[1] :]
    assert_same(
        any_model.explain(shuffled), theirs.set_axis(["weight", "information", *theirs.columns[2:]], axis=1)
    )


def test_evaluate(command, model, context, fresh):
    def theirs(*words):
        return json.loads(command("evaluate", model, *words, "--json"))

    assert model.evaluate(fresh, sizes=[1, 4], by_task=True) == theirs(fresh, "--sizes", "1,4", "--by-task")
    assert model.evaluate(fresh, forecast="day", group="diet") == theirs(
        fresh, "--forecast", "day", "--group", "diet"
    )
    assert model.evaluate(fresh, context=context) == theirs("--context", context, "--query", fresh)
    assert model.evaluate(fresh, folds=2) == theirs(fresh, "--folds", 2)


def test_families(command):
    assert list(banp.families()) == [line.split()[0] for line in command("generate", "--list").splitlines()]
    assert_same(
        banp.generate("furuta", 2, 5, seed=1),
        command.table("generate", "furuta", "--tasks", 2, "--points", 5, "--seed", 1),
    )
    model = banp.train(family="sine", loss="pb", steps=5)
    assert model.evaluate(family="sine", tasks=8) == json.loads(
        command("evaluate", model, "--family", "sine", "--tasks", 8, "--json")
    )


def test_export(command, model, tmp_path):
    command("export", model, "-o", "theirs", "--name", "growth")
    footprint = model.export(tmp_path / "ours", name="growth")
    ours, theirs = (
        {file.name: file.read_bytes() for file in (tmp_path / side).rglob("*.[ch]")}
        for side in ("ours", "theirs")
    )
    assert ours == theirs
    assert footprint.constants >= 4 * model.info["parameters"]


def test_reproduce(tmp_path):
    told = []
    options = {"results": tmp_path / "runs.csv", "seeds": 1, "steps": 3, "tasks": 4, "recipe": "paper"}
    table = banp.reproduce("rbf-ba-pb", **options, progress=told.append)
    assert (list(table["cell"]), list(table["runs"])) == (["rbf-ba-pb"], [1])
    assert told[-1].text == "rbf-ba-pb, seed 0: scoring"
    assert np.isclose(table["score"], pd.read_csv(tmp_path / "runs.csv").select_dtypes("number")).any()
