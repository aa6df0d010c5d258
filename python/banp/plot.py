"""Pictures on matplotlib's axes. Each function draws on `ax`, or on new axes, and returns them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes

from ._column import as_text
from ._evaluation import Evaluation
from ._library import OUT, c, fill, own, text, view
from ._model import Model
from ._results import as_times
from ._schema import Schema, warn_of
from ._types import Floats, Tasks

__all__ = ["calibration", "predictions", "reliability", "scores", "training"]

SCORES = {
    "log_likelihood": "log-likelihood (nats per point)",
    "joint_log_likelihood": "joint log-likelihood (nats per point)",
    "rmse": "RMSE",
    "crps": "CRPS",
    "coverage_90": "coverage of 90% intervals",
    "log_loss": "log-loss (nats)",
    "brier": "Brier score",
}
SET_ASIDE = 2  # beside the sides of a limit
MARKS = {
    0: ("o", ""),
    -1: ("v", ", below a limit"),
    1: ("^", ", above a limit"),
    SET_ASIDE: ("x", ", set aside"),
}


def label_axes(ax: Axes | None, x: str, y: str) -> Axes:
    """Names from the data are text, even with dollar signs."""
    axes = ax or pyplot.subplots(layout="constrained")[1]
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    return axes


def choose_task(context: Any, truth: Any) -> str:
    """The name of the only task of the context, or else of the truth."""
    for label, data in (("context", context), ("truth", truth)):
        tasks = c.banp_data_count(data).task_count if data else 0
        if tasks > 1:
            raise ValueError(f"the {label} has several tasks; choose one with task=")
        if tasks and (name := text(c.banp_data_task(data, 0).name)):
            return name
    return ""


def pick_tasks(model: Model, context: Any, truth: Any, task: object) -> tuple[Any, Any]:
    """The banp_task of each data set: the one named, or else the only one."""
    name = choose_task(context, truth) if task is None else as_text(task)
    known, unseen = find_task(context, truth, name), find_task(truth, context, name)
    if task is not None and not known.count and not unseen.count:
        raise ValueError(f"neither the context nor the truth has a task '{task}'")
    if context:
        warn_of(c.banp_warn_of_contexts, model._pointer, context)
    if context and not known.name:
        warn_of(c.banp_warn_of_unknown_task, context, name)
    return known, unseen


def find_task(data: Any, other: Any, name: str) -> Any:
    """Rows that name no task belong to the one that is shown."""
    unnamed = c.banp_context_of(data, None, "")
    return unnamed if unnamed.name and not text(unnamed.name) else c.banp_context_of(data, other, name)


def slice_options(
    model: Model, along: str | None, span: tuple[Any, Any] | None, at: Mapping[str, Any]
) -> Any:
    schema = model._schema

    def parse(index: int, value: Any) -> float:
        return float(c.banp_column_parse(schema.pointer.inputs[index], as_text(value), OUT))

    held = np.full(len(schema.inputs), np.nan)
    for name, value in at.items():
        index = schema.find(name, output=False)
        held[index] = parse(index, value)
    options = fill(c.banp_slice_defaults(), along=along, at=held)
    if span:
        index = c.banp_slice_input(model._pointer, along, OUT)
        fill(options, from_=parse(index, span[0]), to=parse(index, span[1]))
    return options


def spell(schema: Schema, index: int, values: Floats) -> Any:
    """An input's values as an axis shows them. Durations stay in days, and categories are numbered."""
    return as_times(values, "M8[us]") if schema.pointer.inputs[index].kind == c.BANP_DATE else values


def label_output(schema: Schema, output: int, cut: Any) -> str:
    """Its name, with the word that a chance is of, or the size that counts are scaled to."""
    name, column = schema.outputs[output], schema.pointer.outputs[output]
    if column.likelihood == c.BANP_BINARY:
        return f"chance of {name} = {text(column.categories[1]) if column.category_count else 1}"
    size = column.companion - 1
    if column.likelihood == c.BANP_CONTINUOUS or size < 0 or schema.inputs[size] == schema.inputs[cut.along]:
        return name
    return f"{name}, scaled to {schema.inputs[size]} = {cut.x[size]:.4g}"


