"""Times the Python package: single calls, bulk calls beside the C function alone, and growth with size.

Usage: bench/python_calls.py [latency] [bulk] [breadth] [frames]
"""

import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import banp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from banp._library import OUT, c, own
from banp._prediction import request

rng = np.random.default_rng(0)


def seconds(*calls: Callable[[], object], number: int = 1, repeat: int = 5) -> list[float]:
    """The best time of each call. They take turns, so that a busy moment slows them alike."""
    rounds = [[timeit.timeit(call, number=number) / number for call in calls] for _ in range(repeat)]
    return [min(times) for times in zip(*rounds, strict=True)]


def growth(tasks: int, points: int) -> Any:
    cell, day = np.repeat(np.arange(tasks), points), rng.uniform(0, 10, tasks * points)
    weight = rng.normal(10, 2, tasks)[cell] * np.sqrt(day) + rng.normal(0, 0.2, len(day))
    names = pd.Series([f"cell {number}" for number in range(tasks)]).take(cell).reset_index(drop=True)
    return pd.DataFrame(
        {"cell": names, "diet": np.where(cell % 2, "rich", "lean"), "day": day, "weight": weight}
    )


def small_model(*inputs: str) -> banp.Model:
    """The default model of a table of 600 rows. Its speed does not depend on how long it trained."""
    return banp.train(growth(50, 12), task="cell", x=inputs, y="weight", steps=30)


def models() -> dict[str, banp.Model]:
    return {"rbf-ba-pb": banp.train(preset="rbf-ba-pb", steps=1), "default": small_model("day")}


def time_single_calls(name: str, model: banp.Model, x: Any) -> None:
    posterior, y = model.posterior(), np.array([[1.0]])
    posterior.add(x, y)

    def predict_then_add() -> object:
        prediction = posterior.predict(x)
        posterior.add(x, y)
        return prediction

    calls = (lambda: posterior.predict(x).mean, lambda: posterior.add(x, y), predict_then_add)
    print(f"{name:24}" + "".join(f"{1e6 * time:10.1f}" for time in seconds(*calls, number=1000)))


def latency() -> None:
    print(f"{'one point, µs':24}   predict       add      both")
    for name, model in models().items():
        time_single_calls(name, model, np.array([[1.5]]))
    time_single_calls("default with a category", small_model("day", "diet"), {"day": 1.5, "diet": "rich"})


def compare_bulk(name: str, model: banp.Model, rows: int) -> None:
    """The C side has its inputs ready and its tasks numbered, and allocates its results."""
    x, y, tasks = (
        rng.uniform(0.5, 1.5, (rows, 1)),
        rng.normal(size=(rows, 1)),
        np.arange(rows, dtype=np.uintp) // 200,
    )
    context = (x[::40], y[::40], tasks[::40])
    query = pd.DataFrame({model.task: tasks, model.inputs[0]: x[:, 0]})
    data, posterior = model._schema.data(context), model.posterior(x[:5], y[:5])

    def predict_task() -> None:
        answers = {"mean": np.empty(rows), "std": np.empty(rows)}  # a request does not keep them alive
        c.banp_posterior_predict(posterior._pointer, x, rows, request(answers))

    def predict_tasks() -> None:
        predictor = c.banp_predictor_create(model._pointer, c.banp_contexts_of(data), 0, OUT)
        answers = {"mean": np.empty(rows), "std": np.empty(rows), "far": np.empty(rows, np.bool_)}
        c.banp_predictor_run(own(predictor, c.banp_predictor_free), tasks, x, rows, request(answers))

    pairs: dict[str, tuple[Callable[[], object], ...]] = {
        "Posterior.predict": (partial(posterior.predict, x), predict_task),
        "Model.predict, arrays": (partial(model.predict, x, context, task=tasks), predict_tasks),
        "Model.predict, frame": (partial(model.predict, query, context), predict_tasks),
        "Posterior.add": (
            partial(posterior.add, x, y),
            partial(c.banp_posterior_add, posterior._pointer, x, y, rows),
        ),
    }
    for call, pair in pairs.items():
        ours, alone = (1e9 * time / rows for time in seconds(*pair, repeat=3))
        print(f"{name + ': ' + call:36}{ours:10.0f}{alone:10.0f}{ours / alone:10.2f}")


def bulk() -> None:
    print(f"{'200,000 rows, ns a row':36}    Python         C     ratio")
    for name, model in models().items():
        compare_bulk(name, model, 200_000)


def calls_on(model: banp.Model, table: Any) -> dict[str, Callable[[], object]]:
    context, shuffled = table[::4], table.sample(frac=1, random_state=0)
    return {
        "train, one step": partial(
            banp.train, table, task="cell", x=model.inputs, y="weight", loss="pb", steps=1
        ),
        "predict": partial(model.predict, table, context),
        "predict, shuffled": partial(model.predict, shuffled, context),
        "predict with quantiles": lambda: model.predict(table, context).columns(),
        "posterior of a frame": partial(model.posterior, table.drop(columns="cell")),
        "sample": partial(model.sample, table, context, draws=2),
        "curve": partial(model.curve, table, context, above=20, draws=20),
        "suggest": partial(model.suggest, context, table, goal="maximize"),
        "explain": partial(model.explain, context),
        "novelty": partial(model.novelty, context),
        "evaluate": partial(model.evaluate, table, sizes=[3], repeats=1),
        "stream": lambda: model.stream().step(table),
    }


def breadth() -> None:
    model, sizes = (
        banp.train(growth(50, 12), task="cell", x=["day", "diet"], y="weight", loss="vi", steps=30),
        (2, 500, 5000),
    )
    print(f"{'tasks of 20 rows, ms':24}" + "".join(f"{size:10}" for size in sizes))
    calls = [calls_on(model, growth(size, 20)) for size in sizes]
    for name in calls[0]:
        print(
            f"{name:24}"
            + "".join(f"{1e3 * time:10.2f}" for time in seconds(*(each[name] for each in calls), repeat=2))
        )


def frames() -> None:
    """Reading alone: the same table from each library."""
    table = growth(1, 1_000_000).assign(diet=rng.choice(["lean", "rich"], 1_000_000))
    schema = small_model("day", "diet")._schema
    forms = {
        "pandas": table,
        "pandas, objects": table.astype({"cell": object, "diet": object}),
        "numpy": {name: np.array(table[name].tolist()) for name in table},
        "pyarrow": pa.table(table),
        "polars": pl.from_pandas(table),
    }
    print(f"{'1,000,000 rows as a context':32}        ms")
    for name, form in forms.items():
        print(f"{name:32}{1e3 * seconds(partial(schema.data, form), repeat=3)[0]:10.1f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["latency", "bulk", "breadth", "frames"]:
        {"latency": latency, "bulk": bulk, "breadth": breadth, "frames": frames}[part]()
