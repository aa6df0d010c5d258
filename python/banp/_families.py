"""Sources of fresh tasks: the built-in families, and the user's own simulator."""

from collections.abc import Callable
from itertools import count, takewhile
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._frames import as_matrix
from ._library import OUT, Relay, c, new, own, text, view
from ._schema import Schema
from ._types import Columns, Floats

Generator: TypeAlias = Callable[[np.random.Generator, int], tuple[ArrayLike, ArrayLike]]


def families() -> dict[str, str]:
    """The built-in families of tasks, each with a line that describes it."""
    found = takewhile(bool, map(c.banp_family_at, count()))
    return {text(family.generator.name): text(family.summary) for family in found}


def generate(family: str, tasks: int = 256, points: int | None = None, seed: int = 0) -> Columns:
    """Tasks of a built-in family, with the columns task, x (x1…) and y (y1…)."""
    generator = c.banp_family_find(family, OUT).generator
    points = generator.point_count if points is None else points
    data = own(c.banp_data_generate(generator, tasks, points, seed, OUT), c.banp_data_free)
    schema, drawn = Schema(c.banp_data_schema(data), data), c.banp_contexts_of(data)
    columns: Columns = {schema.task: np.repeat(np.arange(tasks), points)}
    for names, values in ((schema.inputs, drawn.x), (schema.outputs, drawn.y)):
        columns.update(zip(names, view(values, tasks * points, len(names)).T.copy(), strict=True))
    return columns


def draw_task(generator: Generator, seed: int, points: int) -> list[Floats]:
    x, y = (np.asarray(part, np.float64) for part in generator(np.random.default_rng(seed), points))
    if not all(part.ndim in (1, 2) and len(part) == points for part in (x, y)):
        raise ValueError(
            f"asked for {points} points, the generator gave the shapes {x.shape} and {y.shape}, "
            f"not ({points}, inputs) and ({points}, outputs)"
        )
    return [x.reshape(points, -1), y.reshape(points, -1)]


def wrap_generator(generator: Generator, points: int) -> tuple[Any, Relay]:
    """A banp_generator, and the relay that is its `user`. A first task shows the number of columns."""
    if points < 1:
        raise ValueError(f"a task needs at least one point, not {points}")
    inputs, outputs = (part.shape[1] for part in draw_task(generator, 0, points))

    def draw(seed: int, rows: int, x_memory: Any, y_memory: Any) -> None:
        x, y = draw_task(generator, seed, rows)
        view(x_memory, rows, inputs)[:] = as_matrix(x, inputs, "the generator's x")
        view(y_memory, rows, outputs)[:] = as_matrix(y, outputs, "the generator's y")

    relay = Relay(draw)
    sizes = {"input_count": inputs, "output_count": outputs, "point_count": points}
    return new("banp_generator", name="python", draw=c.relay_draw, user=relay.user, **sizes), relay
