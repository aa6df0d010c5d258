"""Events, groups, joined task names, blanks and no input, through the command and exports."""

import math
import random

import pytest
from devices import TARGETS, check_footprint, columns, export, write_table

NONMEM = "ID,TIME,AMT,RATE,II,ADDL,SS,EVID,MDV,DV,WT\n"


@pytest.fixture(scope="module")
def pk_table():
    rng, lines = random.Random(0), []
    for subject in range(30):
        amount, weight, gain = rng.uniform(50, 150), rng.uniform(50, 90), rng.lognormvariate(0, 0.2)
        lines.append(f"{subject},0,{amount},0,12,5,0,1,1,0,{weight}\n")
        for time in sorted(rng.uniform(1, 90) for _ in range(6)):
            level = sum(math.exp((start - time) / 15) for start in range(0, 72, 12) if start < time)
            reading = amount / weight * gain * level + rng.gauss(0, 0.05)
            lines.append(f"{subject},{time},.,.,.,.,.,0,0,{reading},{weight}\n")
    return NONMEM + "".join(lines)


@pytest.fixture
def pk(banp, pk_table):
    banp(
        "train",
        "-",
        "--task",
        "ID",
        "--x",
        "WT",
        "--y",
        "DV",
        "--events",
        "AMT=TIME",
        "--steps",
        300,
        "-o",
        "m",
        input=pk_table,
    )

    def levels(*doses):
        """At some late times, after doses of (TIME, AMT, RATE, II, ADDL, SS, EVID)."""
        rows = [f"a,{','.join(map(str, dose))},1,0,70\n" for dose in doses]
        rows += [f"a,{time},0,0,0,0,0,0,0,.,70\n" for time in (50, 61, 80)]
        return columns(
            banp.rows("predict", "m", "--query", "-", input=NONMEM + "".join(rows))[-3:], "DV_mean"
        )

    return levels


def boluses(times, amount=100):
    return [(time, amount, 0, 0, 0, 0, 1) for time in times]


def test_nonmem_s_short_forms_equal_the_doses_that_they_stand_for(pk):
    six = pk(*boluses(range(0, 72, 12)))
    assert six[1] == pytest.approx(100 / 70 * sum(math.exp(-(1 + 12 * n) / 15) for n in range(6)), rel=0.15)
    assert pk((0, 100, 0, 12, 5, 0, 1)) == pytest.approx(six, rel=1e-4)
    steady = pk(*boluses(range(-1200, 49, 12)))
    assert pk((0, 900, 0, 0, 0, 0, 1), (48, 100, 0, 12, 0, 1, 1)) == pytest.approx(steady, rel=1e-4)
    drip = pk(*boluses([40.05 + step / 10 for step in range(200)], 1))
    assert pk((40, 200, 10, 0, 0, 0, 1)) == pytest.approx(drip, rel=1e-3)
    assert pk(*boluses(range(40)), (45, 100, 0, 0, 0, 0, 4)) == pytest.approx(pk(*boluses([45])), rel=1e-6)


@pytest.mark.usefixtures("pk")
def test_every_command_takes_events(banp, pk_table):
    context = banp.write("context.csv", "".join(pk_table.splitlines(keepends=True)[:5]))
    given = ("m", "--context", context)
    grid = banp.rows("predict", *given, "--grid", "TIME=72:96:12")
    assert not [name for name in grid[0] if " of AMT" in name]
    more = banp.rows("predict", *given, "--grid", "TIME=72:96:12,AMT=100")
    assert float(more[-1]["DV_mean"]) > 3 * float(grid[-1]["DV_mean"])
    assert (
        62
        < float(banp.rows("curve", *given, "--grid", "TIME=61:120", "--below", 0.4)[0]["DV_crossing_q0.5"])
        < 110
    )
    assert len(banp.rows("sample", *given, "--grid", "TIME=1:5:1", "--draws", 2)) == 10
    assert len(banp.rows("suggest", *given)) == 1
    assert len(banp.rows("explain", *given)) == 4
    assert "<svg" in banp("plot", *given).stdout
    assert "CRPS" in banp("evaluate", "m", "-", "--folds", 2, input=pk_table).stdout
    assert "AMT" in banp("train", "-", "--from", "m", "--steps", 20, "-o", "m2", input=pk_table).stderr
    assert "no column 'AMT'" in banp.error(
        "predict", "m", "--context", "-", "--grid", "TIME=1", input="TIME,WT,DV\n1,70,1\n"
    )
    assert "an event needs its time" in banp.error(
        "predict", "m", "--query", "-", input="TIME,AMT,WT\n,5,70\n"
    )


