"""Compares BanpSampler with Optuna's TPE on a table of SVM accuracies, with held-out data sets.

The table has the columns dataset, kernel, c, gamma, degree and accuracy, with one grid for every data set
(Wistuba, Schilling and Schmidt-Thieme, 2016). Regret is the gap to a data set's best accuracy, as a share of
the gap between its best and its worst.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import optuna
import pandas as pd
from banp.optuna import BanpSampler
from optuna.samplers import BaseSampler, RandomSampler, TPESampler

MARKS = (1, 5, 10, 20)
OWN_PARAMETER = {"rbf": "gamma", "poly": "degree"}


def look_up(rows: Any) -> Callable[[optuna.Trial], float]:
    """An objective whose numeric parameters index the grid. Only some kernels have a gamma or a degree."""
    grids = {}
    for kernel, part in rows.groupby("kernel"):
        axes = ["c", *([OWN_PARAMETER[kernel]] if kernel in OWN_PARAMETER else [])]
        grids[kernel] = axes, part.sort_values(axes).accuracy.to_numpy().reshape(part[axes].nunique())

    def accuracy(trial: optuna.Trial) -> float:
        axes, grid = grids[trial.suggest_categorical("kernel", list(grids))]
        return float(
            grid[
                tuple(
                    trial.suggest_int(name, 0, size - 1) for name, size in zip(axes, grid.shape, strict=True)
                )
            ]
        )

    return accuracy


def search(rows: Any, sampler: BaseSampler, trials: int) -> optuna.Study:
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(look_up(rows), trials)
    return study


def regrets(rows: Any, sampler: BaseSampler) -> Any:
    best = np.maximum.accumulate([trial.values[0] for trial in search(rows, sampler, MARKS[-1]).trials])
    return (rows.accuracy.max() - best[np.subtract(MARKS, 1)]) / np.ptp(rows.accuracy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--history", type=int, default=50, help="random trials in each earlier study")
    parser.add_argument("--seeds", type=int, default=3, help="runs of each baseline on each data set")
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    baselines: dict[str, Callable[[int], BaseSampler]] = {
        "random": RandomSampler,
        "TPE": lambda seed: TPESampler(seed=seed),
        "TPE, 3 random trials first": lambda seed: TPESampler(seed=seed, n_startup_trials=3),
    }
    tables = [rows for _, rows in pd.read_csv(options.table).groupby("dataset")]
    studies = [search(rows, RandomSampler(seed), options.history) for seed, rows in enumerate(tables)]
    found: dict[str, list[Any]] = {name: [] for name in (*baselines, "BanpSampler")}
    for fold in range(options.folds):
        warm = BanpSampler([study for i, study in enumerate(studies) if i % options.folds != fold], seed=fold)
        for i in range(fold, len(tables), options.folds):
            found["BanpSampler"].append(regrets(tables[i], warm))
            for name, make in baselines.items():
                seeds = range(i * options.seeds, (i + 1) * options.seeds)
                found[name].append(np.mean([regrets(tables[i], make(seed)) for seed in seeds], axis=0))
    print(f"{'regret in %, after trials':28}" + "".join(f"{mark:>14}" for mark in MARKS))
    for name, values in found.items():
        means, errors = (
            100 * np.mean(values, axis=0),
            100 * np.std(values, axis=0, ddof=1) / len(values) ** 0.5,
        )
        print(
            f"{name:28}"
            + "".join(f"{mean:8.1f} ± {error:3.1f}" for mean, error in zip(means, errors, strict=True))
        )


if __name__ == "__main__":
    main()
