"""Data frames, dictionaries and arrays as the library's tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import OUT, c, doubles, own

LARGEST_EXACT = 2**53


def column_names(data: Any) -> list[Any] | None:
    """The names of a table's columns, or None if `data` is no table."""
    if isinstance(data, Mapping):
        return list(data)
    if isinstance(data, np.ndarray):
        return list(data.dtype.names) if data.dtype.names else None
    return list(data.columns) if hasattr(data, "columns") else None


def as_record(data: Any, names: list[str]) -> Any:
    """A row of a data frame, whose labels are the columns' names, as a dictionary. Anything else stays."""
    labels: Any = getattr(data, "index", None)
    is_row = getattr(labels, "inferred_type", "") == "string" and data.ndim == 1 and labels.isin(names).any()
    return data.to_dict() if is_row else data


def listed(names: Any) -> list[str]:
    if names is None:
        return []
    return (
        [str(name) for name in names] if np.iterable(names) and not isinstance(names, str) else [str(names)]
    )


def as_array(values: Any) -> NDArray[Any]:
    """Masked entries become blanks."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data)
    return np.asarray(values)


def as_text(value: Any) -> str | None:
    """None for a blank, which pandas may spell NA or NaT."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else str(float(value)).removesuffix(".0")
    return None if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


def runs_of(values: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """The value and the length of each run of equal values. Objects are not compared."""
    if values.dtype.kind == "O" or values.ndim != 1 or not len(values):
        return values, 1
    starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    return values[starts], np.diff(starts, append=len(values))


def factorize(column: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Each row's index among the distinct values, negative for a blank; and those values."""
    if hasattr(column, "factorize"):
        codes, levels = column.factorize()
        return codes.astype(np.int32), list(levels)
    values, lengths = runs_of(as_array(column))
    seen: dict[Any, int] = {}
    codes = np.array([seen.setdefault(value, len(seen)) for value in values.tolist()], np.int32)
    return np.repeat(codes, lengths), list(seen)


def add_column(table: Any, name: str, column: Any) -> None:
    # pandas' own types are factorized as they are: an array of their objects would be slow to make.
    values = column if getattr(getattr(column, "dtype", None), "kind", "") == "O" else as_array(column)
    if values.ndim != 1:
        raise ValueError(f"column '{name}' has shape {values.shape}; it needs one value in each row")
    kind, rows = values.dtype.kind, len(values)
    if kind == "c":
        raise ValueError(f"column '{name}' has complex numbers")
    if kind in "Mm":
        elapsed = values - np.datetime64(0, "s") if kind == "M" else values
        add = c.banp_table_add_dates if kind == "M" else c.banp_table_add_numbers
        add(table, name, doubles(elapsed / np.timedelta64(1, "D")), rows)
    elif kind == "f" or (
        kind in "iu" and (not rows or max(-int(values.min()), values.max()) < LARGEST_EXACT)
    ):
        c.banp_table_add_numbers(table, name, np.ascontiguousarray(values, np.float64), rows)
    else:
        codes, levels = factorize(values)
        c.banp_table_add_codes(
            table, name, [as_text(level) or "" for level in levels], len(levels), codes, rows
        )


def create_table(label: str) -> Any:
    return own(c.banp_table_create(label, OUT), c.banp_table_free)


def select(names: list[Any], label: str, required: list[str], optional: list[str]) -> list[Any]:
    """Those of `names` that the library would read. It finds them in a table that has only a header."""
    texts, wanted = listed(names), {*required, *optional}
    exact = set(texts)
    if len(exact) == len(texts) and (set(required) <= exact <= wanted or wanted <= exact):
        return [name for name in names if str(name) in wanted]
    header = create_table(label)
    for text in texts:
        c.banp_table_add_numbers(header, text, None, 0)
    present = [name for name in optional if c.banp_table_find(header, name) >= 0]
    places = {c.banp_table_require(header, name, OUT) for name in required + present}
    return [names[place] for place in sorted(places)] or names[:1]


def pick_columns(data: Any, label: str, required: list[str], optional: list[str]) -> dict[str, Any]:
    """The columns that are called for. In a dictionary, a lone value stands for every row."""
    names = column_names(data)
    if names is None:
        raise TypeError(
            f"the {label} must be a data frame or a dictionary of columns, not {type(data).__name__}"
        )
    columns = {str(name): data[name] for name in select(names, label, required, optional)}
    lone = [name for name, column in columns.items() if not is_column(column)]
    rows = max((len(column) for name, column in columns.items() if name not in lone), default=1)
    return columns | {name: np.full(rows, columns[name]) for name in lone}


def is_column(value: Any) -> bool:
    return np.iterable(value) and not isinstance(value, str | bytes)


def make_table(columns: Mapping[str, Any], label: str) -> Any:
    table = create_table(label)
    for name, column in columns.items():
        add_column(table, name, column)
    return table


def as_matrix(values: NDArray[Any], width: int, label: str) -> NDArray[Any]:
    """[rows, width]. A vector is a column where the width is 1, and else a row."""
    if values.ndim == 2 and values.shape[1] == width:
        return values
    if values.ndim < 2 and (width == 1 or values.size in (0, width)):
        return values.reshape(-1, width)
    raise ValueError(f"{label} has shape {values.shape}, but the model needs shape (n, {width})")


def split_columns(values: Any, names: list[str], label: str) -> dict[str, Any]:
    """An array's columns under the given names."""
    matrix = as_matrix(as_array(values), len(names), label)
    return {name: matrix[:, i] for i, name in enumerate(names)}
