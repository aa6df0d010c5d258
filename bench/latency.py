"""Times posterior calls in banp, JAX and PyTorch side by side, and prints the result as Markdown.

Needs `cmake --build build --target banp bench_latency` and the packages of bench/requirements.txt.
"""

import argparse
import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training import BENCH, KEEP_PAGES, architecture_of, row

CALLS = {
    "add": "add one point",
    "predict": "predict one point",
    "both": "add, then predict",
    "bulk": "one row in bulk",
}


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True, env=os.environ | KEEP_PAGES | {"JAX_PLATFORMS": "cpu"})


def microseconds(seconds: float) -> str:
    return f"{1e6 * seconds:.3g}"


def measure(build: Path, model: Path) -> dict[str, Any]:
    times: dict[str, Any] = json.loads(output(build / "bench" / "latency", model))
    settings = json.loads(output(build / "banp", "info", model, "--json"))["settings"]
    return {**times, **times["single"][0], "settings": settings}


def time_peer(name: str, sizes: str) -> dict[str, float]:
    """The better of two runs: on all cores, and on one, where a small call wakes no other thread."""
    command = [sys.executable, str(BENCH / "latency_peer.py"), name, sizes]
    one_core = ["env", "JAX_CPU_ENABLE_ASYNC_DISPATCH=0", "taskset", "-c", str(min(os.sched_getaffinity(0)))]
    runs = [json.loads(output(*prefix, *command)) for prefix in ([], one_core)]
    return {call: min(run[call] for run in runs) for call in CALLS}


def beside_peers(preset: dict[str, Any]) -> Iterator[str]:
    sizes = json.dumps(dataclasses.asdict(architecture_of(preset["settings"])))
    peers = [time_peer(name, sizes) for name in ("jax", "torch")]
    yield row(["`rbf-ba-pb`, µs", "banp", "JAX", "PyTorch", "× the faster peer"])
    yield row(["---"] + ["--:"] * 4)
    for call, label in CALLS.items():
        gain = min(peer[call] for peer in peers) / preset[call]
        yield row([label, *(microseconds(times[call]) for times in (preset, *peers)), f"{gain:.1f}"])


def side_by_side(preset: dict[str, Any], default: dict[str, Any]) -> Iterator[str]:
    yield row(["µs", "`rbf-ba-pb`", f"default, {default['settings']['members']} members"])
    yield row(["---", "--:", "--:"])
    for call in ("add", "predict"):
        yield row([CALLS[call], microseconds(preset[call]), microseconds(default[call])])
    for pair in zip(preset["single"], default["single"], strict=True):
        yield row(
            [f"add, then predict, after {pair[0]['seen']:,} points", *(microseconds(t["both"]) for t in pair)]
        )
    bulk = {"bulk": "", "bulk_one_thread": ", on one thread", "bulk_quantiles": ", with 19 quantiles"}
    for key, label in bulk.items():
        yield row([CALLS["bulk"] + label, microseconds(preset[key]), microseconds(default[key])])
    yield row(["bytes of a posterior with a batch of 1", f"{preset['bytes']:,}", f"{default['bytes']:,}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build", help="the build directory")
    arguments = parser.parse_args()
    banp = arguments.build / "banp"
    with tempfile.TemporaryDirectory() as folder:
        table, preset, default = (Path(folder) / name for name in ("table.csv", "preset", "default"))
        table.write_text(output(banp, "generate", "rbf-scales", "--tasks", "100", "--points", "16"))
        output(banp, "train", "--preset", "rbf-ba-pb", "--steps", "100", "--quiet", "-o", preset)
        output(banp, "train", table, "--task", "task", "--x", "x", "--y", "y", "--quiet", "-o", default)
        times = [measure(arguments.build, model) for model in (preset, default)]
    print(*beside_peers(times[0]), "", *side_by_side(*times), sep="\n")


if __name__ == "__main__":
    main()
