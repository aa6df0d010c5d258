# The build writes _api.py from the C headers.
from typing import Any

def __getattr__(name: str) -> Any: ...
