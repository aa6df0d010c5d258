"""Reading training tasks, from a table or from arrays."""

import math
from collections.abc import Iterable, Mapping, Sized
from itertools import count, takewhile
from typing import Any, TypeAlias

import numpy as np

from ._column import Column
from ._frames import as_array, as_column, as_frame, is_column, is_series, split_columns
from ._library import OUT, c, keep, new, own, text
from ._native import ffi
from ._schema import Schema, warn_of
from ._tables import listed, make_table, pick_columns
from ._types import Floats, Table

Roles: TypeAlias = dict[str, Any]  # the keywords of `train` that say what the columns are for

# Each of the library's likelihood roles is a keyword. In PAIRS, {"y": "n"} stands for the item "y=n".
ROLES = {
    text(role.option).replace("-", "_"): role.column
    for role in takewhile(bool, map(c.banp_likelihood_role_at, count()))
}
PAIRS = [name for name, column in ROLES.items() if column]
LISTS = ["categorical", *ROLES]
EVENTS = ["events", "infusion", "interval"]
ARRAY_NAMES = {"out_of": "trials", "noise": "standard_error"}  # of a pair's values, where they have none


def is_given(role: Any) -> bool:
    return role is not None and (not isinstance(role, Sized) or len(role) > 0)


def pairs_of(role: Any, outputs: list[str]) -> dict[str, Any]:
    """A column that is named alone serves every output."""
    return dict(role) if isinstance(role, Mapping) else dict.fromkeys(outputs if is_given(role) else (), role)


def unspecified(outputs: Iterable[str], roles: Mapping[str, Any]) -> list[str]:
    """Those of the outputs whose likelihood the keywords of `train` leave open."""
    names = list(outputs)
    named = [name for role in PAIRS for name in pairs_of(roles.get(role), names)]
    for role in {*ROLES, "positive", "bounded"}.difference(PAIRS):
        named += listed(roles.get(role))
    return [name for name in names if name.lower() not in {str(other).lower() for other in named}]


