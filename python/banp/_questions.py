"""Samples, curve summaries, suggestions and explanations, as tables with the command's columns."""

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import warn
from ._inquiry import Inquiry
from ._library import OUT, c, fill, view
from ._native import ffi
from ._posterior import draw_functions
from ._prediction import level_name, request
from ._schema import Schema, own_data
from ._tables import make_table
from ._types import Columns, Floats, Tasks

if TYPE_CHECKING:
    from ._model import Model

Goal: TypeAlias = Literal["learn", "minimize", "maximize"]

GOALS = {"learn": c.BANP_GOAL_LEARN, "minimize": c.BANP_GOAL_MINIMIZE, "maximize": c.BANP_GOAL_MAXIMIZE}
FEATURES = {
    "crossing": c.BANP_CURVE_CROSSING,
    "max": c.BANP_CURVE_MAXIMUM,
    "peak": c.BANP_CURVE_PEAK,
    "area": c.BANP_CURVE_AREA,
}


def sample_tasks(inquiry: Inquiry, options: Any) -> Columns:
    schema, seed, draws = inquiry.schema, options.seed, options.draws

    def answer(points: Any, x: Floats) -> list[NDArray[Any]]:
        options.seed = seed + points.seed_offset
        y = draw_functions(points.posterior, x, len(schema.outputs), options)
        return [np.tile(x, (draws, 1)), np.repeat(np.arange(1, draws + 1), len(x)), y.reshape(-1, y.shape[2])]

    task, (x, numbers, y) = inquiry.gather(answer)
    samples = {f"{name}_sample": y[:, j] for j, name in enumerate(schema.outputs)}
    return task | schema.spell_points(x) | {"draw": numbers} | samples


def summarise_curves(inquiry: Inquiry, options: Any) -> Columns:
    schema, outputs = inquiry.schema, len(inquiry.schema.outputs)

    def answer(points: Any, x: Floats) -> list[NDArray[Any]]:
        axis = c.banp_curve_axis(schema.pointer, x, len(x), options.along, OUT)
        quantiles, never = (
            np.empty((1, outputs, c.BANP_CURVE_FEATURES, options.level_count)),
            np.empty((1, outputs)),
        )
        c.banp_curve_summarise(points.posterior, x, len(x), options, quantiles, never)
        return [quantiles, never, np.array([axis])]

    columns, (quantiles, never, axes) = inquiry.gather(answer)
    for j, name in enumerate(schema.outputs):
        columns |= curve_columns(schema, int(axes[0]), name, quantiles[:, j], never[:, j], options)
    return columns


def curve_columns(
    schema: Schema, axis: int, output: str, quantiles: Floats, never: Floats, options: Any
) -> Columns:
    """quantiles is [tasks, features, levels]. A place along the curve is spelt as its input is."""
    columns: Columns = {}
    for feature, index in FEATURES.items():
        if feature == "crossing" and np.isnan(never).all():
            continue
        for level, values in zip(options.levels[0 : options.level_count], quantiles[:, index].T, strict=True):
            place = feature in ("crossing", "peak")
            columns[f"{output}_{feature}_{level_name(level)}"] = (
                schema.spell(axis, values) if place else values
            )
        if feature == "crossing":
            columns[f"{output}_never"] = never
    return columns


def suggest_options(schema: Schema, goal: Goal, target: str | None, count: int, threads: int) -> Any:
    if goal not in GOALS:
        raise ValueError(f"goal takes one of {', '.join(GOALS)}, not '{goal}'")
    if goal == "learn" and target is not None:
        raise ValueError("target= needs the goal minimize or maximize")
    if goal != "learn" and target is None and len(schema.outputs) > 1:
        raise ValueError("the model has several outputs: name the one to improve with target=")
    output = None if target is None else schema.find(target, output=True)
    return fill(c.banp_suggest_defaults(), goal=GOALS[goal], output=output, count=count, threads=threads)


def suggest_points(inquiry: Inquiry, options: Any) -> Columns:
    schema = inquiry.schema

    def answer(points: Any, x: Floats) -> list[NDArray[Any]]:
        fill(
            options,
            **{name: getattr(points, name) for name in ("measured_x", "measured_y", "measured_count")},
        )
        room = ffi.new("banp_suggestion[]", max(options.count, 0))
        found = room[0 : c.banp_suggest(points.posterior, x, len(x), options, room, OUT)]
        picks = np.array(
            [(pick.candidate, pick.score) for pick in found], [("candidate", "u8"), ("score", "f8")]
        )
        if len(picks) < options.count:
            warn(f"candidates that are left to measure: {len(picks)}")
        chosen = x[picks["candidate"]]
        mean, std = np.empty((2, len(picks), len(schema.outputs)))
        c.banp_posterior_predict(points.posterior, chosen, len(chosen), request({"mean": mean, "std": std}))
        return [
            chosen,
            view(points.rows, len(x))[picks["candidate"]].astype(np.intp),
            mean,
            std,
            picks["score"],
        ]

    columns, (x, rows, mean, std, scores) = inquiry.gather(answer)
    columns |= {"candidate": rows} | schema.spell_points(x)
    for j, name in enumerate(schema.outputs):
        columns |= {f"{name}_mean": mean[:, j], f"{name}_std": std[:, j]}
    gain = "information_gain" if c.banp_model_splits_noise(inquiry.model._pointer) else "entropy"
    return columns | {gain if options.goal == c.BANP_GOAL_LEARN else "expected_improvement": scores}


def explain_rows(model: "Model", context: Tasks, threads: int) -> Columns:
    table = make_table(model._schema.task_columns(context, "context"), "context")
    data = own_data(c.banp_data_read(table, model._schema.pointer, c.BANP_CONTEXT, None, OUT), "context")
    counts = c.banp_data_count(data)
    found = np.empty((2, counts.row_count))
    c.banp_explain(model._pointer, c.banp_contexts_of(data), threads, found[0], found[1])
    results = np.full((2, c.banp_table_row_count(table)), np.nan)
    if counts.row_count:
        results[:, view(c.banp_data_task(data, 0).rows, counts.row_count)] = found
    return {"weight": results[0], "information": results[1]}
