"""Readings of many tasks, answered as they arrive."""

import threading
from typing import TYPE_CHECKING, Any

import numpy as np

from ._column import Column
from ._library import c
from ._query import Query
from ._types import Columns, Table

if TYPE_CHECKING:
    from ._model import Model


class Stream:
    """Follows any number of tasks, whose rows may be interleaved. `Model.stream` makes one."""

    def __init__(self, model: "Model", **options: Any) -> None:
        self._query = Query(model, "stream", echo="none", **options)
        self._lock = threading.Lock()
        c.banp_query_start(self._query.pointer)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Stream cannot be pickled; a Posterior for each task can")

    def step(self, rows: Table) -> Columns:
        """Answers each row from its task's earlier rows, then learns from it if it has outputs.

        `rows` is a table, or a dictionary with the values of one row. The result has the columns that
        `banp predict --stream` adds, the same at every step.
        """
        schema = self._query.schema
        columns = schema.query_columns(rows, "stream")
        given, count = {name.strip().lower() for name in columns}, len(next(iter(columns.values())))
        columns |= {
            name: Column(np.full(count, np.nan)) for name in schema.outputs if name.lower() not in given
        }
        with self._lock:
            return self._query.with_table(columns, "stream").run()
