"""The paper's table."""

from typing import Any, Literal

import numpy as np

from ._library import OUT, Relay, c, fill, text
from ._native import ffi
from ._progress import Progress, ProgressOption, Report, reporting
from ._tables import listed
from ._types import Columns, FilePath, Names

RECIPES = {"both": c.BANP_BOTH_RECIPES, "paper": c.BANP_PAPER_RECIPE_ONLY, "banp": c.BANP_OWN_RECIPE_ONLY}


def run_relay(report: Report) -> Relay:
    def call(run: Any) -> None:
        stage = "scoring" if run.scoring else "training"
        report(Progress(run.share, f"{text(run.cell)}, seed {run.seed}: {stage}"))

    return Relay(call)


def read_results(options: Any) -> Columns:
    room = ffi.new("banp_cell_result[]", c.BANP_MAX_CELL_RESULTS)
    results = room[0 : c.banp_reproduce_results(options, room, OUT)]
    measured = ("runs", "score", "error", "marginal", "ceiling")
    return {
        "cell": np.array([text(row.cell.name) for row in results]),
        "recipe": np.array(["paper" if row.recipe == c.BANP_RECIPE_PAPER else "banp" for row in results]),
        "published": np.array([row.cell.published_score for row in results]),
        **{name: np.array([getattr(row, name) for row in results]) for name in measured},
    }


def reproduce(
    cells: Names | None = None,
    *,
    results: FilePath,
    seeds: int | None = None,
    recipe: Literal["both", "paper", "banp"] = "both",
    steps: int | None = None,
    tasks: int | None = None,
    models: FilePath | None = None,
    threads: int = 0,
    progress: ProgressOption = None,
) -> Columns:
    """Trains and scores cells of the paper's table, by default all, and returns their scores.

    `results` is a CSV file of finished runs, which are not done again. `models` is a folder for the models.
    """
    if recipe not in RECIPES:
        raise ValueError(f"recipe takes one of {', '.join(RECIPES)}, not '{recipe}'")
    options = c.banp_reproduce_defaults()
    fill(options, cells=listed(cells) or None, cell_count=len(listed(cells)), recipes=RECIPES[recipe])
    fill(options, results=results, seeds=seeds, steps=steps, tasks=tasks, models=models, threads=threads)
    with reporting(progress) as report, run_relay(report) as user:
        c.banp_reproduce(fill(options, progress=c.relay_run, user=user))
    return read_results(options)
