"""Predictive distributions at some points."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import OUT, c, converter, doubles, fields_of
from ._native import ffi
from ._results import take_result
from ._types import Columns, Floats, Limits, Points

if TYPE_CHECKING:
    from ._model import Model

BLOCK_ROWS = 1 << 18  # of one call to the library; Ctrl-C is noticed between calls
# Each call conditions on the contexts anew. Where that is the greater cost, these levels are solved together.
USUAL_LEVELS = np.arange(1, 20) / 20
CONVERTERS = {name: converter(kind) for name, kind in fields_of(ffi.typeof("banp_prediction")).items()}


class Source(Protocol):
    """What a prediction came from, as it was at the time."""

    @property
    def model(self) -> "Model": ...

    def answer(self, x: Floats, rows: dict[str, NDArray[Any]], **shared: Any) -> None:
        """Fills a banp_prediction. `rows` are its arrays with an entry for each point, `shared` the rest."""


def request(rows: dict[str, NDArray[Any]], **shared: Any) -> Any:
    """A banp_prediction, whose arrays the caller must keep."""
    fields = {name: CONVERTERS[name](value) for name, value in (rows | shared).items()}
    return ffi.new("banp_prediction *", fields)


def blocks(count: int) -> list[slice]:
    return [slice(first, first + BLOCK_ROWS) for first in range(0, count, BLOCK_ROWS)]


def requests(count: int, rows: dict[str, NDArray[Any]], **shared: Any) -> Iterator[tuple[slice, Any]]:
    """A banp_prediction for each block of the points."""
    for block in blocks(count):
        yield block, request({name: values[block] for name, values in rows.items()}, **shared)


class Prediction:
    """A distribution for each of n points and each output. Arrays are [n, outputs], in the user's units.

    The mean and the standard deviation are there at once. The rest is worked out on request, from the exact
    mixture and from the context as it was when the prediction was made.
    """

    __slots__ = ("_moments", "_source", "_usual", "_x", "_y")

    def __init__(self, source: Source, x: Floats, moments: Floats, y: Floats | None = None) -> None:
        self._source = source
        self._x = x
        self._moments = moments
        self._y = y
        self._usual: Floats | None = None

    def __len__(self) -> int:
        return len(self._x)

    def __repr__(self) -> str:
        return f"Prediction(mean={self.mean!r},\n           std={self.std!r})"

    @property
    def mean(self) -> Floats:
        """For a binary output, the chance of 1."""
        mean: Floats = self._moments[0]
        return mean

    @property
    def std(self) -> Floats:
        """Of a reading: observation noise is included."""
        std: Floats = self._moments[1]
        return std

    @property
    def std_without_noise(self) -> Floats:
        """Of the curve itself. NaN for PB models, which cannot tell the two apart."""
        return self._work_out("std_without_noise")

    @property
    def gradient(self) -> Floats:
        """[n, outputs, inputs]: the slope of the mean along each of `Model.inputs`. NaN along a category."""
        return self._slopes("gradient")

    @property
    def std_gradient(self) -> Floats:
        """The same for the std."""
        return self._slopes("std_gradient")

    @property
    def far(self) -> NDArray[np.bool_]:
        """[n]: whether a point lies away from the training inputs, beyond them or in a gap."""
        far = np.empty(len(self), np.bool_)
        self._source.answer(self._x, {"far": far})
        return far

    def quantile(self, q: ArrayLike) -> Floats:
        """[n, outputs] for one level, and [n, outputs, levels] for several."""
        levels = doubles(q)
        if getattr(self._source, "context_rows", 0) >= len(self) and np.isin(levels, USUAL_LEVELS).all():
            if self._usual is None:
                self._usual = self._solve(USUAL_LEVELS)
            return (
                self._usual[..., np.searchsorted(USUAL_LEVELS, levels)]
                .reshape(self.mean.shape + np.shape(q))
                .copy()
            )
        return self._solve(levels).reshape(self.mean.shape + np.shape(q))

    def _solve(self, levels: Floats) -> Floats:
        quantiles = np.empty((*self.mean.shape, levels.size))
        self._source.answer(self._x, {"quantiles": quantiles}, levels=levels, level_count=levels.size)
        return quantiles

    def interval(self, probability: float = 0.9) -> tuple[Floats, Floats]:
        """The ends of the central interval."""
        if not 0 < probability < 1:
            raise ValueError(f"an interval's probability lies between 0 and 1, not {probability}")
        ends = self.quantile([(1 - probability) / 2, (1 + probability) / 2])
        return ends[..., 0], ends[..., 1]

    def probability_below(self, limit: Limits) -> Floats:
        """P(reading < limit)"""
        return self._work_out("below", limits=self._source.model._schema.limits(limit))

    def log_density(self, y: Points | None = None) -> Floats:
        """Of readings, each output on its own; NaN for a blank. By default, of those in the query table.

        For a binary output, a count or a limit, it is the log of a probability.
        """
        return self._score("log_density", y)

    def cdf(self, y: Points | None = None) -> Floats:
        """P(reading ≤ y). For a binary output or a count it is a step function, of any number."""
        return self._score("cdf", y)

    def crps(self, y: Points | None = None) -> Floats:
        return self._score("crps", y)

    def surprise(self, y: Points | None = None) -> Floats:
        """−log10 of the two-sided tail probability: 1 reading in 100 passes 2."""
        return self._score("surprise", y)

    def columns(self, quantiles: Sequence[float] = (0.05, 0.95)) -> Columns:
        """The columns that `banp predict` adds to a query, as in `query.assign(**prediction.columns())`."""
        levels = doubles(quantiles)
        shared = {"levels": levels, "level_count": levels.size}
        wanted = {"quantiles": np.empty(self.mean.shape + levels.shape)} if levels.size else {}
        if self._y is not None:
            wanted |= {"y": self._y, "log_density": np.empty_like(self.mean)}
        if wanted:
            self._source.answer(self._x, wanted, **shared)
        answers = request(wanted | {"mean": self.mean, "std": self.std}, **shared)
        return take_result(
            c.banp_result_of_prediction(self._source.model._pointer, answers, len(self), None, OUT)
        )

    def _slopes(self, field: str) -> Floats:
        schema = self._source.model._schema
        slopes = np.empty((*self.mean.shape, len(schema.inputs)))
        self._source.answer(self._x, {field: slopes})
        return slopes[..., [schema.inputs.index(name) for name in schema.given]]

    def _work_out(self, field: str, **shared: Any) -> Floats:
        values = np.empty_like(self.mean)
        self._source.answer(self._x, {field: values}, **shared)
        return values

    def _score(self, field: str, y: Points | None) -> Floats:
        if np.isscalar(y):
            y = np.full(self.mean.shape, y)
        readings = self._y if y is None else self._source.model._schema.readings(y, len(self))
        if readings is None:
            raise TypeError(f"{field} needs readings: pass y, or give model.predict a query that has outputs")
        values = np.empty_like(self.mean)
        self._source.answer(self._x, {"y": readings, field: values})
        return values