@pytest.mark.parametrize("options", [("--events", "dose"), ("--events", "a=t,b=t"), ("--infusion", "t")])
def test_events_that_are_named_wrongly_are_refused(banp, options):
    table = "id,t,a,b,dose,y\n1,1,1,1,1,1\n2,1,1,1,1,2\n"
    assert "--events" in banp.error(
        "train", "-", "--task", "id", "--y", "y", *options, "-o", "m", input=table, code=2
    )


@pytest.mark.parametrize("target", TARGETS)
def test_an_export_remembers_doses_and_takes_blanks(banp, drive, target):
    rng, header = random.Random(1), ["id", "time", "age", "dose", "y"]

    def rows_of(task, age):
        level, gain = 0, rng.uniform(1, 2)
        for time in range(24):
            dose = rng.uniform(1, 5)
            level = 0.8 * level + gain * dose
            yield [task, time, age, dose, level + age / 10 + rng.gauss(0, 0.2)]

    write_table(
        banp.folder / "all.csv", header, [row for t in range(20) for row in rows_of(t, rng.uniform(20, 80))]
    )
    banp(
        "train",
        "all.csv",
        "--task",
        "id",
        "--x",
        "time,age",
        "--y",
        "y",
        "--events",
        "dose=time",
        "--steps",
        100,
        "--members",
        1,
        "-o",
        "m",
    )
    context = [[task, time, math.nan, dose, y] for task, time, _, dose, y in rows_of(99, 50)][:20]
    query = [[99, time, math.nan, math.nan, 9] for time in (20, 23)]
    write_table(banp.folder / "context.csv", header, context)
    write_table(banp.folder / "query.csv", header, query)
    printed = export(banp, "m", "out")
    points = {
        f"{name}_x": [[*row[1:4], 0, 0, 0, 0] for row in rows]
        for name, rows in [("context", context), ("query", query)]
    }
    device = drive(
        target, banp.folder / "out", **points, context_y=[row[4:] for row in context], query_y=[[9], [9]]
    )
    rows = banp.rows("predict", "m", "--context", "context.csv", "--query", "query.csv")
    assert device["mean"] == pytest.approx(columns(rows, "y_mean"), rel=1e-3)
    assert device["std"] == pytest.approx(columns(rows, "y_std"), rel=1e-2)
    if target == "m4":
        check_footprint(banp.folder / "out", printed, device)


def lots(count):
    rng, lines = random.Random(2), ["lot,wafer,y\n"]
    for lot in range(count):
        level = rng.gauss(100, 10)
        lines += [
            f"{lot},{wafer},{own + rng.gauss(0, 1):.2f}\n"
            for wafer in range(3)
            for own in [rng.gauss(level, 2)] * 3
        ]
    return "".join(lines)


def test_wafers_named_by_two_columns_with_no_input_borrow_from_their_lot(banp):
    said = banp(
        "train", "-", "--task", "lot,wafer", "--group", "lot", "--y", "y", "-o", "m", input=lots(30)
    ).stderr
    assert "270 rows of 90 tasks in 30 groups" in said
    context = banp.write("context.csv", "lot,wafer,y\nx,1,120\nx,2,121\nx/1,2,80\n,,\n")
    query = "wafer,lot\n3,x\n1/2,x\n3,z\n"
    for mode in ([], ["--stream"]):
        rows = banp.rows("predict", "m", "--context", context, "--query", "-", *mode, input=query)
        assert [row["lot,wafer"] for row in rows] == ["x/3", r"x/1\/2", "z/3"]
        assert columns(rows, "y_mean") == pytest.approx([119.5, 119.5, 100], abs=3.5)
    assert len(banp.rows("sample", "m", "--context", context, "--query", "-", "--draws", 2, input=query)) == 6
    assert len(banp.rows("explain", "m", "--context", context)) == 3
    assert "CRPS" in banp("evaluate", "m", "-", input=lots(5)).stdout
    assert "no input" in banp.error("plot", "m", "--context", context, code=2)
    export(banp, "m", "out")
    assert "MODEL_INPUTS = 1" in (banp.folder / "out" / "model.h").read_text()
    assert "must name its task" in banp.error(
        "predict", "m", "--context", "-", "--query", context, input="lot,wafer,y\n1,,3\n"
    )


def test_a_new_category_keeps_its_name_and_the_paper_s_models_refuse_it(banp, growth_model):
    query = "day,diet\n3,keto\n3,lean\n,lean\n"
    result = banp("predict", growth_model(), "--query", "-", input=query)
    assert [line.split(",")[1] for line in result.stdout.splitlines()] == ["diet", "keto", "lean", "lean"]
    assert (
        "1 row has a category that training never saw, taken as one more like the others: diet 'keto'"
        in result.stderr
    )
    assert (
        "1 row has a blank input, and got wider intervals: standard input, line 4, column 'day'"
        in result.stderr
    )
    assert "never saw" in banp.error(
        "predict", growth_model("--aggregator", "ba"), "--query", "-", input=query
    )
