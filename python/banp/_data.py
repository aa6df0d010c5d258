"""Reading training tasks, from a table or from arrays."""

import math
from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from ._library import OUT, c, keep, new
from ._native import ffi
from ._schema import Schema, own_data
from ._tables import as_array, column_names, is_column, listed, make_table, pick_columns, split_columns
from ._types import Names, Table


class Roles(TypedDict):
    task: Any
    x: Any
    y: Any
    group: Any
    categorical: Names
    positive: Names
    bounded: Mapping[str, tuple[float, float]] | None


def name_columns(values: Any, letter: str, names: list[str] | None) -> dict[str, Any]:
    """A data frame or a series keeps its names. An array gets those given, or else x or x1, x2…"""
    if (own_names := column_names(values)) is not None:
        return {str(name): values[name] for name in own_names}
    if not names and isinstance(getattr(values, "name", None), str):
        return {values.name: values}
    array = as_array(values)
    width = array.shape[1] if array.ndim == 2 else 1
    numbered = [f"{letter}{i + 1}" for i in range(width)] if width > 1 else [letter]
    return split_columns(array, names or numbered, letter)


def stack_tasks(x: Any, y: Any) -> tuple[Any, Any, Any]:
    """x[t] and y[t] are task t's points; the result has a row for each point, and the rows' tasks."""
    nested = all(is_column(part) and column_names(part) is None and len(part) for part in (x, y))
    if not nested or not all(map(is_column, x)):
        raise ValueError("give task=, each row's task; or else x and y with an array of points for each task")
    sizes = [len(points) for points in x]
    if sizes != [len(readings) if is_column(readings) else -1 for readings in y]:
        raise ValueError(
            "without task=, x[t] and y[t] are the points of task t, so they must be of one length"
        )
    return np.concatenate(x), np.concatenate(y), np.repeat(np.arange(len(sizes)), sizes)


def tabulate(roles: Roles, known: Schema | None) -> tuple[Table, Roles]:
    """Arrays as a table, with roles that name its columns."""
    x, y, task, group = roles["x"], roles["y"], roles["task"], roles["group"]
    if x is None or y is None or any(isinstance(part, str) for part in (x, y, task, group)):
        raise TypeError("give a table and the names of its columns, or else the arrays x, y and task")
    if task is None:
        x, y, task = stack_tasks(x, y)
    inputs, outputs = (
        name_columns(x, "x", known.inputs if known else None),
        name_columns(y, "y", known.outputs if known else None),
    )
    labels = {known.task if known else getattr(task, "name", None) or "task": task} | (
        {} if group is None else {"group": group}
    )
    columns = labels | inputs | outputs
    if len(columns) < len(labels) + len(inputs) + len(outputs):
        raise ValueError(f"two columns have the same name among {[*labels, *inputs, *outputs]}")
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError(
            f"x has shape {np.shape(x)}, y {np.shape(y)} and task {np.shape(task)}; their rows differ"
        )
    named = roles.copy()
    named.update({"task": next(iter(labels)), "group": None if group is None else "group"})
    named.update({"x": None if known else list(inputs), "y": None if known else list(outputs)})
    return columns, named


def name_list(names: Any) -> Any:
    return new("banp_names", names=listed(names), count=len(listed(names)))


def fill_roles(roles: Roles, known: Schema | None) -> Any:
    ranges = dict.fromkeys(listed(roles["positive"]), (0.0, math.inf)) | dict(roles["bounded"] or {})
    bounds = [new("banp_bounds", output=name, low=low, high=high) for name, (low, high) in ranges.items()]
    return new(
        "banp_roles",
        task=next(iter(listed(roles["task"])), None),
        group=next(iter(listed(roles["group"])), None),
        inputs=name_list(roles["x"]),
        outputs=name_list(roles["y"]),
        categorical=name_list(roles["categorical"]),
        bounds=keep(ffi.new("banp_bounds[]", bounds), bounds),
        bound_count=len(bounds),
        from_=known and known.pointer,
    )


def training_data(data: Table | None, roles: Roles, known: Schema | None = None) -> Any:
    """A banp_data, whose schema is fitted to it or extends a `known` one."""
    if data is None:
        data, roles = tabulate(roles, known)
    if is_column(roles["task"]) or is_column(roles["group"]):
        raise TypeError("with a table, task= and group= each name one of its columns")
    if known:
        needed = [*(listed(roles["task"]) or [known.task]), *known.inputs, *known.outputs]
    elif any(role is None for role in (roles["task"], roles["x"], roles["y"])):
        raise TypeError("name the table's columns with task=, x= and y=")
    else:
        needed = listed(roles["task"]) + listed(roles["x"]) + listed(roles["y"])
    columns = pick_columns(data, "table", needed + listed(roles["group"]), [])
    chosen = roles.copy()
    if not known:
        chosen["categorical"] = sorted({*listed(roles["categorical"]), *declared_categories(columns, roles)})
    return own_data(c.banp_data_fit(make_table(columns, "table"), fill_roles(chosen, known), OUT), "table")


def declared_categories(columns: dict[str, Any], roles: Roles) -> list[str]:
    """The inputs that a data frame marks as categorical, even if their values are numbers."""
    return [name for name in listed(roles["x"]) if str(getattr(columns.get(name), "dtype", "")) == "category"]
