"""The user's columns as the library's tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._column import Column, as_text
from ._frames import Frame, as_column, as_frame, is_column
from ._library import OUT, c, own, text
from ._native import ffi

LARGEST_EXACT = 2**53
DAY = np.timedelta64(1, "D")


def listed(names: Any) -> list[str]:
    if names is None:
        return []
    return [str(name) for name in names] if is_column(names) else [str(names)]


def in_days(values: Any) -> Any:
    """Since 1970, for dates. A duration in months or years has their mean length."""
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "s")) / DAY
    return (values.astype("m8[s]") if np.datetime_data(values.dtype)[0] in ("Y", "M") else values) / DAY


def is_numeric(column: Column) -> bool:
    """Whether doubles can stand for its values."""
    values, kind = column.values, column.values.dtype.kind
    if column.categorical or kind not in "fiu":
        return False
    return kind == "f" or not len(values) or max(-int(values.min()), int(values.max())) < LARGEST_EXACT


def add_column(table: Any, name: str, column: Column) -> None:
    kind = column.values.dtype.kind
    if kind == "c":
        raise ValueError(f"column '{name}' has complex numbers")
    if kind in "Mm":
        add = c.banp_table_add_dates if kind == "M" else c.banp_table_add_durations
        add(table, name, in_days(column.cells()), len(column))
    elif is_numeric(column):
        numbers = Column(np.ascontiguousarray(column.values, np.float64), column.codes).cells()
        c.banp_table_add_numbers(table, name, numbers, len(column))
    else:
        codes, levels = column.coded()
        c.banp_table_add_codes(
            table, name, [as_text(level) for level in levels], len(levels), codes, len(codes)
        )


def make_table(columns: Mapping[str, Column], label: str) -> Any:
    table = own(c.banp_table_create(label, OUT), c.banp_table_free)
    for name, column in columns.items():
        add_column(table, name, column)
    return table


def select(names: list[str], label: str, required: list[str], optional: list[str]) -> list[int]:
    """The places of those `names` that the library would read. It finds them in a table with no rows."""
    exact, wanted = set(names), {*required, *optional}
    if len(exact) == len(names) and (set(required) <= exact <= wanted or wanted <= exact):
        return [place for place, name in enumerate(names) if name in wanted]
    header = make_table({}, label)
    for name in names:
        c.banp_table_add_numbers(header, name, None, 0)
    present = [name for name in optional if c.banp_table_find(header, name) >= 0]
    return sorted({c.banp_table_require(header, name, OUT) for name in required + present}) or [0]


def require_frame(data: Any, label: str) -> Frame:
    frame = as_frame(data)
    if frame is None:
        raise TypeError(
            f"the {label} must be a data frame or a dictionary of columns, not {type(data).__name__}"
        )
    return frame


def parts_of(name: str, names: list[str]) -> list[str]:
    """The columns that a name such as "lot,wafer" joins, or else that name alone."""
    if "," not in name or name in names:
        return [name]
    header = make_table(dict.fromkeys(names, Column(np.empty(0))), "header")
    c.banp_table_join(header, name)
    return name.split(",") if c.banp_table_column_count(header) > len(set(names)) else [name]


def joined(name: str, columns: Mapping[str, Column], label: str) -> Column:
    """The library joins each distinct row once."""
    header = make_table({key: column.take(slice(0)) for key, column in columns.items()}, label)
    keys = list(columns)
    parts = [keys[c.banp_table_find(header, part)] for part in name.split(",")]
    codes = np.column_stack([columns[part].groups() for part in parts])
    _, firsts, places = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    table = make_table({part: columns[part].take(firsts) for part in parts}, label)
    c.banp_table_join(table, name)
    buffer, last = ffi.new("char[]", c.BANP_TEXT_SIZE), c.banp_table_column_count(table) - 1
    names = [text(c.banp_table_text(table, row, last, buffer)) for row in range(len(firsts))]
    return Column(np.array(names, object), places.ravel())


def pick_columns(data: Any, label: str, required: list[str], optional: list[str]) -> dict[str, Column]:
    """The columns that are called for. In a dictionary, a lone value stands for every row."""
    frame = require_frame(data, label)
    parts = {name: parts_of(name, frame.names) for name in required + optional}
    required, optional = ([part for name in names for part in parts[name]] for names in (required, optional))
    given = {frame.names[i]: frame.column(i) for i in select(frame.names, label, required, optional)}
    columns = {name: as_column(values, name) for name, values in given.items() if is_column(values)}
    rows = max(map(len, columns.values()), default=1)
    columns = {name: columns[name] if name in columns else repeated(given[name], rows) for name in given}
    return columns | {name: joined(name, columns, label) for name in parts if len(parts[name]) > 1}


def repeated(value: Any, rows: int) -> Column:
    return Column(np.array([value]), np.zeros(rows, np.int32))
