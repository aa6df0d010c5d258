"""A model's columns, and reading the user's points and tasks as they say."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._column import Column
from ._errors import pass_on
from ._frames import Frame, as_column, as_frame, as_matrix, as_record, split_columns
from ._library import OUT, c, own, text
from ._native import ffi
from ._tables import listed, make_table, pick_columns, repeated, require_frame
from ._types import Floats, Limits, Points, Tasks

STRANGERS = 5
PLAIN = (np.ndarray, float, int, list, tuple, np.float64)


def warn_of(collect: Callable[..., object], *subjects: Any) -> None:
    """Calls one of the library's banp_warn_of_… functions, and passes on what it found."""
    collect(found := ffi.new("banp_warnings *"), *subjects)
    pass_on(found)


def as_numbers(values: Any, width: int, label: str) -> Floats | None:
    """A new matrix of the values if they are plain numbers, which need no table to read them."""
    if type(values) not in PLAIN:
        return None
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        return None
    return as_matrix(array, width, label).astype(np.float64, order="C")


def is_number(word: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\.?\d[\d.]*([eE][-+]?\d+)?", word))


def as_ones(column: Column) -> Column:
    """A reading that is True is 1."""
    return Column(column.values.astype(float), column.codes) if column.values.dtype.kind == "b" else column


class Schema:
    def __init__(self, pointer: Any, owner: object) -> None:
        self.pointer, self.owner = pointer, owner
        inputs = pointer.inputs[0 : pointer.input_count]
        self.task: str = text(pointer.task)
        self.inputs: list[str] = [text(column.name) for column in inputs]
        self.outputs: list[str] = [text(column.name) for column in pointer.outputs[0 : pointer.output_count]]
        # An input that is a companion too is given once.
        self.given = list(dict.fromkeys(text(column.name) for column in inputs if not column.derived))
        self.group = [text(pointer.group)] if pointer.group else []
        self.has_events = bool(pointer.events.effects)
        self.regressors = [text(column.name) for column in inputs if not (column.auxiliary or column.derived)]
        self.needed = {purpose: self.needs(purpose) for purpose in (c.BANP_CONTEXT, c.BANP_QUERY)}
        outputs = pointer.outputs[0 : pointer.output_count]
        self.marks = [text(column.censored) for column in outputs if column.censored]
        self.words = {
            text(column.name): [*map(text, column.categories[0:2])]
            for column in outputs
            if column.category_count
        }
        # Where the values for 0 and 1 are numbers themselves, only the library can read a number.
        self.recodes = any(is_number(word) for words in self.words.values() for word in words)
        self.categories = {
            i: {text(name): float(k) for k, name in enumerate(column.categories[0 : column.category_count])}
            for i, column in enumerate(inputs)
            if column.kind == c.BANP_CATEGORY
        }

    def needs(self, purpose: int) -> list[str]:
        optional = (c.banp_input_is_optional(self.pointer, i, purpose) for i in range(len(self.inputs)))
        return list(
            dict.fromkeys(name for name, spare in zip(self.inputs, optional, strict=True) if not spare)
        )

    def partner(self, output: str, role: str) -> str:
        """The name of the column that goes with an output in one of the roles that take pairs, if any."""
        column = self.pointer.outputs[self.find(output, output=True)]
        if role == "censored":
            return text(column.censored) if column.censored else ""
        return self.inputs[column.companion - 1] if column.companion else ""

    def array_names(self, x: Any) -> list[str]:
        """The columns of an array of points, which may leave out the standard errors."""
        short = self.needed[c.BANP_CONTEXT]
        if len(short) == len(self.given):
            return self.given
        shape = np.shape(x)
        return short if shape[-1:] == (len(short),) or (len(shape) < 2 and len(short) == 1) else self.given

    def find(self, name: str, *, output: bool) -> int:
        index: int = (c.banp_schema_find_output if output else c.banp_schema_find_input)(self.pointer, name)
        if index < 0:
            role, names = ("output", self.outputs) if output else ("input", self.inputs)
            raise ValueError(f"the model has no {role} '{name}'; it has: {', '.join(names)}")
        return index

    def limits(self, limits: Limits) -> Floats:
        if not isinstance(limits, Mapping):
            return np.full(len(self.outputs), float(limits))
        values = np.full(len(self.outputs), np.nan)
        for name, limit in limits.items():
            values[self.find(name, output=True)] = limit
        return values

    def query_columns(self, x: Points, label: str = "query", *, strangers: bool = True) -> dict[str, Column]:
        frame = as_frame(as_record(x, self.inputs))
        if frame is None:
            return split_columns(x, self.array_names(x), "x")
        others = [*self.given, *self.outputs, *self.marks, *self.group, self.task]
        columns = pick_columns(frame, label, self.needed[c.BANP_QUERY], others)
        return self.with_strangers(columns, frame) if strangers else columns

    def with_strangers(self, columns: dict[str, Column], frame: Frame) -> dict[str, Column]:
        """Where the task column is missing, the library names the others that may be meant. They go blank."""
        if self.task_name(columns) in columns:
            return columns
        others = [name for name in frame.names if name not in columns][:STRANGERS]
        if frame.index is not None and not frame.index.is_unique:
            others.append("(an index with no name)")
        return columns | {name: repeated(np.nan, len(next(iter(columns.values())))) for name in others}

    def task_name(self, columns: dict[str, Any]) -> str:
        """What the task column is called among `query_columns`, which may differ in case and spaces."""
        others = (name for name in columns if name not in self.inputs and name not in self.outputs)
        return next((name for name in others if name.strip().lower() == self.task.lower()), self.task)

    def table_points(self, table: Any, purpose: int, *, readings: bool = True) -> tuple[Floats, Any]:
        rows = c.banp_table_row_count(table)
        x, y = np.empty((rows, len(self.inputs))), np.empty((rows, len(self.outputs))) if readings else None
        c.banp_table_points(table, self.pointer, purpose, x, y)
        return x, y

    def plain_points(self, x: Any) -> Floats | None:
        """The short way for numbers, and for one point whose categories are spelt as the model has them."""
        if type(x) is dict:
            x = [x.get(name) for name in self.inputs]
        elif len(self.regressors) < len(self.inputs):
            return None if self.categories else self.with_companions(x)
        elif not self.categories:
            return as_numbers(x, len(self.inputs), "x")
        if type(x) not in (list, tuple) or len(x) != len(self.inputs):
            return None
        point = list(x)
        for i, indices in self.categories.items():
            point[i] = indices.get(str(point[i]))
        return np.array([point], np.float64) if all(isinstance(v, float | int) for v in point) else None

    def with_companions(self, x: Any) -> Floats | None:
        names = self.array_names(x) if type(x) in PLAIN else self.given
        values = as_numbers(x, len(names), "x")
        if values is None or names == self.inputs:
            return values
        points = np.full((len(values), len(self.inputs)), np.nan)
        for i, name in enumerate(self.inputs):
            if name in names:
                points[:, i] = values[:, names.index(name)]
        return points

    def points(self, x: Points) -> Floats:
        """[rows, inputs], in memory of its own."""
        points = self.plain_points(x)
        if points is None:
            points, _ = self.live_points(self.query_columns(x, strangers=False), "query", c.BANP_QUERY)
        return points

    def live_points(self, columns: dict[str, Column], label: str, purpose: int) -> tuple[Floats, Any]:
        """Points for a posterior, with a warning of their blanks. Only a context's readings are read."""
        table, asked = make_table(columns, label), label == "query"
        x, y = self.table_points(table, purpose, readings=not asked)
        if len(rows := np.flatnonzero(np.isnan(x[:, : len(self.regressors)]).any(1))):
            found = ffi.new("banp_warnings *")
            for row in rows:
                c.banp_warn_of_blanks(found, self.pointer, table, row, x[row], asked)
            pass_on(found)
        return x, y

    def readings(self, y: Points, rows: int) -> Floats:
        """[rows, outputs]"""
        values = None if self.recodes else as_numbers(y, len(self.outputs), "y")
        if values is None:
            values = self.read_outputs(y)
        if len(values) != rows:
            raise self.mismatch(len(values), rows)
        return values

    def mismatch(self, readings: int, rows: int) -> ValueError:
        width = len(self.outputs)
        return ValueError(f"y has shape {(readings, width)}, but x calls for shape {(rows, width)}")

    def output_columns(self, y: Points) -> dict[str, Column]:
        frame = as_frame(y)
        columns = (
            pick_columns(frame, "y", self.outputs, self.marks)
            if frame
            else split_columns(y, self.outputs, "y")
        )
        return {name: column if name in self.words else as_ones(column) for name, column in columns.items()}

    def join(self, x: Points, y: Points, label: str, *, strangers: bool) -> dict[str, Column]:
        columns, readings = self.query_columns(x, label, strangers=strangers), self.output_columns(y)
        count, rows = (len(next(iter(part.values()))) for part in (readings, columns))
        if count != rows:
            raise self.mismatch(count, rows)
        replaced = {name.strip().lower() for name in readings}
        kept = (name for name in columns if name in self.given or name.strip().lower() not in replaced)
        return {name: columns[name] for name in kept} | readings

    def context_columns(self, frame: Any, label: str, group: str | None = None) -> dict[str, Column]:
        needed = self.needed[c.BANP_CONTEXT] + self.outputs + listed(group)
        return pick_columns(frame, label, needed, [*self.given, *self.marks, *self.group, self.task])

    def read_outputs(self, y: Points) -> Floats:
        """What is not plain numbers is read by the library, under a schema that has no inputs."""
        columns = self.output_columns(y)
        plain = not self.recodes and list(columns) == self.outputs
        if plain and all(column.values.dtype.kind in "fiu" for column in columns.values()):
            return np.column_stack([column.cells() for column in columns.values()]).astype(np.float64)
        table, outputs_only = make_table(columns, "y"), ffi.new("banp_schema *", self.pointer[0])
        outputs_only.input_count = outputs_only.events.effects = 0
        values = np.empty((c.banp_table_row_count(table), len(self.outputs)))
        c.banp_table_points(table, outputs_only, c.BANP_CONTEXT, None, values)
        return values

    def rows(self, x: Points, y: Points | None) -> tuple[Floats, Floats]:
        """Points with their readings: two arrays, or one table that has both."""
        if y is None:
            read = (
                self.query_columns if self.has_events else self.context_columns
            )  # a row may be a dose alone
            columns = read(as_record(x, self.inputs), "context")
            tasks = columns.pop(self.task_name(columns), None)
            if tasks is not None and (count := len(np.unique(tasks.groups()))) > 1:
                raise ValueError(f"a posterior is of one task, but the column '{self.task}' names {count}")
            return self.live_points(columns, "context", c.BANP_QUERY if self.has_events else c.BANP_CONTEXT)
        if self.marks and type(x) not in PLAIN:
            return self.live_points(self.join(x, y, "context", strangers=False), "context", c.BANP_QUERY)
        points = self.points(x)
        return points, self.readings(y, len(points))

    def task_columns(self, tasks: Tasks, label: str, group: str | None = None) -> dict[str, Any]:
        if not isinstance(tasks, tuple):
            frame = require_frame(tasks, label)
            return self.with_strangers(self.context_columns(frame, label, group), frame)
        x, y, *task = tasks
        labels = {self.task: as_column(task[0], self.task)} if task else {}
        return self.join(x, y, label, strangers=not task) | labels

    def data(self, tasks: Tasks | None, label: str = "context", group: str | None = None) -> Any:
        """A banp_data, or None for None."""
        if tasks is None:
            return None
        table = make_table(self.task_columns(tasks, label, group), label)
        data = own(c.banp_data_read(table, self.pointer, c.BANP_CONTEXT, group, OUT), c.banp_data_free)
        warn_of(c.banp_warn_of_reading, table, data)
        return data
