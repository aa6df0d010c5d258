"""Calling the C library.

`c` has every name of the public headers. A function takes str for text, lists of str, numpy arrays and OUT
for a result; it releases the GIL, and raises where the C function would return a failure.
"""

import ctypes
import functools
import math
import operator
import os
import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _api, _native
from ._errors import failure
from ._types import Floats

OUT = object()
INTEGERS = (ctypes.c_int, ctypes.c_size_t, ctypes.c_uint64)
TEXTS = ctypes.POINTER(ctypes.c_char_p)

shared_object = ctypes.CDLL(_native.__file__)


@functools.cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(kind)
    return dtype


def encode(text: str | bytes | os.PathLike[str]) -> bytes:
    encoded = text.encode(errors="surrogateescape") if isinstance(text, str) else os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a NUL character")
    return encoded


def convert(value: Any, kind: Any) -> Any:
    """`value` as the C type `kind`. An integer that does not fit is refused, where ctypes would wrap it."""
    if kind in INTEGERS:
        if kind(operator.index(value)).value != value:
            raise ValueError(f"{value} is out of range")
        return int(value)
    if value is None:
        return None
    if kind is ctypes.c_char_p and not isinstance(value, ctypes.Array):
        return encode(value)
    if kind is TEXTS and isinstance(value, list):
        return (ctypes.c_char_p * len(value))(*(None if text is None else encode(text) for text in value))
    if isinstance(value, np.ndarray):
        if value.dtype != dtype_of(kind._type_) or not value.flags.c_contiguous:
            raise TypeError(f"the library needs a contiguous array of {kind._type_.__name__}")
        return kind(kind._type_.from_address(value.ctypes.data))
    return value


def bind(name: str, result: Any, kinds: list[Any]) -> Callable[..., Any]:
    function = getattr(shared_object, name)
    function.restype, function.argtypes = result, kinds
    can_fail = kinds[-1:] == [ctypes.POINTER(_api.banp_error)] and result is _api.banp_status
    given = kinds[:-1] if can_fail else kinds

    def call(*values: Any) -> Any:
        pairs = zip(values, given, strict=True)
        arguments = [kind._type_() if value is OUT else convert(value, kind) for value, kind in pairs]
        results = [argument for argument, value in zip(arguments, values, strict=True) if value is OUT]
        if not can_fail:
            results.insert(0, function(*arguments))
        elif status := function(*arguments, error := _api.banp_error()):
            raise failure(status, error.message)
        return results[0] if len(results) == 1 else results

    return call


c: Any = SimpleNamespace(**vars(_api))
vars(c).update((name, bind(name, *prototype)) for name, prototype in _api.PROTOTYPES.items())


def fill(struct: Any, **fields: Any) -> Any:
    """Sets those fields that are not None. The struct keeps what it points to alive."""
    kinds = dict(struct._fields_)
    for name, value in fields.items():
        kind = kinds[name]
        if value is not None:
            try:
                setattr(struct, name, converted := convert(value, kind))
            except (TypeError, ValueError) as error:
                raise type(error)(f"{name}: {error}") from None
            vars(struct)[f"kept_{name}"] = (value, converted)
    return struct


def own(pointer: Any, free: Callable[[Any], None], *needs: object) -> Any:
    """Frees what `pointer` points to once it is dropped, and keeps `needs` alive until then."""
    twin = type(pointer).from_buffer_copy(pointer)
    weakref.finalize(pointer, lambda _: free(twin), needs).atexit = False
    return pointer


def take_bytes(pointer: Any, size: int = -1) -> bytes:
    """Copies and frees memory that the library handed over; without a size, up to its NUL."""
    try:
        return ctypes.string_at(pointer, size)
    finally:
        c.banp_free(pointer)


def view(pointer: Any, *shape: int) -> Any:
    """The library's memory as an array, which must not outlive it."""
    size = ctypes.sizeof(pointer._type_) * math.prod(shape)
    memory: Any = (ctypes.c_char * size).from_address(ctypes.addressof(pointer.contents)) if size else b""
    return np.frombuffer(memory, dtype_of(pointer._type_)).reshape(shape)


def doubles(values: Any) -> Floats:
    return np.array(values, np.float64, order="C", ndmin=1)


class Relay:
    """The `user` of a callback. As a context, it raises what the callback raised, such as Ctrl-C's error."""

    def __init__(self, call: Callable[..., object]) -> None:
        self.call = call
        self.error: BaseException | None = None

    def __enter__(self) -> int:
        return id(self)

    def __exit__(self, *_: object) -> None:
        if self.error is not None:
            raise self.error from self.error.__cause__
