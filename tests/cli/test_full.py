"""What the default model promises: robustness, honest extrapolation, and structure found in the data."""

import datetime
import json
import math
import random
import statistics

import pytest

QUICK = ("--steps", 400, "--members", 2, "--quiet")


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def train(banp, header, rows, *options, model="m"):
    """The first column is the task, those that start with y are outputs, and the rest are inputs."""
    task, *names = header.split(",")
    roles = [",".join(n for n in names if n.startswith("y") == output) for output in (False, True)]
    banp.write("t.csv", table(header, rows))
    banp("train", "t.csv", "--task", task, "--x", roles[0], "--y", roles[1], "-o", model, *QUICK, *options)
    return model


def predict(banp, model, header, context, queries, output="y"):
    """(mean, std) for each query, which holds the first columns of the header."""
    banp.write("c.csv", table(header, context))
    banp.write("q.csv", table(",".join(header.split(",")[: len(queries[0])]), queries))
    rows = banp.rows("predict", model, "--context", "c.csv", "--query", "q.csv")
    return [(float(row[f"{output}_mean"]), float(row[f"{output}_std"])) for row in rows]


def growth(day):
    return 11 + 16 * (1 - math.exp(-day / 6))


@pytest.fixture
def weigh(banp, growth_model):
    """The predictions on some days, for a lean cell with these (day, weight) readings."""

    def run(readings, days=(3, 9)):
        context = [("lean", *reading) for reading in readings]
        return predict(
            banp, growth_model(), "diet,day,weight", context, [("lean", d) for d in days], "weight"
        )

    return run


def test_full_is_the_default_and_a_loss_implies_ba(banp, growth_model):
    def aggregator(*options):
        return json.loads(banp("info", growth_model(*options), "--json").stdout)["settings"]["aggregator"]

    assert (aggregator(), aggregator("--loss", "pb")) == ("full", "ba")


@pytest.mark.parametrize("spike", [-40, 100, 1e9])
def test_a_lone_spike_changes_nothing(weigh, spike):
    readings = [(day, growth(day)) for day in (0, 4, 8)]
    for spiked, clean in zip(weigh([*readings, (6, spike)]), weigh(readings), strict=True):
        assert spiked == pytest.approx(clean, rel=1e-4)


@pytest.mark.parametrize("spikes", [[], [(5, 1e6)]])
def test_a_sustained_shift_is_followed_even_with_a_spike(weigh, spikes):
    readings = [(day, growth(day) + 60) for day in (0, 2, 4, 8, 10)]
    for day, (mean, std) in zip((3, 9), weigh(readings + spikes), strict=True):
        assert abs(mean - growth(day) - 60) < min(1, 3 * std)


@pytest.mark.parametrize("change", [lambda y: y + 8, lambda y: 1000 * y, lambda y: -y, lambda y: 0 * y])
@pytest.mark.parametrize("days", [(6,), (0, 1, 2), (0, 2, 4, 6, 8, 10)])
def test_a_strange_task_is_covered(weigh, change, days):
    predictions = weigh([(day, change(growth(day))) for day in days])
    for day, (mean, std) in zip((3, 9), predictions, strict=True):
        assert abs(mean - change(growth(day))) < 4 * std


def test_the_std_grows_away_from_the_training_inputs(weigh):
    readings = [(day, growth(day)) for day in range(12)]
    for days in [(11, 13, 16, 25, 100, 1e4), (0, -2, -5, -15, -100)]:
        stds = [std for _, std in weigh(readings, days)]
        assert stds == sorted(stds)
        assert stds[3] > 20 * stds[0]


def test_a_spike_in_training_is_ignored(banp):
    rng = random.Random(0)
    rows = [
        [t, x, level + x + rng.gauss(0, 0.1)]
        for t in range(30)
        for level in [rng.gauss(0, 1)]
        for x in range(8)
    ]
    rows[19][2] = 1e5
    [(mean, std)] = predict(banp, train(banp, "t,x,y", rows), "x,y", [(1, 2), (6, 7)], [(3,)])
    assert mean == pytest.approx(4, abs=0.1)
    assert std < 0.2


