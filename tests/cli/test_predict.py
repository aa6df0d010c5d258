import math
import os
import subprocess

import pytest

KINDS = [(), *(("--aggregator", a, "--loss", loss) for a in ("ba", "ma") for loss in ("pb", "vi", "mc"))]
PB = KINDS[1]
CONTEXT = "cell,diet,day,weight\na,lean,0,10\na,lean,3,15\nb,rich,0,11\nb,rich,3,21\n"


@pytest.fixture
def model(banp, growth_model):
    banp.write("context.csv", CONTEXT)
    return growth_model()


def column(rows, name):
    return [float(row[name]) for row in rows]


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
def test_rows_keep_their_order_and_columns(banp, growth_model, kind):
    banp.write("context.csv", CONTEXT)
    banp.write("query.csv", 'note,cell,day,weight\n"x, y",b,9,29\n=1,a,9,\n,b,1,14\n')
    rows = banp.rows(
        "predict",
        growth_model(*kind),
        "--context",
        "context.csv",
        "--query",
        "query.csv",
        "--quantiles",
        "0.1,0.9",
    )
    assert list(rows[0])[3:] == [
        "weight",
        *(f"weight_{s}" for s in ("mean", "std", "q0.1", "q0.9", "log_density")),
    ]
    assert [row["note"] for row in rows] == ["x, y", "'=1", ""]
    assert column(rows, "weight_mean") == pytest.approx([29, 20, 14.5], abs=4)
    assert [bool(row["weight_log_density"]) for row in rows] == [True, False, True]
    assert all(float(r["weight_q0.1"]) < float(r["weight_mean"]) < float(r["weight_q0.9"]) for r in rows)


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
def test_no_context_an_empty_one_and_an_unknown_task_give_the_prior(banp, growth_model, kind):
    banp.write("context.csv", CONTEXT)
    banp.write("empty.csv", "cell,diet,day,weight\n")
    banp.write("query.csv", "cell,diet,day\ny,lean,5\nz,rich,5\ny,lean,6\n")
    words = ("predict", growth_model(*kind), "--query", "query.csv")
    prior, unknown = banp(*words), banp(*words, "--context", "context.csv")
    assert prior.stdout == unknown.stdout == banp(*words, "--context", "empty.csv").stdout
    assert not prior.stderr
    assert "2 tasks have no rows in the context" in unknown.stderr
    assert all(map(math.isfinite, column(banp.rows(*words), "weight_std")))


def test_a_file_without_the_task_column_is_one_task(banp, model):
    banp.write("one.csv", "diet,day,weight\nlean,0,10\nlean,3,15\n")

    def mean(context, query):
        return column(
            banp.rows("predict", model, "--context", context, "--query", "-", input=query), "weight_mean"
        )

    assert (
        mean("one.csv", "day\n9\n")
        == mean("one.csv", "cell,day\nq,9\n")
        == mean("context.csv", "cell,day\na,9\n")
    )
    words = ("predict", model, "--query", "-", "--context")
    assert "which of the context's 2 tasks" in banp.error(*words, "context.csv", input="day\n9\n")
    assert "it is one task" in banp.error(*words, "one.csv", input="cell,day\np,9\nq,9\n")


def test_decimal_commas_come_back_as_points(banp, model):
    (row,) = banp.rows("predict", model, "--query", "-", input="diet;day;weight\nlean;1,5;12,25\n")
    assert (row["day"], row["weight"]) == ("1.5", "12.25")


def test_a_row_with_no_input_gets_no_answer_and_is_counted(banp, model):
    banp.write("query.csv", "cell,day\nnew,\na,0\nnew,\n")
    words = ("predict", model, "--context", "context.csv", "--query", "query.csv")
    assert [bool(row["weight_mean"]) for row in banp.rows(*words)] == [False, True, False]
    assert "2 rows have a blank input that no context fills" in banp(*words).stderr


