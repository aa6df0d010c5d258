"""banp beside the specialist's model on tables with doses, groups and blanks.

Whole tasks, or whole groups, are held out. Each shows its first readings, and is asked for the others. The
peers are in studies.R. The loss is the root mean square error, in the output's units.
"""

import json
import subprocess
import time
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import banp
import numpy as np
import pandas as pd

FOLDS = 4
LINE = "{:14} {:8} {:>8} {:>9} {:>8}  {}"


class Study(NamedTuple):
    source: str  # PACKAGE::NAME
    peer: str
    held: str  # the column whose values are held out whole
    shown: int  # the readings that each of those shows
    roles: dict[str, Any]  # all that banp is told


DOSES = {"task": "Subject", "y": "conc", "events": {"dose": "time"}}
COVARIATES = ["time", "glyco", "Creatinine", "Weight"]
LABORATORY = ["day", "age", "chol", "platelet", "alk.phos", "ascites"]
WAFERS = {
    "task": ["Lot", "Wafer"],
    "group": "Lot",
    "x": ["Source"],
    "categorical": ["Source"],
    "y": "Thickness",
}
STUDIES = {
    "Phenobarb": Study("nlme::Phenobarb", "nlme", "Subject", 1, DOSES | {"x": ["time", "Wt", "ApgarInd"]}),
    "Quinidine": Study(
        "nlme::Quinidine", "nlme", "Subject", 1, DOSES | {"x": COVARIATES, "interval": "interval"}
    ),
    "Oxide": Study("nlme::Oxide", "lme4", "Lot", 3, WAFERS),
    "pbcseq-blanks": Study(
        "survival::pbcseq", "lme4", "id", 2, {"task": "id", "x": LABORATORY, "y": "albumin"}
    ),
}


def ask_r(**request: Any) -> Any:
    command = ["Rscript", str(Path(__file__).with_suffix(".R"))]
    return json.loads(
        subprocess.run(
            command, input=json.dumps(request), stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


def our_answers(study: Study, table: pd.DataFrame, folds: Any, shown: Any) -> Any:
    """[rows, 3]: the mean and the 90% interval. Every row is asked about, for the sake of its dose."""
    answers, y = np.empty((len(table), 3)), study.roles["y"]
    for fold in range(FOLDS):
        held = folds == fold
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", banp.DataWarning)
            model = banp.train(table[~held], **study.roles, progress=False)
            found = model.predict(table[held].drop(columns=y), table[held & shown])
        answers[held] = np.column_stack([found.mean[:, 0], found.quantile(0.05), found.quantile(0.95)])
    return answers


def peer_means(study: Study, folds: Any, shown: Any) -> Any:
    rows = np.arange(len(folds))
    lists = [
        {"training": rows[folds != fold].tolist(), "shown": rows[(folds == fold) & shown].tolist()}
        for fold in range(FOLDS)
    ]
    return np.array(ask_r(action="fit", source=study.source, folds=lists), float)[folds, rows]


def compare(name: str, study: Study) -> None:
    table = pd.DataFrame(ask_r(action="read", source=study.source))
    codes, y = pd.factorize(table[study.held])[0], table[study.roles["y"]].to_numpy(float)
    folds = np.random.default_rng(0).permutation(codes.max() + 1)[codes] % FOLDS
    read = pd.Series(~np.isnan(y))
    shown = (read.groupby(codes).cumsum() - read < study.shown).to_numpy()
    asked = read.to_numpy() & ~shown
    start = time.perf_counter()
    theirs = np.sqrt(np.mean((peer_means(study, folds, shown) - y)[asked] ** 2))
    middle = time.perf_counter()
    print(LINE.format(name, study.peer, f"{theirs:.3f}", "", f"{middle - start:.1f}", "").rstrip())
    mean, low, high = our_answers(study, table, folds, shown).T
    ours, coverage = np.sqrt(np.mean((mean - y)[asked] ** 2)), ((low <= y) & (y <= high))[asked].mean()
    seconds = f"{time.perf_counter() - middle:.1f}"
    print(
        LINE.format(name, "banp", f"{ours:.3f}", f"{coverage:.1%}", seconds, f"{ours / theirs:.3f}"),
        flush=True,
    )


def report(names: list[str]) -> None:
    if names:
        print(LINE.format("table", "method", "RMSE", "90% cover", "seconds", "ratio"))
    for name in names:
        compare(name, STUDIES[name])
