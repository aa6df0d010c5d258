"""Finding the columns of the user's data.

What exports Arrow's C interface is read through it, and the rest through numpy. pandas can export only by way
of pyarrow, so it hands over the arrays that it holds: Arrow's, numpy's, or its own as codes.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._column import Column, masked, with_blanks


class Frame:
    """`column(place)` gives what `as_column` takes, or a value that stands for every row."""

    def __init__(self, names: list[str], column: Callable[[int], Any], index: Any = None) -> None:
        self.names, self.column = names, column
        self.index = index  # pandas', if it has no name


def is_pandas(data: Any) -> bool:
    """A frame; or a series, an index or one of pandas' own arrays."""
    return hasattr(data, "iloc") or hasattr(data, "factorize")


def exports_arrow(data: Any) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")


def keyed_frame(data: Any, keys: Any) -> Frame:
    keys = list(keys)
    return Frame([str(key) for key in keys], lambda place: data[keys[place]])


def pandas_frame(data: Any, with_index: bool) -> Frame:
    """The named levels of the index count as columns."""
    keys, index = data.columns.tolist(), data.index
    levels = [name for name in index.names if with_index and name is not None and name not in keys]

    def column(place: int) -> Any:
        return data[keys[place]] if place < len(keys) else index.get_level_values(levels[place - len(keys)])

    return Frame([str(key) for key in keys + levels], column, index if index.names[0] is None else None)


def as_frame(data: Any, *, index: bool = True) -> Frame | None:
    """None if `data` is no table. A stream is used up, so call this once for each argument."""
    if isinstance(data, np.ndarray):
        return keyed_frame(data, data.dtype.names) if data.dtype.names else None
    if isinstance(data, Frame):
        return data
    if isinstance(data, Mapping):
        return keyed_frame(data, data)
    if is_pandas(data):
        return pandas_frame(data, index) if data.ndim == 2 else None
    if exports_arrow(data):
        from ._arrow import read_table

        batches = read_table(data)
        return Frame(batches.names, batches.column) if batches else None
    if hasattr(data, "collect"):
        return as_frame(data.collect())
    return keyed_frame(data, data.columns) if hasattr(data, "columns") else None


def as_record(data: Any, names: list[str]) -> Any:
    """A row of a data frame, whose labels are the columns' names, as a dictionary. Anything else stays."""
    labels: Any = getattr(data, "index", None)
    is_row = getattr(labels, "inferred_type", "") == "string" and data.ndim == 1 and labels.isin(names).any()
    return data.to_dict() if is_row else data


def is_column(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return False
    return isinstance(value, Column) or np.iterable(value) or exports_arrow(value)


def pandas_column(values: Any, name: str) -> Column:
    dtype, array = values.dtype, getattr(values, "array", values)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return Column(values.to_numpy())
    if hasattr(dtype, "pyarrow_dtype"):
        return as_column(array.__arrow_array__(), name)
    if dtype.kind == "f":
        return Column(values.to_numpy(np.float64, na_value=np.nan))
    codes, levels = (values if isinstance(dtype, np.dtype) else array).factorize()
    plain = np.asarray(levels)
    own = np.asarray(levels.astype(object)) if plain.dtype.kind in "Mm" else plain
    return Column(own, codes, categorical=dtype.name == "category")


def as_column(values: Any, name: str) -> Column:
    if isinstance(values, Column):
        return values
    if type(values) is not np.ndarray:
        if is_pandas(values) and values.ndim == 1:
            return pandas_column(values, name)
        if exports_arrow(values) and not is_pandas(values):
            from ._arrow import read_column

            return read_column(values, name)
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"column '{name}' has shape {array.shape}; it needs one value in each row")
    if array.dtype.kind in "SU" and isinstance(values, list | tuple):
        array = np.array(values, object)  # numpy would spell a NaN among texts "nan"
    return masked(array, mask_of(values))


def mask_of(values: Any) -> Any:
    """numpy.ma is slow to import, and only its arrays have a `recordmask`."""
    return np.ma.getmaskarray(values) if hasattr(values, "recordmask") else None


def is_series(values: Any) -> bool:
    """A single column of a frame's library, as opposed to an array, which may hold several."""
    return isinstance(values, Column) or (
        (is_pandas(values) or exports_arrow(values)) and not hasattr(values, "columns")
    )


def as_matrix(values: NDArray[Any], width: int, label: str) -> NDArray[Any]:
    """[rows, width]. A vector is a column where the width is 1, and else a row."""
    if values.ndim == 2 and values.shape[1] == width:
        return values
    if values.ndim < 2 and width == values.size == 0:
        return values.reshape(1, 0)
    if values.ndim < 2 and (width == 1 or values.size in (0, width)):
        return values.reshape(-1, width)
    raise ValueError(f"{label} has shape {values.shape}, but the model needs shape (n, {width})")


def as_array(values: Any, label: str) -> NDArray[Any]:
    """Masked entries become blanks."""
    if is_series(values):
        return as_column(values, label).cells()
    mask = mask_of(values)
    return np.asarray(values) if mask is None else with_blanks(np.asarray(values), mask)


def split_columns(values: Any, names: list[str], label: str) -> dict[str, Column]:
    """An array's columns under the given names."""
    if len(names) == 1 and is_series(values):
        return {names[0]: as_column(values, label)}
    matrix = as_matrix(as_array(values, label), len(names), label)
    return {name: Column(matrix[:, i]) for i, name in enumerate(names)}
