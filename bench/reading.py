"""Times the reading of large CSV files beside pandas.read_csv: python bench/reading.py [--rows N ...]

Reading ends when every cell is a number. For banp that is a whole `banp train` process on a file whose last
cell is bad; for pandas it is the one call, without starting Python. Preparing also groups and sorts the rows
and scales the columns: banp up to its report on the columns, and pandas with sort_values, mean and std.
Each time is the best of three.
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
    """Writes tasks of 100 rows from one block of values. Returns the options that name the columns."""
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


def time_banp(banp: str, path: Path, roles: list[str], expected: str) -> tuple[float, int]:
    """Seconds to its first message, and peak megabytes by then."""
    start, words = time.perf_counter(), [banp, "train", str(path), *roles, "-o", os.devnull]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        message = process.stderr.readline()
        seconds = time.perf_counter() - start
        peak = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[:1]
        process.kill()
    if expected not in message:
        raise RuntimeError(message)
    return seconds, int(peak[0]) >> 10 if peak else 0


def time_pandas(path: Path) -> tuple[float, float]:
    """Seconds to read, and to read and prepare."""
    start = time.perf_counter()
    frame = pd.read_csv(path)
    read = time.perf_counter() - start
    frame.sort_values(["task", "x0", "x1"]).select_dtypes("number").agg(["mean", "std"])
    return read, time.perf_counter() - start


def measure(banp: str, path: Path, shape: str, rows: int) -> str:
    roles = write_table(path, shape, rows)
    prepared, peak = min(time_banp(banp, path, roles, "read ") for _ in range(3))
    peer_read, peer_prepared = np.min([time_pandas(path) for _ in range(3)], axis=0)
    size = path.stat().st_size
    with path.open("r+") as file:
        file.seek(size - 1)
        file.write("?\n")
    read, _ = min(time_banp(banp, path, roles, f"line {rows + 1}") for _ in range(3))
    times = " | ".join(f"{seconds:.2f}" for seconds in (read, peer_read, prepared, peer_prepared))
    return f"| {shape} | {rows:,} | {size >> 20} | {times} | {peak} |"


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
    print("| table | rows | file, MB | read, s | pandas | prepared, s | pandas | peak, MB |")
    print("|---" + "|--:" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for shape in args.shapes:
            for size in args.rows:
                rows = size // 10 if shape == "wide" else size
                print(measure(args.banp, Path(folder) / "table.csv", shape, rows), flush=True)


if __name__ == "__main__":
    main()
