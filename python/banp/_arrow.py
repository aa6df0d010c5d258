"""Reading whatever exports Arrow's C data or stream interface, by the types that it declares."""

import struct
import uuid
from collections.abc import Iterator
from datetime import datetime, timezone
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from ._column import Column, concatenate, masked
from ._library import c, keep, new, own, text
from ._native import ffi, open_capsule

UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
NUMBERS = dict(zip("cCsSiIlLefg", "bBhHiIqQefd", strict=True))

# For each format of a fixed width: the dtype of its buffer, and what those numbers stand for.
PLAIN = {
    **{letter: (dtype, dtype) for letter, dtype in NUMBERS.items()},
    **{f"ts{letter}": ("i8", f"M8[{unit}]") for letter, unit in UNITS.items()},
    **{f"tD{letter}": ("i8", f"m8[{unit}]") for letter, unit in UNITS.items()},
    **{f"tt{letter}": ("i4" if letter in "sm" else "i8", f"m8[{unit}]") for letter, unit in UNITS.items()},
    "tdD": ("i4", "M8[D]"),
    "tdm": ("i8", "M8[ms]"),
}
TEXTS = {"u", "U", "vu", "z", "Z", "vz"}
MONTH = np.timedelta64(1, "M").astype("m8[us]")


class Export:
    """The schema of an object's export, and its chunks, which can be read once."""

    def __init__(self, data: Any) -> None:
        if hasattr(data, "__arrow_c_stream__"):
            self.stream = opened(data.__arrow_c_stream__(), "ArrowArrayStream *", b"arrow_array_stream")
            self.schema = self.pull(self.stream.get_schema, "ArrowSchema *")
        else:
            schema, array = data.__arrow_c_array__()
            self.schema = opened(schema, "ArrowSchema *", b"arrow_schema")
            self.stream, self.array = None, opened(array, "ArrowArray *", b"arrow_array")

    def chunks(self) -> Iterator[Any]:
        if self.stream is None:
            return iter([self.array])
        return iter(lambda: self.pull(self.stream.get_next, "ArrowArray *"), None)

    def pull(self, getter: Any, kind: str) -> Any:
        """None at the end of the stream."""
        found = ffi.new(kind)
        if getter(self.stream, found):
            reason = self.stream.get_last_error(self.stream)
            raise ValueError(
                f"the table could not be read: {text(reason) if reason else 'its source failed'}"
            )
        return own(ffi.cast(kind, found), found.release, found) if found.release else None


def opened(capsule: Any, kind: str, name: bytes) -> Any:
    """The capsule releases its struct."""
    return keep(ffi.cast(kind, open_capsule(capsule, name)), capsule)


def read_column(data: Any, name: str) -> Column:
    export = Export(data)
    return concatenate([decode(export.schema, chunk, name) for chunk in export.chunks()])


class Batches:
    """A table. Only the columns that are asked for are decoded."""

    def __init__(self, export: Export) -> None:
        self.schema, self.chunks = export.schema, list(export.chunks())
        self.names = [text(self.schema.children[i].name) for i in range(self.schema.n_children)]

    def column(self, place: int) -> Column:
        field, name = self.schema.children[place], self.names[place]
        return concatenate(
            [decode(field, chunk.children[place], name, chunk.offset, chunk.length) for chunk in self.chunks]
        )


def read_table(data: Any) -> Batches | None:
    """None if it is a single column."""
    export = Export(data)
    return Batches(export) if text(export.schema.format) == "+s" else None


def items(buffer: Any, dtype: Any, first: int, count: int) -> NDArray[Any]:
    """A view, which must not outlive the chunk."""
    size = np.dtype(dtype).itemsize
    return np.frombuffer(ffi.buffer(ffi.cast("char *", buffer) + first * size, count * size), dtype)