def as_measurements(outputs: Mapping[str, Floats], options: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords of `train`, so changed that whole numbers do not become counts unless they say so."""
    whole = [name for name in unspecified(outputs, options) if (outputs[name] % 1 == 0).all()]
    return {**options, "continuous": listed(options.get("continuous")) + whole}


def take_roles(options: dict[str, Any], **named: Any) -> Roles:
    """Moves the lists of names out of `options`."""
    return named | {name: options.pop(name) for name in LISTS + EVENTS if name in options}


def name_columns(values: Any, letter: str, names: list[str] | None) -> dict[str, Column]:
    """A data frame or a series keeps its names. An array gets those given, or else x or x1, x2…"""
    if frame := as_frame(values, index=False):
        return {name: as_column(frame.column(place), name) for place, name in enumerate(frame.names)}
    if is_series(values):
        return split_columns(values, names or [name_of(values, letter)], letter)
    array = as_array(values, letter)
    width = array.shape[1] if array.ndim == 2 else 1
    numbered = [f"{letter}{i + 1}" for i in range(width)] if width != 1 else [letter]
    return split_columns(array, names or numbered, letter)


def name_of(series: Any, default: str) -> str:
    name = getattr(series, "name", None)
    return name if name and isinstance(name, str) else default


def stack_tasks(x: Any, y: Any) -> tuple[Any, Any, Any]:
    """x[t] and y[t] are task t's points; the result has a row for each point, and the rows' tasks."""
    nested = all(is_column(part) and as_frame(part) is None and len(part) for part in (x, y))
    if not nested or not all(map(is_column, x)):
        raise ValueError("give task=, each row's task; or else x and y with an array of points for each task")
    sizes = [len(points) for points in x]
    if sizes != [len(readings) if is_column(readings) else -1 for readings in y]:
        raise ValueError(
            "without task=, x[t] and y[t] are the points of task t, so they must be of one length"
        )
    x, y = (np.concatenate([as_array(rows, "a task") for rows in part]) for part in (x, y))
    return x, y, np.repeat(np.arange(len(sizes)), sizes)


def name_companions(
    roles: Roles, outputs: list[str], known: Schema | None
) -> tuple[list[tuple[str, Column]], dict[str, dict[str, str]]]:
    """The arrays among the pairs as columns, and the pairs with those columns' names."""
    columns: list[tuple[str, Column]] = []
    pairs = {role: pairs_of(roles.get(role), outputs) for role in PAIRS}
    for role, pair in pairs.items():
        shared = len({id(values) for values in pair.values()}) == 1
        for output, values in pair.items():
            if isinstance(values, str):
                continue
            default = ARRAY_NAMES.get(role, role) + ("" if shared else f"_{output}")
            pair[output] = name = (known and known.partner(output, role)) or name_of(values, default)
            nested = roles["task"] is None
            rows = np.concatenate([as_array(part, role) for part in values]) if nested else values
            columns += split_columns(rows, [name], role).items()
    return columns, pairs


def tabulate(roles: Roles, known: Schema | None) -> tuple[Table, Roles]:
    """Arrays as a table, with roles that name its columns."""
    x, y, task, group = roles["x"], roles["y"], roles["task"], roles["group"]
    if x is None or y is None or any(isinstance(part, str) for part in (x, y, task, group)):
        raise TypeError("give a table and the names of its columns, or else the arrays x, y and task")
    if task is None:
        x, y, task = stack_tasks(x, y)
    outputs = name_columns(y, "y", known.outputs if known else None)
    companions, pairs = name_companions(roles, list(outputs), known)
    apart = set(dict(companions)).difference(known.regressors if known else ())
    inputs = name_columns(x, "x", [name for name in known.given if name not in apart] if known else None)
    labels = {known.task if known else name_of(task, "task"): task}
    labels |= {} if group is None else {"group": group}
    columns = labels | inputs | outputs
    if len(columns) < len(labels) + len(inputs) + len(outputs):
        raise ValueError(f"two columns have the same name among {[*labels, *inputs, *outputs]}")
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError(
            f"x has shape {np.shape(x)}, y {np.shape(y)} and task {np.shape(task)}; their rows differ"
        )
    for name, column in companions:
        if len(column) != len(task):
            raise ValueError(f"'{name}' has {len(column)} rows, but x and y have {len(task)}")
        cells = column.cells()
        if not np.array_equal(
            columns.setdefault(name, column).cells(), cells, equal_nan=cells.dtype.kind == "f"
        ):
            raise ValueError(f"two columns that differ are both called '{name}'")
    named = pairs | {"task": next(iter(labels)), "group": None if group is None else "group"}
    return columns, roles | named | {
        "x": None if known else list(inputs),
        "y": None if known else list(outputs),
    }


def name_list(names: Any) -> Any:
    items = [f"{y}={column}" for y, column in names.items()] if isinstance(names, Mapping) else listed(names)
    return new("banp_names", names=items, count=len(items))


def fill_roles(roles: Roles, known: Schema | None, whole_rows: bool) -> Any:
    ranges = dict.fromkeys(listed(roles["positive"]), (0.0, math.inf)) | dict(roles["bounded"] or {})
    bounds = [new("banp_bounds", output=name, low=low, high=high) for name, (low, high) in ranges.items()]
    return new(
        "banp_roles",
        task=roles["task"],
        group=roles["group"],
        whole_rows=whole_rows,
        **{name: roles.get(name) for name in EVENTS},
        inputs=name_list(roles["x"]),
        outputs=name_list(roles["y"]),
        bounds=keep(ffi.new("banp_bounds[]", bounds), bounds),
        bound_count=len(bounds),
        from_=known and known.pointer,
        **{name: name_list(roles.get(name)) for name in LISTS},
    )


def as_names(roles: Roles) -> Roles:
    """The roles that the library takes as one text."""
    events = roles.get("events")
    if isinstance(events, Mapping):
        events = ",".join(f"{amount}={time}" for amount, time in events.items())
    for names in (roles["task"], roles["group"]):
        if is_column(names) and not (isinstance(names, list | tuple) and len(set(names)) == len(names)):
            raise TypeError("with a table, task= and group= each name one or more of its columns")
    return {name: ",".join(listed(roles[name])) or None for name in ("task", "group")} | {
        "events": events or None
    }


def event_columns(roles: Any) -> dict[str, bool]:
    """Those that a banp_roles calls for, and whether a table must have each."""
    buffer, needed = ffi.new("char[]", c.BANP_MAX_NAME + 1), ffi.new("bool *")
    names = (c.banp_event_role_name(roles, role, buffer, needed) for role in range(c.BANP_EVENT_COLUMNS))
    return {text(name): needed[0] for name in names if name}


def needed_columns(roles: Roles, known: Schema | None) -> list[str]:
    if known:
        needed = [roles["task"] or known.task, *known.given, *known.outputs]
    elif any(roles[name] is None for name in ("task", "x", "y")):
        raise TypeError("name the table's columns with task=, x= and y=")
    else:
        needed = listed(roles["task"]) + listed(roles["x"]) + listed(roles["y"])
    companions = [column for role in PAIRS for column in roles[role].values()]
    if any(map(is_column, companions)):
        raise TypeError(f"with a table, {'=, '.join(PAIRS)}= name its columns")
    return needed + listed(roles["group"]) + listed(companions)


def declared_roles(table: Any, columns: list[Column], roles: Roles) -> Roles:
    """A frame's categoricals are categories even if they are numbers, and an output of two is binary."""

    def declared(names: list[str]) -> dict[str, Column]:
        found = {name: columns[c.banp_table_find(table, name)] for name in names}
        return {name: column for name, column in found.items() if column.categorical}

    outputs = declared(unspecified(listed(roles["y"]), roles))
    binary = [name for name, column in outputs.items() if len(np.setdiff1d(column.coded()[0], [-1])) == 2]
    return {
        "categorical": [*listed(roles["categorical"]), *declared(listed(roles["x"]))],
        "binary": listed(roles.get("binary")) + binary,
    }


def training_data(data: Table | None, roles: Roles, settings: Any, known: Schema | None = None) -> Any:
    """A banp_data, whose schema is fitted to it or extends a `known` one."""
    if data is None:
        data, roles = tabulate(roles, known)
    outputs = known.outputs if known else listed(roles["y"])
    roles = roles | {role: pairs_of(roles.get(role), outputs) for role in PAIRS} | as_names(roles)
    events = event_columns(new("banp_roles", **{name: roles.get(name) for name in EVENTS}))
    needed = needed_columns(roles, known) + [name for name in events if events[name]]
    columns = pick_columns(data, "table", needed, [*events, *(known.marks + known.group if known else [])])
    table = make_table(columns, "table")
    if not known:
        roles = roles | declared_roles(table, list(columns.values()), roles)
    filled = fill_roles(roles, known, c.banp_settings_need_whole_rows(ffi.addressof(settings)))
    tasks = own(c.banp_data_fit(table, filled, OUT), c.banp_data_free)
    warn_of(c.banp_warn_of_training, table, tasks)
    return tasks
