"""Tables and columns that come through Arrow's C interface."""

import datetime
import decimal
import gc
import uuid

import banp
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from banp._frames import as_column
from numpy.testing import assert_array_equal

QUICK = {"loss": "pb", "steps": 5}


def arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


def in_pieces(frame):
    """Chunks that start within a byte of their validity bits, and an empty one."""
    table = arrow(frame)
    return pa.concat_tables([table[:3], table[3:3], table[3:10], table[10:]])


TABLES = {
    "pyarrow": arrow,
    "chunks": in_pieces,
    "batch": lambda frame: arrow(frame).combine_chunks().to_batches()[0],
    "struct": lambda frame: arrow(pd.concat([frame[:5], frame])).to_struct_array().combine_chunks()[5:],
    "reader": lambda frame: arrow(frame).to_reader(max_chunksize=11),
    "polars": lambda frame: pl.from_arrow(arrow(frame)),
    "lazy": lambda frame: pl.from_arrow(arrow(frame)).lazy(),
    "duckdb": lambda frame: duckdb.from_arrow(arrow(frame)),
    "pandas on arrow": lambda frame: arrow(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "arrow columns": lambda frame: {name: in_pieces(frame)[name] for name in frame},
    "polars columns": lambda frame: pl.from_arrow(arrow(frame)).to_dict(),
}


@pytest.mark.filterwarnings("ignore:.*with no output")
@pytest.mark.parametrize("form", TABLES)
def test_every_library_gives_the_same_model(growth, roles, form):
    growth.loc[::5, "weight"] = np.nan
    growth["start"] = pd.Timestamp("2024-02-20 06:00") + pd.to_timedelta(growth.day % 5, unit="D")
    growth["wait"] = pd.to_timedelta(growth.day % 4 * 6, unit="h")
    growth["wet"] = growth.day % 3 == 0
    growth["unused"] = [[1, 2]] * len(growth)
    roles["x"] += ["start", "wait", "wet"]
    expected = banp.train(growth, **roles, **QUICK).to_bytes()
    assert banp.train(TABLES[form](growth), **roles, **QUICK).to_bytes() == expected


@pytest.mark.parametrize("form", TABLES)
def test_every_library_gives_the_same_answers(model, context, fresh, form):
    calls = [
        lambda make: model.predict(make(fresh), make(context)).columns(),
        lambda make: model.sample(make(fresh), make(context), draws=2),
        lambda make: model.suggest(make(context), make(fresh)),
        lambda make: model.explain(make(context)),
        lambda make: model.stream().step(make(fresh)),
        lambda make: model.posterior(make(fresh[:12])).predict(make(fresh)).columns(),
    ]
    for call in calls:
        np.testing.assert_equal(call(TABLES[form]), call(lambda frame: frame))


def test_a_table_with_no_rows(model, fresh):
    for empty in (arrow(fresh).schema.empty_table(), duckdb.from_arrow(arrow(fresh)).limit(0)):
        assert len(model.predict(empty)) == 0
        assert model.posterior(empty).count == 0


def test_series_as_arrays(growth):
    frame = pl.from_arrow(arrow(growth))
    model = banp.train(x=frame["day"], y=frame["weight"], task=frame["cell"], **QUICK)
    assert model.to_bytes() == banp.train(growth, task="cell", x="day", y="weight", **QUICK).to_bytes()
    assert model.posterior(pa.array([1, 2]), pa.array([3, None])).count == 1


CODES = {
    "Categorical": lambda codes: pl.Series(codes.astype(str)).cast(pl.Categorical),
    "Enum": lambda codes: pl.Series(codes.astype(str)).cast(pl.Enum(["30", "20", "10", "40"])),
    "dictionary": lambda codes: pa.array(codes).dictionary_encode(),
    "of floats": lambda codes: pa.array(codes * 1.0).dictionary_encode(),
    "by chunk": lambda codes: pa.chunked_array(
        pa.array(part).dictionary_encode() for part in (codes[:1], codes[1:])
    ),
    "in pandas": lambda codes: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(codes).dictionary_encode())),
    "ENUM": lambda codes: (
        duckdb.from_arrow(pa.table({"d": codes}))
        .select("d::text::enum('10', '20', '30')")
        .to_arrow_table()[0]
    ),
}


@pytest.mark.parametrize("form", CODES)
def test_declared_categories_of_numbers(growth, form):
    codes, roles = growth.day.to_numpy() % 3 * 10 + 10, {"task": "cell", "x": ["day", "dose"], "y": "weight"}
    expected = banp.train(growth.assign(dose=codes), **roles, categorical="dose", **QUICK)
    assert (
        banp.train(dict(growth) | {"Dose": CODES[form](codes)}, **roles, **QUICK).to_bytes()
        == expected.to_bytes()
    )


