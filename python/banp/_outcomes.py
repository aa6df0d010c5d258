"""What Optuna's finished trials came to: a value, constraints, or a failure."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from ._types import Floats

# A value that lies so many times the range of all the better ones past them is a penalty, not a measurement.
PENALTY_GAP = 300


class Outcomes(NamedTuple):
    trials: list[FrozenTrial]
    values: Floats  # NaN for a trial that failed, or was given a penalty or an infinity
    constraints: list[dict[str, float]]  # each is met at 0 or below

    def constraint(self, name: str) -> Floats:
        values = np.array([own.get(name, np.nan) for own in self.constraints], np.float64)
        return np.where(np.isfinite(values), values, np.nan)

    def lost(self, apart_from: Collection[str] = ()) -> NDArray[np.bool_]:
        """Marks the trials that failed, or broke a constraint."""
        broken = [
            any(value > 0 for name, value in own.items() if name not in apart_from)
            for own in self.constraints
        ]
        return np.isnan(self.values) | np.array(broken, np.bool_)


def sign_of(study: Study) -> int:
    """What makes the study's values costs."""
    if len(study.directions) > 1:
        raise ValueError(f"study '{study.study_name}' has several objectives; BanpSampler takes one")
    return -1 if study.direction == StudyDirection.MAXIMIZE else 1


def without_penalties(costs: Floats) -> Floats:
    """With few better values to judge by, a penalty must also have been given twice."""
    levels = np.unique(costs[np.isfinite(costs)])
    for last in range(1, len(levels) - 1):
        gap, spread = levels[last + 1] - levels[last], levels[last] - levels[0]
        if gap > PENALTY_GAP * spread and (last >= 4 or (costs == levels[last + 1]).sum() > 1):
            return np.where(np.isfinite(costs) & (costs <= levels[last]), costs, np.nan)
    return np.where(np.isfinite(costs), costs, np.nan)


def constraints_of(trial: FrozenTrial) -> dict[str, float]:
    """Before Optuna 5 they were a list among the system's attributes."""
    listed = trial.system_attrs.get("constraints") or ()
    return dict(getattr(trial, "constraints", None) or {str(i): value for i, value in enumerate(listed)})


def outcomes_of(study: Study) -> Outcomes:
    sign, states = sign_of(study), (TrialState.COMPLETE, TrialState.FAIL)
    trials = [trial for trial in study.get_trials(deepcopy=False, states=states) if trial.params]
    costs = np.array([sign * trial.values[0] if trial.values else np.nan for trial in trials], np.float64)
    return Outcomes(trials, sign * without_penalties(costs), [constraints_of(trial) for trial in trials])
