"""Times a training step of banp, JAX and PyTorch side by side, and prints the result as Markdown.

Needs GNU time and the packages of bench/requirements.txt.
"""

import argparse
import dataclasses
import fnmatch
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path
from typing import Any

from neural_process import BATCH, POINTS, Architecture

BENCH = Path(__file__).parent
SUITES = ["rbf", "periodic", "matern", "untuned"]
CASES = ["-".join(parts) for parts in product(SUITES, ["ba", "ma"], ["pb", "vi", "mc"])]
THREADS = len(os.sched_getaffinity(0))
# Both peers run faster when malloc keeps its pages between steps.
KEEP_PAGES = {"MALLOC_TRIM_THRESHOLD_": str(2**32), "MALLOC_MMAP_MAX_": "0", "MALLOC_ARENA_MAX": "1"}


def architecture_of(settings: dict[str, Any]) -> Architecture:
    """From the settings that `banp info --json` gives."""
    networks = ["encoder", "encoder_variance", "latent_hidden", "decoder_mean", "decoder_std"]
    widths = [[int(width) for width in re.findall(r"\d+", settings.get(name, ""))] for name in networks]
    return Architecture(settings["aggregator"], settings["loss"], settings["latent_size"], *widths)


class Peer:
    """A process that runs bench/peer_NAME.py."""

    def __init__(self, name: str, table: Path, duration: float) -> None:
        self.duration = duration
        self.answer: dict[str, Any] = {}
        self.process = subprocess.Popen(
            [sys.executable, BENCH / f"peer_{name}.py", table],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | KEEP_PAGES | {"JAX_PLATFORMS": "cpu"},
        )

    def seconds(self, **request: object) -> float:
        assert self.process.stdin
        assert self.process.stdout
        print(json.dumps(request | {"duration": self.duration}), file=self.process.stdin, flush=True)
        self.answer = json.loads(self.process.stdout.readline() or sys.exit("a peer has failed"))
        return float(self.answer["seconds"])


@dataclass(frozen=True)
class Banp:
    """The command, with a folder for its files."""

    path: Path
    folder: Path
    duration: float

    @property
    def table(self) -> Path:
        return self.folder / "tasks.csv"

    @property
    def table_options(self) -> list[str]:
        return [str(self.table), "--task", "task", "--x", "x", "--y", "y"]

    def output(self, *arguments: str | Path) -> str:
        return subprocess.check_output([self.path, *arguments], text=True)

    def train(self, options: list[str], steps: int) -> tuple[float, float]:
        """The seconds and peak megabytes of a whole process."""
        command = [str(self.path), "train", *options, "--steps", str(steps), "--quiet"]
        peak, model = self.folder / "peak", self.folder / "model"
        start = time.perf_counter()
        subprocess.check_output(["time", "-f", "%M", "-o", peak, *command, "-o", model])
        return time.perf_counter() - start, int(peak.read_text()) / 1000

    def architecture(self, options: list[str]) -> Architecture:
        self.train(options, 1)
        return architecture_of(json.loads(self.output("info", self.folder / "model", "--json"))["settings"])

    def step(self, options: list[str], steps: int) -> tuple[float, float]:
        """The seconds of a step, from a long run less a short one, and the peak megabytes."""
        short = min(self.train(options, 2) for _ in range(2))
        long = self.train(options, 2 + steps)
        return (long[0] - short[0]) / steps, long[1]


def options_of(case: str, seed: int) -> list[str]:
    """A preset, or the recipe of one with sizes drawn from the seed."""
    suite, model = case.split("-", 1)
    if suite != "untuned":
        return ["--preset", case]
    generator = random.Random(f"{seed} {case}")
    options = ["--preset", f"rbf-{model}", "--latent-size", str(generator.randint(8, 128))]
    networks = ["encoder", "decoder-mean", "decoder-std"]
    if model.startswith("ba"):
        networks.append("encoder-variance")
    elif not model.endswith("pb"):
        networks.append("latent-hidden")
    for network in networks:
        widths = [generator.randint(16, 160) for _ in range(generator.randint(1, 3))]
        options += [f"--{network}", ",".join(map(str, widths))]
    return options


def step_flops(architecture: Architecture, backward_draws: int) -> float:
    """The operations in a step's matrix products, unpadded, if so many draws of each loss go backward."""
    context, targets = architecture.episode
    is_vi = architecture.loss == "vi"
    total = 0
    for name, widths in architecture.layers().items():
        first, *others = (m * n for m, n in pairwise(widths))
        if name.startswith("encoder"):
            total += (context + targets * is_vi) * (2 * first + 3 * sum(others))
        elif name.startswith("latent"):
            total += (3 if is_vi else 1) * 3 * (first + sum(others))
        else:
            code = first - widths[1]
            forward = code + targets * (widths[1] + sum(others))
            backward = 2 * code + targets * (widths[1] + 2 * sum(others))
            total += 2 * (architecture.draws * forward + backward_draws * backward)
    return 2.0 * BATCH * total


