"""Times a training step on two MPI ranks beside two threads, and prints the result as Markdown.

Usage: python3 bench/ranks.py [BANP]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from training import BENCH, row

MPIRUN = ["mpirun", "--allow-run-as-root", "-n", "2", "--mca", "pml", "ob1", "--mca", "btl"]
WAYS = {
    "1 thread": ([], 1),
    "2 threads": ([], 2),
    "2 ranks, shared memory": ([*MPIRUN, "self,vader"], 1),
    "2 ranks, TCP on loopback": ([*MPIRUN, "self,tcp", "--mca", "btl_tcp_if_include", "lo"], 1),
}
CASES = [("rbf-ba-pb", 16, 400), ("rbf-ba-pb", 128, 50), ("rbf-ba-mc", 16, 25)]  # preset, batch, steps


def seconds_of(command: list[str], steps: int) -> float:
    start = time.perf_counter()
    subprocess.run([*command, "--steps", str(steps)], check=True)
    return time.perf_counter() - start


def step_seconds(command: list[str], steps: int) -> float:
    """A long run less a short one, each at its better of two."""
    short, long = (min(seconds_of(command, count) for _ in range(2)) for count in (1, 1 + steps))
    return (long - short) / steps


def main(banp: str, model: str) -> None:
    print(row(["preset", "batch", "parameters", *(f"{way}, ms" for way in WAYS)]))
    print(row(["---"] + ["--:"] * (2 + len(WAYS))))
    for preset, batch, steps in CASES:
        train = [
            banp,
            "train",
            "--preset",
            preset,
            "--batch",
            str(batch),
            "--quiet",
            "-o",
            model,
            "--threads",
        ]
        times = [step_seconds([*start, *train, str(threads)], steps) for start, threads in WAYS.values()]
        parameters = json.loads(subprocess.check_output([banp, "info", model, "--json"]))["parameters"]
        print(row([f"`{preset}`", str(batch), f"{parameters:,}", *(f"{1000 * t:.2f}" for t in times)]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(
            sys.argv[1] if sys.argv[1:] else str(BENCH.parent / "build" / "banp"), str(Path(folder, "model"))
        )