@pytest.mark.parametrize(("row", "named"), [("a,lean,abc", "day"), ("a,lean,inf", "day")])
def test_a_bad_query_names_its_cell_and_writes_nothing(banp, model, row, named):
    banp.write("query.csv", f"cell,diet,day\na,lean,1\n{row}\n")
    message = banp.error("predict", model, "--query", "query.csv", "-o", "out.csv")
    assert all(word in message for word in ("query.csv", "3", named))
    assert not (banp.folder / "out.csv").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("predict", "either --query or --grid"),
        ("predict --grid day --quantiles 0,0.5", "strictly between 0 and 1"),
        ("predict --grid days=1:3", "inputs are day, diet"),
        ("predict --grid day --below mass=3", "outputs are weight"),
        ("predict --grid day --forget 0.5", "needs --stream"),
        ("predict --stream --forget 2", "between 0 and 1"),
        ("curve --grid day --below 1 --above 2", "not both"),
        ("curve --grid day,diet", "both 'day' and 'diet' vary"),
        ("suggest --minimize --maximize", "not both"),
    ],
)
def test_bad_usage_names_its_cause(banp, model, words, cause):
    command, *options = words.split()
    assert cause in banp.error(command, model, *options, code=2, input="")


def test_a_grid_is_a_query_for_each_task_with_its_constant_inputs(banp, model):
    words = ("predict", model, "--context", "context.csv", "--without-noise", "--below", 20)
    query = "cell,day,diet\n" + "".join(
        f"{c},{day},{diet}\n" for c, diet in [("a", "lean"), ("b", "rich")] for day in (2, 6, 10)
    )
    rows = banp.rows(*words, "--grid", "day=2:10:4")
    assert rows == banp.rows(*words, "--query", "-", input=query)
    assert all(0 < float(row["weight_std_without_noise"]) < float(row["weight_std"]) for row in rows)
    assert column(rows, "weight_p_below")[3::2] == pytest.approx([1, 0], abs=0.1)
    assert "wider intervals, such as column 'diet'" in banp("predict", model, "--grid", "day").stderr


def test_a_pb_model_gives_no_std_without_noise(banp, growth_model):
    words = ("predict", growth_model(*PB), "--grid", "day=1,diet=lean", "--without-noise")
    assert banp.rows(*words)[0]["weight_std_without_noise"] == ""
    assert "cannot tell noise" in banp(*words).stderr


@pytest.mark.parametrize("kind", [(), PB], ids=" ".join)
@pytest.mark.parametrize("bounds", [("--positive", "share"), ("--bounded", "share=0:1")], ids=" ".join)
def test_bounded_answers_stay_in_bounds(banp, kind, bounds):
    rows = (f"t{t},{x},{min(max((x - t % 7) / 4, 0), 1)}" for t in range(21) for x in range(10))
    banp.write("shares.csv", "\n".join(["task,x,share", *rows]))
    banp(
        "train",
        "shares.csv",
        "--task",
        "task",
        "--x",
        "x",
        "--y",
        "share",
        *bounds,
        *kind,
        "--steps",
        60,
        "-o",
        "m",
    )
    answers = banp.rows("predict", "m", "--grid", "x=-5:15", "--quantiles", "0.001,0.999", "--below", 0)
    draws = banp.rows("sample", "m", "--grid", "x=-5:15", "--noise")
    values = [v for name in ("mean", "q0.001", "q0.999") for v in column(answers, f"share_{name}")]
    values += column(draws, "share_sample")
    assert min(values) == 0
    assert (max(values) == 1) == (bounds[0] == "--bounded")
    assert set(column(answers, "share_p_below")) == {0}


def test_rows_in_a_gap_or_beyond_the_training_inputs_are_marked_and_counted(banp):
    rows = (
        f"t{t},{year + month / 12},{t + month}"
        for t in range(8)
        for year in (1950, 2022)
        for month in range(12)
    )
    banp.write("years.csv", "\n".join(["task,year,y", *rows]))
    banp("train", "years.csv", "--task", "task", "--x", "year", "--y", "y", "--steps", 5, "-o", "m")
    banp.write("query.csv", "year\n1900\n1951\n1985\n2022.5\n2100\n")
    assert column(banp.rows("predict", "m", "--query", "query.csv", "--alarms"), "far") == [1, 0, 1, 0, 1]
    assert "3 rows are far" in banp("predict", "m", "--query", "query.csv").stderr


def test_alarms_single_out_a_task_in_other_units(banp, model):
    banp.write("context.csv", CONTEXT + "grams,lean,0,10000\ngrams,lean,3,15000\n")
    query = "cell,day,weight\na,1,12\na,1,30\ngrams,1,\n"
    rows = banp.rows("predict", model, "--context", "context.csv", "--query", "-", "--alarms", input=query)
    assert float(rows[0]["weight_surprise"]) < 2 < float(rows[1]["weight_surprise"])
    assert float(rows[0]["novelty"]) < 0.99 < float(rows[2]["novelty"])


