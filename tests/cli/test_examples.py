"""The battery tutorial's commands, and the example that learns a pendulum online."""

import csv
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_tutorial_finds_when_the_new_cells_cross(banp):
    (banp.folder / "examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL)
    path = f"{Path(banp.path).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    folder = banp.folder / "build" / "tutorial"  # which the first block enters
    printed = [
        subprocess.check_output(
            ["sh", "-ec", block],
            cwd=folder if index else banp.folder,
            env=os.environ | {"PATH": path},
            text=True,
        )
        for index, block in enumerate(blocks)
    ]
    with open(folder / "later.csv") as later, open(folder / "crossings.csv") as crossings:
        worn = [row for row in csv.DictReader(later) if float(row["capacity"]) < 0.8]
        cells = list(csv.DictReader(crossings))
    hits = 0
    for cell in cells:
        first = min(int(row["cycle"]) for row in worn if row["cell"] == cell["cell"])
        low, high = (float(cell[f"capacity_crossing_q{level}"]) for level in (0.05, 0.95))
        hits += low < first < high + 40  # readings are 40 cycles apart
        assert high - low < 300
    assert hits >= 2
    novelty = [float(row["novelty"]) for row in csv.DictReader(printed[-1].splitlines())]
    assert max(novelty[:8]) < 0.99 < novelty[-1]
    assert (folder / "cells.svg").read_text().count("<svg") == 1


def test_the_error_on_an_unseen_pendulum_falls(banp):
    lines = subprocess.check_output([Path(banp.path).parent / "examples" / "furuta_online", "200"], text=True)
    errors = [float(line.split(",")[1]) for line in lines.splitlines()[1:]]
    assert errors[-1] < 0.6 * errors[0]
