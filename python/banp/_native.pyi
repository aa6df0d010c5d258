from ._types import Floats

RELAY_TRAINING: int
RELAY_SCORING: int
RELAY_RUN: int
RELAY_DRAW: int

def add(posterior: int, x: Floats, y: Floats, /) -> tuple[int, bytes] | None: ...
def predict(posterior: int, x: Floats, moments: Floats, /) -> tuple[int, bytes] | None: ...
def copy(posterior: int, other: int, /) -> tuple[int, bytes] | None: ...
