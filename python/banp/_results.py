"""The library's result tables as dictionaries of arrays, in the types that the user's data had."""

import contextlib
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._column import Column
from ._library import c, own, text, view
from ._native import ffi, lib
from ._types import Columns, Floats

Sources: TypeAlias = Mapping[int, Mapping[str, Column]]  # the columns of the query's tables, by banp_origin

MICROSECONDS_IN_A_DAY = 86_400e6
TIMES = {c.BANP_RESULT_DATE: "M8[us]", c.BANP_RESULT_DURATION: "m8[us]"}
WHOLE = {c.BANP_RESULT_INTEGER: np.int64, c.BANP_RESULT_BOOLEAN: np.bool_}


def as_times(days: Floats, dtype: str) -> NDArray[Any]:
    return np.round(np.where(np.isfinite(days), days, np.nan) * MICROSECONDS_IN_A_DAY).astype(dtype)


def as_categories(indices: Floats, names: list[str], like: Column | None = None) -> NDArray[Any]:
    """Their names; or numbers or booleans, if the user's column has such and every row can be one."""
    blank = np.isnan(indices)
    levels = np.array([*names, ""] if blank.any() else names, str)
    kind = "U" if like is None else like.values.dtype.kind
    if kind == "b" and set(levels) <= {"False", "True"}:
        levels = levels == "True"
    elif like is not None and kind in "iuf":
        with contextlib.suppress(ValueError, OverflowError):
            levels = levels.astype(like.values.dtype if kind != "f" else float)
    cells: NDArray[Any] = levels[np.where(blank, -1, indices).astype(np.intp)]
    return cells


def own_cells(column: Any, rows: int, sources: Sources) -> NDArray[Any]:
    """The user's cells that a column repeats."""
    source: Column = list(sources[column.origin].values())[column.source_column]
    if source.values.dtype.kind == "O" and set(map(type, source.values)) == {str}:
        source = Column(source.values.astype(str), source.codes)
    return source.take(view(column.source_rows, rows)).cells()


def are_times(cells: NDArray[Any]) -> bool:
    """Whether each is a date or a duration, as opposed to its text, its days or a blank."""
    if cells.dtype.kind == "O":
        return not any(cell is None or isinstance(cell, str | float | int) or cell != cell for cell in cells)
    return cells.dtype.kind in "Mm" and not np.isnat(cells).any()


def find_source(name: str, sources: Sources) -> Column | None:
    tables = (table.items() for table in sources.values())
    return next(
        (found for table in tables for key, found in table if key.strip().lower() == name.lower()), None
    )


def read_column(result: Any, column: Any, rows: int, task: str, sources: Sources) -> NDArray[Any]:
    kind = column.type
    if column.origin and (kind == c.BANP_RESULT_ECHO or text(column.name) == task):
        return own_cells(column, rows, sources)
    values: Floats = np.frombuffer(ffi.buffer(ffi.gc(column.values, lambda _: result), 8 * rows))
    if kind in TIMES:
        given = own_cells(column, rows, sources) if column.origin else values
        return given if are_times(given) else as_times(values, TIMES[kind])
    if kind == c.BANP_RESULT_CATEGORY:
        names = [text(column.levels[k]) for k in range(column.level_count)]
        return as_categories(values, names, find_source(text(column.name), sources))
    return values.astype(WHOLE[kind]) if kind in WHOLE else values


def take_result(
    pointer: Any, task: str = "", sources: Sources | None = None, *, rows_as: str = ""
) -> Columns:
    """Owns a banp_result, whose numbers are not copied. A column `rows_as` says which point each row is."""
    result, rows = own(pointer, lib.banp_result_free), lib.banp_result_row_count(pointer)
    found = (lib.banp_result_column_at(result, i) for i in range(lib.banp_result_column_count(result)))
    table = {text(each.name): read_column(result, each, rows, task, sources or {}) for each in found}
    if not rows_as:
        return table
    places = view(lib.banp_result_point_rows(result), rows).astype(np.intp)
    return ({task: table[task]} if task in table else {}) | {rows_as: places} | table
