"""How far the default model is from the best possible prediction, on families whose law is known.

    python bench/families.py [NAME ...] [--tasks 50] [--seeds 3]

The best prediction knows the family, and averages over a task's three parameters by importance sampling.
The gap is its log score less banp's, in nats for each reading, over contexts of 1 to 16 points.
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import banp
import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

Array = NDArray[np.float64]
CONTEXTS, EPISODES, TARGETS, PARTICLES = (1, 2, 4, 8, 16), 300, 8, 2**15


class Family(NamedTuple):
    """x is uniform on 0 to 1. `curve` takes three standard normal parameters, and then x."""

    curve: Callable[[Array, Array, Array, Array], Array]
    noise: float


def bump(x: Array) -> Array:
    return np.exp(-0.5 * x * x)


def twin_peaks(a: Array, b: Array, c: Array, x: Array) -> Array:
    return bump((x - 0.35 - 0.08 * a) / 0.05) + (0.6 + 0.15 * b) * bump((x - 0.6 - 0.08 * a) / 0.08) + 0.1 * c


def step_response(a: Array, b: Array, c: Array, x: Array) -> Array:
    time = np.maximum(x - 0.2 - 0.05 * a, 0) * np.exp(0.25 * b)
    return np.asarray((1 + 0.15 * c) * (1 - np.exp(-5 * time) * np.cos(16 * time)))


FAMILIES = {
    "gompertz": Family(
        lambda a, b, c, x: np.exp(0.2 * a - np.exp((0.4 + 0.12 * b - x) * 9 * np.exp(0.3 * c))), 0.02
    ),
    "twin-peaks": Family(twin_peaks, 0.04),
    "step-response": Family(step_response, 0.04),
    "phase": Family(lambda a, b, c, x: (1 + 0.2 * a) * np.tanh(2 * np.sin(14 * x + 1.1 * b)) + 0.3 * c, 0.08),
    "discharge": Family(
        lambda a, b, c, x: 4 + 0.03 * a - 0.5 * x - special.expit(25 * (x * np.exp(0.12 * b) - 0.8)), 0.02
    ),
    "decay": Family(lambda a, b, c, x: np.exp(0.3 * a - 4 * np.exp(0.5 * b) * x) + 0.1 * c, 0.02),
    "dip": Family(
        lambda a, b, c, x: 0.3 * a * x - 1 / (1 + ((x - 0.5 - 0.13 * b) / (0.06 * np.exp(0.25 * c))) ** 2),
        0.05,
    ),
    "two-clocks": Family(
        lambda a, b, c, x: bump((x - 0.3 - 0.07 * a) / 0.07) - bump((x - 0.7 - 0.07 * b) / 0.07), 0.05
    ),
    "two-kinds": Family(lambda a, b, c, x: np.sign(a) * np.sin(6 * x + 0.4 * b) + 0.3 * c, 0.1),
    "linear": Family(
        lambda a, b, c, x: np.sin(7 * x) + 0.5 * a + 0.5 * b * x + 0.3 * c * np.cos(9 * x), 0.15
    ),
}


def simulate(family: Family, tasks: int, points: int, seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng(seed)
    x = random.random((tasks, points))
    a, b, c = random.normal(size=(3, tasks, 1))
    return x, random.normal(family.curve(a, b, c, x), family.noise)


def episodes(family: Family) -> list[tuple[Array, Array, int]]:
    """x, y and how many of the first points are known. The last are the targets."""
    x, y = simulate(family, EPISODES, max(CONTEXTS) + TARGETS, 12345)
    return [(x[i], y[i], CONTEXTS[i % len(CONTEXTS)]) for i in range(EPISODES)]


def best_score(family: Family) -> float:
    a, b, c = stats.qmc.MultivariateNormalQMC(np.zeros(3), seed=1).random(PARTICLES).T[..., None]
    scores = []
    for x, y, known in episodes(family):
        densities = -0.5 * ((y - family.curve(a, b, c, x)) / family.noise) ** 2
        weights = special.log_softmax(densities[:, :known].sum(axis=1, keepdims=True))
        scores.append(special.logsumexp(weights + densities[:, -TARGETS:], axis=0))
    return float(np.mean(scores) - np.log(family.noise * np.sqrt(2 * np.pi)))


def score(family: Family, tasks: int, seed: int) -> float:
    x, y = simulate(family, tasks, 12 if tasks < 500 else 20, seed)
    model = banp.train(x=list(x), y=list(y), progress=False)
    scores = []
    for points, values, known in episodes(family):
        posterior = model.posterior()
        posterior.add(points[:known], values[:known])
        scores.append(posterior.predict(points[-TARGETS:]).log_density(values[-TARGETS:, None]))
    return float(np.mean(scores))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=list(FAMILIES))
    parser.add_argument("--tasks", type=int, default=50)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    gaps = []
    for name in options.names:
        family = FAMILIES[name]
        gaps.append(
            best_score(family)
            - np.mean([score(family, options.tasks, seed) for seed in range(options.seeds)])
        )
        print(f"{name:14} {gaps[-1]:.2f}", flush=True)
    print(f"{'mean':14} {np.mean(gaps):.2f}")


if __name__ == "__main__":
    main()
