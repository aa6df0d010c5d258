"""Tables that trip regression tools, trained on and predicted by every kind of model."""

import random
import statistics

import pytest

SMALL = ("--latent-size", 8, "--encoder", 16, "--decoder-mean", 16, "--decoder-std", 16, "--rate", 0.01)
KINDS = {"full": ("--steps", 150, "--members", 2)} | {
    f"{aggregator}-{loss}": ("--aggregator", aggregator, "--loss", loss, "--steps", steps, *SMALL)
    for aggregator in ("ba", "ma")
    for loss, steps in (("pb", 400), ("vi", 1000), ("mc", 400))
}


def text_of(rows):
    return "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]) + "\n"


def levels(row_of, sizes=(8,) * 60):
    """Tasks that differ by a level: row_of(t, value) makes a point from its place and reading."""
    rng, rows = random.Random(0), []
    for task, size in enumerate(sizes):
        level = rng.gauss(0, 1)
        rows += [{"task": task} | row_of(t, level + rng.gauss(0, 0.1)) for t in range(size)]
    return rows


@pytest.fixture(params=KINDS)
def fit(banp, request):
    """fit(rows, context, query) trains on the rows, and returns its notes and the predictions as numbers."""

    def run(rows, context, query):
        for name, table in {"rows": rows, "context": context, "query": query}.items():
            banp.write(name, text_of(table))
        x, y = (",".join(name for name in rows[0] if name[0] == role) for role in "xy")
        notes = banp(
            "train",
            "rows",
            "--task",
            "task",
            "--x",
            x,
            "--y",
            y,
            "-o",
            "m",
            "--threads",
            1,
            *KINDS[request.param],
        ).stderr
        answers = banp.rows("predict", "m", "--context", "context", "--query", "query")
        return notes, [{name: float(value) for name, value in row.items()} for row in answers]

    return run


def test_tasks_of_1_3_and_400_rows(banp, fit):
    rows = levels(lambda t, value: {"x": t % 8, "y": value}, [1, 3] * 30 + [400])
    notes, (answer,) = fit(rows, [{"x": 0, "y": 1}, {"x": 1, "y": 1}], [{"x": 2}])
    assert "520 rows of 61 tasks" in notes
    assert "61 tasks" in banp("info", "m").stdout
    assert answer["y_mean"] == pytest.approx(1, abs=0.5)


def test_a_constant_input_and_a_constant_output(fit):
    rows = levels(lambda t, _: {"x": t, "x_fixed": 5, "y": 7})
    context = [{"x": 0, "x_fixed": 5, "y": 7}]
    _, (known, other) = fit(rows, context, [{"x": 2, "x_fixed": 5}, {"x": 2, "x_fixed": 900}])
    assert known["y_mean"] == pytest.approx(7, abs=0.01)
    assert 0 < known["y_std"] < 0.05
    assert all(abs(value) < 1e30 for value in other.values())


def test_small_differences_on_a_large_offset(fit):
    def row_of(t, value):
        return {"x": 1_700_000_000 + t, "y": 1e9 + value / 100}

    _, (answer,) = fit(levels(row_of), [row_of(t, 1) for t in range(4)], [{"x": 1_700_000_006}])
    assert answer["y_mean"] - 1e9 == pytest.approx(0.01, abs=0.004)
    assert answer["y_std"] < 0.006


def test_outputs_on_different_scales_and_on_alternate_rows(fit):
    def row_of(t, value):
        return {"x": t, "y_small": value / 1000 if t % 2 else "", "y_large": "" if t % 2 else value * 1000}

    _, answers = fit(levels(row_of), [row_of(t, 1) for t in range(4)], [{"x": t} for t in range(8)])
    for name, scale, seen in (("y_small", 1e-3, answers[1::2]), ("y_large", 1e3, answers[::2])):
        assert statistics.mean(row[f"{name}_mean"] for row in seen) / scale == pytest.approx(1, abs=0.4)
        assert statistics.mean(row[f"{name}_std"] for row in seen) / scale < 0.6
