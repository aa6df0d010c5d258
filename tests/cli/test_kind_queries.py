"""Scores, queries and pictures for yes/no outputs, counts and limits, against the true curves."""

import json
from xml.etree import ElementTree

import assay
import numpy as np
import pytest
from assay import OUTPUTS, as_csv, plates

PEAK = 6.5


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


@pytest.fixture
def ask(banp, assay_model):
    """Runs a query about a plate with 30 readings, whose peak is past the usual one."""
    banp.write("known.csv", as_csv(plates(1, 1, 30, PEAK)))
    return lambda command, *words: banp.rows(command, assay_model, "--context", "known.csv", *words)


def scores(banp, *words):
    return json.loads(banp("evaluate", *words, "--json").stdout)


def test_scores_are_those_of_the_predictions(banp, assay_model):
    rows = plates(2, 30, 12)
    banp.write("known.csv", as_csv(row for i, row in enumerate(rows) if i % 12 < 4))
    banp.write("asked.csv", as_csv(row for i, row in enumerate(rows) if i % 12 >= 4))
    files = (assay_model, "--context", "known.csv", "--query", "asked.csv")
    found, answers = scores(banp, *files), banp.rows("predict", *files)
    cured, hits, events, level = found["by_output"]

    chance, outcome = column(answers, "cured_mean"), np.array([row["cured"] == "yes" for row in answers])
    assert cured["brier"] == found["brier"] == pytest.approx(np.mean((chance - outcome) ** 2), rel=1e-4)
    assert cured["log_loss"] == pytest.approx(-np.log(np.where(outcome, chance, 1 - chance)).mean(), rel=1e-4)
    assert sum(bin["share"] for bin in found["reliability"]) == pytest.approx(1)
    for bin in found["reliability"]:
        inside = (bin["low"] <= chance) & (chance < bin["high"])
        expected = [inside.mean(), chance[inside].mean(), outcome[inside].mean()]
        assert [bin["share"], bin["predicted"], bin["observed"]] == pytest.approx(expected, abs=1e-5)

    for counts in (hits, events):
        name = counts["output"]
        assert counts["rmse"] ** 2 == pytest.approx(
            np.mean((column(answers, name) - column(answers, f"{name}_mean")) ** 2), rel=1e-4
        )
        assert 0.3 * counts["rmse"] < counts["crps"] < 0.8 * counts["rmse"]
        assert "brier" not in counts

    values = np.array([np.nan if row["level"][0] in "<>" else float(row["level"]) for row in answers])
    squares = np.ma.masked_invalid((values - column(answers, "level_mean")) ** 2).reshape(30, 8)
    assert level["rmse"] ** 2 == pytest.approx(squares.mean(axis=1).mean(), rel=1e-4)
    assert level["log_likelihood"] == pytest.approx(column(answers, "level_log_density").mean(), rel=1e-4)
    assert found["censored_share"] == pytest.approx(np.isnan(values).mean() / 4)


def test_steps_of_the_cdf_are_calibrated_and_seeded(banp, assay_model):
    files = (assay_model, banp.write("new.csv", as_csv(plates(3, 150, 12))), "--sizes", 6, "--repeats", 2)
    found = scores(banp, *files, "--threads", 1)
    assert [row["coverage_90"] for row in found["by_output"]] == pytest.approx([0.9] * 4, abs=0.035)
    assert all(abs(row["coverage"] - row["level"]) < 0.04 for row in found["calibration"])
    assert scores(banp, *files, "--threads", 2) == found


def test_the_last_value_goes_by_the_trials_and_no_limit_is_an_error(banp, assay_model):
    banp.write("known.csv", as_csv([["a", 4, 10, 1, 0.1, "yes", 5, 3, ">2.8"]]))
    later = [["a", 5, 30, 2, 0.1, "no", 18, 10, 2.3], ["a", 5, 30, 2, 0.1, "", "", "", "<0.5"]]
    banp.write("asked.csv", as_csv(later))
    found = scores(banp, assay_model, "--context", "known.csv", "--query", "asked.csv", "--forecast", "dose")
    assert [row["last_value_rmse"] for row in found["by_horizon"]] == pytest.approx([1, 3, 4, 0.5])


def test_folds_keep_the_kinds_and_the_report_fits_them(banp, assay_model):
    banp.write("plates.csv", as_csv(plates(4, 30, 8)))
    report = banp("evaluate", assay_model, "plates.csv", "--folds", 2, "--sizes", 4).stdout
    assert all(words in report for words in ("RMSE", "Brier", "reliability of cured", "targets are limits"))
    assert "nan" not in report
    banp("train", "plates.csv", "--task", "plate", "--x", "dose", "--y", "cured", "--steps", 30, "-o", "m")
    report = banp("evaluate", "m", "plates.csv").stdout
    assert "log-loss" in report
    assert "RMSE" not in report