def test_one_output_narrows_another(banp):
    rng = random.Random(0)
    levels = [rng.gauss(0, 1) for _ in range(60)]
    rows = [
        (t, x, a + x + rng.gauss(0, 0.1), -3 * a + rng.gauss(0, 0.3))
        for t, a in enumerate(levels)
        for x in range(5)
    ]
    model = train(banp, "t,x,y,y2", rows)
    [(_, prior_std)] = predict(banp, model, "x,y,y2", [], [(2,)], "y2")
    [(mean, std)] = predict(banp, model, "x,y,y2", [(0, 1, ""), (4, 5, "")], [(2,)], "y2")
    assert mean == pytest.approx(-3, abs=0.4)
    assert std < prior_std / 4


@pytest.mark.parametrize(("period", "dates"), [(23.7, False), (7, True)])
def test_a_cycle_is_found(banp, period, dates):
    def point(day, level):
        x = datetime.date(2020, 1, 1) + datetime.timedelta(day) if dates else day
        return x, level + math.sin(2 * math.pi * day / period)

    rng = random.Random(0)
    clean = [(t, *point(rng.randrange(2000), t % 5)) for t in range(20) for _ in range(60)]
    model = train(banp, "t,x,y", [(t, x, y + rng.gauss(0, 0.1)) for t, x, y in clean])
    truth = [point(day, 2) for day in range(1000, 1030)]
    predictions = predict(
        banp, model, "x,y", [point(day, 2) for day in (5, 700, 1500)], [p[:1] for p in truth]
    )
    assert statistics.mean(abs(mean - y) for (mean, _), (_, y) in zip(predictions, truth, strict=True)) < 0.15


def test_retraining_extends_the_range_and_keeps_the_old_one(banp):
    def tasks(name, days):
        return [
            (f"{name}{t}", x, t % 5 + 3 * math.sin(x / 2) + rng.gauss(0, 0.1))
            for t in range(20)
            for x in days
        ]

    rng = random.Random(0)
    train(banp, "t,x,y", tasks("old", range(10)))
    banp.write("new.csv", table("t,x,y", tasks("new", range(6, 16))))
    banp("train", "new.csv", "--from", "m", "-o", "later", "--steps", 400, "--quiet")
    context = [(x, 2 + 3 * math.sin(x / 2)) for x in (6, 9)]
    for x, (mean, std) in zip((2, 14), predict(banp, "later", "x,y", context, [(2,), (14,)]), strict=True):
        assert mean == pytest.approx(2 + 3 * math.sin(x / 2), abs=0.5)
        assert std < 0.6


def test_it_nears_the_exact_gaussian_process(banp):
    sizes = ("--latent-size", 28, "--components", 1, "--encoder", 8, "--context-max", 23, "--steps", 1500)
    banp("train", "--family", "rbf", *sizes, "-o", "m", "--quiet")
    result = json.loads(banp("evaluate", "m", "--family", "rbf", "--tasks", 8, "--json").stdout)
    assert result["log_likelihood"] > 3.4


def test_tied_readings_leave_the_noise_of_their_rounding(banp):
    rng = random.Random(0)
    rows = [
        (t, x, max(0, round((x - 3) * rate)))
        for t in range(40)
        for rate in [rng.uniform(1, 5)]
        for x in range(8)
    ]
    [(mean, std)] = predict(banp, train(banp, "t,x,y", rows), "x,y", [(0, 0), (7, 12)], [(1,)])
    assert abs(mean) < 0.05
    assert 0.01 < std < 0.3


def test_four_tasks_that_differ_by_a_multiple_are_enough(banp):
    def curve(t):
        return 1 / (1 + math.exp(4 - t))

    rng = random.Random(0)
    rows = [(a, t, a * curve(t) + rng.gauss(0, 2)) for a in (150, 175, 200, 230) for t in range(9)]
    [(mean, std)] = predict(banp, train(banp, "a,t,y", rows), "t,y", [(5, 215 * curve(5))], [(8,)])
    assert mean == pytest.approx(215 * curve(8), abs=6)
    assert std < 15  # the tasks spread by 35
