"""banp as a scikit-learn regressor."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, TypeVar, overload

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_consistent_length, check_random_state
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import check_is_fitted, validate_data

from ._errors import warn
from ._frames import as_column
from ._training import train
from ._types import Floats, Setting

__all__ = ["BanpRegressor", "condition", "few_shot_r2"]

Estimator = TypeVar("Estimator")

UNGROUPED_TASKS = 16
NO_CONTEXT = (
    "BanpRegressor was not told the rows' groups, so it predicts the prior. Pass groups=, or use "
    "condition(). To score, enable metadata routing and pass scoring=banp.sklearn.few_shot_r2: 'r2' and the "
    "like pass no groups, nor does a Pipeline's own scorer before scikit-learn 1.8"
)


class BanpRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Learns from groups of rows, each a task, and predicts a new task from a few of its points.

    `condition(X, y).predict` follows a new task, and `predict(X, groups=...)` those that `fit` saw. Given
    neither, `predict` warns and gives the prior, which is what tasks have in common.
    Without groups, the rows are a single task: they are dealt into parts to train on, and are the context.

    Parameters
    ----------
    aggregator, loss, steps, members
        As in `banp.train`. None leaves the choice to banp.
    categorical
        The indices of the features whose numbers are codes.
    settings
        Further keywords for `banp.train`.
    shots
        How many of each group's rows `score` shows the model.
    n_jobs
        Threads; -1 for all cores. The results do not depend on it.
    random_state
        The seed.

    Attributes
    ----------
    model_ : banp.Model
        Its inputs are called x0, x1… and its outputs y0, y1…
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    __metadata_request__predict: ClassVar = {"groups": True, "return_std": True}
    __metadata_request__score: ClassVar = {"groups": True}

    def __init__(
        self,
        aggregator: str | None = None,
        *,
        loss: str | None = None,
        steps: int | None = None,
        members: int | None = None,
        categorical: Sequence[int] = (),
        settings: Mapping[str, Setting] | None = None,
        shots: int = 3,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.aggregator = aggregator
        self.loss = loss
        self.steps = steps
        self.members = members
        self.categorical = categorical
        self.settings = settings
        self.shots = shots
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> "BanpRegressor":
        features, targets = validate_data(self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=2)
        self._flat = targets.ndim == 1
        state = check_random_state(self.random_state)
        seed = self.random_state if isinstance(self.random_state, int) else state.randint(2**31)
        tasks = state.permutation(len(targets)) % UNGROUPED_TASKS if groups is None else groups
        table = self._table(features, targets, tasks)
        own = {name: getattr(self, name) for name in ("aggregator", "loss", "steps", "members")}
        options: dict[str, Any] = {"seed": seed, "progress": False, **own, **(self.settings or {})}
        self.model_ = train(
            table,
            task="group",
            x=[name for name in table if name.startswith("x")],
            y=[name for name in table if name.startswith("y")],
            categorical=[f"x{index}" for index in self.categorical],
            threads=effective_n_jobs(self.n_jobs),
            **options,
        )
        self._context = self._table(features, targets, groups)
        self._conditioned = groups is None
        return self

    def condition(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> "BanpRegressor":
        """A copy that predicts from these points of one task, or of several, in place of any earlier ones."""
        check_is_fitted(self)
        checks = {"ensure_min_samples": 0}, {"ensure_min_samples": 0, "ensure_2d": False}
        features, targets = validate_data(self, X, y, reset=False, validate_separately=checks)
        check_consistent_length(features, targets)
        if (targets.shape[1:] or (1,))[0] != len(self.model_.outputs):
            raise ValueError(
                f"y has shape {targets.shape}, but the model has {len(self.model_.outputs)} outputs"
            )
        conditioned = copy.copy(self)
        conditioned._context, conditioned._conditioned = self._table(features, targets, groups), True
        return conditioned

    @overload
    def predict(
        self, X: ArrayLike, return_std: Literal[False] = ..., groups: ArrayLike | None = ...
    ) -> Floats: ...
    @overload
    def predict(
        self, X: ArrayLike, return_std: Literal[True], groups: ArrayLike | None = ...
    ) -> tuple[Floats, Floats]: ...
    def predict(
        self, X: ArrayLike, return_std: bool = False, groups: ArrayLike | None = None
    ) -> Floats | tuple[Floats, Floats]:
        """The mean, and the std of a reading. `groups` names tasks of `condition`, or else of `fit`."""
        check_is_fitted(self)
        query = self._table(validate_data(self, X, reset=False), None, groups)
        context = self._context if self._conditioned or groups is not None else None
        if context is None:
            warn(NO_CONTEXT)
        prediction = self.model_.predict(query, context, threads=effective_n_jobs(self.n_jobs))
        mean, std = (values[:, 0] if self._flat else values for values in (prediction.mean, prediction.std))
        return (mean, std) if return_std else mean

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> float:
        """R². With groups, each group's first `shots` rows are its context, and its other rows are scored."""
        if groups is None:
            return float(r2_score(y, self.predict(X), sample_weight=sample_weight))
        shown = places_in_groups(groups) < self.shots
        if shown.all():
            raise ValueError(f"no group has more than shots={self.shots} rows, so none is left to score")
        context: Any = [rows_of(part, shown) for part in (X, y, groups)[: 3 if self.shots else 2]]
        mean = self.condition(*context).predict(X, groups=groups if self.shots else None)
        weights = None if sample_weight is None else rows_of(sample_weight, ~shown)
        return float(r2_score(rows_of(y, ~shown), mean[~shown], sample_weight=weights))

    @staticmethod
    def _table(features: Any, targets: Any, groups: ArrayLike | None) -> dict[str, Any]:
        check_consistent_length(features, groups)
        table: dict[str, Any] = (
            {} if groups is None else {"group": copy.deepcopy(as_column(groups, "groups"))}
        )
        for letter, values in (("x", features), ("y", targets)):
            if values is not None:
                columns = np.array(values.T, np.float64, order="C", ndmin=2)
                table.update((f"{letter}{i}", column) for i, column in enumerate(columns))
        return table


def rows_of(values: Any, mask: Any) -> Any:
    """A data frame stays one, so that it keeps the features' names."""
    return _safe_indexing(values, np.flatnonzero(mask))


def places_in_groups(groups: ArrayLike) -> Any:
    """For each row, the number of earlier rows in its group."""
    codes = as_column(groups, "groups").groups()
    order = np.argsort(codes, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places


def condition(estimator: Estimator, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Estimator:
    """`BanpRegressor.condition`, also for a fitted Pipeline that ends in one."""
    fitted: Any = estimator
    if isinstance(fitted, Pipeline):
        *steps, (name, last) = fitted.steps
        features = fitted[:-1].transform(X) if steps else X
        fitted = copy.copy(fitted)
        fitted.steps = [*steps, (name, condition(last, features, y, groups))]
    else:
        fitted = fitted.condition(X, y, groups)
    conditioned: Estimator = fitted
    return conditioned


class FewShotScorer:
    """`BanpRegressor.score` as a scorer that asks for the groups, also on behalf of a Pipeline."""

    def __call__(self, estimator: Any, X: ArrayLike, y: ArrayLike, **routed: Any) -> float:
        return float(estimator.score(X, y, **routed))

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="groups", alias=True)
        return request


few_shot_r2 = FewShotScorer()
