"""Names for the types that the package takes and returns."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray


class ArrowStream(Protocol):
    """Such as a table of pyarrow or Polars, or a relation of DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = ..., /) -> object: ...


class LazyFrame(Protocol):
    def collect(self) -> Any: ...


class DataFrame(Protocol):
    """Such as pandas'."""

    @property
    def columns(self) -> Any: ...
    def __getitem__(self, name: Any, /) -> Any: ...


Floats: TypeAlias = NDArray[np.float64]
Columns: TypeAlias = dict[str, NDArray[Any]]  # a table of results; pandas.DataFrame takes it as it is
Table: TypeAlias = DataFrame | ArrowStream | LazyFrame | Mapping[str, Any] | NDArray[np.void]
Points: TypeAlias = Table | ArrayLike
Tasks: TypeAlias = Table | tuple[Points, ArrayLike] | tuple[Points, ArrayLike, ArrayLike]  # (x, y, task)
Names: TypeAlias = str | Sequence[str]
# For each output by name, or for all of them: the name of a column, or with arrays its values.
Companions: TypeAlias = Mapping[str, str | ArrayLike] | str | ArrayLike
Limits: TypeAlias = float | Mapping[str, float]  # for every output, or by name
FilePath: TypeAlias = str | os.PathLike[str]
Setting: TypeAlias = str | int | float | Sequence[int] | None
# A value, or (low, high) with None for an open end; with several outputs, such windows by name.
Window: TypeAlias = float | bool | str | tuple[float | None, float | None]
Windows: TypeAlias = Window | Mapping[str, Window]
