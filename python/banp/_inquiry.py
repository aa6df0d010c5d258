"""Questions about many tasks at once. The library pairs each with its context."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._column import Column, runs_of
from ._errors import warn
from ._frames import as_column, is_column
from ._library import OUT, c, new, own, text, view
from ._prediction import Prediction, requests
from ._tables import listed, make_table
from ._types import Columns, Floats, Names, Points, Tasks

if TYPE_CHECKING:
    from ._model import Model


def warn_of_counts(unknown_tasks: int, blank_rows: int, far_rows: int) -> None:
    if unknown_tasks:
        warn(f"tasks with no rows in the context, which got the prior: {unknown_tasks}")
    if blank_rows:
        warn(f"rows with a blank input that no context fills, which got no answer: {blank_rows}")
    if far_rows:
        warn(f"rows far from the training inputs, which a prediction's `far` marks: {far_rows}")


def task_names(data: Any) -> list[str]:
    count = c.banp_data_count(data).task_count if data else 0
    return [text(c.banp_data_task(data, t).name) for t in range(count)]


class Bulk:
    """A predictor, and the task of each row that it is asked about."""

    def __init__(self, model: "Model", contexts: Any, predictor: Any, tasks: NDArray[np.uintp]) -> None:
        self.model, self.contexts, self.predictor, self.tasks = model, contexts, predictor, tasks
        self.schema = model._schema

    def __reduce__(self) -> tuple[Any, ...]:
        count = self.contexts.task_count
        offsets = view(self.contexts.offsets, count + 1).copy() if count else np.zeros(1, np.uintp)
        x = view(self.contexts.x, int(offsets[-1]), len(self.schema.inputs)).copy()
        y = view(self.contexts.y, int(offsets[-1]), len(self.schema.outputs)).copy()
        return restore_bulk, (self.model, offsets, x, y, self.tasks)

    def answer(self, x: Floats, rows: dict[str, NDArray[Any]], **shared: Any) -> None:
        for block, wanted in requests(len(x), rows, **shared):
            c.banp_predictor_run(self.predictor, self.tasks[block], x[block], len(x[block]), wanted)


def restore_bulk(model: "Model", offsets: Any, x: Floats, y: Floats, tasks: Any) -> Bulk:
    contexts = new("banp_contexts", task_count=len(offsets) - 1, offsets=offsets, x=x, y=y)
    predictor = c.banp_predictor_create(model._pointer, contexts, 0, OUT)
    return Bulk(model, contexts, own(predictor, c.banp_predictor_free, model._pointer, contexts), tasks)


class Inquiry:
    def __init__(self, model: "Model", context: Tasks | None, threads: int) -> None:
        self.model, self.schema = model, model._schema
        self.data = self.schema.data(context)
        self.contexts = c.banp_contexts_of(self.data)
        pointer = c.banp_inquiry_create(model._pointer, self.data, threads, OUT)
        self.pointer = own(pointer, c.banp_inquiry_free, model._pointer, self.data)
        self.named: bool = c.banp_inquiry_has_names(pointer)
        self.predictor = own(c.banp_inquiry_predictor(pointer), lambda _: None, pointer)

    def read_query(self, query: Points) -> tuple[Floats, Floats | None, Any]:
        """The points, and their readings and their task column if the query has them."""
        x = None if isinstance(query, dict) else self.schema.plain_points(query)
        if x is not None:
            return x, None, None
        columns = self.schema.query_columns(query)
        name = self.schema.task_name(columns)
        task = columns.get(name) if len(columns) == 1 else columns.pop(name, None)
        table = make_table(columns, "query")
        scored = any(c.banp_table_find(table, name) >= 0 for name in self.schema.outputs)
        return *self.schema.table_points(table, c.BANP_QUERY, readings=scored), task

    def match(self, task: Any, rows: int) -> NDArray[np.uintp]:
        """Each row's context. A run of rows with one number for their task is looked up once."""
        labels = (
            as_column(task, "task") if is_column(task) else Column(np.full(1, 0 if task is None else task))
        )
        if is_column(task) and len(labels) != rows:
            raise ValueError(f"task has shape {(len(labels),)}, but the query calls for shape {(rows,)}")
        lengths: Any = None if is_column(task) else rows
        if lengths is None and labels.codes is None:
            values, lengths = runs_of(labels.values)
            labels = Column(values)
        tasks = np.empty(len(labels), np.uintp)
        c.banp_inquiry_match(
            self.pointer, make_table({"" if task is None else self.schema.task: labels}, "query"), tasks
        )
        return tasks if lengths is None else np.repeat(tasks, lengths)

    def predict(self, query: Points, task: ArrayLike | None) -> Prediction:
        x, y, own_task = self.read_query(query)
        source = Bulk(
            self.model, self.contexts, self.predictor, self.match(own_task if task is None else task, len(x))
        )
        moments, far = np.empty((2, len(x), len(self.schema.outputs))), np.empty(len(x), np.bool_)
        source.answer(x, {"mean": moments[0], "std": moments[1], "far": far})
        blank_rows = np.count_nonzero(np.isnan(moments[0, :, 0]))
        warn_of_counts(
            c.banp_inquiry_count(self.pointer).unknown_tasks, int(blank_rows), int(np.count_nonzero(far))
        )
        return Prediction(source, x, moments, y)

    def begin(self, query: Points) -> "Inquiry":
        table = make_table(self.schema.query_columns(query), "query")
        self.named |= c.banp_table_find(table, self.schema.task) >= 0
        c.banp_inquiry_begin_table(self.pointer, table)
        return self

    def walk(self) -> Iterator[tuple[Any, Floats]]:
        """Each task's banp_task_points with its x, which last until the next."""
        points = new("banp_task_points")
        while c.banp_inquiry_next(self.pointer, points, OUT):
            yield points, view(points.x, points.count, len(self.schema.inputs))
        counts = c.banp_inquiry_count(self.pointer)
        warn_of_counts(counts.unknown_tasks, counts.blank_rows, counts.far_rows)

    def gather(
        self, answer: Callable[[Any, Floats], Sequence[NDArray[Any]]]
    ) -> tuple[Columns, list[NDArray[Any]]]:
        """The task column if there is one, and every task's arrays, of equal length, end to end."""
        answers = [(text(points.name), answer(points, x)) for points, x in self.walk()]
        if not answers:
            raise ValueError("there is no point to ask about that has all its inputs")
        names = np.repeat([name for name, _ in answers], [len(arrays[0]) for _, arrays in answers])
        joined = [np.concatenate(parts) for parts in zip(*(arrays for _, arrays in answers), strict=True)]
        return {self.schema.task: names} if self.named else {}, joined


def make_grid(model: "Model", axes: Names, context: Tasks | None) -> Columns:
    schema = model._schema
    pointer, rows = c.banp_grid_make(schema.pointer, listed(axes), len(listed(axes)), OUT, OUT)
    x = view(pointer, rows, len(schema.inputs)).copy()
    c.banp_free(pointer)
    blank = np.isnan(x[0])
    grid = {name: column for i, (name, column) in enumerate(schema.spell_points(x).items()) if not blank[i]}
    names = task_names(schema.data(context))
    if not any(names):
        return grid
    return {schema.task: np.repeat(names, len(x))} | {name: np.tile(grid[name], len(names)) for name in grid}