def test_folds_choose_for_themselves_but_admit_every_reading(banp):
    """One table's only 2, or its only fraction, is held out of some fold."""
    rng = np.random.default_rng(0)
    rows = [[task, x, int(rng.random() < 0.3)] for task in range(20) for x in range(6)]
    for odd in (1, 2, 0.5):
        banp.write("rare.csv", as_csv([*rows, [0, 6, odd]], ["task", "x", "y"]))
        banp("train", "rare.csv", "--task", "task", "--x", "x", "--y", "y", "--steps", 20, "-o", "m")
        assert ("reliability" in scores(banp, "m", "rare.csv", "--folds", 2)) == (odd == 1)


def test_folds_keep_a_kind_that_was_given(banp):
    """Readings that are nearly always 3 are far steadier than any count."""
    rows = [[task, x, 3 + (task == x == 0)] for task in range(20) for x in range(6)]
    roles = (
        banp.write("threes.csv", as_csv(rows, ["task", "x", "y"])),
        "--task",
        "task",
        "--x",
        "x",
        "--y",
        "y",
    )
    found = {}
    for kind in ("--count", "--continuous"):
        banp("train", *roles, kind, "y", "--steps", 60, "-o", "m")
        found[kind] = scores(banp, "m", "threes.csv", "--folds", 2)["crps"]
    assert found["--count"] > 0.3 > 0.1 > found["--continuous"]


def test_folds_do_not_inherit_a_transform(banp):
    """Two models with the same settings, of which only one chose a logarithm, cross-validate alike."""
    rng, roles = np.random.default_rng(0), ("--task", "task", "--x", "x", "--y", "y", "--steps", 40)
    levels = rng.normal(size=(30, 1)) + rng.normal(0, 0.1, (30, 6))
    for name, values in (("even", levels + 50), ("skewed", np.exp(3 * levels))):
        rows = [[task, x, value] for (task, x), value in np.ndenumerate(values)]
        banp("train", banp.write(f"{name}.csv", as_csv(rows, ["task", "x", "y"])), *roles, "-o", name)
    assert scores(banp, "even", "even.csv", "--folds", 2) == scores(banp, "skewed", "even.csv", "--folds", 2)


def test_a_grid_without_companions_gives_chances_and_rates(ask):
    rows = ask("predict", "--grid", "dose=3:9:1.5", "--without-noise")
    assert [rows[0][name] for name in ("wells", "hours", "error")] == ["1", "1", ""]
    for name, truth in zip(OUTPUTS, assay.curves(column(rows, "dose"), PEAK), strict=True):
        std = column(rows, f"{name}_std_without_noise")
        assert np.all(abs(column(rows, f"{name}_mean") - truth) < 3 * std), name
        assert std.mean() < 0.15 * truth.max(), name
    more = ask("predict", "--grid", "dose=3:9:1.5,wells=20,hours=3")
    assert column(more, "hits_mean") == pytest.approx(20 * column(rows, "hits_mean"), rel=1e-5)
    assert column(more, "events_mean") == pytest.approx(3 * column(rows, "events_mean"), rel=1e-5)


def test_a_companion_that_is_also_an_input_is_given_once(banp):
    banp.write("plates.csv", as_csv(plates(5, 20, 8)))
    roles = ("--task", "plate", "--x", "dose,wells", "--y", "hits", "--out-of", "hits=wells")
    banp("train", "plates.csv", *roles, "--steps", 30, "-o", "m")
    lines = banp("predict", "m", "--grid", "dose=5,wells=10:13", "--quantiles", "0.999999").stdout.split()
    assert lines[0] == "dose,wells,hits_mean,hits_std,hits_q0.999999"
    assert [line.split(",")[-1] for line in lines[1:]] == ["10", "11", "12", "13"]
    assert banp.rows("suggest", "m", "--maximize")[0]["wells"].isdigit()
    assert len(banp.rows("predict", "m", "--stream", "--query", "plates.csv")) == 160
    assert "hits" in banp("plot", "m", "--along", "wells").stdout


def test_draws_have_the_predicted_moments(ask):
    grid = ("--grid", "dose=4.5,wells=12,hours=2,error=0.3")
    (expected,) = ask("predict", *grid, "--without-noise")
    for noise, std in ((["--noise"], "std"), ([], "std_without_noise")):
        draws = ask("sample", *grid, "--draws", 4000, *noise)
        for name in OUTPUTS:
            values, spread = column(draws, f"{name}_sample"), float(expected[f"{name}_{std}"])
            assert values.mean() == pytest.approx(float(expected[f"{name}_mean"]), abs=0.08 * spread), name
            assert values.std() == pytest.approx(spread, rel=0.15), name
            assert np.all(values == values.round()) == (bool(noise) and name != "level")


def test_curves_peak_and_cross_where_the_truth_does(ask):
    limits = ("--above", "cured=0.5,hits=0.5,level=1.5")
    (found,) = ask("curve", "--grid", "dose=0:10:0.1", *limits, "--quantiles", "0.005,0.995")
    truths = {f"{name}_peak": PEAK for name in OUTPUTS}
    truths |= {f"{name}_crossing": PEAK - np.sqrt(8 * np.log(2)) for name in ("cured", "hits", "level")}
    for feature, truth in truths.items():
        assert truth - 3 < float(found[f"{feature}_q0.005"]) < truth, feature
        assert truth < float(found[f"{feature}_q0.995"]) < truth + 3, feature


