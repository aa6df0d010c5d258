"""A progress bar for terminals and notebooks."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TextIO, TypeAlias

from ._library import Relay


class Progress(NamedTuple):
    """What a `progress` function is told. To stop the work, it raises."""

    share: float  # from 0 to 1; an early stop may come sooner
    text: str
    step: int = 0
    loss: float = math.nan
    validation: float = math.nan


Report: TypeAlias = Callable[[Progress], object]
ProgressOption: TypeAlias = bool | Report | None


class Bar:
    WIDTH = 16

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.length = 0
        self.start, self.first_share = 0.0, math.inf

    def write(self, line: str) -> None:
        print(f"\r{line:{self.length}}", end="" if line else "\r", file=self.stream, flush=True)
        self.length = len(line)

    def __call__(self, progress: Progress) -> None:
        share, left = min(progress.share, 1), ""
        if share <= self.first_share:
            self.start, self.first_share = time.monotonic(), share
        else:
            seconds = round((time.monotonic() - self.start) * (1 - share) / (share - self.first_share))
            left = f"  {seconds // 60}:{seconds % 60:02} left"
        self.write(f"[{'#' * int(self.WIDTH * share):{self.WIDTH}}] {progress.text}{left}")


def display(option: ProgressOption) -> TextIO | None:
    """Where a bar goes, if anywhere. With None, it is shown where someone can watch it."""
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
    watched = in_notebook or (sys.stderr and sys.stderr.isatty())
    shown = watched if option is None else option and not callable(option)
    return None if not shown else sys.stdout if in_notebook else sys.stderr


@contextmanager
def reporting(option: ProgressOption) -> Iterator[Report]:
    if callable(option):
        yield option
    elif stream := display(option):
        bar = Bar(stream)
        try:
            yield bar
        finally:
            bar.write("")
    else:
        yield lambda _: None


def training_relay(report: Report) -> Relay:
    def call(now: Any) -> None:
        text = f"{now.step}/{now.steps}  loss {now.loss:.3f}"
        if math.isfinite(now.validation):
            text += f"  validation {now.validation:.3f}"
        report(Progress(now.step / max(now.steps, 1), text, now.step, now.loss, now.validation))

    return Relay(call)


def scoring_relay(report: Report) -> Relay:
    return Relay(lambda done, tasks: report(Progress(done / max(tasks, 1), "scoring")))
