"""Coverage and accuracy with no options, from an empty context to a very long one.

The tables and the tasks are seeded, so only a change of model moves a score. Each bound leaves room for
another recipe that is as good: training seeds alone move a regret by about 0.005 and an error by 0.01.
"""

import numpy as np
import pytest
from families import FAMILIES
from simulation import score, train

TABLE = (60, 12)  # tasks, points
CONTEXTS = {0: (400, 16), 1: (400, 16), 4: (400, 16), 16: (300, 16), 100: (100, 64), 2000: (30, 256)}

# What 0.1.0 scores at each of CONTEXTS, as a mean of three training seeds. Lower them as the model improves.
REGRETS = {
    "lines": [1.247, 0.584, 0.237, 0.089, 0.019, 0.007],
    "saturation": [1.763, 0.878, 0.33, 0.157, 0.052, 0.022],
    "step": [1.198, 0.981, 0.555, 0.238, 0.067, 0.012],
    "decay": [1.145, 0.593, 0.274, 0.117, 0.037, 0.021],
    "seasons": [1.31, 0.654, 0.313, 0.135, 0.029, 0.013],
    "wiggle": [1.625, 1.416, 0.975, 0.344, 0.067, 0.007],
    "surface": [1.627, 0.768, 0.381, 0.148, 0.05, 0.022],
    "pair": [1.64, 0.623, 0.227, 0.089, 0.04, 0.022],
}
ERRORS = {
    "lines": [2.702, 1.208, 0.59, 0.304, 0.142, 0.076],
    "saturation": [4.638, 1.905, 0.755, 0.428, 0.251, 0.156],
    "step": [2.711, 2.165, 1.201, 0.549, 0.277, 0.108],
    "decay": [2.399, 1.194, 0.627, 0.33, 0.178, 0.104],
    "seasons": [2.805, 1.32, 0.722, 0.377, 0.194, 0.12],
    "wiggle": [3.939, 3.346, 2.08, 0.778, 0.289, 0.072],
    "surface": [3.995, 1.58, 0.813, 0.425, 0.249, 0.171],
    "pair": [4.154, 1.335, 0.579, 0.294, 0.182, 0.107],
}
# The least share of the curve within its 90% band. A long context leaves little but the basis's own error.
CURVE_COVERAGE = {0: 0.8, 1: 0.8, 4: 0.85, 16: 0.8, 100: 0.65, 2000: 0.45}

every_family = pytest.mark.parametrize("name", FAMILIES)


def scores_of(name, context, table=TABLE):
    return score(train(FAMILIES[name], *table), FAMILIES[name], context, *CONTEXTS[context])


def assert_covers(coverage, level, allowance, context):
    """Within three standard errors of the level, and an allowance for what a finite table can teach."""
    assert abs(coverage.value - level) < allowance + 3 * coverage.error, f"{context} readings: {coverage}"


@every_family
def test_intervals_cover_at_their_level(name):
    for context in CONTEXTS:
        # 60 tasks give the prior's std to 9%, which moves its coverage by 0.03 or 0.04.
        allowance = 0.07 if context == 0 else 0.03
        scores = scores_of(name, context)
        assert_covers(scores.coverage_50, 0.5, allowance, context)
        assert_covers(scores.coverage_90, 0.9, allowance * 2 / 3, context)
        assert scores.curve_coverage_90.value > CURVE_COVERAGE[context], f"{context} readings"


@every_family
def test_accuracy_is_no_worse_than_recorded(name):
    for context, regret, error in zip(CONTEXTS, REGRETS[name], ERRORS[name], strict=True):
        scores = scores_of(name, context)
        assert scores.regret.value < 1.03 * regret + 0.025, f"{context} readings"
        assert scores.error.value < 1.05 * error + 0.04, f"{context} readings"


def test_the_families_share_no_bias_in_coverage():
    """Stds that are all off by a tenth would move these by 0.03 or more."""
    for context in list(CONTEXTS)[1:]:
        scores = [scores_of(name, context) for name in FAMILIES]
        assert np.mean([s.coverage_50.value for s in scores]) == pytest.approx(0.5, abs=0.03), context
        assert np.mean([s.coverage_90.value for s in scores]) == pytest.approx(0.9, abs=0.02), context


def test_a_dozen_tasks_give_honest_intervals():
    """One such table says little of its family's spread, so this is a mean over tables."""
    models = [(train(family, 12, 10, seed), family) for seed, family in enumerate(FAMILIES.values())]
    for context in (0, 1, 4, 16):
        coverage = [score(model, family, context).coverage_90.value for model, family in models]
        assert 0.84 < np.mean(coverage) < 0.96, context


def test_a_larger_table_gives_a_better_model():
    """Past 2,500 readings the model has other sizes."""
    for context in (4, 16, 100):
        large, small = scores_of("step", context, (300, 12)), scores_of("step", context)
        assert_covers(large.coverage_90, 0.9, 0.02, context)
        assert large.regret.value < small.regret.value, context


@pytest.mark.parametrize("name", ["saturation", "wiggle"])
def test_a_context_of_100000_readings_leaves_only_the_noise(name):
    scores = score(train(FAMILIES[name], *TABLE), FAMILIES[name], 100_000, tasks=4, targets=2000)
    assert scores.coverage_90.value == pytest.approx(0.9, abs=0.03)
    assert scores.regret.value < 0.04
    assert scores.error.value < 0.2
