"""banp as a scikit-learn regressor and classifier."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, TypeVar, overload

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin, is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_consistent_length, check_random_state
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from ._data import as_measurements
from ._errors import warn
from ._frames import as_column
from ._prediction import Prediction
from ._training import train
from ._types import Floats, Setting

__all__ = ["BanpClassifier", "BanpRegressor", "condition", "few_shot_accuracy", "few_shot_r2"]

Estimator = TypeVar("Estimator")
Fitted = TypeVar("Fitted", bound="BanpEstimator")

UNGROUPED_TASKS = 16
NO_CONTEXT = (
    "{0} was not told the rows' groups, so it predicts the prior. Pass groups=, or use "
    "condition(). To score, enable metadata routing and pass scoring=banp.sklearn.few_shot_{1}: '{1}' and "
    "the like pass no groups, nor does a Pipeline's own scorer before scikit-learn 1.8"
)


class BanpEstimator(BaseEstimator):  # type: ignore[misc]
    """What the regressor and the classifier share. Their targets reach it as numbers."""

    __metadata_request__fit: ClassVar = {"groups": True}
    __metadata_request__predict: ClassVar = {"groups": True}
    __metadata_request__score: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        steps: int | None = None,
        members: int | None = None,
        categorical: Sequence[int] = (),
        settings: Mapping[str, Setting] | None = None,
        shots: int = 3,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.steps = steps
        self.members = members
        self.categorical = categorical
        self.settings = settings
        self.shots = shots
        self.n_jobs = n_jobs
        self.random_state = random_state

    def condition(self: Fitted, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Fitted:
        """A copy that predicts from these points of one task, or of several, in place of any earlier ones."""
        check_is_fitted(self)
        checks = {"ensure_min_samples": 0}, {"ensure_min_samples": 0, "ensure_2d": False}
        features, targets = validate_data(self, X, self._encode(y), reset=False, validate_separately=checks)
        check_consistent_length(features, targets)
        if (targets.shape[1:] or (1,))[0] != len(self.model_.outputs):
            raise ValueError(
                f"y has shape {targets.shape}, but the model has {len(self.model_.outputs)} outputs"
            )
        conditioned = copy.copy(self)
        conditioned._context, conditioned._conditioned = self._table(features, targets, groups), True
        return conditioned

    def _encode(self, y: ArrayLike) -> ArrayLike:
        return y

    def _train(self, features: Any, targets: Any, groups: ArrayLike | None, **own: Any) -> None:
        state = check_random_state(self.random_state)
        seed = self.random_state if isinstance(self.random_state, int) else state.randint(2**31)
        tasks = state.permutation(len(targets)) % UNGROUPED_TASKS if groups is None else groups
        table = self._table(features, targets, tasks)
        outputs = {name: column for name, column in table.items() if name.startswith("y")}
        options = {"seed": seed, "progress": False, "steps": self.steps, "members": self.members}
        self.model_ = train(
            table,
            task="group",
            x=[name for name in table if name.startswith("x")],
            y=list(outputs),
            categorical=[f"x{index}" for index in self.categorical],
            threads=effective_n_jobs(self.n_jobs),
            **as_measurements(outputs, {**options, **own, **(self.settings or {})}),
        )
        self._context = self._table(features, targets, groups)
        self._conditioned = groups is None

    def _predict(self, X: ArrayLike, groups: ArrayLike | None) -> Prediction:
        check_is_fitted(self)
        query = self._table(validate_data(self, X, reset=False), None, groups)
        context = self._context if self._conditioned or groups is not None else None
        if context is None:
            warn(NO_CONTEXT.format(type(self).__name__, "accuracy" if is_classifier(self) else "r2"))
        return self.model_.predict(query, context, threads=effective_n_jobs(self.n_jobs))

    def _score(
        self,
        metric: Callable[..., float],
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
    ) -> float:
        if groups is None:
            return float(metric(y, self.predict(X), sample_weight=sample_weight))
        shown = places_in_groups(groups) < self.shots
        if shown.all():
            raise ValueError(f"no group has more than shots={self.shots} rows, so none is left to score")
        context: Any = [rows_of(part, shown) for part in (X, y, groups)[: 3 if self.shots else 2]]
        predicted = self.condition(*context).predict(X, groups=groups if self.shots else None)
        weights = None if sample_weight is None else rows_of(sample_weight, ~shown)
        return float(metric(rows_of(y, ~shown), predicted[~shown], sample_weight=weights))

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


class BanpRegressor(MultiOutputMixin, RegressorMixin, BanpEstimator):  # type: ignore[misc]
    """Learns from groups of rows, each a task, and predicts a new task from a few of its points.

    `condition(X, y).predict` follows a new task, and `predict(X, groups=...)` those that `fit` saw. Given
    neither, `predict` warns and gives the prior, which is what tasks have in common.
    Without groups, the rows are a single task: they are dealt into parts to train on, and are the context.
    Targets are measurements even if all are whole numbers, unless `settings={"count": "y0"}` says otherwise.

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

    __metadata_request__predict: ClassVar = {"groups": True, "return_std": True}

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
        super().__init__(
            steps=steps,
            members=members,
            categorical=categorical,
            settings=settings,
            shots=shots,
            n_jobs=n_jobs,
            random_state=random_state,
        )

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> "BanpRegressor":
        features, targets = validate_data(self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=2)
        self._flat = targets.ndim == 1
        self._train(features, targets, groups, aggregator=self.aggregator, loss=self.loss)
        return self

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
        prediction = self._predict(X, groups)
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
        return self._score(r2_score, X, y, sample_weight, groups)


