"""GPBoost: the formula's fixed effects, and for each task an intercept, a slope and a Matérn process.

Trees are then boosted on what is left, for as many rounds as cross-validation over tasks supports.
"""

import time
from typing import Any

import gpboost  # type: ignore[import-not-found, import-untyped, unused-ignore]
import mixed
import numpy as np
import pandas as pd
from protocol import Answers, Episode, Floats, Rows, Trial, call_r

TREES = {
    "learning_rate": 0.1,
    "line_search_step_length": True,
    "boost_from_average": False,
    "max_depth": 3,
    "min_data_in_leaf": 10,
    "verbose": -1,
    "num_threads": 1,
}
ROUNDS = [0, 5, 10, 20, 40, 80]  # to choose from
PARTS = 4  # of the cross-validation


class Effects:
    """The random effects of a table's rows."""

    def __init__(self, trial: Trial) -> None:
        axis = trial.data[trial.table.inputs[0]].to_numpy(float)
        self.axis = ((axis - axis.mean()) / axis.std())[:, None]
        self.tasks = pd.factorize(trial.data[trial.table.task])[0]

    def model(self, rows: Rows) -> Any:
        return gpboost.GPModel(
            group_data=self.tasks[rows],
            group_rand_coef_data=self.axis[rows],
            ind_effect_group_rand_coef=[1],
            gp_coords=self.axis[rows],
            cov_function="matern",
            cov_fct_shape=1.5,
            cluster_ids=self.tasks[rows],
            num_parallel_threads=1,
        )

    def covariance(self, model: Any, rows: Rows, design: Floats) -> Floats:
        """At some rows of a task that the model has not seen."""
        new = np.full(len(rows), len(self.tasks))
        prediction = model.predict(
            group_data_pred=new,
            group_rand_coef_data_pred=self.axis[rows],
            gp_coords_pred=self.axis[rows],
            cluster_ids_pred=new,
            X_pred=design[rows],
            predict_cov_mat=True,
            predict_response=False,
        )
        return np.atleast_2d(prediction["cov"])


def boost(trial: Trial, effects: Effects, rows: Rows, residual: Floats, variances: Floats) -> Floats:
    """What trees fitted to `rows` add to the mean of every row."""
    features = pd.get_dummies(trial.data[trial.table.inputs]).to_numpy(float)
    part = pd.factorize(effects.tasks[rows])[0] % PARTS

    def train(rows: Rows, rounds: int) -> Any:
        model = effects.model(rows)
        model.set_optim_params({"init_cov_pars": variances})
        data = gpboost.Dataset(features[rows], residual[rows])
        return gpboost.train(TREES, data, rounds, gp_model=model, train_gp_model_cov_pars=False)

    def predict(trees: Any, rows: Any, rounds: int) -> Floats:
        added = trees.predict(features[rows], num_iteration=rounds, ignore_gp_model=True) if rounds else 0
        return np.zeros(len(features[rows])) + added

    loss = np.zeros(len(ROUNDS))
    for held in range(PARTS):
        trees, checked = train(rows[part != held], ROUNDS[-1]), rows[part == held]
        model = effects.model(checked)
        for place, rounds in enumerate(ROUNDS):
            loss[place] += model.neg_log_likelihood(
                variances, residual[checked] - predict(trees, checked, rounds)
            )
    rounds = ROUNDS[loss.argmin()]
    return predict(train(rows, rounds) if rounds else None, slice(None), rounds)


def fit_fold(trial: Trial, fold: list[Episode], design: Floats) -> mixed.Fit:
    start, effects, y = time.perf_counter(), Effects(trial), mixed.response(trial)
    rows = trial.rows_of(trial.training_tasks(fold))
    design = design @ np.linalg.inv(np.linalg.qr(design[rows], mode="r")) * np.sqrt(len(rows))  # orthogonal
    model = effects.model(rows).fit(y[rows], design[rows])
    variances = np.ravel(model.get_cov_pars())
    mean = design @ np.ravel(model.get_coef())
    mean += boost(trial, effects, rows, y - mean, variances)
    covariances = [effects.covariance(model, own, design) for own in trial.rows]
    # GPBoost leaves the fixed effects' uncertainty out of its predictions: it is (Xᵀ K⁻¹ X)⁻¹.
    information = np.zeros((design.shape[1],) * 2)
    for task in trial.training_tasks(fold):
        x = design[trial.rows[task]]
        information += x.T @ np.linalg.solve(covariances[task] + variances[0] * np.eye(len(x)), x)
    priors = {}
    for task in trial.held_tasks(fold):
        x = design[trial.rows[task]]
        priors[task] = mixed.Prior(
            mean[trial.rows[task]], covariances[task] + x @ np.linalg.solve(information, x.T)
        )
    return mixed.Fit(priors, variances[0], time.perf_counter() - start)


def answer(trial: Trial) -> Answers:
    designs = call_r("design", trial.table, folds=mixed.folds_for_r(trial))
    fits = [fit_fold(trial, fold, np.array(x, float)) for fold, x in zip(trial.folds, designs, strict=True)]
    return mixed.answer(trial, fits)
