"""One call of the Python package on the tables that scaling.py has left in the current folder.

Prints its seconds, and how many of them passed inside the C library, which is what a C program would wait.
"""

import sys
import time
import warnings
from collections.abc import Callable
from inspect import isbuiltin
from types import SimpleNamespace
from typing import Any

import banp
import pandas as pd
from banp import _library, _native, _query

inside = 0.0


def clocked(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        global inside
        start = time.perf_counter()
        result = function(*arguments)
        inside += time.perf_counter() - start
        return result

    return call


def clock_library() -> None:
    """Queries take their steps through `lib`, and all else that takes time goes through `c`."""
    names = [name for name in dir(_native.lib) if isbuiltin(getattr(_native.lib, name))]
    for name in names:
        setattr(_library.c, name, clocked(getattr(_library.c, name)))
    timed = {name: clocked(getattr(_native.lib, name)) for name in names}
    vars(_query)["lib"] = SimpleNamespace(**timed)


def prepare(command: str) -> Callable[[], object]:
    model, whole = banp.load("model"), command in ("train", "predict", "evaluate")
    table, context, few = (
        pd.read_pickle(f"{name}.pickle") for name in ("all" if whole else "few", "context", "few")
    )
    calls: dict[str, Callable[[], object]] = {
        "train": lambda: banp.train(table, task="task", x=model.inputs, y=model.outputs),
        "predict": lambda: model.predict(table, context).columns(),
        "predict --stream": lambda: model.stream().step(context),
        "evaluate": lambda: model.evaluate(table),
        "explain": lambda: model.explain(context),
        "sample": lambda: model.sample(context, context, draws=10),
        "curve": lambda: model.curve(few, few, along="x0"),
        "suggest": lambda: model.suggest(few),
        "export": lambda: model.export("export"),
        "info": lambda: banp.load("model").info,
    }
    return calls[command]


def main() -> None:
    warnings.simplefilter("ignore", banp.DataWarning)
    call = prepare(sys.argv[1])
    clock_library()
    start = time.perf_counter()
    call()
    print(f"{time.perf_counter() - start:.2f} s, {inside:.2f} in C")


if __name__ == "__main__":
    main()