def draw_readings(axes: Axes, label: str, marks: Any, color: str, **points: Any) -> None:
    """`points` are arguments of `Axes.scatter` with an entry for each row."""
    for mark, (marker, words) in MARKS.items():
        if (chosen := marks == mark).any():
            axes.scatter(
                **{name: values[chosen] for name, values in points.items()},
                marker=marker,
                color="C3" if mark == SET_ASIDE else color,
                zorder=3 if label == "context" else 1,
                label=label + words,
            )


def mark_training_ends(axes: Axes, schema: Schema, cut: Any) -> None:
    column, x = schema.pointer.inputs[cut.along], view(cut.x, cut.count, len(schema.inputs))[:, cut.along]
    ends = [end for end in (column.low, column.high) if x.min() < end < x.max()]
    for end, label in zip(
        spell(schema, cut.along, np.array(ends)), ["end of training data", None], strict=False
    ):
        axes.axvline(end, color="0.45", linestyle="--", linewidth=1, label=label)


def draw_boxes(axes: Axes, names: list[str], edges: Floats, mean: Floats, color: str) -> None:
    x = np.arange(len(names))
    for depth, alpha, label in ((0, 0.15, "90%"), (1, 0.3, "50%")):
        low, high = edges[:, depth], edges[:, -1 - depth]
        axes.bar(x, high - low, 0.6, low, color=color, alpha=alpha, label=label)
    axes.use_sticky_edges = False
    axes.hlines(mean, x - 0.3, x + 0.3, color=color, label="mean")
    axes.set_xticks(x, names, parse_math=False)


def predictions(
    model: Model,
    context: Tasks | None = None,
    truth: Tasks | None = None,
    *,
    task: object = None,
    output: str | None = None,
    along: str | None = None,
    span: tuple[Any, Any] | None = None,
    at: Mapping[str, Any] | None = None,
    color: str = "C0",
    ax: Axes | None = None,
) -> Axes:
    """One task's mean with its 50% and 90% bands, its context sized by weight, and unseen `truth`.

    The picture is a slice `along` one input over `span`. The others are held `at` given values, or as in the
    context. A reading with other values is faint, and moved by what the model expects of that difference.
    Limits are triangles, and readings that were set aside are crosses.
    Counts are scaled to the held trials or exposure, and a yes/no output has the bands of its chance.
    """
    schema = model._schema
    j = 0 if output is None else schema.find(output, output=True)
    sets = [schema.data(context), schema.data(truth, "truth")]
    known, unseen = pick_tasks(model, sets[0], sets[1], task)
    options = fill(slice_options(model, along, span, at or {}), siblings=sets[0])
    cut = own(c.banp_slice_create(model._pointer, known, unseen, options, OUT), c.banp_slice_free)
    warn_of(c.banp_warn_of_marked, schema.pointer, known, cut.set_aside)
    inputs, outputs = len(schema.inputs), len(schema.outputs)

    def places(rows: Any) -> Any:
        return spell(schema, cut.along, view(rows.x, rows.count, inputs)[:, cut.along].copy())

    def of_output(array: Any, rows: int, *shape: int) -> Any:
        return view(array, rows, outputs, *shape)[:, j].copy()

    axes = label_axes(ax, schema.inputs[cut.along], label_output(schema, j, cut))
    x, edges = places(cut), of_output(cut.quantiles, cut.count, c.BANP_SLICE_LEVELS)
    if cut.along in schema.categories:
        draw_boxes(axes, list(schema.categories[cut.along]), edges, of_output(cut.mean, cut.count), color)
    else:
        axes.fill_between(x, edges[:, 0], edges[:, 3], color=color, alpha=0.15, linewidth=0, label="90%")
        axes.fill_between(x, edges[:, 1], edges[:, 2], color=color, alpha=0.3, linewidth=0, label="50%")
        axes.plot(x, of_output(cut.mean, cut.count), color=color, label="mean")
        mark_training_ends(axes, schema, cut)
    rows = known.count + unseen.count
    y, alpha = of_output(cut.readings, rows), np.where(view(cut.on_slice, rows), 1, 0.55)
    marks = np.where(of_output(cut.set_aside, rows), SET_ASIDE, of_output(cut.sides, rows))
    if unseen.count:
        part, sizes = slice(known.count, None), np.full(unseen.count, 8)
        draw_readings(
            axes, "truth", marks[part], "0.45", x=places(unseen), y=y[part], s=sizes, alpha=alpha[part]
        )
    if known.count:
        part, weights = slice(known.count), view(cut.weights, known.count)
        sizes = np.where(marks[part] == SET_ASIDE, 40, 10 + 50 * weights / (weights.max() or 1))
        draw_readings(
            axes, "context", marks[part], "k", x=places(known), y=y[part], s=sizes, alpha=alpha[part]
        )
    return axes


