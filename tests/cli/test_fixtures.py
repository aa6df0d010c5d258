"""Model files of format 1, which every later version must open with the same predictions.

Never remake them: a change that fails here needs a new format version, and a reader for the old one.
"""

from pathlib import Path

import pandas as pd
import pytest

FOLDER = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("aggregator", ["ba", "ma", "full"])
def test_an_old_model_predicts_as_it_did(banp, aggregator):
    points = ("--context", FOLDER / "context.csv", "--query", FOLDER / "query.csv")
    banp("predict", FOLDER / f"{aggregator}.safetensors", *points, "--quantiles", "0.1", "-o", "now.csv")
    then = pd.read_csv(FOLDER / f"{aggregator}.csv")
    now = pd.read_csv(banp.folder / "now.csv")[then.columns]
    pd.testing.assert_frame_equal(now, then, rtol=1e-3, atol=1e-3)
