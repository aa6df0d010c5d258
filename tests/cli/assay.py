"""A table with an output of every kind. All four are highest at a dose that differs between plates."""

import numpy as np
from scipy import special

HEADER = ["plate", "dose", "wells", "hours", "error", "cured", "hits", "events", "level"]
OUTPUTS = HEADER[5:]
ROLES = ("--task", "plate", "--x", "dose", "--y", ",".join(OUTPUTS))
COMPANIONS = ("--out-of", "hits=wells", "--exposure", "events=hours", "--noise", "level=error")
LOW, HIGH = 0.5, 2.8


def curves(dose, peak):
    """The chance of a cure, of a hit in a well, the events in an hour, and the level."""
    bump = np.exp(-((dose - peak) ** 2) / 8)
    return special.ndtr(3 * bump - 1.5), special.expit(4 * bump - 2), np.exp(2.5 * bump - 1), 3 * bump


def plate(rng, name, count, peak=None):
    peak = rng.normal(5, 1.2) if peak is None else peak
    for dose in rng.uniform(0, 10, count).round(2):
        cure, hit, rate, level = curves(dose, peak)
        wells, hours, error = rng.integers(5, 40), round(rng.uniform(0.5, 4), 1), rng.choice([0.05, 0.3])
        level = round(level + rng.normal(0, np.hypot(0.1, error)), 3)
        cell = f"<{LOW}" if level < LOW else f">{HIGH}" if level > HIGH else level
        cured = "yes" if rng.random() < cure else "no"
        yield [
            name,
            dose,
            wells,
            hours,
            error,
            cured,
            rng.binomial(wells, hit),
            rng.poisson(hours * rate),
            cell,
        ]


def plates(seed, tasks, count, peak=None):
    rng = np.random.default_rng(seed)
    return [row for task in range(tasks) for row in plate(rng, f"p{seed}-{task}", count, peak)]


def as_csv(rows, header=HEADER):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])
