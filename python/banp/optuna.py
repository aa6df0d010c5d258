"""An Optuna sampler that learns from earlier studies."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from ._data import as_measurements
from ._errors import quietly
from ._search_space import Choice, SearchSpace, latest_distributions
from ._training import train
from ._types import Columns, Floats

__all__ = ["BanpSampler"]

LEADERS = 3  # the best trials, whose neighbours are candidates


def finished_trials(study: Study) -> list[FrozenTrial]:
    if len(study.directions) > 1:
        raise ValueError(f"study '{study.study_name}' has several objectives; BanpSampler takes one")
    trials = study.get_trials(deepcopy=False, states=(TrialState.COMPLETE,))
    return [trial for trial in trials if math.isfinite(trial.values[0])]


class BanpSampler(BaseSampler):
    """Warm-starts a study from earlier studies of the same objective on other problems.

    It trains a model once, with each earlier study as a task. A new study's trials are then that model's
    context, and the next trial is the candidate with the greatest expected improvement. One sampler can
    serve any number of new studies.

    Args:
        earlier: Studies with one objective and one direction. Their parameters may be conditional.
        seed: Of the training and the candidates; None for a random one.
        candidates: How many earlier settings, and how many new ones, are weighed for each trial.
        fallback: Samples the parameters that the earlier studies lack; at random if None.
        **options: For `banp.train`, such as `steps` or `threads`. The objective's column is "value".
    """

    def __init__(
        self,
        earlier: Iterable[Study],
        *,
        seed: int | None = None,
        candidates: int = 512,
        fallback: BaseSampler | None = None,
        **options: Any,
    ) -> None:
        studies = [(study, trials) for study in earlier if (trials := finished_trials(study))]
        if len(studies) < 2:
            raise ValueError("BanpSampler needs at least two earlier studies with finished trials")
        if len({study.direction for study, _ in studies}) > 1:
            raise ValueError("some of the earlier studies minimize and others maximize")
        trials = [trial for _, finished in studies for trial in finished]
        self._direction = studies[0][0].direction
        self._space = SearchSpace(trials)
        self._rng = np.random.default_rng(seed)
        self._candidates = candidates
        self._fallback = fallback or RandomSampler(seed)
        self._plans: dict[tuple[str, int], dict[str, float]] = {}
        rows = self._space.encode(trials)
        self._earlier = np.array(list({row.tobytes(): row for row in rows}.values()))
        tasks = np.repeat(np.arange(len(studies)), [len(finished) for _, finished in studies])
        table = self._table(rows, trials)
        self.model = train(
            table | {"study": tasks},
            task="study",
            x=self._space.inputs,
            y="value",
            categorical=self._space.categorical,
            seed=int(self._rng.integers(2**63)),
            **as_measurements({"value": table["value"]}, options),
        )

    def reseed_rng(self) -> None:
        self._rng = np.random.default_rng()
        self._fallback.reseed_rng()

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        """Empty: a trial's plan is handed out by parameter, so that each can be fitted to what is asked."""
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {}

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        key = study.study_name, trial.number
        if key not in self._plans:
            self._plans[key] = self._plan(study, trial)
        coordinate = self._plans[key].get(param_name, math.nan)
        if not math.isnan(coordinate) and self._space.fits(param_name, param_distribution):
            axis = self._space.axes[param_name]
            if not isinstance(param_distribution, CategoricalDistribution):
                return axis.decode(coordinate, param_distribution)
            # A choice that no earlier trial made is tried as often as chance would try it.
            drawn = param_distribution.choices[self._rng.integers(len(param_distribution.choices))]
            if math.isinf(axis.encode(drawn)) or not axis.admits(np.array(coordinate), param_distribution):
                return drawn
            return axis.decode(coordinate, param_distribution)
        return self._fallback.sample_independent(study, trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self._plans.pop((study.study_name, trial.number), None)

    def _table(self, rows: Floats, trials: Sequence[FrozenTrial]) -> Columns:
        return self._space.columns(rows) | {
            "value": np.array([trial.values[0] for trial in trials], np.float64)
        }

    def _familiar(self, rows: Floats) -> Any:
        """Marks the rows that have only categories which the model knows."""
        familiar = ~np.isinf(rows).any(axis=1)
        for i, axis in enumerate(self._space.axes.values()):
            if isinstance(axis, Choice) and not np.isnan(self._earlier[:, i]).any():
                familiar &= ~np.isnan(rows[:, i])
        return familiar

    def _plan(self, study: Study, trial: FrozenTrial) -> dict[str, float]:
        """The coordinates of the best candidate that no other trial, even an unfinished one, has taken."""
        finished = finished_trials(study)
        if study.direction != self._direction:
            raise ValueError(f"the earlier studies {self._direction.name.lower()}, and this one does not")
        maximize = study.direction == StudyDirection.MAXIMIZE
        rows = self._space.encode(finished)
        familiar = self._familiar(rows)
        context = {name: column[familiar] for name, column in self._table(rows, finished).items()}
        leaders = rows[familiar][np.argsort(context["value"] * (-1 if maximize else 1))[:LEADERS]]
        others = [other for other in study.get_trials(deepcopy=False) if other.number != trial.number]
        current = latest_distributions([*others, trial])
        candidates = self._space.candidates(self._earlier, leaders, current, self._candidates, self._rng)
        taken = {row.tobytes() for row in self._space.encode(others).astype(np.float32)}
        candidates = candidates[[row.tobytes() not in taken for row in candidates.astype(np.float32)]]
        if not len(candidates):
            return {}
        with quietly():
            goal: Any = "maximize" if maximize else "minimize"
            picks = self.model.suggest(
                context if len(leaders) else None, self._space.columns(candidates), goal=goal
            )
        return {
            name: value
            for row in candidates[picks["candidate"]]
            for name, value in zip(self._space.axes, row, strict=True)
        }
