"""Trajectories of a system whose outputs come back as its next inputs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ._native import ffi
from ._schema import Schema
from ._types import Floats, Points


class Rollout(NamedTuple):
    """Arrays are [draws, steps, …], or [draws, sequences, steps, …] for several sequences."""

    outputs: Floats  # […, outputs]
    states: Floats  # […, names]: the inputs that are fed back, after each step
    names: list[str]  # of those inputs, in the model's order


def feedback_of(schema: Schema, nexts: Mapping[str, str], changes: Mapping[str, str]) -> Any:
    """A banp_feedback[], in the order of the inputs."""
    paths = [
        (schema.find(output, output=True), schema.find(input_, output=False), pairs is changes)
        for pairs in (nexts, changes)
        for output, input_ in pairs.items()
    ]
    return ffi.new("banp_feedback[]", sorted(paths, key=lambda path: path[1]))


def sequences_of(schema: Schema, x: Points) -> tuple[Floats, tuple[int, ...]]:
    """The points of all the steps, and their shape without the inputs."""
    if isinstance(x, np.ndarray) and x.ndim == 3:
        return schema.points(x.reshape(-1, x.shape[2])), x.shape[:2]
    points = schema.points(x)
    return points, (len(points),)
