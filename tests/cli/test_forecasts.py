"""Back-tests, local clocks, and the mark where training ended."""

import json
import random
import re

import pytest

ROLES = ("--task", "shop", "--x", "week", "--y", "sales", "--steps", 200)


def sales(weeks, shock=0):
    rng = random.Random(0)
    rows = [
        f"s{shop},{week},{50 + 3 * shop + week / 4 + shock * (week > 25) + rng.gauss(0, 0.5):.2f}\n"
        for shop in range(12)
        for week in range(weeks)
    ]
    return "shop,week,sales\n" + "".join(rows)


def test_a_back_test_shows_a_shock_that_held_out_tasks_hide(banp):
    covers = []
    for shock in (0, 9):
        said = banp("train", "-", *ROLES, "--forecast", "week", "-o", "m", input=sales(30, shock)).stderr
        line = re.search(r"back-test of 12 tasks after week 25: .* cover ([\d.]+)%", said)
        assert line[0] in banp("info", "m").stdout
        assert float(re.search(r"held-out tasks: .* cover ([\d.]+)%", said)[1]) > 80
        covers.append(float(line[1]))
    assert covers[0] > 80
    assert covers[1] < 20


@pytest.mark.parametrize(("weeks", "origin"), [(30, 25), (34, 29)])
def test_evaluate_back_tests_from_a_time_that_the_model_did_not_pass(banp, weeks, origin):
    banp("train", "-", *ROLES, "-o", "m", input=sales(30))
    table = banp.write("all.csv", sales(weeks))
    found = json.loads(banp("evaluate", "m", table, "--forecast", "week", "--json").stdout)["back_test"]
    assert (found["origin"], found["tasks"]) == (origin, 12)
    assert found["rmse"] < 1
    assert f"after week {origin}:" in banp("evaluate", "m", table, "--forecast", "week").stdout
    assert "back_test" not in json.loads(banp("evaluate", "m", table, "--json").stdout)


def test_a_plot_marks_where_training_ended(banp):
    banp("train", "-", *ROLES, "-o", "m", input=sales(30))
    for weeks, marked in ((20, False), (36, True)):
        context = banp.write("context.csv", sales(weeks))
        assert ("end of training data" in banp("plot", "m", "--context", context).stdout) == marked


def test_dates_keep_to_the_clock_of_their_zone(banp):
    rows = [
        f"s{shop},2024-01-{day:02}T{hour:02}:00+01:00,{shop + 10 * (hour == 9)}\n"
        for shop in range(4)
        for day in range(1, 8)
        for hour in range(24)
    ]
    roles = ("--task", "shop", "--x", "at", "--y", "sales", "--steps", 300)
    said = banp("train", "-", *roles, "-o", "m", input="shop,at,sales\n" + "".join(rows)).stderr
    assert "on the local clock" in said
    nine = ["09:00+01:00", "09:00+02:00", "09:00", "08:00Z", "17:00+09:00"]
    query = "at\n" + "".join(f"2024-01-05T{time}\n" for time in [*nine, "10:00+02:00"])
    means = [float(row["sales_mean"]) for row in banp.rows("predict", "m", "--query", "-", input=query)]
    assert means[:-1] == [means[0]] * len(nine)
    assert means[0] > means[-1] + 5
