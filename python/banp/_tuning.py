"""Searching banp's own settings with Optuna."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ._evaluation import cross_validate
from ._frames import as_frame
from ._types import Setting, Table

if TYPE_CHECKING:
    import optuna

DIRECTIONS: dict[str, Literal["maximize", "minimize"]] = {
    "log_likelihood": "maximize",
    "joint_log_likelihood": "maximize",
    "crps": "minimize",
    "rmse": "minimize",
}


class Tuning(NamedTuple):
    settings: dict[str, Setting]  # of the best trial, for train(..., **settings)
    score: float
    study: "optuna.Study"


def default_space(trial: "optuna.Trial", fixed: Mapping[str, Any]) -> dict[str, Setting]:
    """The sizes that matter most to the aggregator in use."""
    if fixed.get("aggregator", "ba" if "loss" in fixed else "full") == "full":
        return {
            "latent_size": trial.suggest_int("latent_size", 24, 96, log=True),
            "rate": trial.suggest_float("rate", 0.005, 0.06, log=True),
            "encoder": [trial.suggest_int("width", 16, 64, step=16)] * trial.suggest_int("depth", 1, 2),
        }
    layers = [trial.suggest_int("width", 16, 128, step=16)] * trial.suggest_int("depth", 1, 3)
    return {
        "latent_size": trial.suggest_int("latent_size", 4, 64, log=True),
        "rate": trial.suggest_float("rate", 3e-4, 1e-2, log=True),
        "activation": trial.suggest_categorical("activation", ["tanh", "relu", "elu"]),
        **dict.fromkeys(["encoder", "decoder_mean", "decoder_std"], layers),
    }


def claim(study: "optuna.Study", score: str) -> None:
    """A stored study keeps its direction and its trials' values, so it serves one score."""
    directions = [direction.name.lower() for direction in study.directions]
    stored = study.user_attrs.get("score")
    if directions != [DIRECTIONS[score]] or stored not in (None, score):
        raise ValueError(
            f"the stored study '{study.study_name}' is to {' and '.join(directions)} "
            f"{stored or 'another score'}, not to {DIRECTIONS[score]} {score}; give another study_name="
        )
    study.set_user_attr("score", score)


def tune(
    data: Table | None = None,
    *,
    trials: int = 20,
    timeout: float | None = None,
    space: Callable[["optuna.Trial"], Mapping[str, Setting]] | None = None,
    score: str = "log_likelihood",
    folds: int = 3,
    storage: "str | optuna.storages.BaseStorage | None" = None,
    study_name: str = "banp",
    sampler: "optuna.samplers.BaseSampler | None" = None,
    **fixed: Any,
) -> Tuning:
    """Finds the settings with the best cross-validated score. Needs Optuna.

    A study's first trial has banp's defaults, so the result is never worse than they are on these folds.

    Args:
        data: With `fixed`, what `cross_validate` takes: the tasks, and the settings that are not searched.
        trials: How many this call runs, unless `timeout` seconds pass first.
        space: Gives the settings of a trial.
        score: log_likelihood, joint_log_likelihood, crps or rmse.
        storage: Optuna's storage. Calls that share it and `study_name`, on any machines, share one search.
        sampler: Optuna's sampler; its default if None.
    """
    import optuna

    if score not in DIRECTIONS:
        raise ValueError(f"score takes one of {', '.join(DIRECTIONS)}, not '{score}'")

    table: Any = as_frame(data) or data  # a stream can be read only once

    def objective(trial: optuna.Trial) -> float:
        drawn = {} if trial.number == 0 else space(trial) if space else default_space(trial, fixed)
        settings: dict[str, Any] = {name: value for name, value in drawn.items() if name not in fixed}
        trial.set_user_attr("settings", settings)
        return float(cross_validate(table, folds=folds, **fixed, **settings)[score])

    study = optuna.create_study(
        storage=storage,
        study_name=study_name,
        sampler=sampler,
        direction=DIRECTIONS[score],
        load_if_exists=True,
    )
    claim(study, score)
    study.optimize(objective, n_trials=trials, timeout=timeout)
    return Tuning(study.best_trial.user_attrs["settings"], study.best_value, study)