def bits(buffer: Any, first: int, count: int) -> NDArray[np.bool_]:
    skipped = first % 8
    packed = items(buffer, np.uint8, first // 8, (skipped + count + 7) // 8 if count else 0)
    return np.unpackbits(packed, bitorder="little")[skipped : skipped + count].view(np.bool_)


def extension_of(field: Any) -> str:
    """Metadata is a count of pairs, then each key and value after its length."""
    texts, start = [], 4
    for _ in range(2 * struct.unpack("i", ffi.buffer(field.metadata, 4))[0] if field.metadata else 0):
        (length,) = struct.unpack("i", ffi.buffer(field.metadata + start, 4))
        texts.append(ffi.unpack(field.metadata + start + 4, length))
        start += 4 + length
    return str(dict(zip(texts[::2], texts[1::2], strict=True)).get(b"ARROW:extension:name", b""), "utf-8")


def decode(field: Any, array: Any, name: str, skipped: int = 0, rows: int | None = None) -> Column:
    """Rows of a chunk, in memory of their own."""
    first, count = array.offset + skipped, array.length if rows is None else rows
    form, extension = text(field.format), extension_of(field)
    if form == "n":
        return Column(np.full(count, np.nan))
    if form.startswith("+") or extension not in ("", "arrow.uuid", "arrow.bool8", "arrow.json"):
        raise unreadable(name, extension or form)
    blank = ~bits(array.buffers[0], first, count) if array.null_count and array.buffers[0] else None
    if form in TEXTS:
        return decode_texts(array, form, first, count, blank, name)
    values = decode_values(array.buffers[1], extension or form, first, count, name)
    if form.startswith("ts") and form[4:] not in ("", "UTC", "Etc/UTC", "+00:00"):
        return in_zone(values, blank, form[4:])
    if not field.dictionary:
        return masked(values, blank)
    levels = decode(field.dictionary, array.dictionary, name)
    codes = values.astype(np.int32) if blank is None else np.where(blank, -1, values.astype(np.int32))
    if levels.codes is not None:
        codes = np.append(levels.codes, np.int32(-1))[codes]
    return Column(levels.values, codes, categorical=True)


def in_zone(instants: NDArray[Any], blank: Any, name: str) -> Column:
    """Dates that know their offsets. Arrow names a zone, or gives an offset such as +02:00."""
    zone = datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
    known = masked(instants.astype("M8[us]").view("i8"), blank)
    distinct, codes = np.unique(known.values, return_inverse=True)
    dates = [date.replace(tzinfo=timezone.utc).astimezone(zone) for date in distinct.view("M8[us]").tolist()]
    return Column(
        np.array(dates, object), codes if known.codes is None else np.append(codes, -1)[known.codes]
    )


def decode_values(buffer: Any, form: str, first: int, count: int, name: str) -> NDArray[Any]:
    kind, _, details = form.partition(":")
    if kind in PLAIN:
        stored, meant = PLAIN[kind]
        return items(buffer, stored, first, count).astype(meant)
    if kind == "b":
        return bits(buffer, first, count)
    if kind == "d":
        _, scale, width, *_ = map(int, [*details.split(","), "128"])
        return decode_decimals(items(buffer, ("i4", (width // 32,)), first, count), scale)
    if kind == "tin":
        parts = items(buffer, "i4,i4,i8", first, count)
        spans: NDArray[Any] = parts["f0"] * MONTH + parts["f1"].astype("m8[D]")
        spans += (parts["f2"] // 1000).astype("m8[us]")
        return spans
    if kind == "arrow.bool8":
        return items(buffer, "i1", first, count).astype(bool)
    if kind == "arrow.uuid":
        return np.array(
            [uuid.UUID(bytes=cell) for cell in items(buffer, "V16", first, count).tolist()], object
        )
    raise unreadable(name, form)


def decode_decimals(words: NDArray[np.int32], scale: int) -> NDArray[Any]:
    """words[rows, width] are whole numbers, low word first. Up to 2^53, one division rounds correctly."""
    whole: NDArray[Any] = (
        words[:, 0].astype("i8") if words.shape[1] == 1 else words[:, :2].copy().view("i8")[:, 0]
    )
    fits = (words[:, 2:] == (whole >> 63)[:, None]).all()
    if fits and scale == 0:
        return whole
    if fits and 0 < scale <= 22 and (abs(whole) < 2**53).all():
        return np.asarray(whole / 10.0**scale)
    numbers = (int.from_bytes(row.tobytes(), "little", signed=True) for row in words)
    return np.array([Decimal(f"{number}e{-scale}") for number in numbers], object)


def decode_texts(array: Any, form: str, first: int, count: int, blank: Any, name: str) -> Column:
    codes = np.zeros(count, np.int32) if blank is None else -blank.astype(np.int32)
    levels = new("banp_dictionary")
    try:
        c.banp_arrow_factorize(array, form, first, count, levels, codes)
        words = ffi.unpack(levels.words, levels.count) if levels.count else []
        return Column(np.array([ffi.string(word).decode() for word in words], object), codes)
    except ValueError as error:
        raise ValueError(f"column '{name}': {error}") from None
    finally:
        c.banp_dictionary_release(levels)


def unreadable(name: str, form: str) -> ValueError:
    kind = "a nested type" if form.startswith("+") else f"the Arrow type '{form}'"
    return ValueError(f"column '{name}' has {kind}; cast it to numbers, text, dates or durations")
