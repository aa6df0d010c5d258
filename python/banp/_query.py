"""The library's queries: options by name and tables in, a table and its warnings out."""

import functools
import math
from collections.abc import Mapping
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from ._column import Column, as_text
from ._errors import failure, pass_on
from ._library import OUT, c, own, text
from ._native import ffi, lib
from ._results import take_result
from ._schema import Schema
from ._tables import listed, make_table
from ._types import Columns, Points, Tasks

if TYPE_CHECKING:
    from ._model import Model


@functools.cache
def option_types(kind: str) -> dict[str, int]:
    options = takewhile(bool, (c.banp_query_option_at(kind, index) for index in count()))
    return {text(option.name).replace("-", "_"): option.type for option in options}


def spell_window(output: str, window: Any) -> list[str]:
    """A value, or (low, high) with None for an open end."""
    if not isinstance(window, tuple | list):
        return [f"{output}={as_text(window)}"]
    if len(window) != 2:
        raise ValueError(f"a window is a value or (low, high), not {window!r}")
    ends = zip((">=", "<="), window, strict=True)
    return [f"{output}{sign}{as_text(end)}" for sign, end in ends if end not in (None, -math.inf, math.inf)]


def spell(value: Any, kind: int | None, schema: Schema) -> list[str]:
    """An option's value as the texts that it is set to in turn."""
    if kind == c.BANP_OPTION_FLAG:
        return ["true" if value else "false"]
    if kind == c.BANP_OPTION_NUMBER:
        return [repr(float(value))]
    if kind == c.BANP_OPTION_LEVELS:
        return ["", *map(repr, np.ravel(np.asarray(value, float)).tolist())]
    if kind == c.BANP_OPTION_LIMITS:
        limits = zip(schema.outputs, schema.limits(value).tolist(), strict=True)
        return [f"{output}={limit!r}" for output, limit in limits if not math.isnan(limit)]
    if kind == c.BANP_OPTION_FEEDBACK:
        return [f"{output}={input_}" for output, input_ in value.items()]
    if kind == c.BANP_OPTION_WINDOWS:
        windows = value if isinstance(value, Mapping) else {"": value}
        return [item for name, window in windows.items() for item in spell_window(name, window)]
    return listed(value) if kind == c.BANP_OPTION_AXES else [str(value)]


class Query:
    """A query of one of the library's kinds. An option that is None keeps its default."""

    def __init__(self, model: "Model", kind: str, context: Tasks | None = None, **options: Any) -> None:
        self.schema = model._schema
        self.pointer = own(
            c.banp_query_create(model._pointer, kind, OUT), lib.banp_query_free, model._pointer
        )
        self.sources: dict[int, Mapping[str, Column]] = {}
        for name, value in options.items():
            for item in [] if value is None else spell(value, option_types(kind).get(name), self.schema):
                c.banp_query_set(self.pointer, name, item)
        if context is not None:
            columns = self.sources[c.BANP_FROM_CONTEXT] = self.schema.task_columns(context, "context")
            c.banp_query_set_context(self.pointer, make_table(columns, "context"))

    def about(self, points: Points | None) -> "Query":
        return self if points is None else self.with_table(self.schema.query_columns(points), "query")

    def with_table(self, columns: Mapping[str, Column], label: str) -> "Query":
        self.sources[c.BANP_FROM_POINTS], self.table = columns, make_table(columns, label)
        c.banp_query_set_points(self.pointer, self.table)
        return self

    def run(self, *, rows_as: str = "") -> Columns:
        """Ctrl-C is noticed between steps. A run that fails leaves no rows for the next."""
        more, error = ffi.new("bool *", True), ffi.new("banp_error *")
        try:
            while more[0]:
                if status := lib.banp_query_step(self.pointer, more, error):
                    raise failure(status, ffi.string(error.message))
        except BaseException:
            lib.banp_result_clear(lib.banp_query_result(self.pointer))
            raise
        result = c.banp_query_run(self.pointer, OUT)
        table = take_result(result, self.schema.task, self.sources, rows_as=rows_as)
        pass_on(lib.banp_result_warnings(result))
        return table
