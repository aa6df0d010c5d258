"""banp generate and banp reproduce."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

CELL = "furuta-ba-pb"
BRIEF = ("--steps", 2, "--tasks", 2)


def runs(banp, name="banp-runs.csv"):
    return [line.split(",") for line in (banp.folder / name).read_text().splitlines()[1:]]


def test_generate_writes_a_long_table(banp):
    rows = banp.rows("generate", "rbf", "--tasks", 3, "--points", 5, "--seed", 1)
    assert list(rows[0]) == ["task", "x", "y"]
    assert [row["task"] for row in rows] == list("000001111122222")
    assert banp.rows("generate", "rbf", "--tasks", 1, "--points", 5, "--seed", 1) == rows[:5]
    assert banp.rows("generate", "rbf", "--tasks", 1, "--points", 5, "--seed", 2) != rows[:5]
    assert banp("generate", "furuta", "--tasks", 1).stdout.startswith("task,x1,x2,x3,x4,y1,y2,y3,y4\n")
    assert "fork" in banp("generate", "--list").stdout
    assert "choose from rbf" in banp.error("generate", "rbg", code=2)


def test_a_run_is_the_preset_trained_and_scored(banp):
    table = banp("reproduce", "periodic-ba-pb", *BRIEF, "--models", ".").stdout
    assert "The paper's recipe" in table
    assert "banp's recipe" in table
    assert "1.13 ± 0.08" in table
    banp("train", "--preset", "periodic-ba-pb", "--steps", 2, "-o", "m")
    assert (banp.folder / "m").read_bytes() == (
        banp.folder / "periodic-ba-pb-paper-2-seed0.safetensors"
    ).read_bytes()
    scores = json.loads(banp("evaluate", "m", "--family", "periodic", "--tasks", 2, "--json").stdout)
    paper, own = runs(banp)
    assert float(paper[6]) == pytest.approx(scores["joint_log_likelihood"], rel=1e-4)
    assert float(paper[7]) == pytest.approx(scores["exact_gp"]["log_likelihood"], rel=1e-4)
    assert own[1] == "banp"
    assert own[6] != paper[6]


def test_parts_share_the_runs_and_none_is_done_twice(banp):
    banp("reproduce", CELL, *BRIEF, "--seeds", 3, "--parts", 2, "--part", 1)
    assert [run[2] for run in runs(banp)] == ["1"]
    banp("reproduce", CELL, *BRIEF, "--seeds", 3)
    assert [run[2] for run in runs(banp)] == ["1", "0", "2"]
    assert [path.name for path in banp.folder.iterdir()] == ["banp-runs.csv"]


def test_the_table_averages_seeds_of_full_runs_only(banp):
    lines = [
        "rbf-ba-vi,paper,0,51200,256,0,1,3,4",
        "rbf-ba-vi,paper,1,51200,256,1,2,3,4",
        "rbf-ba-vi,paper,2,9,256,9,9,3,4",
    ]
    banp.write("runs.csv", "\n".join([*lines, lines[0], ""]))
    table = banp("reproduce", "--results", "runs.csv", "--seeds", 0).stdout
    row = next(line for line in table.splitlines() if "rbf-ba-vi" in line)
    assert [cell.strip() for cell in row.split("|")[2:-1]] == [
        "2",
        "1.50 ± 0.50",
        "1.40 ± 0.04",
        "4.00",
        "0.50",
    ]
    assert table.count("not run") == 23 + 6


def test_an_interrupted_run_goes_on_to_the_same_score(banp):
    words = ["reproduce", CELL, "--steps", "300", "--tasks", "2", "--threads", "1"]
    with subprocess.Popen([banp.path, *words], cwd=banp.folder, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (banp.folder / "banp-runs.csv").exists():
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        assert "goes on from here" in process.communicate()[1]
    assert runs(banp) == []
    assert list(banp.folder.glob("*.checkpoint"))
    banp(*words)
    banp(*words, "--results", "whole.csv")
    assert runs(banp) == runs(banp, "whole.csv")


def test_refusals(banp):
    assert "'rbf-ba'" in banp.error("reproduce", CELL, "rbf-ba", code=2)
    other = banp.write("other.csv", "task,x,y\n")
    assert "other.csv, line 1" in banp.error("reproduce", CELL, "--results", "other.csv")
    assert other.read_text() == "task,x,y\n"
    assert "cannot write" in banp.error("reproduce", CELL, "--results", "absent/runs.csv")
    assert "cannot write" in banp.error("reproduce", CELL, "--models", "absent")


def test_the_manual_shows_the_committed_results(banp):
    root = Path(__file__).parents[2]
    tables = banp("reproduce", "--results", root / "results" / "runs.csv", "--seeds", 0).stdout
    assert tables in (root / "docs" / "paper.md").read_text()
