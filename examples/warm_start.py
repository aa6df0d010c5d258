"""Warm-started optimisation: tuning a new machine in ten trials, having tuned twenty like it.

A machine's loss is Branin's function of two knobs, shifted and scaled at random. Needs Optuna.
"""

import argparse
from collections.abc import Callable

import numpy as np
import optuna
from banp.optuna import BanpSampler
from optuna.samplers import BaseSampler, RandomSampler, TPESampler

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, help="of training (default: banp's choice)")
options = parser.parse_args()
optuna.logging.set_verbosity(optuna.logging.WARNING)


def machine(number: int) -> Callable[[optuna.Trial], float]:
    """Its least loss is 0."""
    rng = np.random.default_rng(number)
    shift, scale = rng.uniform(-1, 1, 2), rng.uniform(0.7, 1.3)

    def loss(trial: optuna.Trial) -> float:
        a, b = shift + np.array([trial.suggest_float("a", -5, 10), trial.suggest_float("b", 0, 15)])
        valley = b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6
        return float(np.log1p(scale * (valley**2 + 10 * (1 - 1 / (8 * np.pi)) * (np.cos(a) + 1))))

    return loss


def search(number: int, sampler: BaseSampler, trials: int) -> optuna.Study:
    study = optuna.create_study(sampler=sampler)
    study.optimize(machine(number), trials)
    return study


earlier = [search(number, RandomSampler(number), 50) for number in range(20)]
samplers = {
    "TPE": TPESampler(n_startup_trials=5, seed=0),
    "banp": BanpSampler(earlier, seed=0, steps=options.steps),
}
for name, sampler in samplers.items():
    best = [search(number, sampler, 10).best_value for number in range(100, 105)]
    print(f"least loss after 10 trials with {name}: {np.mean(best):.2f}")
