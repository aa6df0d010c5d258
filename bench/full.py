"""Times a training step of the full-covariance model in banp and in JAX, and prints the result as Markdown.

Needs GNU time and the packages of bench/requirements.txt.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from full_jax import Sizes, make_step
from neural_process import POINTS
from peer import median_seconds, read_tasks
from training import BENCH, KEEP_PAGES, THREADS, Banp, row

# The default sizes of a small, a middling and a large table: waves, factors, width, rows, then members.
CASES = {"small": (16, 5, 32, 12, 6), "middling": (48, 8, 32, 48, 4), "large": (112, 8, 64, 60, 1)}
# JAX spreads a batch of factorisations over its own threads, and those of LAPACK only get in their way.
# With only two of its own, they can deadlock waiting for each other.
ENVIRONMENT = KEEP_PAGES | {"OPENBLAS_NUM_THREADS": "1", "PJRT_NPROC": str(max(4, THREADS))}


def measure(banp: Banp, case: str) -> list[str]:
    waves, factors, width, rows, members = CASES[case]
    options = [*banp.table_options, "--latent-size", str(2 + factors + waves), "--factors", str(factors)]
    options += ["--encoder", f"{width},{width}", "--context-max", str(rows - 1), "--members", str(members)]
    options += ["--validation", "0"]
    banp.train(options, 1)
    knots = json.loads(banp.output("info", banp.folder / "model", "--json"))["settings"]["knots"]
    tasks = np.array(read_tasks(str(banp.table)))
    step = make_step(Sizes(waves, factors, width, rows, knots), members, tasks[..., 0], tasks[..., 1])
    jax = min(median_seconds(step, banp.duration) for _ in range(2))
    ours = min(banp.step(options, round(8 * banp.duration / jax))[0] for _ in range(2))
    sizes = [members, 2 + factors + waves, rows]
    return [case, *map(str, sizes), f"{1000 * ours:.2f}", f"{1000 * jax:.2f}", f"{jax / ours:.1f}"]


def main() -> None:
    if not ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | ENVIRONMENT)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--banp", type=Path, default=BENCH.parent / "build" / "banp", help="the command")
    parser.add_argument("--seconds", type=float, default=0.5, help="roughly the length of one timing")
    arguments = parser.parse_args()
    print(row(["table", "members", "d_z", "rows", "banp, ms", "JAX, ms", "× JAX"]))
    print(row(["---"] + ["--:"] * 6))
    with tempfile.TemporaryDirectory() as folder:
        banp = Banp(arguments.banp.resolve(), Path(folder), arguments.seconds)
        banp.table.write_text(banp.output("generate", "rbf", "--tasks", "256", "--points", str(POINTS)))
        for case in CASES:
            print(row(measure(banp, case)), flush=True)


if __name__ == "__main__":
    main()
