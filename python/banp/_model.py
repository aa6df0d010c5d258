"""A trained model."""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._bulk import predict
from ._evaluation import Evaluation, evaluate_options, score, score_folds
from ._library import OUT, c, fill, new, own, take_bytes, text, view
from ._native import ffi
from ._posterior import Posterior
from ._prediction import Prediction
from ._progress import ProgressOption, reporting, training_relay
from ._query import Query
from ._schema import Schema
from ._stream import Stream
from ._types import Columns, FilePath, Limits, Names, Points, Tasks, Windows


class Footprint(NamedTuple):
    """The bytes that an export needs. Code and stack are bounds for a Cortex-M4."""

    constants: int  # flash
    code: int  # flash
    posterior: int  # RAM for each task
    stack: int


class Model:
    """What `train` and `load` return. It never changes, and any number of threads may share it.

    A `context` holds the known rows of some tasks: a table with the model's columns, or the arrays (x, y) or
    (x, y, task). A `query` is a table or an array of points. Without the task column, either is one task.
    Tables of results are dictionaries of arrays, with the columns that the command writes. Ids, categories
    and dates come back in the types that they came with.
    """

    def __init__(self, pointer: Any) -> None:
        self._pointer = own(pointer, c.banp_model_free)
        self._schema = Schema(c.banp_model_schema(pointer), owner=pointer)

    def __repr__(self) -> str:
        facts = c.banp_model_get_facts(self._pointer)
        return f"<banp.Model {facts.identity:016x}: {', '.join(self.inputs)} -> {', '.join(self.outputs)}>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        facts, line = c.banp_model_get_facts(self._pointer), ffi.new("char[]", c.BANP_SUMMARY_SIZE)
        lines = [f"  task    {self.task}"]
        for index in range(len(self._schema.inputs) + len(self.outputs)):
            c.banp_summarise_column(self._schema.pointer, index, line)
            lines.append(text(line))
        source = (
            f"{facts.row_count:,} rows of {facts.task_count:,} tasks"
            if facts.task_count
            else "simulated tasks"
        )
        body = html.escape("\n".join([*lines, "", self.summary]))
        return f"<p><b>banp.Model</b> trained on {source}</p><pre>{body}</pre>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return load, (self.to_bytes(),)

    @property
    def task(self) -> str:
        """The name of the task column."""
        return self._schema.task

    @property
    def inputs(self) -> list[str]:
        """The columns of an array of points. Trials, exposures and standard errors come last."""
        return list(self._schema.given)

    @property
    def outputs(self) -> list[str]:
        return list(self._schema.outputs)

    @property
    def info(self) -> dict[str, Any]:
        """The schema, the settings and the record of training, as `banp info --json` writes them."""
        return dict(json.loads(take_bytes(c.banp_model_describe(self._pointer, OUT))))

    @property
    def summary(self) -> str:
        """What `banp train` says: each output's likelihood and transform, the tails, and the scores."""
        line, lines = ffi.new("char[]", c.BANP_SUMMARY_SIZE), list[str]()
        for summarise in (c.banp_summarise_readings, c.banp_summarise_scores):
            first = len(lines)
            while summarise(self._pointer, len(lines) - first, line):
                lines.append(text(line))
        return "\n".join(lines)

    @property
    def training_curve(self) -> Columns:
        """step, loss, and the held-out log-likelihood `validation`."""
        values, rows, columns = c.banp_model_attachment(self._pointer, "curve", OUT, OUT)
        table = view(values, rows, columns).T.copy() if values else np.empty((3, 0))
        return dict(zip(("step", "loss", "validation"), table, strict=True))

    def save(self, path: FilePath) -> None:
        """Writes one safetensors file, which is replaced whole or not at all."""
        c.banp_model_save(self._pointer, path)

    def to_bytes(self) -> bytes:
        """The content of that file."""
        pointer, size = c.banp_model_to_bytes(self._pointer, OUT, OUT)
        return take_bytes(pointer, size)

    def posterior(self, x: Points | None = None, y: Points | None = None) -> Posterior:
        """The prior, or with points, what is known of their task."""
        posterior = Posterior(self)
        if x is not None:
            posterior.add(x, y)
        return posterior

    def load_posterior(self, source: FilePath | bytes) -> Posterior:
        """Reads what `Posterior.save` or `to_bytes` gave. One of another model is refused."""
        posterior = Posterior(self)
        if isinstance(source, bytes):
            posterior.__setstate__(source)
        else:
            c.banp_posterior_read(posterior._pointer, source)
        return posterior

    def predict(
        self, query: Points, context: Tasks | None = None, *, task: ArrayLike | None = None, threads: int = 0
    ) -> Prediction:
        """Predicts each row of the query from its task's context. `task` gives the tasks of an array's rows.

        An input that is constant within a task may be left out: the context fills it in.
        """
        return predict(self, Query(self, "predict", context, threads=threads), query, task)

    def grid(self, axes: Names, context: Tasks | None = None) -> Columns:
        """A query of every combination of some axes, for each task of `context` if that is given.

        An axis is "NAME=FIRST:LAST:STEP", "NAME=FIRST:LAST", "NAME=VALUE", or "NAME" for its whole range.
        """
        return Query(self, "grid", context, grid=axes).run()

    def sample(
        self,
        query: Points,
        context: Tasks | None = None,
        *,
        draws: int | None = None,
        noise: bool = False,
        seed: int = 0,
        threads: int = 0,
    ) -> Columns:
        """Whole functions, 10 by default, with a row for each task, draw and point.

        Here and in `curve` and `suggest`, points with no task column are asked of each task of the context.
        """
        options = {"draws": draws, "noise": noise, "seed": seed, "threads": threads}
        return Query(self, "sample", context, echo="inputs", **options).about(query).run()

    def curve(
        self,
        query: Points,
        context: Tasks | None = None,
        *,
        below: Limits | None = None,
        above: Limits | None = None,
        along: str | None = None,
        quantiles: Sequence[float] | None = None,
        draws: int | None = None,
        noise: bool = False,
        seed: int = 0,
        threads: int = 0,
    ) -> Columns:
        """For each task, quantiles of where its curve first passes a limit, of its maximum and of its area.

        Y_never is the share of draws that do not cross. A crossing's quantile among those is inf, or NaT.
        """
        shape = {"below": below, "above": above, "along": along, "quantiles": quantiles}
        sampling = {"draws": draws, "noise": noise, "seed": seed, "threads": threads}
        return Query(self, "curve", context, **shape, **sampling).about(query).run()

    def suggest(
        self,
        context: Tasks | None = None,
        candidates: Points | None = None,
        *,
        goal: Literal["learn", "minimize", "maximize"] = "learn",
        target: str | None = None,
        aim: Windows | None = None,
        require: Windows | None = None,
        count: int = 1,
        seed: int = 0,
        threads: int = 0,
    ) -> Columns:
        """For each task, the `count` points to measure next, to learn the most or to improve `target`.

        In place of a goal, `aim` seeks a reading near a value or inside a window (low, high). `require` holds
        outputs to windows, as in {"cost": (None, 3), "stable": True}.
        The candidates default to 4,096 over the training range. The column `candidate` indexes them.
        """
        if goal not in ("learn", "minimize", "maximize"):
            raise ValueError(f"goal takes one of learn, minimize, maximize, not '{goal}'")
        aim = {target: aim} if target and aim is not None and not isinstance(aim, Mapping) else aim
        goals = {"minimize": goal == "minimize", "maximize": goal == "maximize", "aim": aim}
        options = {"target": target, "require": require, "count": count, "seed": seed, "threads": threads}
        query = Query(self, "suggest", context, echo="inputs", **goals, **options)
        return query.about(candidates).run(rows_as="candidate")

    def explain(self, context: Tasks, *, threads: int = 0) -> Columns:
        """Each row's `weight` in what the model believes of its task, and its `information` in nats."""
        return (
            Query(self, "explain", echo="none", threads=threads)
            .with_table(self._schema.task_columns(context, "context"), "context")
            .run()
        )

    def rollout(
        self,
        steps: Points,
        context: Tasks | None = None,
        *,
        next: Mapping[str, str] | None = None,
        change: Mapping[str, str] | None = None,
        draws: int | None = None,
        noise: bool = False,
        seed: int = 0,
        threads: int = 0,
    ) -> Columns:
        """`Posterior.rollout` for each task, as a table with a row for each draw and step."""
        options = {"draws": draws, "noise": noise, "seed": seed, "threads": threads}
        return Query(self, "rollout", context, next=next, change=change, **options).about(steps).run()

    def effects(self, data: Tasks, *, level: float = 0.9, threads: int = 0) -> Columns:
        """Each input's average effect with an interval, its importance, and where the variance lies."""
        return Query(self, "effects", data, level=level, threads=threads).run()

    def report(
        self,
        data: Tasks,
        path: FilePath | None = None,
        *,
        title: str | None = None,
        folds: int | None = None,
        seed: int = 0,
        threads: int = 0,
        progress: ProgressOption = None,
    ) -> str:
        """The page that `banp report` writes, as HTML. It is also saved at `path`, if that is given."""
        rows = self._schema.data(data, "data")
        with reporting(progress) as show, training_relay(show) as user:
            options = new("banp_report_options", title=title, folds=folds, seed=seed, threads=threads)
            fill(options, progress=c.relay_training, user=user)
            page = take_bytes(c.banp_report(self._pointer, rows, options, OUT))
        if path is not None:
            c.banp_file_save(path, page, len(page))
        return page.decode()

    def novelty(self, context: Tasks, *, threads: int = 0) -> dict[Any, float]:
        """For each task, the share of ordinary tasks that look less unusual: 1 in 100 passes 0.99."""
        table = Query(self, "novelty", context, threads=threads).run()
        novelty = table.pop("novelty").tolist()
        ids = table.get(self.task, np.full(len(novelty), ""))
        return dict(zip(ids if ids.dtype.kind in "Mm" else ids.tolist(), novelty, strict=True))

    def stream(
        self, *, forget: float = 1, alarms: bool = False, quantiles: Sequence[float] = (0.05, 0.95)
    ) -> Stream:
        """`forget` scales a task's earlier rows at each reading. `alarms` adds surprise, novelty and far."""
        return Stream(self, forget=forget, alarms=alarms, quantiles=quantiles)

    def evaluate(
        self,
        data: Tasks | None = None,
        *,
        context: Tasks | None = None,
        family: str | None = None,
        folds: int | None = None,
        group: str | None = None,
        sizes: Sequence[int] | None = None,
        forecast: str | None = None,
        repeats: int | None = None,
        tasks: int | None = None,
        by_task: bool = False,
        seed: int = 0,
        threads: int = 0,
        progress: ProgressOption = None,
    ) -> Evaluation:
        """Shows the model a few rows of each task and scores it on the rest, as `banp evaluate --json`.

        Args:
            data: The tasks to score.
            context: Fixed episodes: the model is shown these rows, and scored on all of `data`.
            family: In place of data, `tasks` fresh ones of a built-in family.
            folds: Cross-validate this model's settings on the data.
            group: A column that names tasks which belong together.
            sizes: The context sizes.
            forecast: An input along which a context is a task's first rows; "" for none, None as trained.
            repeats: Random orders of each task's rows.
            by_task: Add the scores of each task.
        """
        if (data is None) == (family is None):
            raise TypeError("say what to score, with either data or family=")
        if sum(choice is not None for choice in (context, family, folds)) > 1:
            raise TypeError("context=, family= and folds= exclude each other")
        options = evaluate_options(sizes, forecast=forecast, repeats=repeats, tasks=tasks, by_task=by_task)
        fill(options, seed=seed, threads=threads)
        if family is not None:
            return score(
                c.banp_evaluate_family, (self._pointer, c.banp_family_find(family, OUT)), options, progress
            )
        rows = self._schema.data(data, "data", group)
        if folds is not None:
            training = fill(
                c.banp_train_defaults(), settings=c.banp_model_settings(self._pointer)[0], threads=threads
            )
            return score_folds(rows, folds, training, options, progress)
        if context is None:
            return score(c.banp_evaluate, (self._pointer, rows), options, progress)
        shown = self._schema.data(context)
        return score(c.banp_evaluate_episodes, (self._pointer, shown, rows), options, progress)

    def export(self, folder: FilePath, *, name: str | None = None, members: int | None = None) -> Footprint:
        """Writes C99 that needs no heap, stdio or threads. `name` begins its files and identifiers."""
        options = fill(c.banp_export_defaults(), name=name, members=members)
        footprint = c.banp_export(self._pointer, folder, options, OUT)
        return Footprint(*(getattr(footprint, field) for field in Footprint._fields))


def load(source: FilePath | bytes) -> Model:
    """Reads a model's file, or its bytes. One that was cut or altered is refused."""
    if isinstance(source, bytes):
        return Model(c.banp_model_from_bytes(source, len(source), OUT))
    return Model(c.banp_model_load(source, OUT))
