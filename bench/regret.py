"""Compares `banp suggest` with random search and a fresh GP on held-out tasks, and prints Markdown.

The table has every task measured at the same kind of candidates, such as the accuracy of an SVM's settings on
many data sets. Regret is the gap to a task's best reading, as a share of the range of its readings.
"""

import argparse
import io
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import comb
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from training import BENCH, row

Floats = NDArray[np.float64]
TRIALS = [5, 10, 20]
FOLDS = 5
RANDOM_STARTS = 3


def regrets(readings: Floats, tried: Floats) -> list[float]:
    return [(readings.max() - tried[:n].max()) / np.ptp(readings) for n in TRIALS]


def random_search(readings: Floats) -> list[float]:
    """The exact expectation, for draws without replacement."""
    gaps, ranks = (readings.max() - np.sort(readings)) / np.ptp(readings), np.arange(len(readings))
    return [gaps @ comb(ranks, n - 1) / comb(len(readings), n) for n in TRIALS]


def gp_search(inputs: Floats, readings: Floats, seed: int) -> list[float]:
    """Expected improvement under a Matérn GP that is fitted again at each trial, after a few random ones."""
    tried = list(np.random.default_rng(seed).choice(len(readings), RANDOM_STARTS, replace=False))
    kernel = ConstantKernel(1, (0.1, 10)) * Matern(np.ones(inputs.shape[1]), (0.05, 5), nu=2.5)
    while len(tried) < max(TRIALS):
        gp = GaussianProcessRegressor(kernel + WhiteKernel(1e-3, (1e-6, 0.1)), normalize_y=True)
        mean, std = gp.fit(inputs[tried], readings[tried]).predict(inputs, return_std=True)
        z = (mean - readings[tried].max()) / std
        improvement = std * (z * norm.cdf(z) + norm.pdf(z))
        improvement[tried] = -1
        tried.append(improvement.argmax())
    return regrets(readings, readings[tried])


def banp_search(
    arguments: argparse.Namespace, training: pd.DataFrame, held_out: pd.DataFrame
) -> list[list[float]]:
    """Trains on some tasks, then searches all the others side by side, from an empty context."""
    task, target = arguments.task, arguments.y
    with tempfile.TemporaryDirectory() as folder:

        def run(*words: str) -> bytes:
            return subprocess.run(
                [arguments.banp, *words], cwd=folder, check=True, capture_output=True
            ).stdout

        training.to_csv(f"{folder}/training.csv", index=False)
        held_out.drop(columns=target).to_csv(f"{folder}/candidates.csv", index_label="candidate")
        run(
            "train",
            "training.csv",
            "--task",
            task,
            "--x",
            arguments.x,
            "--y",
            target,
            "-o",
            "model",
            *arguments.train.split(),
        )
        tried: list[int] = []
        for _ in range(max(TRIALS)):
            held_out.loc[tried].to_csv(f"{folder}/context.csv", index=False)
            picks = run(
                "suggest", "model", "--context", "context.csv", "--candidates", "candidates.csv", "--maximize"
            )
            tried += pd.read_csv(io.BytesIO(picks))["candidate"].tolist()
    trials = held_out.loc[tried].groupby(task)
    return [
        regrets(rows[target].to_numpy(), trials.get_group(name)[target].to_numpy())
        for name, rows in held_out.groupby(task)
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--task", default="dataset")
    parser.add_argument("--x", default="kernel,c,gamma,degree")
    parser.add_argument("--y", default="accuracy", help="the output to maximise")
    parser.add_argument("--train", default="", help="more options for banp train")
    parser.add_argument("--gp-runs", type=int, default=3, help="random starts of the GP on each task")
    parser.add_argument(
        "--banp", type=lambda path: Path(path).resolve(), default=BENCH.parent / "build" / "banp"
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    warnings.simplefilter("ignore")  # a GP on three points always meets the bounds of its parameters
    table = pd.read_csv(arguments.table, dtype={arguments.task: str})
    names = np.random.default_rng(0).permutation(sorted(set(table[arguments.task])))
    results: dict[str, list[list[float]]] = {"`banp suggest`": [], "GP from nothing": [], "random search": []}
    for fold in range(FOLDS):
        held = table[arguments.task].isin(names[fold::FOLDS])
        results["`banp suggest`"] += banp_search(arguments, table[~held], table[held])
    inputs = pd.get_dummies(table[arguments.x.split(",")], dtype=float)
    inputs = (inputs - inputs.min()) / (inputs.max() - inputs.min())
    for index, (_, rows) in enumerate(table.groupby(arguments.task)):
        x, readings = inputs.loc[rows.index].to_numpy(), rows[arguments.y].to_numpy()
        if runs := [gp_search(x, readings, 1000 * index + run) for run in range(arguments.gp_runs)]:
            results["GP from nothing"].append(np.mean(runs, 0))
        results["random search"].append(random_search(readings))
    print(row([f"regret over {len(names)} tasks", *(f"{n} trials" for n in TRIALS)]))
    print(row(["---"] + ["--:"] * len(TRIALS)))
    for method, found in results.items():
        if found:
            cells = (
                f"{np.mean(r):.4f} ± {np.std(r, ddof=1) / np.sqrt(len(r)):.4f}" for r in np.transpose(found)
            )
            print(row([method, *cells]))


if __name__ == "__main__":
    main()
