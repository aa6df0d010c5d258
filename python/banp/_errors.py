"""The library's failures as Python's own exceptions, and its counts as warnings."""

import errno
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ._native import ffi, lib

FILE_ERRORS = (errno.ENOENT, errno.EACCES, errno.EISDIR, errno.ENOTDIR, errno.ENOSPC)

quiet = ContextVar("quiet", default=False)


class DataWarning(UserWarning):
    """Some rows or tasks were left out, or answered with less than was meant for them."""


def as_keywords(message: bytes) -> str:
    """The library names options as the command does. What it quotes is the user's, and stays."""

    def keyword(found: re.Match[str]) -> str:
        name = found[1]
        if name in (None, "dates", "decimal"):
            return found[0]
        return f"goal='{name}'" if name in ("minimize", "maximize") else f"{name.replace('-', '_')}="

    return re.sub(r"(?<!\w)'[^']*'|(?<![\w-])--([a-z][a-z-]*)", keyword, message.decode(errors="replace"))


def failure(status: int, message: bytes) -> Exception:
    text = as_keywords(message)
    if status == lib.BANP_NO_MEMORY:
        return MemoryError(text)
    if status == lib.BANP_IO_ERROR:
        codes = [code for code in FILE_ERRORS if text.endswith(os.strerror(code))]
        return OSError(codes[0], text) if codes else OSError(text)
    if "--dates" in text or "--decimal" in text:
        text += " (the command's options; in Python, convert the column to dates or numbers first)"
    return ValueError(text)


def warn(message: str) -> None:
    """Warns at the first caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    if not quiet.get():
        warnings.warn(message, DataWarning, stacklevel=level)


def pass_on(found: Any) -> None:
    """Each of a banp_warnings as a DataWarning."""
    for index in range(found.count):
        warn(as_keywords(ffi.string(lib.banp_warning_at(found, index).message)))


@contextmanager
def quietly() -> Iterator[None]:
    """Holds back the package's warnings, in this thread alone."""
    token = quiet.set(True)
    try:
        yield
    finally:
        quiet.reset(token)