def scores(
    evaluation: Evaluation, score: str = "log_likelihood", *, ax: Axes | None = None, **style: Any
) -> Axes:
    """A score against the context size, with its standard error. `style` goes to `Axes.errorbar`."""
    if score not in SCORES:
        raise ValueError(f"score takes one of {', '.join(SCORES)}, not '{score}'")
    if score not in evaluation:
        raise ValueError(f"{score} is for yes/no outputs, and the evaluation has none")
    rows = [
        (row["context_size"], row.get(score), row["standard_error"].get(score))
        for row in evaluation["by_context_size"]
    ]
    axes = label_axes(ax, "context size", SCORES[score])
    sizes, values, errors = np.array(rows, np.float64).T
    axes.errorbar(sizes, values, errors, **{"marker": ".", **style})
    return axes


def draw_diagonal(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)


def calibration(evaluation: Evaluation, *, ax: Axes | None = None, **style: Any) -> Axes:
    """How often the central intervals held the truth, against how often they should."""
    rows = np.array([(row["level"], row["coverage"]) for row in evaluation["calibration"]], np.float64)
    axes = label_axes(ax, "probability of the central interval", "share of targets inside")
    axes.plot(*rows.T, **{"marker": ".", **style})
    draw_diagonal(axes)
    return axes


def reliability(
    evaluation: Evaluation, output: str | None = None, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """How often a yes/no output (by default the first) was 1, against its predicted chance.

    A dot's area grows with its share of the targets. `style` goes to `Axes.plot`.
    """
    bins = evaluation.get("reliability", [])
    name = bins[0]["output"] if bins and output is None else output
    rows = [(row["predicted"], row["observed"], row["share"]) for row in bins if row["output"] == name]
    if not rows:
        raise ValueError("the evaluation has no yes/no output" + (f" '{output}'" if output else ""))
    predicted, observed, share = np.array(rows, np.float64).T
    axes = label_axes(ax, f"predicted chance of {name}", "observed share")
    (line,) = axes.plot(predicted, observed, **style)
    axes.scatter(predicted, observed, s=8 + 300 * share, color=line.get_color())
    draw_diagonal(axes)
    return axes


def training(model: Model, *, ax: Axes | None = None) -> Axes:
    """The training loss and the held-out tasks' negative log-likelihood, by step."""
    curve = model.training_curve
    axes = label_axes(ax, "step", "nats per point")
    for label, values in (("training loss", curve["loss"]), ("held out", -curve["validation"])):
        if (known := np.isfinite(values)).any():
            axes.plot(curve["step"][known], values[known], label=label)
    axes.legend()
    return axes