@pytest.mark.parametrize("name", OUTPUTS)
def test_suggestions_go_to_the_peak_or_away_from_it(ask, name):
    batch = ask("suggest", "--maximize", "--target", name, "--count", 3)
    assert column(batch, "dose")[0] == pytest.approx(PEAK, abs=1.2)
    assert 0 < column(batch, "expected_improvement")[0] < (1 if name in ("cured", "hits") else 2)
    assert len({row["dose"] for row in batch}) == 3
    assert len({(row["wells"], row["hours"], row["error"]) for row in batch}) == 1
    assert abs(column(ask("suggest", "--minimize", "--target", name), "dose")[0] - PEAK) > 3


def test_a_whole_number_is_worth_measuring_again(ask):
    assert len(ask("suggest", "--candidates", "known.csv", "--maximize", "--target", "cured")) == 1
    assert not ask("suggest", "--candidates", "known.csv", "--maximize", "--target", "level")


def test_learning_prefers_more_trials_and_doses_that_tell(banp, assay_model):
    def best(*candidates):
        banp.write("points.csv", as_csv(candidates, ["dose", "wells", "hours"]))
        return banp.rows("suggest", assay_model, "--candidates", "points.csv")[0]

    assert best([3, 2, 1], [3, 30, 1])["wells"] == "30"
    assert best([3, 10, 4], [3, 10, 0.5])["hours"] == "4"
    assert best([0, 10, 1], [3, 10, 1])["dose"] == "3"


def test_a_stream_ends_at_the_batch_answer_and_keeps_the_cells(banp, ask, assay_model):
    known = (banp.folder / "known.csv").read_text()
    last = ["p1-0", 5, 10, 1, "", "", "", "", ""]
    rows = banp.rows("predict", assay_model, "--stream", "--alarms", input=known + as_csv([], last))
    assert as_csv([row[name] for name in assay.HEADER] for row in rows[:-1]) == known
    (batch,) = ask("predict", "--grid", "dose=5,wells=10,hours=1")
    for name in OUTPUTS:
        gap = float(rows[-1][f"{name}_mean"]) - float(batch[f"{name}_mean"])
        assert abs(gap) < 0.02 * float(batch[f"{name}_std"])
        assert column(rows[:-1], f"{name}_surprise").max() < 4
    assert float(rows[-1]["novelty"]) < 0.99


def test_alarms_go_off_for_each_kind(banp, ask):
    banp.write("odd.csv", as_csv([["p1-0", 0.5, 30, 1, 0.05, "yes", 29, 15, ">2.8"]]))
    (row,) = ask("predict", "--query", "odd.csv", "--alarms")
    assert float(row["cured_surprise"]) == pytest.approx(np.log10(0.5 / float(row["cured_mean"])), abs=1e-3)
    assert all(float(row[f"{name}_surprise"]) > 2 for name in OUTPUTS[1:])


def test_more_trials_explain_more(banp, assay_model):
    rows = [["a", 3.5, wells, 1, "", "", wells // 2, "", ""] for wells in (2, 40)]
    banp.write("known.csv", as_csv([*rows, ["a", 9, 1, 1, "", "no", "", "", "<0.5"]]))
    found = banp.rows("explain", assay_model, "--context", "known.csv")
    assert 0 < 3 * column(found, "weight")[0] < column(found, "weight")[1]
    assert np.all(column(found, "information") > 0)
    assert (found[2]["cured"], found[2]["level"]) == ("no", "<0.5")


def test_pictures(banp, ask, assay_model):
    def drawn(*words):
        svg = ElementTree.fromstring(banp("plot", assay_model, *words).stdout)
        return svg.findall("{*}g"), {text.text for text in svg.findall(".//{*}text")}

    panels, texts = drawn("--context", "known.csv")
    assert {"chance of cured = yes", "below a limit", "above a limit"} <= texts
    known = (banp.folder / "known.csv").read_text()
    limits = known.count("<") + known.count(">")
    assert [len(panel.findall("{*}circle")) for panel in panels] == [30, 30, 30, 30 - limits]
    assert sum(path.get("d").endswith("z") for path in panels[3].findall("{*}path")) == limits
    panels, texts = drawn("--kind", "reliability", "--data", "known.csv")
    bins = scores(banp, assay_model, "known.csv")["reliability"]
    assert [len(panel.findall("{*}circle")) for panel in panels] == [len(bins)]
    assert "Brier score" in drawn("--kind", "scores", "--score", "brier", "--data", "known.csv")[1]
    refused = banp.error("plot", assay_model, "--kind", "reliability", "--y", "hits", code=2)
    assert "no yes/no output 'hits'" in refused


@pytest.mark.parametrize("words", [("predict",), ("predict", "--stream"), ("evaluate",)])
def test_the_papers_models_refuse_a_limit_to_score(banp, growth_model, words):
    asked = banp.write("asked.csv", "cell,diet,day,weight\na,lean,1,<12\n")
    assert "limit" in banp.error(*words, growth_model("--aggregator", "ba"), "--query", asked)