TEXTS = ["a", None, "twelve bytes", "thirteen bytes", "", "a", "größer als zwölf"]
MOMENTS = [datetime.datetime(1969, 7, 20, 20, 17), None, datetime.datetime(2024, 2, 29)]
SPANS = [datetime.timedelta(hours=13, minutes=5), None, datetime.timedelta(0)]
CELLS = [
    *((kind, [1, None, 127]) for kind in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64")),
    ("uint64", [2**64 - 1, None, 0]),
    *((kind, [0.5, None, -2]) for kind in ("float32", "float64")),
    ("bool", [True, None, False, False, True]),
    ("null", [None, None]),
    *((kind, TEXTS) for kind in ("string", "large_string", "string_view")),
    *((f"timestamp[{unit}]", MOMENTS) for unit in ("s", "ms", "us", "ns")),
    *((f"duration[{unit}]", SPANS) for unit in ("s", "ms", "us", "ns")),
    ("date32", [datetime.date(1900, 1, 1), None]),
]


def plain(cells):
    cells = cells.astype(f"{cells.dtype.char}8[us]") if np.dtype(cells.dtype).str.endswith("[ns]") else cells
    return [None if cell != cell else cell for cell in cells.tolist()]


@pytest.mark.parametrize(("kind", "cells"), CELLS)
@pytest.mark.parametrize("start", [0, 1, 9])
def test_cells_of_each_type(kind, cells, start):
    array = pa.array(cells * 6, kind)[start:]
    assert plain(as_column(array, "x").cells()) == (cells * 6)[start:]


@pytest.mark.parametrize(
    ("array", "cells"),
    [
        (pa.array([datetime.time(13, 5), None, datetime.time()], pa.time32("s")), SPANS),
        (pa.array([datetime.time(13, 5), None, datetime.time()], pa.time64("ns")), SPANS),
        (pa.array([(0, 0, 785 * 60 * 10**9), None, (0, 0, 0)], pa.month_day_nano_interval()), SPANS),
        (pa.array(MOMENTS, pa.timestamp("us", "UTC")), MOMENTS),
        (pa.array([decimal.Decimal("-0.1"), None], pa.decimal32(4, 2)), [-0.1, None]),
        (pa.array([decimal.Decimal("-1234.567"), None], pa.decimal128(20, 3)), [-1234.567, None]),
        (pa.array([-(2**70), 2**62 + 1], pa.decimal256(40, 0)), [-(2**70), 2**62 + 1]),
        (pa.array([uuid.UUID(int=256).bytes, None], pa.uuid()), [uuid.UUID(int=256), None]),
        (
            pa.DictionaryArray.from_arrays(pa.array([2, None, 1, 0], "uint8"), [7, None, 9]),
            [9, None, None, 7],
        ),
    ],
)
def test_cells_that_are_converted(array, cells):
    assert plain(as_column(array, "x").cells()) == cells


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "+09:00"])
def test_timestamps_keep_their_zone(zone):
    array = pa.array(MOMENTS, pa.timestamp("us", zone))
    cells = as_column(array, "x").cells().tolist()
    assert cells == array.to_pylist()
    assert {cell.utcoffset() for cell in cells if cell} == {datetime.timedelta(hours=9)}


@pytest.mark.parametrize(
    ("day", "message"),
    [
        ([[1], [2]], "column 'day' has a nested type"),
        (pd.period_range("2020-01", periods=2, freq="M"), "column 'day' has the Arrow type 'pandas.period'"),
        (["1\0", "2"], "column 'day'.*NUL"),
    ],
)
def test_what_cannot_be_read_is_named(model, day, message):
    with pytest.raises(ValueError, match=message):
        model.predict(arrow(pd.DataFrame({"day": day, "diet": "lean"})))


def test_a_stream_that_fails_says_why(model, fresh):
    def batches():
        yield from arrow(fresh).to_batches()
        raise OSError("the disk is gone")

    with pytest.raises(ValueError, match="the disk is gone"):
        model.predict(pa.RecordBatchReader.from_batches(arrow(fresh).schema, batches()))


def test_chunks_are_released_and_not_used_afterwards(model, fresh):
    gc.collect()
    before = pa.total_allocated_bytes()
    prediction = model.predict(pa.table(fresh.to_dict("list")))
    assert pa.total_allocated_bytes() == before
    assert_array_equal(prediction.crps(), model.predict(fresh).crps())
