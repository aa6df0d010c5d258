"""banp evaluate, checked against banp predict and plain arithmetic."""

import io
import json

import numpy as np
import pandas as pd
import pytest

BA = ("--aggregator", "ba")


def report(banp, *words):
    return json.loads(banp("evaluate", *words, "--json").stdout)


def save(banp, name, frame):
    return banp.write(name, frame.to_csv(index=False))


def predicted(banp, model, context, query):
    files = ("--context", save(banp, "context.csv", context), "--query", save(banp, "query.csv", query))
    return pd.read_csv(io.StringIO(banp("predict", model, *files, "--quantiles", "0.05,0.95").stdout))


@pytest.fixture
def growth(growth_csv):
    return pd.read_csv(growth_csv)


@pytest.mark.parametrize("options", [BA, ("--loss", "vi"), ()])
def test_fixed_episodes_agree_with_predict(banp, growth_model, growth, options):
    model = growth_model(*options)
    shown = growth.day < growth.cell.str[1:].astype(int) % 3
    rows = predicted(banp, model, growth[shown], growth[~shown])
    result = report(banp, model, "--context", "context.csv", "--query", "query.csv", "--by-task")
    rows["squared"] = (rows.weight - rows.weight_mean) ** 2
    rows["covered"] = rows.weight.between(rows["weight_q0.05"], rows["weight_q0.95"])
    tasks = rows.groupby("cell")[["weight_log_density", "squared", "covered"]].mean()
    assert result["log_likelihood"] == pytest.approx(tasks.weight_log_density.mean(), abs=1e-4)
    assert result["standard_error"]["log_likelihood"] == pytest.approx(
        tasks.weight_log_density.sem(), rel=1e-3
    )
    assert result["rmse"] == pytest.approx(tasks.squared.mean() ** 0.5, rel=1e-4)
    assert result["coverage_90"] == pytest.approx(tasks.covered.mean())
    assert [(row["context_size"], row["tasks"]) for row in result["by_context_size"]] == [
        (0, 14),
        (1, 13),
        (2, 13),
    ]
    by_task = {row["task"]: row["rmse"] for row in result["by_task"]}
    assert by_task == pytest.approx((tasks.squared**0.5).to_dict(), rel=1e-3)


def test_a_forecast_starts_from_the_first_rows(banp, growth_model, growth):
    model = growth_model(*BA)
    save(banp, "shuffled.csv", growth.sample(frac=1, random_state=0))
    result = report(banp, model, "shuffled.csv", "--forecast", "day", "--sizes", 3)
    rows = predicted(banp, model, growth[growth.day < 3], growth[growth.day >= 3])
    rows["prior"] = predicted(banp, model, growth[:0], growth[growth.day >= 3]).weight_mean
    rows["last"] = rows.cell.map(growth[growth.day == 2].set_index("cell").weight)
    assert [row["horizon"] for row in result["by_horizon"]] == [1, 2, 5, 11]
    rows = rows[rows.day.between(5, 7)]
    for key, column in {"rmse": "weight_mean", "last_value_rmse": "last", "no_context_rmse": "prior"}.items():
        expected = ((rows.weight - rows[column]) ** 2).mean() ** 0.5
        assert result["by_horizon"][2][key] == pytest.approx(expected, rel=1e-4)
    assert "last value" in banp("evaluate", model, "shuffled.csv", "--forecast", "day").stdout


def test_a_long_task_is_scored_on_a_sample_unless_asked(banp, growth_model, growth):
    long = growth[growth.cell == "c1"].sample(3000, replace=True, random_state=0)
    long["weight"] += np.random.default_rng(0).normal(0, 0.2, len(long))
    save(banp, "long.csv", long)
    quick, thorough = (report(banp, growth_model(), "long.csv", *words) for words in ([], ["--by-task"]))
    assert quick["log_likelihood"] != thorough["log_likelihood"]
    assert quick["log_likelihood"] == pytest.approx(thorough["log_likelihood"], abs=0.05)


