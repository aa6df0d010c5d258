"""Training tables that break other regression tools, with each aggregator."""

import math
import random

import pytest

SIZES = ("--steps", 300, "--latent-size", 8, "--encoder", 16, "--decoder-mean", 16, "--decoder-std", 16)
MODELS = {
    "full": ("--members", 1, "--steps", 60),
    "ba": ("--aggregator", "ba", "--encoder-variance", 16, *SIZES),
    "ma": ("--aggregator", "ma", *SIZES),
}


def lines_of(sizes, start=0):
    """(task, x, y) with x on 0..1, and y on a line of the task's own that rises by about 2."""
    rng = random.Random(start)
    for task, size in enumerate(sizes, start):
        offset = rng.gauss(0, 1)
        for index in range(size):
            x = (index + 0.5) / size
            yield task, x, offset + 2 * x + rng.gauss(0, 0.05)


def text_of(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


@pytest.fixture(params=MODELS)
def train(banp, request):
    def run(header, rows):
        banp.write("t.csv", text_of(header, rows))
        names = header.split(",")
        roles = [word for name in names[1:] for word in (f"--{name[0]}", name)]
        options = MODELS[request.param]
        return banp("train", "t.csv", "--task", "t", *roles, *options, "--threads", 1, "-o", "m").stderr

    return run


def predict(banp, header, context, query):
    banp.write("c.csv", text_of(header, context))
    banp.write("q.csv", text_of(header, query))
    rows = banp.rows("predict", "m", "--context", "c.csv", "--query", "q.csv")
    return [{name: float(cell or "nan") for name, cell in row.items()} for row in rows]


def error_of(banp, header, rows, output):
    """The root mean square error on the odd rows, given the even ones."""
    answers = predict(banp, header, rows[::2], rows[1::2])
    misses = [row[output] - row[f"{output}_mean"] for row in answers if not math.isnan(row[output])]
    return math.sqrt(sum(miss**2 for miss in misses) / len(misses))


def test_tasks_of_1_3_and_400_rows(banp, train):
    assert "read 1212 rows of 9 tasks" in train("t,x,y", lines_of([1, 3, 400] * 3))
    assert "on 9 tasks with 1212 rows" in banp("info", "m").stdout


def test_a_constant_input_may_change_later(banp, train):
    train("t,x,x2,y", [(t, x, 5, y) for t, x, y in lines_of([8] * 20)])
    for row in predict(banp, "t,x,x2,y", [], [(0, 0.5, other, "") for other in (5, 0, 1e9)]):
        assert math.isfinite(row["y_mean"])
        assert 0 < row["y_std"] < math.inf


def test_a_constant_output(banp, train):
    train("t,x,y", [(t, x, 7) for t, x, _ in lines_of([8] * 20)])
    (row,) = predict(banp, "t,x,y", [], [(0, 0.5, "")])
    assert row["y_mean"] == pytest.approx(7, abs=0.005)
    assert 0 < row["y_std"] < 0.02


def test_large_offsets_and_unlike_scales_and_blanks(banp, train):
    def spread(rows):
        return [
            (t, 1.7e9 + 10 * x, 1e9 + 1e-3 * y, "" if index % 4 > 1 else 1e3 * y)
            for index, (t, x, y) in enumerate(rows)
        ]

    train("t,x,y1,y2", spread(lines_of([12] * 60)))
    new = spread(lines_of([12] * 20, start=100))
    assert error_of(banp, "t,x,y1,y2", new, "y1") < 0.3e-3  # the prior misses by 1e-3
    assert error_of(banp, "t,x,y1,y2", new, "y2") < 0.3e3
