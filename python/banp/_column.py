"""A column in the one form that every source is brought to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLANKS = {"f": np.nan, "M": "NaT", "m": "NaT"}  # of the kinds of array that have one


class Column:
    """Row i holds values[i], or with codes values[codes[i]], where a negative code is a blank."""

    __slots__ = ("categorical", "codes", "values")

    def __init__(self, values: NDArray[Any], codes: Any = None, *, categorical: bool = False) -> None:
        self.values = values
        self.codes: NDArray[np.int32] | None = (
            None if codes is None else np.ascontiguousarray(codes, np.int32)
        )
        self.categorical = categorical  # its source calls it so, even if the values are numbers

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def take(self, rows: Any) -> "Column":
        if self.codes is None:
            return Column(self.values[rows])
        return Column(self.values, self.codes[rows], categorical=self.categorical)

    def cells(self) -> NDArray[Any]:
        """A value for each row."""
        if self.codes is None:
            return self.values
        known = self.codes >= 0
        if known.all():
            return self.values[self.codes]
        cells = np.zeros(len(self), self.values.dtype)
        cells[known] = self.values[self.codes[known]]
        return with_blanks(cells, ~known)

    def coded(self) -> tuple[NDArray[np.int32], list[Any]]:
        """Codes and their values, which may repeat or go unused."""
        if self.codes is not None:
            return self.codes, self.values.tolist()
        values, lengths = runs_of(self.values)
        seen: dict[Any, int] = {}
        codes = np.array([seen.setdefault(value, len(seen)) for value in values.tolist()], np.int32)
        return np.repeat(codes, lengths), list(seen)

    def groups(self) -> NDArray[np.int32]:
        """For each row, a number that the rows with the same value share."""
        codes, levels = self.coded()
        seen: dict[str, int] = {}
        numbers = [seen.setdefault(as_text(level), len(seen)) for level in [*levels, None]]
        return np.array(numbers, np.int32)[codes]


def with_blanks(values: NDArray[Any], blank: NDArray[np.bool_]) -> NDArray[Any]:
    """Blanks are NaN or NaT, or else None among objects."""
    filler = BLANKS.get(values.dtype.kind)
    filled = values.astype(object if filler is None else values.dtype)
    filled[blank] = filler
    return filled


def masked(values: NDArray[Any], blank: NDArray[np.bool_] | None) -> Column:
    if blank is None or not blank.any():
        return Column(values)
    if values.dtype.kind in BLANKS:
        return Column(with_blanks(values, blank))
    return Column(values[~blank], np.where(blank, -1, np.cumsum(~blank) - 1))


def concatenate(parts: Sequence[Column]) -> Column:
    if len(parts) < 2:
        return parts[0] if parts else Column(np.empty(0))
    values = np.concatenate([part.values for part in parts])
    if all(part.codes is None for part in parts):
        return Column(values)
    codes, start = [], 0
    for part in parts:
        own = np.arange(len(part)) if part.codes is None else part.codes
        codes.append(np.where(own < 0, -1, own + start))
        start += len(part.values)
    return Column(values, np.concatenate(codes), categorical=parts[0].categorical)


def runs_of(values: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """The value and the length of each run of equal values, among those of a kind that compares plainly."""
    if values.dtype.kind not in "biuSU" or not len(values):
        return values, 1
    starts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    return values[starts], np.diff(starts, append=len(values))


def as_text(value: Any) -> str:
    """What a file would hold, for the library to read as it reads files. pandas has the blanks NA and NaT."""
    if type(value) is str:
        return value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(float(value)).removesuffix(".0")
    if isinstance(value, np.datetime64 | np.timedelta64):
        return as_text(value.astype(f"{value.dtype.char}8[us]").item())
    blank = value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType")
    return "" if blank else str(value)
