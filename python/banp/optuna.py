"""An Optuna sampler that learns from earlier studies."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.samplers._base import _process_constraints_after_trial
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from ._data import as_measurements
from ._errors import quietly
from ._outcomes import Outcomes, outcomes_of, sign_of
from ._search_space import Choice, SearchSpace, latest_distributions
from ._tables import listed
from ._training import train
from ._types import Columns, Floats

__all__ = ["BanpSampler"]

LEADERS = 3  # the best trials, whose neighbours are candidates
PLAN = "banp:plan"  # among a running trial's system attributes, where other processes see it
GOALS: dict[int, Any] = {1: "minimize", -1: "maximize"}
PLANNING = threading.Lock()


class BanpSampler(BaseSampler):
    """Warm-starts a study from earlier studies of the same objective on other problems.

    It trains a model once, with each earlier study as a task. A new study's trials are then that model's
    context, and the next trial is the candidate with the greatest expected improvement. One sampler can
    serve any number of new studies.

    It learns where trials fail, get a huge penalty or break a constraint, and keeps away. Trials that run at
    the same time get different parameters.

    Args:
        earlier: Studies with one objective and one direction. Their parameters may be conditional.
        seed: Of the training and the candidates; None for a random one.
        candidates: How many earlier settings, and how many new ones, are weighed for each trial.
        fallback: Samples the parameters that the earlier studies lack; at random if None.
        constraints_func: As for Optuna's samplers. Constraints that a trial sets itself need none.
        **options: For `banp.train`, such as `steps` or `threads`. The objective's column is "value".
    """

    def __init__(
        self,
        earlier: Iterable[Study],
        *,
        seed: int | None = None,
        candidates: int = 512,
        fallback: BaseSampler | None = None,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
        **options: Any,
    ) -> None:
        found = [(sign_of(study), outcomes_of(study)) for study in earlier]
        studies = [outcomes for _, outcomes in found if np.isfinite(outcomes.values).any()]
        if len(studies) < 2:
            raise ValueError("BanpSampler needs at least two earlier studies with finished trials")
        if len({sign for sign, outcomes in found if outcomes.trials}) > 1:
            raise ValueError("some of the earlier studies minimize and others maximize")
        self._sign = next(sign for sign, outcomes in found if outcomes.trials)
        self._rng = np.random.default_rng(seed)
        self._candidates = candidates
        self._fallback = fallback or RandomSampler(seed)
        self._constraints_func = constraints_func
        self._plans: dict[tuple[str, int], dict[str, float]] = {}
        self._learn(studies, options)

    def _learn(self, studies: Sequence[Outcomes], options: dict[str, Any]) -> None:
        """The outputs are the value, each constraint that varied and, if any trial failed, success."""
        trials = [trial for study in studies for trial in study.trials]
        values = np.concatenate([study.values for study in studies])
        every = Outcomes(trials, values, [own for study in studies for own in study.constraints])
        names = sorted({name for own in every.constraints for name in own})
        self._constraints = [name for name in names if np.ptp(np.nan_to_num(every.constraint(name))) > 0]
        self._has_failures = bool(np.isnan(values).any())
        self._space = SearchSpace(trials)
        rows, outputs = self._space.encode(trials), self._outputs(every)
        self._earlier = np.array(list({row.tobytes(): row for row in rows[np.isfinite(values)]}.values()))
        tasks = np.repeat(np.arange(len(studies)), [len(study.trials) for study in studies])
        roles = as_measurements({"value": values[np.isfinite(values)]}, options)
        roles["continuous"] = listed(roles["continuous"]) + [name for name in outputs if name.startswith("c")]
        self.model = train(
            self._space.columns(rows) | outputs | {"study": tasks},
            task="study",
            x=self._space.inputs,
            y=list(outputs),
            categorical=self._space.categorical,
            seed=int(self._rng.integers(2**63)),
            **roles,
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
        with PLANNING:
            if key not in self._plans:
                self._plans[key] = self._plan(study, trial)
                coordinates = {
                    name: value for name, value in self._plans[key].items() if not math.isnan(value)
                }
                study._storage.set_trial_system_attr(trial._trial_id, PLAN, coordinates)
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

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        self._fallback.before_trial(study, trial)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self._plans.pop((study.study_name, trial.number), None)
        if self._constraints_func:
            _process_constraints_after_trial(self._constraints_func, study, trial, state)
        self._fallback.after_trial(study, trial, state, values)

    def _outputs(self, outcomes: Outcomes) -> Columns:
        constraints = {f"c{i}": outcomes.constraint(name) for i, name in enumerate(self._constraints)}
        success = {"success": np.isfinite(outcomes.values).astype(np.float64)} if self._has_failures else {}
        return {"value": outcomes.values} | constraints | success

    def _familiar(self, rows: Floats) -> Any:
        """Marks the rows that have only categories which the model knows."""
        familiar = ~np.isinf(rows).any(axis=1)
        for i, axis in enumerate(self._space.axes.values()):
            if isinstance(axis, Choice) and not np.isnan(self._earlier[:, i]).any():
                familiar &= ~np.isnan(rows[:, i])
        return familiar

    def _running(self, others: Sequence[FrozenTrial]) -> Floats:
        """The rows that unfinished trials have planned."""
        plans = [other.system_attrs.get(PLAN) for other in others if other.state == TrialState.RUNNING]
        rows = [[plan.get(name, np.nan) for name in self._space.axes] for plan in plans if plan]
        return np.array(rows, np.float64).reshape(len(rows), len(self._space.axes))

    def _context(self, rows: Floats, outcomes: Outcomes, running: Floats) -> Columns | None:
        """Running trials are supposed to disappoint, which sends the next one elsewhere."""
        usable = self._familiar(rows) & (self._has_failures | np.isfinite(outcomes.values))
        known = {
            name: column[usable]
            for name, column in (self._space.columns(rows) | self._outputs(outcomes)).items()
        }
        if len(running):
            points = self._space.columns(running)
            prediction = self.model.predict(points, known if usable.any() else None)
            points["value"] = prediction.quantile(0.5 + 0.34 * self._sign)[:, 0]
            blank = np.full(len(running), np.nan)
            known = {
                name: np.concatenate([column, points.get(name, blank)]) for name, column in known.items()
            }
        return known if len(known["value"]) else None

    def _choices(self, rows: Floats, outcomes: Outcomes, trials: Sequence[FrozenTrial]) -> Floats:
        """Candidates nearer to a trial that worked than to one that was lost. The model's borders are
        soft, and it knows none that the earlier studies lacked. The more are lost, the wider the margin."""
        good = self._familiar(rows) & ~outcomes.lost()
        leaders = rows[good][np.argsort(self._sign * outcomes.values[good])[:LEADERS]]
        current = latest_distributions(trials)
        candidates = self._space.candidates(self._earlier, leaders, current, self._candidates, self._rng)
        lost = outcomes.lost(apart_from=self._constraints)
        if not lost.any() or not len(candidates):
            return candidates
        distances = np.sqrt(self._space.distances(candidates, rows, self._earlier))
        danger = distances[:, lost].min(axis=1)
        if lost.all():
            return candidates.compress(danger >= np.median(danger), axis=0)
        clear = danger > (1 + 8 * lost.mean() ** 2) * distances[:, ~lost].min(axis=1)
        return candidates[clear] if clear.any() else candidates

    def _plan(self, study: Study, trial: FrozenTrial) -> dict[str, float]:
        """The coordinates of the best candidate that no other trial, even an unfinished one, has taken."""
        if sign_of(study) != self._sign:
            raise ValueError(f"the earlier studies {GOALS[self._sign]}, and this one does not")
        others = [other for other in study.get_trials(deepcopy=False) if other.number != trial.number]
        outcomes, running = outcomes_of(study), self._running(others)
        rows = self._space.encode(outcomes.trials)
        candidates = self._choices(rows, outcomes, [*others, trial])
        tried = np.concatenate([self._space.encode([*others, *outcomes.trials]), running])
        taken = {row.tobytes() for row in tried.astype(np.float32)}
        candidates = candidates[[row.tobytes() not in taken for row in candidates.astype(np.float32)]]
        if not len(candidates):
            return {}
        required = {name: 1 if name == "success" else (None, 0) for name in self.model.outputs[1:]}
        with quietly():
            picks = self.model.suggest(
                self._context(rows, outcomes, running),
                self._space.columns(candidates),
                goal=GOALS[self._sign],
                target="value",
                require=required,
            )
        return {
            name: float(value)
            for row in candidates[picks["candidate"]]
            for name, value in zip(self._space.axes, row, strict=True)
        }
