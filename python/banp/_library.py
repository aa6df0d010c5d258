"""Calling the C library.

`c` has every name of the headers in api.h. A function takes str for text, lists of str, numpy arrays, None
for NULL and OUT for a result; it releases the GIL, and raises where the C function would return a failure.
"""

import functools
import math
import operator
import os
import weakref
from collections.abc import Callable
from types import BuiltinFunctionType, TracebackType
from typing import Any

import numpy as np

from ._errors import failure
from ._native import ffi, lib
from ._types import Floats

OUT = object()
TEXT, TEXTS, ERROR, STATUS = map(ffi.typeof, ("char *", "char **", "banp_error *", "banp_status"))


@functools.cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    """Of a C number."""
    if kind.cname in ("_Bool", "double"):
        return np.dtype(bool if kind.cname == "_Bool" else float)
    return np.dtype(f"{'i' if int(ffi.cast(kind, -1)) < 0 else 'u'}{ffi.sizeof(kind)}")


@functools.cache
def fields_of(kind: Any) -> dict[str, Any]:
    """The C type of each field of a struct, or of the struct that a pointer is for."""
    return {name: field.type for name, field in (kind.item if kind.kind == "pointer" else kind).fields}


def encode(words: str | bytes | os.PathLike[str]) -> bytes:
    encoded = words.encode(errors="surrogateescape") if isinstance(words, str) else os.fsencode(words)
    if b"\0" in encoded:
        raise ValueError(f"{words!r} has a NUL character")
    return encoded


def text(pointer: Any) -> str:
    decoded: str = ffi.string(pointer).decode(errors="surrogateescape")
    return decoded


def keep(owner: Any, *needs: object) -> Any:
    """Keeps `needs`, which C memory points to, alive as long as `owner`."""
    weakref.finalize(owner, lambda _: None, needs).atexit = False
    return owner


def text_array(texts: list[str]) -> Any:
    """The texts lie end to end in one block, so that a million cost no more than their bytes."""
    block = "\0".join([*texts, ""]).encode(errors="surrogateescape")
    if block.count(0) > len(texts):
        for words in texts:
            encode(words)
    starts = (np.frombuffer(b"\0" + block[:-1], np.uint8) == 0).nonzero()[0]
    starts += address(memory := ffi.from_buffer(block))
    return keep(ffi.from_buffer("char *[]", starts), memory)


def address(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def to_pointer(kind: Any, value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype != dtype_of(kind.item):
            raise TypeError(f"the library needs an array of {kind.item.cname}")
        return ffi.from_buffer(kind, value)
    if isinstance(value, ffi.CData):
        return ffi.addressof(value) if ffi.typeof(value) is kind.item else value
    if value is None:
        return ffi.NULL
    if value is OUT:
        return ffi.new(kind)
    if kind is TEXT:
        return ffi.new("char[]", encode(value))
    return text_array(value) if kind is TEXTS else value


def to_integer(span: range, value: Any) -> int:
    if (whole := operator.index(value)) not in span:
        raise ValueError(f"{value} is out of range")
    return whole


@functools.cache
def converter(kind: Any) -> Callable[[Any], Any]:
    """Makes a value into the C type `kind`."""
    if kind.kind == "pointer":
        return functools.partial(to_pointer, kind)
    if kind.kind != "primitive" or kind.cname == "double":
        return lambda value: value
    if kind.cname == "_Bool":
        return bool
    limits = np.iinfo(dtype_of(kind))
    return functools.partial(to_integer, range(limits.min, limits.max + 1))


def bind(function: Any) -> Callable[..., Any]:
    signature = ffi.typeof(function)
    can_fail = signature.args[-1:] == (ERROR,) and signature.result is STATUS
    converters = [converter(kind) for kind in (signature.args[:-1] if can_fail else signature.args)]

    def call(*values: Any) -> Any:
        arguments = [convert(value) for convert, value in zip(converters, values, strict=True)]
        results = []
        if not can_fail:
            results.append(function(*arguments))
        elif status := function(*arguments, error := ffi.new(ERROR)):
            raise failure(status, ffi.string(error.message))
        results += [arguments[place][0] for place, value in enumerate(values) if value is OUT]
        return results[0] if len(results) == 1 else results

    return call


class Library:
    def __getattr__(self, name: str) -> Any:
        found = getattr(lib, name)
        setattr(self, name, bound := bind(found) if isinstance(found, BuiltinFunctionType) else found)
        return bound


c = Library()


def fill(struct: Any, **fields: Any) -> Any:
    """Sets those fields that are not None, `from` as from_. The struct keeps what it points to alive."""
    kinds, needs = fields_of(ffi.typeof(struct)), []
    for keyword, value in fields.items():
        if value is not None:
            name = keyword.rstrip("_")
            try:
                setattr(struct, name, converted := converter(kinds[name])(value))
            except (TypeError, ValueError) as error:
                raise type(error)(f"{name}: {error}") from None
            if isinstance(converted, ffi.CData):
                needs += [value, converted]
    return keep(struct, *needs) if needs else struct


def new(kind: str, /, **fields: Any) -> Any:
    """A struct, with 0 in its other fields."""
    return fill(ffi.new(f"{kind} *")[0], **fields)


def own(pointer: Any, free: Callable[[Any], None], *needs: object) -> Any:
    """Frees what `pointer` points to once it is dropped, and keeps `needs` alive until then.

    ffi.gc would not do: in a cycle of garbage it may free the needs first.
    """
    twin = ffi.cast(ffi.typeof(pointer), pointer)
    weakref.finalize(pointer, lambda _: free(twin), needs).atexit = False
    return pointer


def take_bytes(pointer: Any, size: int | None = None) -> bytes:
    """Copies and frees memory that the library handed over; without a size, up to its NUL."""
    try:
        return bytes(ffi.string(pointer) if size is None else ffi.buffer(pointer, size))
    finally:
        lib.banp_free(pointer)


def view(pointer: Any, *shape: int) -> Any:
    """The library's memory as an array, which must not outlive it."""
    dtype = dtype_of(ffi.typeof(pointer).item)
    return np.frombuffer(ffi.buffer(pointer, dtype.itemsize * math.prod(shape)), dtype).reshape(shape)


def doubles(values: Any) -> Floats:
    return np.array(values, np.float64, order="C", ndmin=1)


class Relay:
    """The `user` of a callback. As a context, it raises what the callback raised, such as Ctrl-C's error."""

    def __init__(self, call: Callable[..., object]) -> None:
        self.call = call
        self.error: BaseException | None = None
        self.user = ffi.new_handle(self)

    def __enter__(self) -> Any:
        return self.user

    def __exit__(self, *_: object) -> None:
        if self.error is not None:
            raise self.error from self.error.__cause__


def relay(user: Any, *arguments: Any) -> bool:
    ffi.from_handle(user).call(*arguments)
    return True


def keep_error(_: object, error: BaseException, traceback: TracebackType) -> None:
    """A `try` in `relay` would miss Ctrl-C's error, which is raised as the function is entered."""
    ffi.from_handle(traceback.tb_frame.f_locals["user"]).error = error.with_traceback(traceback)


for callback in dir(lib):
    if callback.startswith("relay_"):
        ffi.def_extern(callback, error=False, onerror=keep_error)(relay)
