"""Scoring a model, or settings, on tasks."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._data import take_roles, training_data
from ._errors import pass_on
from ._library import OUT, c, fill, own, take_bytes
from ._progress import ProgressOption, reporting, scoring_relay, training_relay
from ._settings import train_options
from ._types import Companions, Names, Points, Setting, Table

Evaluation: TypeAlias = dict[str, Any]  # what `banp evaluate --json` writes


def evaluate_options(sizes: Sequence[int] | None, **fields: Any) -> Any:
    options = fill(c.banp_evaluate_defaults(), **fields)
    if sizes is not None:
        whole = np.array(sizes, np.int32, ndmin=1)
        if not whole.size or np.any(whole != sizes):
            raise ValueError(f"sizes takes one or more whole numbers, not {sizes}")
        fill(options, context_sizes=whole, context_size_count=whole.size)
    return options


def take_evaluation(pointer: Any) -> Evaluation:
    own(pointer, c.banp_evaluation_free)
    evaluation: Evaluation = json.loads(take_bytes(c.banp_evaluation_json(pointer, OUT)))
    pass_on(pointer.warnings)
    return evaluation


def score(
    function: Callable[..., Any], subjects: Sequence[Any], options: Any, progress: ProgressOption
) -> Evaluation:
    """Calls banp_evaluate or one of its siblings."""
    with reporting(progress) as report, scoring_relay(report) as user:
        return take_evaluation(function(*subjects, fill(options, progress=c.relay_scoring, user=user), OUT))


def score_folds(data: Any, folds: int, training: Any, options: Any, progress: ProgressOption) -> Evaluation:
    with reporting(progress) as report, training_relay(report) as user:
        fill(training, progress=c.relay_training, user=user)
        return score(c.banp_cross_validate, (data, folds, training), options, progress=False)


def cross_validate(
    data: Table | None = None,
    *,
    task: str | ArrayLike | None = None,
    x: Names | Points | None = None,
    y: Names | Points | None = None,
    group: str | ArrayLike | None = None,
    categorical: Names = (),
    positive: Names = (),
    bounded: Mapping[str, tuple[float, float]] | None = None,
    folds: int = 5,
    sizes: Sequence[int] | None = None,
    by_task: bool = False,
    threads: int = 0,
    progress: ProgressOption = None,
    **settings: Setting | Names | Companions,
) -> Evaluation:
    """Deals the tasks, or their groups, into folds, and scores each with a model trained on the others.

    The data and the settings are as in `train`, and the rest is as in `Model.evaluate`.
    """
    roles = take_roles(
        settings,
        task=task,
        x=x,
        y=y,
        group=group,
        categorical=categorical,
        positive=positive,
        bounded=bounded,
    )
    training = train_options(settings, threads)
    options = evaluate_options(sizes, by_task=by_task, threads=threads)
    return score_folds(training_data(data, roles, training.settings), folds, training, options, progress)