def test_a_forecasting_model_is_scored_on_forecasts(banp, growth_model, growth_csv):
    model = growth_model(*BA, "--forecast", "day")
    assert report(banp, model, growth_csv)["forecast"] == "day"
    assert "by_horizon" not in report(banp, model, growth_csv, "--no-forecast")


def test_copies_of_a_task_in_one_group_do_not_shrink_the_error(banp, growth_model, growth):
    growth["litter"] = growth.cell
    save(banp, "once.csv", growth)
    save(banp, "twice.csv", pd.concat([growth, growth.assign(cell=growth.cell + "b")]))
    once, loose, grouped = (
        report(banp, growth_model(*BA), *words, "--forecast", "day")
        for words in (["once.csv"], ["twice.csv"], ["twice.csv", "--group", "litter"])
    )
    assert (grouped["tasks"], grouped["groups"]) == (80, 40)
    assert grouped["standard_error"] == pytest.approx(once["standard_error"])
    assert loose["standard_error"]["crps"] < 0.75 * once["standard_error"]["crps"]


def test_tasks_seen_in_training_are_counted(banp, growth_model, growth):
    renamed = growth[growth.cell == "c1"].assign(cell="other")[::-1]
    longer = pd.concat(
        [growth[growth.cell == "c2"], pd.DataFrame([["c2", "lean", 12, 25.0]], columns=growth.columns)]
    )
    fresh = growth[growth.cell == "c3"].assign(weight=lambda rows: rows.weight + 0.5)
    save(banp, "mixed.csv", pd.concat([renamed, longer, fresh]))
    run = banp("evaluate", growth_model(*BA), "mixed.csv", "--json")
    assert json.loads(run.stdout)["tasks_seen_in_training"] == 2
    assert "trained on 2 of these 3 tasks" in run.stderr
    assert banp("evaluate", growth_model(*BA), save(banp, "fresh.csv", fresh)).stderr == ""


def test_cross_validation_keeps_a_group_out_of_its_own_training(banp, growth_model, growth):
    growth["litter"] = growth.cell
    save(banp, "twins.csv", pd.concat([growth, growth.assign(cell=growth.cell + "b")]))
    words = (growth_model(*BA), "twins.csv", "--folds", 2, "--repeats", 1)
    grouped = report(banp, *words, "--group", "litter")
    assert (grouped["folds"], grouped["tasks"], grouped["tasks_seen_in_training"]) == (2, 80, 0)
    assert grouped["rmse"] < 0.5 * growth.weight.std()
    assert report(banp, *words)["tasks_seen_in_training"] > 0


def test_blank_outputs_and_lone_rows_are_scored(banp):
    frame = pd.read_csv(io.StringIO(banp("generate", "furuta", "--tasks", 6, "--points", 8).stdout))[:-7]
    frame.loc[::2, "y2"] = np.nan
    save(banp, "swings.csv", frame)
    banp(
        "train", "swings.csv", "--task", "task", "--x", "x1,x2", "--y", "y1,y2", *BA, "--steps", 5, "-o", "m"
    )
    result = report(banp, "m", "swings.csv")
    assert [row["output"] for row in result["by_output"]] == ["y1", "y2"]
    assert [row["tasks"] for row in result["by_context_size"]] == [6, 5, 5, 5, 5]
    assert np.isfinite([result[key] for key in result["standard_error"]]).all()


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ([], 2, "say what to score"),
        (["DATA", "--family", "rbf"], 2, "say what to score"),
        (["--family", "rbf"], 1, "the model has 2 inputs"),
        (["DATA", "--forecast", "diet"], 2, "categories have no order"),
        (["DATA", "--sizes", "1.5"], 2, "whole numbers"),
        (["DATA", "--sizes", "12"], 1, "nothing to score"),
        (["DATA", "--folds", "3", "--group", "diet"], 1, "3 folds need as many groups"),
        (["DATA", "--group", "litter"], None, "litter"),
    ],
)
def test_refusals(banp, growth_model, growth_csv, words, code, message):
    words = [growth_csv if word == "DATA" else word for word in words]
    assert message in banp.error("evaluate", growth_model(*BA), *words, "-o", "scores.txt", code=code)
    assert not (banp.folder / "scores.txt").exists()
