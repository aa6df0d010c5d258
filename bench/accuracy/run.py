"""banp beside lme4, mgcv and GPBoost on real tables, with held-out tasks. `make accuracy` runs this.

Each held-out task shows a few random rows and is asked for others. The loss is CRPS, in stds of the output,
or for a discrete output the log-loss, in nats; it is a mean over tasks. The ratio is banp's loss over that
of the table's best peer, and its standard error is paired over tasks. Seconds are for all folds.
"""

import argparse
import functools
import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import boosted
import forecasts
import mixed
import numpy as np
import ours
import pandas as pd
import studies
from protocol import Answers, Trial
from tables import TABLES

Method = Callable[[Trial], Answers]
PEERS: dict[str, Method] = {
    "lme4": functools.partial(mixed.answer_in_r, "lme4"),
    "mgcv": functools.partial(mixed.answer_in_r, "mgcv"),
    "GPBoost": boosted.answer,
}
DISCRETE_PEERS: dict[str, Method] = {"glmer": PEERS["lme4"]}
PEER_SOURCES = ["boosted.py", "mixed.py", "peers.R", "protocol.py"]
LINE = "{:12} {:>5}  {:8} {:>8} {:>7} {:>9} {:>8}  {}"


class Ratio(NamedTuple):
    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ± {self.error:.3f}"


def paired_ratio(losses: pd.Series, others: pd.Series) -> Ratio:
    """Of the means, with its standard error by the delta method."""
    ratio = losses.mean() / others.mean()
    return Ratio(ratio, (losses - ratio * others).sem() / others.mean())


def geometric_mean(ratios: list[Ratio]) -> Ratio:
    values, errors = np.transpose(ratios)
    mean = np.exp(np.log(values).mean())
    return Ratio(mean, mean * np.linalg.norm(errors / values) / len(values))


def peer_answers(name: str, method: Method, trial: Trial, cache: Path | None) -> Answers:
    """Those in the cache serve until the table's declaration or the peers' code changes."""
    if not cache:
        return method(trial)
    sources = [Path(__file__).with_name(source).read_text() for source in PEER_SOURCES]
    key = hashlib.sha256(repr((trial.table, sources)).encode()).hexdigest()[:16]
    path = cache / f"{trial.table.name}-{name}-{key}.pickle"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(method(trial)))
    return Answers(*pickle.loads(path.read_bytes()))


def show(trial: Trial, name: str, answers: Answers, scores: pd.DataFrame, remark: str = "") -> None:
    coverage = "" if trial.table.discrete else f"{scores.coverage.mean():.1%}"
    figures = f"{scores.loss.mean():.4f}", f"{scores.loss.sem():.4f}", coverage, f"{answers.seconds:.1f}"
    print(LINE.format(trial.table.name, len(trial.rows), name, *figures, remark).rstrip(), flush=True)


def compare(trial: Trial, cache: Path | None) -> Ratio | None:
    """Prints a line for each method. None if banp gave no answer."""
    losses = {}
    for name, method in (DISCRETE_PEERS if trial.table.discrete else PEERS).items():
        answers = peer_answers(name, method, trial, cache)
        scores = trial.score(answers)
        show(trial, name, answers, scores)
        losses[name] = scores.loss
    try:
        answers = ours.answer(trial)
        scores = trial.score(answers)
    except (TypeError, ValueError) as error:
        print(f"{trial.table.name:12} {len(trial.rows):5}  banp     FAILED: {error}", flush=True)
        return None
    best = min(losses, key=lambda name: losses[name].mean())
    ratio = paired_ratio(scores.loss, losses[best])
    show(trial, "banp", answers, scores, f"{ratio} of {best}")
    return ratio


def summarise(loss: str, found: dict[str, Ratio | None]) -> str:
    ratios = {name: ratio for name, ratio in found.items() if ratio}
    if len(ratios) < len(found):
        return f"{loss}: banp FAILED on {', '.join(name for name in found if name not in ratios)}"
    worst, mean = max(ratios, key=lambda name: ratios[name].value), geometric_mean(list(ratios.values()))
    return f"{loss} over the best peer's: geometric mean {mean}; worst {ratios[worst]}, on {worst}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    known = ["continuous", "discrete", "studies", "forecasts", *(table.name for table in TABLES)]
    known += [*studies.STUDIES, *forecasts.TABLES]
    parser.add_argument("names", nargs="*", metavar="TABLE", help=", ".join(known))
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' answers between runs")
    args = parser.parse_args()
    if unknown := set(args.names).difference(known):
        parser.error(f"no table is called {', '.join(sorted(unknown))}; --help lists them")
    summaries, failed = [], False
    for kind, loss in {"continuous": "CRPS", "discrete": "log-loss"}.items():
        tables = [table for table in TABLES if table.discrete == (kind == "discrete")]
        if args.names and kind not in args.names:
            tables = [table for table in tables if table.name in args.names]
        if tables:
            print(LINE.format("table", "tasks", "method", loss, "±", "90% cover", "seconds", "ratio"))
            found = {table.name: compare(Trial.of(table), args.cache) for table in tables}
            summaries.append(summarise(loss, found))
            failed |= None in found.values()
            print()
    print(*summaries, "", sep="\n")
    studies.report(
        [name for name in studies.STUDIES if not args.names or {name, "studies"} & set(args.names)]
    )
    forecasts.report(
        [name for name in forecasts.TABLES if not args.names or {name, "forecasts"} & set(args.names)]
    )
    return failed


if __name__ == "__main__":
    sys.exit(main())
