"""Predictions of a mixed model for a new task: its fitted prior, conditioned on the context."""

import time
from typing import NamedTuple

import numpy as np
from protocol import LEVELS, Answers, Episode, Floats, Trial, call_r
from scipy import special, stats

DRAWS = 1 << 12  # Sobol points, for an integral over a task's effects


class Prior(NamedTuple):
    """Of the linear predictor at a task's rows."""

    mean: Floats
    covariance: Floats


class Fit(NamedTuple):
    """One fold's model."""

    priors: dict[int, Prior]  # of the held-out tasks
    dispersion: float  # the noise's variance, or the negative binomial's size
    seconds: float


def response(trial: Trial) -> Floats:
    y: Floats = trial.data[trial.table.y].to_numpy(float)
    return np.log(y) if trial.table.log else y


def gaussian_quantiles(trial: Trial, fit: Fit, task: int, episodes: list[Episode]) -> list[Floats]:
    mean, covariance = fit.priors[task]
    covariance = covariance + fit.dispersion * np.eye(len(mean))
    residual, answers = response(trial)[trial.rows[task]] - mean, []
    for _, context, targets in episodes:
        cross = covariance[np.ix_(context, targets)]
        gain = np.linalg.solve(covariance[np.ix_(context, context)], cross)
        std = np.sqrt(covariance[targets, targets] - (gain * cross).sum(axis=0))
        quantiles = (mean[targets] + residual[context] @ gain)[:, None] + np.outer(std, special.ndtri(LEVELS))
        answers.append(np.exp(quantiles) if trial.table.log else quantiles)
    return answers


def log_probabilities(trial: Trial, fit: Fit, task: int, episodes: list[Episode]) -> list[Floats]:
    """p(y | context) = E[p(y | η) p(context | η)] / E[p(context | η)], over the prior of η."""
    mean, covariance = fit.priors[task]
    directions, variances, _ = np.linalg.svd(covariance, hermitian=True)  # the widest first, as Sobol likes
    normal = special.ndtri(stats.qmc.Sobol(len(mean), seed=0).random(DRAWS))
    eta = mean + normal @ (directions * np.sqrt(variances)).T
    table, rows = trial.table, trial.data.iloc[trial.rows[task]]
    if table.family == "binomial":
        log_p = stats.binom.logpmf(rows[table.y], rows.get(table.out_of, 1), special.expit(eta))
    else:
        log_p = stats.nbinom.logpmf(
            rows[table.y], fit.dispersion, special.expit(np.log(fit.dispersion) - eta)
        )
    return [
        special.logsumexp(
            special.log_softmax(log_p[:, context].sum(axis=1))[:, None] + log_p[:, targets], axis=0
        )
        for _, context, targets in episodes
    ]


def answer(trial: Trial, fits: list[Fit]) -> Answers:
    condition = log_probabilities if trial.table.discrete else gaussian_quantiles
    start, values = time.perf_counter(), []
    for fit, fold in zip(fits, trial.folds, strict=True):
        for task in trial.held_tasks(fold):
            values += condition(trial, fit, task, [episode for episode in fold if episode.task == task])
    return Answers(np.concatenate(values), time.perf_counter() - start + sum(fit.seconds for fit in fits))


def folds_for_r(trial: Trial) -> list[dict[str, object]]:
    return [
        {
            "training": trial.rows_of(trial.training_tasks(fold)).tolist(),
            "held": [trial.rows[task].tolist() for task in trial.held_tasks(fold)],
        }
        for fold in trial.folds
    ]


def answer_in_r(package: str, trial: Trial) -> Answers:
    fits = []
    for fit, fold in zip(call_r(package, trial.table, folds=folds_for_r(trial)), trial.folds, strict=True):
        priors = [
            Prior(np.atleast_1d(task["mean"]), np.atleast_2d(task["covariance"])) for task in fit["tasks"]
        ]
        fits.append(
            Fit(dict(zip(trial.held_tasks(fold), priors, strict=True)), fit["dispersion"], fit["seconds"])
        )
    return answer(trial, fits)
