"""Exports of yes/no outputs, counts and limits against the library."""

import math

import numpy as np
import pytest
from assay import HEADER, as_csv, plates
from devices import STRICT, check_footprint, columns, export, needs_m4, run

# The outputs, and the options with their companions. These follow the dose in x.
KINDS = {
    "binary": (["cured"], {}),
    "binomial": (["hits"], {"--out-of": "hits=wells"}),
    "counts": (["events"], {"--exposure": "events=hours"}),
    "limits": (["level"], {"--noise": "level=error"}),
    "mixed": (HEADER[5:], {"--out-of": "hits=wells", "--exposure": "events=hours", "--noise": "level=error"}),
}


def number(cell):
    return {"no": 0, "yes": 1, "": math.nan}.get(cell, str(cell).lstrip("<>"))


def side(cell):
    return {"<": -1, ">": 1}.get(str(cell)[:1], 0)


def matrix(rows, names, convert=number):
    return [[convert(row[HEADER.index(name)]) for name in names] for row in rows]


def train(banp, kind):
    """Returns the names of the inputs and of the outputs."""
    outputs, companions = KINDS[kind]
    roles = ["--task", "plate", "--x", "dose", "--y", ",".join(outputs), *sum(companions.items(), ())]
    table = banp.write("plates.csv", as_csv(plates(0, 30, 10)))
    banp(
        "train",
        table,
        *roles,
        "--latent-size",
        12,
        "--components",
        3,
        "--members",
        2,
        "--steps",
        60,
        "-o",
        "m",
    )
    return ["dose", *(pair.split("=")[1] for pair in companions.values())], outputs


CASES = [("mixed", "host", 6), *(pytest.param(kind, "m4", 6, marks=needs_m4) for kind in KINDS)]
LONG_CASES = [("mixed", "host", 50), pytest.param("mixed", "m4", 50, marks=needs_m4)]


@pytest.mark.parametrize(("kind", "target", "count"), CASES + LONG_CASES)
def test_each_kind_answers_as_the_library_does(banp, drive, kind, target, count):
    inputs, outputs = train(banp, kind)
    context = plates(1, 1, count)
    context[0][-1], context[1][-1], context[2][4], context[4][-1] = "<1.2", ">0.9", "", 30
    query = [["p1-0", dose, 200, 30, 0.1, "yes", 100, 40, 1.5] for dose in (1, 4, 7)]
    known = banp.write("context.csv", as_csv(context))
    printed = export(banp, "m", "out")

    device = drive(
        target,
        banp.folder / "out",
        context_x=matrix(context, inputs),
        context_y=matrix(context, outputs),
        context_side=matrix(context, outputs, side),
        query_x=matrix(query, inputs),
        query_y=matrix(query, outputs),
    )

    rows = banp.rows("predict", "m", "--context", known, "--query", "-", input=as_csv(query))
    spread = np.array(columns(rows, *(f"{name}_std" for name in outputs)))
    for answer in ["mean", "std", "q0.05"]:
        error = np.array(device[answer]) - columns(rows, *(f"{name}_{answer}" for name in outputs))
        assert np.all(abs(error) < 1e-3 * spread), answer
    # Two halves of a reading have a site each, which is only nearly the whole one's.
    assert np.all(abs(np.subtract(device["mean_after_undoing"], device["mean"])) < 0.1 * spread)
    assert max(device["below_q0.05"]) < 0.0501
    rows = banp.rows("predict", "m", "--stream", "--alarms", "--query", known)
    surprises = columns(rows, *(f"{name}_surprise" for name in outputs))
    assert device["surprise"] == pytest.approx(surprises, abs=1e-3)
    assert device["novelty"] == pytest.approx(columns(rows, "novelty"), abs=1e-3)
    if target == "m4":
        check_footprint(banp.folder / "out", printed, device)


def test_the_header_names_the_companions_and_the_example_runs(banp):
    train(banp, "mixed")
    export(banp, "m", "out")
    header = (banp.folder / "out/model.h").read_text()
    for words in ('the trials of "hits"', 'the exposure of "events"', "MODEL_IS_cured_yes = 1"):
        assert words in header
    run("cc", *STRICT, *(banp.folder / "out").glob("*.c"), "-lm", cwd=banp.folder)
    assert run("./a.out", cwd=banp.folder).count("after: ") == 4
