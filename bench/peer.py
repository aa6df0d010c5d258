"""What the peers' processes share: a request on each line of standard input, an answer on each of output."""

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from neural_process import POINTS, Architecture

RATE = 5e-4
Step = Callable[[], object]


def median_seconds(call: Step, duration: float) -> float:
    """The median time of `call` when it is warm, over `duration` seconds and at least three calls."""
    call()
    call()
    times: list[float] = []
    while len(times) < 3 or sum(times) < duration:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def read_tasks(path: str) -> list[list[list[float]]]:
    """[tasks, POINTS, (x, y)] from the output of `banp generate`."""
    with open(path) as table:
        rows = [[float(cell) for cell in line.split(",")[1:]] for line in table.readlines()[1:]]
    return [rows[first : first + POINTS] for first in range(0, len(rows), POINTS)]


def serve(
    version: str, make_step: Callable[[Architecture, Any], Step], make_product: Callable[[int], Step]
) -> None:
    """Answers with the seconds of an sgemm, or of a training step on the table that argv names."""
    tasks = read_tasks(sys.argv[1])

    @lru_cache(maxsize=1)
    def prepare(line: str) -> Step:
        request = json.loads(line)
        if "architecture" in request:
            return make_step(Architecture(**request["architecture"]), tasks)
        return make_product(request["size"])

    for line in sys.stdin:
        seconds = median_seconds(prepare(line), json.loads(line)["duration"])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(json.dumps({"seconds": seconds, "megabytes": peak, "version": version}), flush=True)