@dataclass(frozen=True)
class Result:
    case: str
    architecture: Architecture
    jax: float  # seconds per step, as are the next four
    torch: float
    banp: float
    one_thread: float
    fresh_tasks: float
    megabytes: float

    def share(self, sgemm: float) -> str:
        counts = sorted({1, self.architecture.draws})
        return "–".join(f"{100 * step_flops(self.architecture, n) / self.banp / sgemm:.0f}" for n in counts)

    def cells(self, sgemm: float) -> list[str]:
        return [
            f"`{self.case}`",
            *(f"{1000 * seconds:.2f}" for seconds in (self.banp, self.jax, self.torch)),
            *(f"{seconds / self.banp:.1f}" for seconds in (self.jax, self.torch)),
            f"{self.share(sgemm)}%",
            f"{self.one_thread / self.banp:.2f}",
            f"{self.fresh_tasks / self.banp - 1:+.0%}",
            f"{self.megabytes:.0f}",
        ]


def measure(case: str, options: list[str], banp: Banp, peers: list[Peer], sgemm: float) -> Result:
    architecture = banp.architecture(options)
    steps = max(20, round(banp.duration * sgemm / 2 / step_flops(architecture, architecture.draws)))
    table = [*banp.table_options, *options]
    rounds, peak = [], 0.0
    for _ in range(2):
        times = [peer.seconds(architecture=dataclasses.asdict(architecture)) for peer in peers]
        for variant in (table, [*table, "--threads", "1"], options):
            seconds, megabytes = banp.step(variant, steps)
            times.append(seconds)
            peak = max(peak, megabytes)
        rounds.append(times)
    jax, torch, all_threads, one_thread, fresh_tasks = map(min, *rounds)
    return Result(case, architecture, jax, torch, all_threads, one_thread, fresh_tasks, peak)


def row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def summary(results: list[Result]) -> Iterator[str]:
    yield row(["losses", "× JAX, geometric mean", "least", "× PyTorch, geometric mean", "least"])
    yield row(["---"] + ["--:"] * 4)
    for label, is_mc in [("PB and VI", False), ("MC", True)]:
        if group := [result for result in results if (result.architecture.loss == "mc") == is_mc]:
            gains = [[r.jax / r.banp for r in group], [r.torch / r.banp for r in group]]
            yield row(
                [label, *(f"{f(gain):.1f}" for gain in gains for f in (statistics.geometric_mean, min))]
            )


def notes(results: list[Result], peers: list[Peer], sgemm: float) -> Iterator[str]:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    yield f"- {THREADS} cores of {processor[1] if processor else os.uname().machine}."
    yield f"- A step is Adam on {BATCH} tasks of {POINTS} points from a table, in float32, with both losses."
    yield "- Each time is the better of two rounds, in which the three take turns."
    yield "- banp draws the sizes of each step. The peers run at their mean, with no padding or recompiling."
    yield f"- sgemm reaches {sgemm / 1e9:.0f} GFLOP/s: the better peer, on all cores, at its best size."
    yield "- The share of it counts the operations of unpadded matrix products. For MC it is a range, since"
    yield "  banp samples the minor draws for its backward pass: from one draw going backward to all."
    yield "  The peers take all ten draws backward."
    for peer in peers:
        yield f"- {peer.answer['version']} peaked at {peer.answer['megabytes']:.0f} MB over the run."
    for result in results:
        if result.case.startswith("untuned"):
            layers = result.architecture.layers().items()
            yield f"- `{result.case}`: " + ", ".join(f"{k} {'-'.join(map(str, v))}" for k, v in layers)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help="such as rbf-ba-pb, 'untuned-*' or '*-mc'")
    parser.add_argument("--banp", type=Path, default=BENCH.parent / "build" / "banp", help="the command")
    parser.add_argument("--seconds", type=float, default=0.4, help="roughly the length of one timing")
    parser.add_argument("--seed", type=int, default=0, help="draws the untuned sizes")
    arguments = parser.parse_args()
    for pattern in arguments.cases:
        if not fnmatch.filter(CASES, pattern):
            parser.error(f"no case matches {pattern}; the cases are {', '.join(CASES)}")
    return arguments


def report(arguments: argparse.Namespace, banp: Banp, peers: list[Peer]) -> Iterator[str]:
    sgemm = max(2 * size**3 / peer.seconds(size=size) for peer in peers for size in (512, 1024, 2048))
    times = ["banp, ms", "JAX, ms", "PyTorch, ms", "× JAX", "× PyTorch"]
    yield row(["case", *times, "of sgemm", "× one thread", "fresh tasks", "peak MB"])
    yield row(["---"] + ["--:"] * 9)
    results = []
    for case in CASES:
        if any(fnmatch.fnmatch(case, pattern) for pattern in arguments.cases):
            results.append(measure(case, options_of(case, arguments.seed), banp, peers, sgemm))
            yield row(results[-1].cells(sgemm))
    yield from ["", *summary(results), "", *notes(results, peers, sgemm)]


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        banp = Banp(arguments.banp.resolve(), Path(folder), arguments.seconds)
        banp.table.write_text(banp.output("generate", "rbf", "--tasks", "256", "--points", str(POINTS)))
        peers = [Peer(name, banp.table, arguments.seconds) for name in ("jax", "torch")]
        for line in report(arguments, banp, peers):
            print(line, flush=True)
        for peer in peers:
            peer.process.communicate()


if __name__ == "__main__":
    main()
