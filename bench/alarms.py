"""How often held-out tasks of a table pass the novelty mark of 0.99, as they are and with a fault.

Prints a row of Markdown. Each task is watched through its rows in the table's order, and judged at its last.
"""

import argparse
import io
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from training import BENCH, row

FOLDS = 5


def variants(rows: pd.DataFrame, task: str, output: str) -> Iterator[pd.DataFrame]:
    """The rows as they are, in units ten times smaller, and with a sensor that sticks half way."""
    yield rows
    yield rows.assign(**{output: 10 * rows[output]})
    tasks = rows.groupby(task)[output]
    working = rows[output].where(2 * tasks.cumcount() < tasks.transform("size"))
    yield rows.assign(**{output: working.groupby(rows[task]).ffill()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    for role in ("--task", "--x", "--y"):
        parser.add_argument(role, required=True)
    parser.add_argument("--train", default="", help="more options for banp train")
    parser.add_argument("--banp", type=Path, default=BENCH.parent / "build" / "banp")
    arguments = parser.parse_args()
    task = arguments.task
    table = pd.read_csv(arguments.table, dtype={task: str})
    names = np.random.default_rng(0).permutation(sorted(set(table[task])))

    def run(rows: pd.DataFrame, *words: str) -> bytes:
        csv = rows.to_csv(index=False).encode()
        return bytes(subprocess.check_output([arguments.banp, *words], input=csv, stderr=subprocess.PIPE))

    alarms = [0, 0, 0]
    with tempfile.TemporaryDirectory() as folder:
        model, roles = f"{folder}/model", ["--task", task, "--x", arguments.x, "--y", arguments.y]
        for fold in range(FOLDS):
            held = table[task].isin(names[fold::FOLDS])
            run(table[~held], "train", "-", *roles, "-o", model, *arguments.train.split())
            for index, rows in enumerate(variants(table[held], task, arguments.y.split(",")[0])):
                answers = pd.read_csv(io.BytesIO(run(rows, "predict", model, "--stream", "--alarms")))
                alarms[index] += (answers.groupby(task)["novelty"].last() > 0.99).sum()
    print(row([arguments.table.stem, str(len(names)), *(f"{count / len(names):.1%}" for count in alarms)]))


if __name__ == "__main__":
    main()
