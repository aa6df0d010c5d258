"""Times the reading of large CSV files beside pandas.read_csv: python bench/reading.py [--rows N ...]

banp's time is that of a whole `banp train` process up to its report on the columns, so it includes grouping and
sorting the tasks and fitting the scaling. That of pandas is the one call, without starting Python.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

SHAPES = ("short", "precise", "quoted", "scattered", "wide")


def write_table(path: Path, shape: str, rows: int) -> list[str]:
    """Writes tasks of 100 rows, repeating one block of values, and returns the options that name the columns."""
    rng, block = np.random.default_rng(0), min(rows, 10_000)
    inputs, outputs = (50, 20) if shape == "wide" else (2, 1)
    columns = [f"x{i}" for i in range(inputs)] + [f"y{j}" for j in range(outputs)]
    values = rng.normal(size=(block, inputs + outputs))
    cells = [list(map(repr, row)) for row in (values if shape == "precise" else values.round(4)).tolist()]
    if shape == "quoted":
        for index, row in enumerate(cells):
            row[:2] = f'"kind {index % 1000}"', str(np.datetime64("2020-01-01") + index % 100)
    tails = [",".join(row) for row in cells]
    tasks = (rng.permutation(rows) if shape == "scattered" else np.arange(rows)) // 100
    quote = '"' if shape == "quoted" else ""
    with path.open("w") as file:
        file.write(",".join(["task", *columns]) + "\n")
        for start in range(0, rows, block):
            pairs = zip(tasks[start : start + block].tolist(), tails, strict=False)
            file.write("".join(f"{quote}t{task}{quote},{tail}\n" for task, tail in pairs))
    return ["--task", "task", "--x", ",".join(columns[:inputs]), "--y", ",".join(columns[inputs:])]


def time_banp(banp: str, path: Path, roles: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(
        [banp, "train", path, *roles, "-o", os.devnull], stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr is not None
        report = process.stderr.readline()
        seconds = time.perf_counter() - start
        peak = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        process.kill()
    if not report.startswith("read "):
        raise RuntimeError(report)
    return seconds, int(peak) / 1024


def time_pandas(path: Path) -> float:
    start = time.perf_counter()
    pd.read_csv(path)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--banp", default="build/banp")
    parser.add_argument(
        "--rows", type=int, nargs="+", default=[1_000_000, 10_000_000], help="a tenth if wide"
    )
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    args = parser.parse_args()
    print("| table | rows | file, MB | banp, s | pandas, s | banp's peak, MB |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for shape in args.shapes:
            for size in args.rows:
                rows = size // 10 if shape == "wide" else size
                roles = write_table(path, shape, rows)
                seconds, peak = time_banp(args.banp, path, roles)
                figures = f"{path.stat().st_size / 2**20:.0f} | {seconds:.2f} | {time_pandas(path):.2f} | {peak:.0f}"
                print(f"| {shape} | {rows:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
