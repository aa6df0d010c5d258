"""Readings of many tasks, answered as they arrive."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._column import as_text
from ._errors import failure
from ._library import OUT, c, doubles, fill, own
from ._native import ffi, lib
from ._prediction import level_name, request
from ._tables import make_table
from ._types import Columns, Floats, Table

if TYPE_CHECKING:
    from ._model import Model

FIELDS = ("mean", "std", "log_density", "surprise")


class Stream:
    """Follows any number of tasks, whose rows may be interleaved. `Model.stream` makes one."""

    def __init__(self, model: "Model", forget: float, alarms: bool, quantiles: Sequence[float]) -> None:
        self._schema, self._alarms, self._levels = model._schema, alarms, doubles(quantiles)
        options = fill(c.banp_stream_defaults(), forget=forget, watch=alarms)
        self._pointer = own(
            c.banp_stream_create(model._pointer, options, OUT), c.banp_stream_free, model._pointer
        )
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Stream cannot be pickled; a Posterior for each task can")

    def step(self, rows: Table) -> Columns:
        """Answers each row from its task's earlier rows, then learns from it if it has outputs.

        `rows` is a table, or a dictionary with the values of one row. The result has the columns that
        `banp predict --stream` adds.
        """
        columns = self._schema.query_columns(rows, "stream")
        x, y = self._schema.table_points(make_table(columns, "stream"), c.BANP_QUERY)
        task = columns.get(self._schema.task_name(columns))
        codes, levels = (np.zeros(len(x), int), [""]) if task is None else task.coded()
        names = [(as_text(level) or "").strip().encode() for level in [*levels, None]]
        with self._lock:
            answers = self._answer([names[code] for code in codes.tolist()], x, y)
        return self._columns(answers)

    def _answer(self, tasks: list[bytes], x: Floats, y: Floats) -> Any:
        """The library reads and writes one record, which is copied for each row."""
        outputs = y.shape[1]
        layout: list[Any] = [("x", "f8", x.shape[1:]), *((name, "f8", (outputs,)) for name in ("y", *FIELDS))]
        layout += [("quantiles", "f8", (outputs, len(self._levels))), ("novelty", "f8"), ("far", "?")]
        records, record = (np.zeros(count, np.dtype(layout, align=True)) for count in (len(x), 1))
        records["x"], records["y"] = x, y
        fields = {name: record[name] for name in ("y", *FIELDS, "quantiles", "far")}
        wanted, error = (
            request(fields, levels=self._levels, level_count=len(self._levels)),
            ffi.new("banp_error *"),
        )
        point, novelty = (ffi.from_buffer("double *", record[name]) for name in ("x", "novelty"))
        arguments = (point, wanted.y, ffi.addressof(wanted), novelty if self._alarms else ffi.NULL, error)
        one, every, size = record.view(np.uint8).data, records.view(np.uint8).data, record.itemsize
        for start, task in zip(range(0, len(every), size), tasks, strict=True):
            one[:] = every[start : start + size]
            if status := lib.banp_stream_step(self._pointer, task, *arguments):
                raise failure(status, ffi.string(error.message))
            every[start : start + size] = one
        return records

    def _columns(self, answers: Any) -> Columns:
        parts = {name: answers[name] for name in ("mean", "std")}
        parts |= {level_name(level): answers["quantiles"][..., k] for k, level in enumerate(self._levels)}
        parts |= {name: answers[name] for name in ("log_density", "surprise")[: 1 + self._alarms]}
        outputs = enumerate(self._schema.outputs)
        columns = {f"{name}_{part}": values[:, j] for j, name in outputs for part, values in parts.items()}
        return columns | {name: answers[name] for name in ("novelty", "far") if self._alarms}