class BanpClassifier(ClassifierMixin, BanpEstimator):  # type: ignore[misc]
    """`BanpRegressor` for a target of two labels, such as whether each patient responds at each visit.

    It takes the regressor's parameters but `aggregator` and `loss`, and treats groups in the same way.

    Attributes
    ----------
    classes_ : ndarray
        The two labels, sorted.
    model_ : banp.Model
        Its inputs are called x0, x1… and its output y0 is 1 for `classes_[1]`.
    """

    __metadata_request__predict_proba: ClassVar = {"groups": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> "BanpClassifier":
        features, labels = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(labels)
        classes, targets = np.unique(labels, return_inverse=True)
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else f"{len(classes)} classes"
            raise ValueError(f"Only binary classification is supported. y has {found}")
        self._train(features, targets, groups, binary="y0")
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike, groups: ArrayLike | None = None) -> Floats:
        """[n, 2]: the chance of each of `classes_`. `groups` names tasks of `condition`, or else of `fit`."""
        chance = self._predict(X, groups).mean
        return np.hstack([1 - chance, chance])

    def predict(self, X: ArrayLike, groups: ArrayLike | None = None) -> NDArray[Any]:
        """The likelier label."""
        likelier = self.predict_proba(X, groups).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likelier]
        return labels

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> float:
        """Accuracy. With groups, each group's first `shots` rows are its context, and the rest are scored."""
        return self._score(accuracy_score, X, y, sample_weight, groups)

    def _encode(self, y: ArrayLike) -> ArrayLike:
        indices = {label: index for index, label in enumerate(self.classes_.tolist())}
        labels = column_or_1d(y).tolist()
        for label in set(labels).difference(indices):
            raise ValueError(f"y has the label {label!r}, but the classes are {list(indices)}")
        return np.array([indices[label] for label in labels], np.float64)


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
    """The estimator's `condition`, also for a fitted Pipeline that ends in one."""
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
    """The estimator's own `score` as a scorer that asks for the groups, also on behalf of a Pipeline."""

    def __call__(self, estimator: Any, X: ArrayLike, y: ArrayLike, **routed: Any) -> float:
        return float(estimator.score(X, y, **routed))

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="groups", alias=True)
        return request


few_shot_r2 = few_shot_accuracy = FewShotScorer()
