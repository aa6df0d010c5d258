"""Times every command on tables of several shapes, each at a size and at a tenth of it, as Markdown.

Needs GNU time, numpy and pandas, and for --python the banp package.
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
        rows.to_pickle(folder / f"{name}.pickle")
    return list(table.columns)


def run(words: list[str], folder: Path, limit: int, *, own_report: bool = False) -> str:
    """The seconds and peak megabytes of one process, or what it prints."""
    timed = ["time", "-f", "%e %M", "-o", "usage", "timeout", "-s", "KILL", str(limit), *words]
    output = subprocess.PIPE if own_report else subprocess.DEVNULL
    with (folder / "context.csv").open() as rows:
        result = subprocess.run(
            timed, cwd=folder, stdin=rows, stdout=output, stderr=subprocess.PIPE, text=True, check=False
        )
    if result.returncode:
        print(words[1:3], result.stderr[-300:], file=sys.stderr)
        return "failed"
    seconds, kilobytes = (folder / "usage").read_text().split()
    return result.stdout.strip() if own_report else f"{float(seconds):.2f} s, {int(kilobytes) / 1000:.0f} MB"


def time_commands(columns: list[str], folder: Path, arguments: argparse.Namespace) -> Iterator[str]:
    x, y = (",".join(name for name in columns if name[0] == role) for role in "xy")
    for command in arguments.commands:
        words = [command.split()[0], *COMMANDS[command].format(x=x, y=y, train=arguments.train).split()]
        yield run([str(arguments.banp.resolve()), *words], folder, arguments.limit)


def time_python(folder: Path, arguments: argparse.Namespace) -> Iterator[str]:
    """Python's plots are matplotlib's work, and are left out."""
    script = [sys.executable, str(Path(__file__).resolve().with_name("scaling_calls.py"))]
    for command in arguments.commands:
        yield "" if command == "plot" else run([*script, command], folder, arguments.limit, own_report=True)


def report(label: str, cells: Iterator[str]) -> None:
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def measure(name: str, shape: Shape, arguments: argparse.Namespace) -> None:
    for label, factor in [(name, 1), ("a tenth of that", 10)]:
        with tempfile.TemporaryDirectory() as folder:
            columns = write_tables(shape.shrunk(factor * arguments.shrink), Path(folder))
            report(label, time_commands(columns, Path(folder), arguments))
            if arguments.python and factor == 1:
                report("from Python", time_python(Path(folder), arguments))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help="words from the shapes' names, such as rows or outputs")
    parser.add_argument("--banp", type=Path, default=Path(__file__).parents[1] / "build" / "banp")
    parser.add_argument("--train", default="", help="more options for banp train")
    parser.add_argument("--python", action="store_true", help="also time the larger tables from Python")
    parser.add_argument(
        "--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS), help="begin with train"
    )
    parser.add_argument("--shrink", type=int, default=1, help="divides both sizes")
    parser.add_argument("--limit", type=int, default=300, help="seconds after which a command has failed")
    arguments = parser.parse_args()
    report("table", (f"`{command}`" for command in arguments.commands))
    print("|---|" + "--:|" * len(arguments.commands))
    for name, shape in SHAPES.items():
        if not arguments.shapes or any(word in name for word in arguments.shapes):
            measure(name, shape, arguments)


if __name__ == "__main__":
    main()
