"""Times every command on tables of several shapes, each at a size and at a tenth of it, as Markdown.

Needs GNU time, numpy and pandas.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

CONTEXT_ROWS = 5


@dataclass(frozen=True)
class Shape:
    grows: str  # the field that the smaller table has a tenth of
    tasks: int = 2000
    points: int = 20
    inputs: int = 1
    outputs: int = 1
    categories: int = 0
    longest: int = 0  # the points of one extra task

    def shrunk(self, factor: int) -> "Shape":
        return replace(self, **{self.grows: max(1, getattr(self, self.grows) // factor)})


SHAPES = {
    "10 million rows": Shape("tasks", tasks=10_000, points=1000),
    "100,000 tasks": Shape("tasks", tasks=100_000, points=10),
    "a million points": Shape("longest", tasks=50, longest=1_000_000),
    "50 inputs": Shape("inputs", inputs=50),
    "20 outputs": Shape("outputs", outputs=20),
    "1,000 categories": Shape("categories", categories=1000),
}
COMMANDS = {
    "train": "all.csv --task task --x {x} --y {y} -o model {train}",
    "predict": "model --context context.csv --query all.csv",
    "predict --stream": "model --stream",
    "evaluate": "model all.csv",
    "explain": "model --context context.csv",
    "sample": "model --context context.csv --query context.csv --draws 10",
    "curve": "model --context few.csv --query few.csv --along x0",
    "suggest": "model --context few.csv",
    "plot": "model --context few.csv -o plot.svg",
    "export": "model -o export",
    "info": "model",
}


def make_table(shape: Shape) -> pd.DataFrame:
    """Sines with a random amplitude and phase for each task, and an offset for each category."""
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(shape.tasks + 1), [shape.longest] + [shape.points] * shape.tasks)
    x = rng.uniform(-2, 2, (len(task), shape.inputs))
    amplitude, phase = (rng.normal(1, 0.5, shape.tasks + 1)[task] for _ in range(2))
    columns = {"task": task} | {f"x{i}": x[:, i] for i in range(shape.inputs)}
    kind = rng.integers(max(shape.categories, 1), size=len(task))
    if shape.categories:
        columns["xkind"] = np.array([f"k{k}" for k in range(shape.categories)])[kind]
    for j in range(shape.outputs):
        signal = amplitude * np.sin(x[:, j % shape.inputs] + phase + j) + np.cos(kind)
        columns[f"y{j}"] = signal + rng.normal(0, 0.1, len(task))
    return pd.DataFrame(columns).round(4)


def write_tables(shape: Shape, folder: Path) -> list[str]:
    """all.csv; context.csv, with a few rows of each task and all of the long one; few.csv, with one task."""
    table = make_table(shape)
    context = table[(table.groupby("task").cumcount() < CONTEXT_ROWS) | (table.task == 0)]
    for name, rows in {"all": table, "context": context, "few": context[context.task == 1]}.items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    return list(table.columns)


def run(words: list[str], folder: Path, limit: int) -> str:
    """The seconds and peak megabytes of one process."""
    timed = ["time", "-f", "%e %M", "-o", "usage", "timeout", "-s", "KILL", str(limit), *words]
    with (folder / "context.csv").open() as rows:
        result = subprocess.run(
            timed,
            cwd=folder,
            stdin=rows,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    if result.returncode:
        print(words[1], result.stderr[-300:], file=sys.stderr)
        return "failed"
    seconds, kilobytes = (folder / "usage").read_text().split()
    return f"{float(seconds):.2f} s, {int(kilobytes) / 1000:.0f} MB"


def measure(shape: Shape, arguments: argparse.Namespace) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        columns = write_tables(shape, Path(folder))
        x, y = (",".join(name for name in columns if name[0] == role) for role in "xy")
        for command, options in COMMANDS.items():
            words = [command.split()[0], *options.format(x=x, y=y, train=arguments.train).split()]
            yield run([str(arguments.banp.resolve()), *words], Path(folder), arguments.limit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help="words from the shapes' names, such as rows or outputs")
    parser.add_argument("--banp", type=Path, default=Path(__file__).parents[1] / "build" / "banp")
    parser.add_argument("--train", default="", help="more options for banp train")
    parser.add_argument("--shrink", type=int, default=1, help="divides both sizes")
    parser.add_argument("--limit", type=int, default=300, help="seconds after which a command has failed")
    arguments = parser.parse_args()
    print(f"| table | {' | '.join(f'`{command}`' for command in COMMANDS)} |\n|---|{'--:|' * len(COMMANDS)}")
    for name, shape in SHAPES.items():
        if not arguments.shapes or any(word in name for word in arguments.shapes):
            for label, factor in [(name, 1), ("a tenth of that", 10)]:
                cells = measure(shape.shrunk(factor * arguments.shrink), arguments)
                print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