def test_a_stream_answers_each_row_before_the_next_arrives(banp, model):
    banp.write("a.csv", "cell,diet,day,weight\na,lean,0,10\n")
    command = [banp.path, "predict", model, "--stream", "--context", banp.folder / "a.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def answer(line):
            print(line, file=process.stdin, flush=True)
            return process.stdout.readline().split(",")

        assert answer("cell,diet,day,weight")[4] == "weight_mean"
        means = [answer(line)[4] for line in ["b,rich,0,11", "a,,3,15", "b,,3,21", "a,,9,", "b,,9,", "a,,9,"]]
    assert process.returncode == 0
    batch = banp.rows(
        "predict", model, "--context", "context.csv", "--query", "-", input="cell,day\na,9\nb,9\na,9\n"
    )
    assert list(map(float, means[3:])) == pytest.approx(column(batch, "weight_mean"), rel=1e-4)


def test_a_stream_that_forgets_follows_a_change(banp, model):
    """The change is within the noise. A larger one is followed even without forgetting."""
    rows = "diet,day,weight\n" + "lean,9,18\n" * 40 + "lean,9,18.4\n" * 10
    keeping, forgetting = (
        column(banp.rows("predict", model, "--stream", "--forget", f, input=rows), "weight_mean")[-1]
        for f in (1, 0.5)
    )
    assert keeping < 18.16
    assert forgetting == pytest.approx(18.4, abs=0.1)


def test_memory_does_not_grow_with_the_query(banp, growth_model):
    model = growth_model(*PB, "--latent-size", 2, "--decoder-mean", 4, "--decoder-std", 4)

    def peak_kilobytes(rows):
        query = banp.write("query.csv", "diet,day\n" + "lean,3\n" * rows)
        process = subprocess.Popen([banp.path, "predict", model, "--query", query], stdout=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0
        return usage.ru_maxrss

    assert peak_kilobytes(600_000) < peak_kilobytes(70_000) + 20_000


@pytest.mark.parametrize("kind", [(), PB], ids=" ".join)
def test_samples_follow_each_task_and_their_seed(banp, growth_model, kind):
    banp.write("context.csv", CONTEXT)
    words = ("sample", growth_model(*kind), "--context", "context.csv", "--grid", "day=3:9:6", "--draws", 20)
    rows = banp.rows(*words)
    assert [(r["cell"], r["draw"], r["day"]) for r in rows[1:3]] == [("a", "1", "9"), ("a", "2", "3")]
    at_day_3 = column(rows, "weight_sample")[::2]
    assert [sum(at_day_3[:20]) / 20, sum(at_day_3[20:]) / 20] == pytest.approx([15, 21], abs=1.5)
    assert rows == banp.rows(*words, "--threads", 1) != banp.rows(*words, "--seed", 1)


def test_a_curve_crosses_or_never_does(banp, model):
    slow, fast = banp.rows("curve", model, "--context", "context.csv", "--grid", "day=0:11", "--above", 26)
    assert (slow["weight_crossing_q0.5"], fast["cell"]) == ("", "b")
    assert column([slow, fast], "weight_never") == pytest.approx([1, 0], abs=0.1)
    assert float(fast["weight_crossing_q0.5"]) == pytest.approx(5.3, abs=1)
    assert float(fast["weight_max_q0.5"]) == pytest.approx(32.3, abs=2)
    assert float(fast["weight_area_q0.5"]) == pytest.approx(272, rel=0.05)


def test_suggestions_come_from_the_range_or_the_candidates(banp, model):
    words = ("suggest", model, "--context", "context.csv")
    best = banp.rows(*words, "--maximize")
    assert [(row["cell"], row["diet"], float(row["day"]) > 10) for row in best] == [
        ("a", "lean", True),
        ("b", "rich", True),
    ]
    banp.write("candidates.csv", "id,day\nknown,3\nnear,4\nlate,11\n")
    batch = banp.rows(*words, "--candidates", "candidates.csv", "--count", 3)
    assert [row["id"] for row in batch] == ["late", "near"] * 2
    assert min(column(batch, "information_gain")) > 0
