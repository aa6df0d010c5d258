"""banp, with no formula and no options."""

import time
import warnings
from typing import Any

import banp
import numpy as np
import pandas as pd
from protocol import LEVELS, Answers, Episode, Floats, Rows, Trial


def episode_table(trial: Trial, fold: list[Episode], places: list[Rows]) -> pd.DataFrame:
    """Some rows of each episode, which is a task of its own."""
    rows = [trial.rows[episode.task][own] for episode, own in zip(fold, places, strict=True)]
    names = np.repeat(np.arange(len(fold)), list(map(len, rows)))
    return trial.data.iloc[np.concatenate(rows)].assign(**{trial.table.task: names})


def answer_fold(trial: Trial, fold: list[Episode]) -> Floats:
    table, training = trial.table, trial.data.iloc[trial.rows_of(trial.training_tasks(fold))]
    roles: dict[str, Any] = {"out_of": {table.y: table.out_of}} if table.out_of else {}
    model = banp.train(training, task=table.task, x=table.inputs, y=table.y, progress=False, **roles)
    context = episode_table(trial, fold, [episode.context for episode in fold])
    prediction = model.predict(episode_table(trial, fold, [episode.targets for episode in fold]), context)
    if not table.discrete:
        return prediction.quantile(LEVELS)[:, 0]
    if np.any(prediction.quantile(0.5) % 1):
        raise ValueError("the output was taken as continuous, so it has a density and no probability")
    return prediction.log_density()[:, 0]


def answer(trial: Trial) -> Answers:
    start = time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", banp.DataWarning)
        values = [answer_fold(trial, fold) for fold in trial.folds]
    return Answers(np.concatenate(values), time.perf_counter() - start)
