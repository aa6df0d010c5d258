"""What is known of one task."""

import math
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import failure
from ._library import OUT, address, c, fill, new, own
from ._native import ffi
from ._prediction import BLOCK_ROWS, Prediction, blocks, requests
from ._rollout import Rollout, feedback_of, sequences_of
from ._types import FilePath, Floats, Points

if TYPE_CHECKING:
    from ._model import Model


class Score(NamedTuple):
    marginal: Floats  # [n]: log p(y_i | x_i) of each row's whole output vector
    joint: float  # log p(all the rows)


class Loan:
    """A posterior, as lent to predictions. If it changes while any of them lives, they get a copy instead."""

    __slots__ = ("__weakref__", "posterior")

    def __init__(self, posterior: "Posterior") -> None:
        self.posterior = posterior

    def __reduce__(self) -> tuple[Any, ...]:
        return Loan, (self.posterior.copy(),)

    @property
    def model(self) -> "Model":
        return self.posterior.model

    def answer(self, x: Floats, rows: dict[str, NDArray[Any]], **shared: Any) -> None:
        for block, wanted in requests(len(x), rows, **shared):
            with self.posterior._lock:
                c.banp_posterior_predict(self.posterior._pointer, x[block], len(x[block]), wanted)


def no_loan() -> None:
    return None


