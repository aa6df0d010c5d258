from typing import Any

from ._types import Floats

ffi: Any
lib: Any

def add(posterior: int, x: Floats, y: Floats, /) -> tuple[int, bytes] | None: ...
def predict(posterior: int, x: Floats, moments: Floats, /) -> tuple[int, bytes] | None: ...
def copy(posterior: int, other: int, /) -> tuple[int, bytes] | None: ...
