"""Few-shot probabilistic regression: learn from many related tasks, then predict a new one from a few points.

`banp.plot`, `banp.sklearn` and `banp.optuna` are imported separately, and need their libraries.
"""

from ._errors import DataWarning
from ._evaluation import Evaluation, cross_validate
from ._families import families, generate
from ._library import c as _c
from ._library import text as _text
from ._limits import above, below
from ._model import Footprint, Model, load
from ._paper import reproduce
from ._posterior import Posterior, Score
from ._prediction import Prediction
from ._progress import Progress
from ._rollout import Rollout
from ._settings import settings
from ._stream import Stream
from ._training import train
from ._tuning import Tuning, tune

__version__: str = _text(_c.banp_version())

__all__ = [
    "DataWarning",
    "Evaluation",
    "Footprint",
    "Model",
    "Posterior",
    "Prediction",
    "Progress",
    "Rollout",
    "Score",
    "Stream",
    "Tuning",
    "above",
    "below",
    "cross_validate",
    "families",
    "generate",
    "load",
    "reproduce",
    "settings",
    "train",
    "tune",
]