class Posterior:
    """A fixed block of sums that stands for a task's points, however many. `Model.posterior` makes one.

    x is [n, inputs] and y is [n, outputs], NaN where blank; or x is a table, which may hold the outputs too.
    A reading may also be a binary output's word, or a limit such as "<0.1" or `below(0.1)`.
    It remembers the events, such as doses, of the rows that it is given. A query's count for that query.
    A call that fails changes nothing. Threads that share a posterior take turns.
    """

    def __init__(self, model: "Model") -> None:
        self.model = model
        self._schema = model._schema
        self._pointer = own(
            c.banp_posterior_create(model._pointer, OUT), c.banp_posterior_free, model._pointer
        )
        self._address = address(self._pointer)
        self._lock = threading.Lock()
        self._loan: Callable[[], Loan | None] = no_loan
        self._spare: Posterior | None = None  # the last copy that a loan got, to use again once it ends

    def __repr__(self) -> str:
        return f"<banp.Posterior of {self.count:g} rows>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Posterior, (self.model,), self.to_bytes()

    def __setstate__(self, saved: bytes) -> None:
        c.banp_posterior_load(self._pointer, saved, len(saved))

    @property
    def count(self) -> float:
        """The rows that it holds, each counted by what forgetting has left of it."""
        return float(c.banp_posterior_count(self._pointer))

    def add(self, x: Points, y: Points | None = None) -> None:
        points, readings = self._schema.rows(x, y)
        if len(points) > BLOCK_ROWS or self._schema.has_events:
            self._add_blocks(points, readings)
            return
        with self._lock:
            if loan := self._loan():
                self._end_loan(loan)
            failed = _native.add(self._address, points, readings)
        if failed:
            raise failure(*failed)

    def predict(self, x: Points) -> Prediction:
        points = self._with_effects(self._schema.points(x))
        moments = np.empty((2, len(points), len(self._schema.outputs)))
        lengthy = len(points) > BLOCK_ROWS
        with self._lock:
            failed = None if lengthy else _native.predict(self._address, points, moments)
            if not (loan := self._loan()):
                self._loan = weakref.ref(loan := Loan(self))
        if failed:
            raise failure(*failed)
        if lengthy:
            loan.answer(points, {"mean": moments[0], "std": moments[1]})
        return Prediction(loan, points, moments)

    def remove(self, x: Points, y: Points | None = None) -> None:
        """Takes back rows that were added. Refused if no set of points could give what is left."""
        points, readings = self._schema.rows(x, y)
        with self._changing() as pointer:
            c.banp_posterior_fill_events(pointer, points, len(points))
            c.banp_posterior_remove(pointer, points, readings, len(points))

    def merge(self, other: "Posterior") -> None:
        """Adds the rows of another posterior of the same model."""
        steady = other.copy()
        with self._changing() as pointer:
            c.banp_posterior_merge(pointer, steady._pointer)

    def forget(self, factor: float) -> None:
        """Multiplies the weight of every row so far by `factor`, from 0 to 1."""
        with self._changing() as pointer:
            c.banp_posterior_forget(pointer, float(factor))

    def reset(self) -> None:
        """Back to the prior."""
        with self._changing() as pointer:
            c.banp_posterior_reset(pointer)

    def copy(self) -> "Posterior":
        twin = Posterior(self.model)
        with self._lock:
            _native.copy(twin._address, self._address)
        return twin

    def score(self, x: Points, y: Points | None = None) -> Score:
        """Log-likelihoods of rows, which are not added."""
        points, readings = self._schema.rows(x, y)
        points, marginal = self._with_effects(points), np.empty(len(points))
        with self._lock:
            joint = c.banp_posterior_score(self._pointer, points, readings, len(points), marginal, OUT)
        return Score(marginal, joint)

    def outliers(self, x: Points, y: Points | None = None) -> NDArray[np.bool_]:
        """[n, outputs]: which of these readings, all of which it holds, it sets aside as outliers."""
        points, readings = self._schema.rows(x, y)
        points, set_aside = self._with_effects(points), np.empty(readings.shape, np.bool_)
        with self._lock:
            c.banp_posterior_outliers(self._pointer, points, readings, len(points), set_aside)
        return set_aside

    def sample(
        self, x: Points, draws: int | None = None, *, noise: bool = False, seed: int = 0, threads: int = 0
    ) -> Floats:
        """[draws, n, outputs]: whole functions at x, 10 by default; with `noise`, readings of them."""
        options = fill(c.banp_sample_defaults(), draws=draws, noise=noise, seed=seed, threads=threads)
        points = self._with_effects(self._schema.points(x))
        y = np.empty((max(options.draws, 0), len(points), len(self._schema.outputs)))
        with self._lock:
            c.banp_sample(self._pointer, points, len(points), options, y)
        return y

    def rollout(
        self,
        x: Points,
        *,
        next: Mapping[str, str] | None = None,
        change: Mapping[str, str] | None = None,
        draws: int | None = None,
        noise: bool = False,
        seed: int = 0,
        threads: int = 0,
    ) -> Rollout:
        """Follows the system through the steps x, under each of `draws` functions (10 by default).

        `next={"y": "x"}` makes the output y the next step's input x, and `change` adds it to x. Those inputs
        are read from the first step only; the others are the controls. An array [sequences, steps, inputs]
        tries several sequences under the same functions. With `noise`, each step adds its own.
        """
        feedback = feedback_of(self._schema, dict(next or {}), dict(change or {}))
        points, shape = sequences_of(self._schema, x)
        sampling = fill(c.banp_sample_defaults(), draws=draws, noise=noise, seed=seed, threads=threads)
        sizes = {"feedback_count": len(feedback), "sequences": math.prod(shape[:-1]), "steps": shape[-1]}
        options = new("banp_rollout_options", sampling=sampling, feedback=feedback, **sizes)
        y, states = (
            np.empty((max(sampling.draws, 0), *shape, width))
            for width in (len(self._schema.outputs), len(feedback))
        )
        points = self._with_effects(points)
        with self._lock:
            c.banp_rollout(self._pointer, points, options, y, states)
        return Rollout(y, states, [self._schema.inputs[path.input] for path in feedback])

    def to_bytes(self) -> bytes:
        saved = ffi.new("char[]", c.banp_posterior_saved_size(self.model._pointer))
        with self._lock:
            c.banp_posterior_save(self._pointer, saved, len(saved))
        return bytes(ffi.buffer(saved))

    def save(self, path: FilePath) -> None:
        """`Model.load_posterior` reads the file back."""
        with self._lock:
            c.banp_posterior_write(self._pointer, path)

    def _with_effects(self, x: Floats) -> Floats:
        if self._schema.has_events:
            with self._lock:
                c.banp_posterior_fill_events(self._pointer, x, len(x))
        return x

    def _add_blocks(self, x: Floats, y: Floats) -> None:
        """On a copy, so that a failure or Ctrl-C changes nothing."""
        twin = Posterior(self.model)
        with self._changing():
            _native.copy(twin._address, self._address)
            twin._with_effects(x)
            for block in blocks(len(x)):
                c.banp_posterior_add(twin._pointer, x[block], y[block], len(x[block]))
            c.banp_posterior_add_events(twin._pointer, x, len(x))
            _native.copy(self._address, twin._address)

    @contextmanager
    def _changing(self) -> Iterator[Any]:
        with self._lock:
            if loan := self._loan():
                self._end_loan(loan)
            yield self._pointer

    def _end_loan(self, loan: Loan) -> None:
        spare = self._spare
        if spare is None or spare._loan():
            spare = self._spare = Posterior(self.model)
            spare._lock = self._lock  # a prediction may be waiting for it
        _native.copy(spare._address, self._address)
        loan.posterior = spare
        spare._loan, self._loan = self._loan, no_loan
