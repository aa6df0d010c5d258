"""A small table, models of it, and the command that $BANP names."""

import functools
import io
import os
import subprocess
from pathlib import Path

import banp
import numpy as np
import pandas as pd
import pytest

os.environ["MPLBACKEND"] = "agg"
COMMAND = os.environ.get("BANP", str(Path(__file__).parents[2] / "build" / "banp"))


def growth_table(cells, seed):
    rng = np.random.default_rng(seed)
    cell, day = np.divmod(np.arange(12 * cells), 12)
    gain = rng.normal(15 + 8 * (np.arange(cells) % 2), 3)[cell]
    weight = rng.normal(10, 1, cells)[cell] + gain * (1 - np.exp(-day / 6)) + rng.normal(0, 0.2, len(day))
    diet = np.array(["lean", "rich"])[cell % 2]
    return pd.DataFrame(
        {"cell": [f"s{seed}c{c}" for c in cell], "diet": diet, "day": day, "weight": weight.round(3)}
    )


@pytest.fixture
def growth():
    """cell, diet, day, weight: 40 cells on days 0 to 11."""
    return growth_table(40, 0)


@pytest.fixture
def roles():
    return {"task": "cell", "x": ["day", "diet"], "y": "weight"}


@pytest.fixture
def fresh():
    """Four cells that no model has seen."""
    return growth_table(4, 1)


@pytest.fixture
def context(fresh):
    return fresh[fresh.day.isin([0, 3, 6])]


@functools.cache
def growth_model(**settings):
    return banp.train(growth_table(40, 0), task="cell", x=["day", "diet"], y="weight", **settings)


@pytest.fixture(params=[{"members": 2, "steps": 30}, {"loss": "vi", "steps": 200}], ids=["default", "ba-vi"])
def any_model(request):
    return growth_model(**request.param)


@pytest.fixture
def model():
    return growth_model(members=2, steps=30)


@pytest.fixture(scope="session")
def numeric_model():
    """Inputs x1 and x2, and outputs y1 and y2."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(30, 10, 2))
    y = x * rng.normal(size=(30, 1, 2)) + rng.normal(0, 0.01, x.shape)
    return banp.train(x=x, y=y, loss="pb", steps=100)


class Command:
    """Runs the command. A model or a data frame among its words becomes a file."""

    def __init__(self, folder):
        self.folder = folder

    def word(self, place, value):
        path = self.folder / f"word{place}"
        if isinstance(value, banp.Model):
            value.save(path)
        elif isinstance(value, pd.DataFrame):
            value.to_csv(path, index=False)
        else:
            return str(value)
        return path

    def __call__(self, *words):
        arguments = [self.word(*pair) for pair in enumerate(words)]
        run = subprocess.run(
            [COMMAND, *arguments], capture_output=True, text=True, cwd=self.folder, timeout=120
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

    def table(self, *words, dtype=None):
        return pd.read_csv(io.StringIO(self(*words)), dtype=dtype)


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)
