"""The parameters of Optuna's trials as the inputs of a model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.trial import FrozenTrial

from ._types import Columns, Floats

NEIGHBOURHOOD = 0.1  # of a parameter's range


class Choice:
    """A categorical parameter. Its coordinate is the index of a value that some earlier trial had."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values: list[Any] = []
        for value in values:
            if np.isinf(self.encode(value)):
                self.values.append(value)

    def encode(self, value: Any) -> float:
        """Infinity for a value that is new. As in Optuna, choices match if they are equal, or both NaN."""
        same = (known == value or (known != known and value != value) for known in self.values)
        return next((index for index, found in enumerate(same) if found), np.inf)

    def decode(self, coordinate: float, distribution: Any) -> Any:
        return next(choice for choice in distribution.choices if self.encode(choice) == coordinate)

    def column(self, coordinates: Floats) -> Floats:
        return np.nan_to_num(coordinates, nan=-1)

    def vary(self, coordinates: Floats, distribution: Any, near: Any, rng: np.random.Generator) -> Floats:
        """A choice stays, since it decides which other parameters a trial has."""
        return coordinates

    def admits(self, coordinates: Floats, distribution: Any) -> Any:
        return np.isin(coordinates, [self.encode(value) for value in getattr(distribution, "choices", ())])


class Scale:
    """A numeric parameter. Its coordinate is its value, or the logarithm of that."""

    def __init__(self, values: Sequence[Any], log: bool) -> None:
        self.log = log and min(values) > 0
        self.unused = self.encode(min(values))

    def encode(self, value: Any) -> Any:
        if isinstance(value, str | None) or (self.log and np.any(value <= 0)):
            return np.inf
        return np.log(value) if self.log else value

    def nearest(self, coordinates: Any, distribution: Any) -> Any:
        values = np.exp(coordinates) if self.log else coordinates
        if distribution.step:
            values = (
                distribution.low
                + np.round((values - distribution.low) / distribution.step) * distribution.step
            )
        return np.clip(values, distribution.low, distribution.high)

    def decode(self, coordinate: float, distribution: Any) -> Any:
        value = float(self.nearest(coordinate, distribution))
        return round(value) if isinstance(distribution, IntDistribution) else value

    def column(self, coordinates: Floats) -> Floats:
        return np.nan_to_num(coordinates, nan=self.unused)

    def vary(self, coordinates: Floats, distribution: Any, near: Any, rng: np.random.Generator) -> Floats:
        """Moves those marked `near` a little, and draws the others afresh."""
        low, high = (self.encode(end) for end in (distribution.low, distribution.high))
        low = low if np.isfinite(low) else min(self.unused, high)
        moved = coordinates + rng.normal(0, NEIGHBOURHOOD * (high - low), len(coordinates))
        varied = np.where(near, moved, rng.uniform(low, high, len(coordinates)))
        return np.where(np.isnan(coordinates), np.nan, self.encode(self.nearest(varied, distribution)))

    def admits(self, coordinates: Floats, distribution: Any) -> Any:
        return np.isclose(
            self.encode(self.nearest(coordinates, distribution)), coordinates, rtol=1e-9, atol=0
        )


class SearchSpace:
    """Trials as rows of coordinates, NaN where a trial did not use a parameter."""

    def __init__(self, trials: Sequence[FrozenTrial]) -> None:
        self.distributions = latest_distributions(trials)
        self.axes: dict[str, Choice | Scale] = {}
        for name, distribution in self.distributions.items():
            having = [trial for trial in trials if name in trial.params]
            values = [trial.params[name] for trial in having]
            if any(isinstance(trial.distributions[name], CategoricalDistribution) for trial in having):
                self.axes[name] = Choice(values)
            else:
                self.axes[name] = Scale(values, getattr(distribution, "log", False))
        self.inputs = [f"x{i}" for i in range(len(self.axes))]
        self.categorical = [f"x{i}" for i, axis in enumerate(self.axes.values()) if isinstance(axis, Choice)]

    def encode(self, trials: Sequence[FrozenTrial]) -> Floats:
        rows = [
            [
                axis.encode(trial.params[name]) if name in trial.params else np.nan
                for name, axis in self.axes.items()
            ]
            for trial in trials
        ]
        return np.array(rows, np.float64).reshape(len(trials), len(self.axes))

    def columns(self, rows: Floats) -> Columns:
        return {
            name: axis.column(rows[:, i])
            for i, (name, axis) in enumerate(zip(self.inputs, self.axes.values(), strict=True))
        }

    def distances(self, first: Floats, second: Floats, usual: Floats) -> Floats:
        """[first, second], squared. Each parameter counts up to about 1: a number by its range in `usual`."""
        total = np.zeros((len(first), len(second)))
        for i, axis in enumerate(self.axes.values()):
            a, b, values = (
                axis.column(np.where(np.isinf(rows[:, i]), np.nan, rows[:, i]))
                for rows in (first, second, usual)
            )
            gaps = a[:, None] - b
            total += gaps != 0 if isinstance(axis, Choice) else (gaps / (np.ptp(values) or 1)) ** 2
        return total

    def fits(self, name: str, distribution: BaseDistribution) -> bool:
        """Whether the earlier trials had a parameter of this name and kind."""
        categorical = isinstance(distribution, CategoricalDistribution)
        return name in self.axes and (isinstance(self.axes[name], Choice) == categorical)

    def candidates(
        self,
        earlier: Floats,
        best: Floats,
        current: Mapping[str, BaseDistribution],
        count: int,
        rng: np.random.Generator,
    ) -> Floats:
        """Earlier rows, random ones and neighbours of the best, as far as the current study allows them."""
        kept = earlier[rng.permutation(len(earlier))[:count]]
        starts = [rows[rng.integers(len(rows), size=count // 2)] for rows in (earlier, best) if len(rows)]
        varied = np.concatenate(starts)
        near = np.arange(len(varied)) >= count // 2
        rows = np.concatenate([kept, varied])
        allowed = np.ones(len(rows), np.bool_)
        for i, (name, axis) in enumerate(self.axes.items()):
            fitting = name in current and self.fits(name, current[name])
            distribution = current[name] if fitting else self.distributions[name]
            rows[len(kept) :, i] = axis.vary(varied[:, i], distribution, near, rng)
            allowed &= np.isnan(rows[:, i]) | axis.admits(rows[:, i], distribution)
        return rows[allowed]


def latest_distributions(trials: Sequence[FrozenTrial]) -> dict[str, BaseDistribution]:
    return {name: distribution for trial in trials for name, distribution in trial.distributions.items()}
