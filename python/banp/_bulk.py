"""Predictions for many tasks at once, which work out their quantiles and scores on request."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._column import Column, runs_of
from ._errors import pass_on
from ._frames import as_column, is_column
from ._library import OUT, c, new, own, view
from ._native import lib
from ._prediction import Prediction, request, requests
from ._query import Query
from ._tables import make_table, repeated
from ._types import Floats, Points

if TYPE_CHECKING:
    from ._model import Model


class Bulk:
    """A predictor, what owns it, and the task of each row that it is asked about."""

    def __init__(self, model: "Model", contexts: Any, predictor: Any, tasks: Any, owner: Any = None) -> None:
        self.model, self.contexts, self.predictor, self.tasks = model, contexts, predictor, tasks
        self.owner = owner

    @property
    def context_rows(self) -> int:
        count = self.contexts.task_count
        return int(self.contexts.offsets[count]) if count else 0

    def __reduce__(self) -> tuple[Any, ...]:
        count, schema = self.contexts.task_count, self.model._schema
        offsets = view(self.contexts.offsets, count + 1).copy() if count else np.zeros(1, np.uintp)
        x = view(self.contexts.x, int(offsets[-1]), len(schema.inputs)).copy()
        y = view(self.contexts.y, int(offsets[-1]), len(schema.outputs)).copy()
        groups = view(self.contexts.groups, count).copy() if self.contexts.groups else None
        return restore_bulk, (self.model, offsets, x, y, self.tasks, groups)

    def answer(self, x: Floats, rows: dict[str, NDArray[Any]], **shared: Any) -> None:
        for block, wanted in requests(len(x), rows, **shared):
            c.banp_predictor_run(self.predictor, self.tasks[block], x[block], len(x[block]), wanted)


def restore_bulk(model: "Model", offsets: Any, x: Floats, y: Floats, tasks: Any, groups: Any) -> Bulk:
    grouping = {} if groups is None else {"groups": groups, "group_count": int(groups.max(initial=0)) + 1}
    contexts = new("banp_contexts", task_count=len(offsets) - 1, offsets=offsets, x=x, y=y, **grouping)
    predictor = c.banp_predictor_create(model._pointer, contexts, 0, OUT)
    return Bulk(model, contexts, own(predictor, lib.banp_predictor_free, model._pointer, contexts), tasks)


def match(query: Query, labels: dict[str, Column], table: Any, x: Floats) -> NDArray[np.uintp]:
    """Each row's context; a run of rows with one label is looked up once. Fills in the effects of events."""
    schema = query.schema
    lengths: Any = 1
    if list(labels) == [schema.task] and not schema.has_events:
        names = labels[schema.task]
        firsts, lengths = runs_of(names.values if names.codes is None else names.codes)
        labels = {schema.task: Column(firsts) if names.codes is None else Column(names.values, firsts)}
    if labels or table is None:
        rows = len(x) if labels or schema.has_events else 1
        lengths = lengths if labels or schema.has_events else len(x)
        table = make_table(labels or {schema.outputs[0]: Column(np.zeros(rows))}, "query")
    tasks = np.empty(lib.banp_table_row_count(table), np.uintp)
    c.banp_query_match(query.pointer, table, tasks)
    if schema.has_events:
        c.banp_query_fill_events(query.pointer, table, tasks, x)
    return np.repeat(tasks, lengths)


def read_points(query: Query, points: Points) -> tuple[Floats, Floats | None, dict[str, Column], Any]:
    """x; and if the points have them, their readings, their tasks and groups, and a table of the rest."""
    schema = query.schema
    x = None if isinstance(points, dict) else schema.plain_points(points)
    if x is not None:
        return x, None, {}, None
    columns = schema.query_columns(points)
    name = schema.task_name(columns)
    groups = {key: columns[key] for key in columns if key.strip().lower() in map(str.lower, schema.group)}
    labels = {schema.task: columns[name]} | groups if name in columns else {}
    if labels and len(columns) > 1:
        del columns[name]
    table = make_table(columns, "query")
    scored = any(c.banp_table_find(table, name) >= 0 for name in schema.outputs)
    return *schema.table_points(table, c.BANP_QUERY, readings=scored), labels, table


def predict(model: "Model", query: Query, points: Points, task: ArrayLike | None) -> Prediction:
    x, y, labels, table = read_points(query, points)
    if task is not None:
        names = labels[query.schema.task] = (
            as_column(task, "task") if is_column(task) else repeated(task, len(x))
        )
        if len(names) != len(x):
            raise ValueError(f"task has shape {(len(names),)}, but the query calls for shape {(len(x),)}")
    pointer, tasks = query.pointer, match(query, labels, table, x)
    source = Bulk(
        model, lib.banp_query_contexts(pointer), c.banp_query_predictor(pointer, OUT), tasks, pointer
    )
    moments = np.empty((2, len(x), len(query.schema.outputs)))
    answers = {"mean": moments[0], "std": moments[1], "far": np.empty(len(x), np.bool_)}
    source.answer(x, answers)
    c.banp_query_review(pointer, table, tasks, x, len(x), request(answers))
    pass_on(lib.banp_result_warnings(lib.banp_query_result(pointer)))
    return Prediction(source, x, moments, y)
