"""What every method is shown and asked, and how its answers are scored."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tables import Table

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

LEVELS = np.arange(1, 100, 2) / 100  # CRPS is twice the mean pinball loss at these quantiles
LOW, HIGH = 2, -3  # the places of 0.05 and 0.95
MOST_TARGETS = 30  # in an episode
LEAST_EPISODES = 300  # of each context size; a table of few tasks has several for each


class Episode(NamedTuple):
    """One question about a held-out task. `context` and `targets` are places among the task's `rows`."""

    task: int
    context: Rows
    targets: Rows


class Answers(NamedTuple):
    """For all episodes in turn: [targets, LEVELS] quantiles, or [targets] log probabilities."""

    values: Floats
    seconds: float  # to fit and predict


def call_r(action: str, table: Table, **arguments: Any) -> Any:
    request = json.dumps({"action": action, **asdict(table), "inputs": table.inputs, **arguments})
    script = Path(__file__).with_name("peers.R")
    run = subprocess.run(["Rscript", script], input=request, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(run.stdout)


@dataclass
class Trial:
    """A table, with its tasks dealt into folds. Each is held out once, and asked from random contexts."""

    table: Table
    data: pd.DataFrame
    rows: list[Rows]  # of each task
    folds: list[list[Episode]]

    @classmethod
    def of(cls, table: Table) -> "Trial":
        data = pd.DataFrame(call_r("read", table))
        data = data.astype(dict.fromkeys(data.select_dtypes(exclude="number"), "category"))
        codes = pd.factorize(data[table.task])[0]
        rows = [np.flatnonzero(codes == task) for task in range(codes.max() + 1)]
        rng, repeats = np.random.default_rng(0), -(-LEAST_EPISODES // len(rows))
        folds: list[list[Episode]] = [[] for _ in range(5 if len(rows) <= 60 else 3)]
        for task, own in enumerate(rows):
            for size in np.minimum(table.contexts * repeats, len(own) - 1):
                order = rng.permutation(len(own))
                folds[task % len(folds)].append(Episode(task, order[:size], order[size:][:MOST_TARGETS]))
        return cls(table, data, rows, folds)

    def held_tasks(self, fold: list[Episode]) -> list[int]:
        return sorted({episode.task for episode in fold})

    def training_tasks(self, fold: list[Episode]) -> list[int]:
        return sorted(set(range(len(self.rows))).difference(self.held_tasks(fold)))

    def rows_of(self, tasks: list[int]) -> Rows:
        return np.concatenate([self.rows[task] for task in tasks])

    def episodes(self) -> Iterator[Episode]:
        for fold in self.folds:
            yield from fold

    def score(self, answers: Answers) -> pd.DataFrame:
        """Each task's mean `loss`, and its 90% `coverage`. CRPS is in stds of the output."""
        y = self.data[self.table.y].to_numpy(float)
        targets = [self.rows[episode.task][episode.targets] for episode in self.episodes()]
        tasks = np.repeat([episode.task for episode in self.episodes()], list(map(len, targets)))
        if not np.isfinite(answers.values).all():
            raise ValueError("some answers are not finite")
        if self.table.discrete:
            return pd.DataFrame({"loss": -answers.values, "coverage": np.nan}).groupby(tasks).mean()
        miss = y[np.concatenate(targets), None] - answers.values
        crps = 2 * np.maximum(LEVELS * miss, (LEVELS - 1) * miss).mean(axis=1) / y.std()
        covered = (miss[:, LOW] >= 0) & (miss[:, HIGH] <= 0)
        return pd.DataFrame({"loss": crps, "coverage": covered}).groupby(tasks).mean()
