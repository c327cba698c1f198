"""Routing tables."""

import gc
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timezone
from decimal import Decimal

import pandas
import polars
import pyarrow
import pytest

from rowshunt import CompileError, Router


class StreamOnly:
    """A producer that can be read once."""

    def __init__(self, table):
        self.__arrow_c_stream__ = table.to_reader(max_chunksize=2).__arrow_c_stream__


class ArrayOnly:
    def __init__(self, array):
        self.__arrow_c_array__ = array.__arrow_c_array__


def widened(table):
    for n in range(50):
        table = table.add_column(0, f"extra{n}", table["n"])
    return table


KINDS = {
    "table": (lambda table: table, pyarrow.Table),
    "batch": (lambda table: table.combine_chunks().to_batches()[0], pyarrow.RecordBatch),
    "chunked": (lambda table: table.from_batches(table.to_batches(2)), pyarrow.Table),
    "sliced": (
        lambda table: pyarrow.concat_tables([table] * 3).combine_chunks().slice(5, 5),
        pyarrow.Table,
    ),
    "wide": (widened, pyarrow.Table),
    "polars": (polars.from_arrow, polars.DataFrame),
    "pandas": (lambda table: table.to_pandas(), pandas.DataFrame),
    "stream": (StreamOnly, pyarrow.Table),
    "array": (lambda table: ArrayOnly(table.to_batches()[0]), pyarrow.Table),
}


def rows_of(masks):
    return {
        name: [row for row, is_set in enumerate(mask) if is_set]
        for name, mask in masks.to_pydict().items()
    }


@pytest.mark.parametrize("kind", KINDS)
def test_masks_and_split(kind, router, orders, expected):
    make, result_type = KINDS[kind]
    table = pyarrow.Table.from_pylist(orders)
    masks = router.masks(make(table))
    masks.validate(full=True)
    assert masks.schema == pyarrow.schema(dict.fromkeys(expected, pyarrow.bool_()))
    assert rows_of(masks) == expected

    parts = router.split(make(table))
    assert list(parts) == list(expected)
    assert {type(part) for part in parts.values()} == {result_type}
    assert {name: pyarrow.table(part)["n"].to_pylist() for name, part in parts.items()} == expected


@pytest.mark.parametrize(
    "make",
    [
        lambda schema: schema.empty_table(),
        lambda schema: pyarrow.Table.from_batches([], schema),
        lambda schema: pyarrow.RecordBatch.from_pylist([], schema),
        lambda schema: polars.from_arrow(schema.empty_table()),
        lambda schema: schema.empty_table().to_pandas(),
    ],
)
def test_no_rows(make, router, orders, expected):
    empty = make(pyarrow.Table.from_pylist(orders).schema)
    assert rows_of(router.masks(empty)) == {name: [] for name in expected}
    assert len(router.tags(empty)) == 0
    assert {name: len(part) for name, part in router.split(empty).items()} == dict.fromkeys(
        expected, 0
    )


def test_a_sliced_struct_array(router, orders, expected):
    assert rows_of(router.masks(pyarrow.array(orders[::-1] + orders).slice(5))) == expected


@pytest.mark.parametrize("make", [pyarrow.table, polars.DataFrame, pandas.DataFrame])
def test_conditions_that_read_no_column(make):
    masks = Router({"all": "year(now()) > 2000"}).masks(make({"x": [1, 2]}))
    assert rows_of(masks) == {"all": [0, 1], "default": [], "failed": []}


def test_tags(router, orders):
    tags = router.tags(pyarrow.Table.from_pylist(orders * 14_000))
    tags.validate(full=True)
    assert tags["streams"].to_pylist() == 14_000 * [
        ["california", "vip", "costly"],
        ["no id", "florida"],
        ["costly"],
        ["california", "failed"],
        ["default"],
    ]
    reasons = tags["reason"].to_pylist()
    assert reasons == 14_000 * [None, None, None, reasons[3], None]
    assert reasons[3].startswith("costly: `total / items` fails on")


def test_split_keeps_what_arrow_does_not_know():
    things = [object(), object()]
    frame = pandas.DataFrame({"x": [1, 2], 7: things}, index=["a", "b"])
    router = Router({"s": "x > 1"})
    pandas.testing.assert_frame_equal(router.split(frame)["s"], frame.loc[["b"]])
    frame = polars.DataFrame({"x": [1, 2], "thing": polars.Series(things, dtype=polars.Object)})
    assert router.split(frame)["s"]["thing"].to_list() == things[1:]


@pytest.mark.parametrize(
    "column",
    [
        pyarrow.array(["b", "a", None], pyarrow.large_string()),
        pyarrow.array(["b" * 20, "a", None], pyarrow.string_view()),
        pyarrow.array(["b", "a", None]).dictionary_encode(),
    ],
    ids=lambda column: str(column.type),
)
def test_layouts_of_text(column):
    parts = Router({"s": "x = 'a'"}).split(pyarrow.table({"x": column}))
    assert parts["s"]["x"].to_pylist() == ["a"]
    assert parts["default"].schema.types == [column.type]


def test_split_keeps_types_and_metadata_and_owns_its_rows():
    columns = {
        "x": [1, 2, 3],
        "id": pyarrow.array([bytes(16)] * 3, pyarrow.uuid()),
        "runs": pyarrow.RunEndEncodedArray.from_arrays([2, 3], ["a", "b"]),
        "map": pyarrow.array([[], None, [("k", 1)]], pyarrow.map_("string", "int8")),
        "nothing": pyarrow.nulls(3),
    }
    table = pyarrow.table(columns, metadata={b"origin": b"\xff"}).slice(1)
    schema, rows = table.schema, table.to_pylist()
    parts = Router({"all": "x > 0", "last": "x = 3"}).split(table)
    del columns, table
    assert parts["last"].schema.equals(schema, check_metadata=True)
    assert [part.to_pylist() for part in parts.values()] == [rows, rows[1:], [], []]


def test_categories():
    router = Router({"s": "x = 'a'"})
    for frame in (
        polars.DataFrame({"x": ["b", "a"]}, {"x": polars.Categorical}),
        pandas.DataFrame({"x": ["b", "a"]}, dtype="category"),
    ):
        assert router.masks(frame)["s"].to_pylist() == [False, True]


@pytest.mark.parametrize(
    "column",
    [
        pyarrow.array([1, 2]),
        pyarrow.array([Decimal("1.0"), Decimal("2.0")]),
        pyarrow.array(["1", "2"]),
        pyarrow.array(["1", "2"], pyarrow.string_view()),
    ],
    ids=lambda column: str(column.type),
)
def test_misaligned_buffers(column):
    shifted = [
        part and pyarrow.py_buffer(b"\0" + part.to_pybytes())[1:] for part in column.buffers()
    ]
    table = pyarrow.table({"x": pyarrow.Array.from_buffers(column.type, 2, shifted)})
    assert table["x"].chunk(0).buffers()[1].address % 2 == 1
    assert Router({"s": "x > 1"}).masks(table)["s"].to_pylist() == [False, True]


@pytest.mark.parametrize(
    ("wrap", "text"),
    [
        (lambda column: column, "x"),
        (lambda column: pyarrow.DictionaryArray.from_arrays([0, 1, 2] * 2, column), "x"),
        (lambda column: pyarrow.StructArray.from_arrays([column], ["member"]), "x.member"),
    ],
)
def test_the_view_of_a_null_may_hold_anything(wrap, text):
    valid, views, *data = pyarrow.array(["a", None, "b" * 20] * 2, pyarrow.string_view()).buffers()
    views = views.to_pybytes()
    views = pyarrow.py_buffer(views[:64] + b"\x7f" * 16 + views[80:])
    column = pyarrow.Array.from_buffers(pyarrow.string_view(), 3, [valid, views, *data], offset=3)
    router, table = Router({"s": f"length({text}) > 1"}), pyarrow.table({"x": wrap(column)})
    table.validate(full=True)
    assert router.masks(table)["s"].to_pylist()[:3] == [False, False, True]
    assert router.split(table)["default"].to_pylist()[:2] == table.to_pylist()[:2]


@pytest.mark.parametrize("nothing", [None, [None], {"member": None}])
def test_polars_columns_of_no_type(nothing):
    frame = polars.DataFrame({"x": [nothing], "y": [1]})
    assert Router({"s": "x IS NULL"}).masks(frame)["s"].to_pylist() == [nothing is None]


def test_a_pandas_column_that_arrow_cannot_hold_is_named():
    with pytest.raises(ValueError, match="cannot read column `x`"):
        Router({"s": "x = 1"}).masks(pandas.DataFrame({"x": [1, "a"]}))


def test_a_pandas_column_of_mixed_times_is_refused():
    router, day, noon = Router({"s": "hour(t) = 12"}), date(2024, 3, 1), datetime(2024, 3, 1, 12)
    for mixed in ([day, noon], [noon.replace(tzinfo=timezone.utc), noon]):
        with pytest.raises(ValueError, match="cannot read column `t`"):
            router.masks(pandas.DataFrame({"t": mixed}, dtype=object))
    alike = pandas.DataFrame({"t": [noon, None]}, dtype=object)
    assert router.masks(alike)["s"].to_pylist() == [True, False]


def test_a_column_of_another_type_matters_only_if_it_is_read():
    times = pyarrow.table({"x": [1], "odd": pyarrow.array([1], pyarrow.time32("s"))})
    wide = StreamOnly.__new__(StreamOnly)
    frame = polars.DataFrame({"x": [1], "odd": polars.Series([1], dtype=polars.Int128)})
    wide.__arrow_c_stream__ = frame.__arrow_c_stream__
    for table in (times, wide):
        assert Router({"s": "x = 1"}).masks(table)["s"].to_pylist() == [True]
        with pytest.raises(ValueError, match="cannot read column `odd`"):
            Router({"s": "odd = 1"}).masks(table)


@pytest.mark.parametrize("condition", ["x > 5", "x >= '2024-02'"])
def test_an_extension_type_of_codes_is_refused(condition):
    months = pandas.period_range("2024-01", periods=2, freq="M")
    router, column = Router({"s": condition}), pyarrow.array(months.array)
    nested = pyarrow.StructArray.from_arrays([column], ["member"])
    router.masks(pyarrow.table({"x": ["6"]}))
    for table in (
        pandas.DataFrame({"x": months}),
        pandas.DataFrame({"x": months}, dtype="category"),
        pyarrow.table({"x": nested}),
    ):
        with pytest.raises(ValueError, match=r"column `x`: the extension type pandas\.period"):
            router.masks(table)


def test_an_extension_type_is_not_taken_for_its_storage():
    router, ids = Router({"s": "x IS NULL"}), pyarrow.array([bytes(16)], pyarrow.uuid())
    for column in (ids.storage, pyarrow.array(["{}"], pyarrow.json_())):
        assert router.masks(pyarrow.table({"x": column}))["s"].to_pylist() == [False]
    with pytest.raises(ValueError, match=r"arrow\.uuid"):
        router.masks(pyarrow.table({"x": ids}))


@pytest.mark.parametrize(
    ("stored", "kind"),
    [("binary", "string"), ("large_binary", "large_string"), ("binary_view", "string_view")],
)
@pytest.mark.parametrize(
    ("wrap", "text"),
    [
        (lambda column: column, "x"),
        (lambda column: pyarrow.DictionaryArray.from_arrays([0, 1, 2], column), "x"),
        (lambda column: pyarrow.StructArray.from_arrays([column], ["member"]), "x.member"),
        (lambda column: pyarrow.ListArray.from_arrays([0, 1, 2, 3], column), "x[0]"),
    ],
)
def test_invalid_utf8_fails_its_row_alone(stored, kind, wrap, text):
    cells = pyarrow.array([b"ab", b"\xf0\x9f" * 9, "é".encode()], getattr(pyarrow, stored)())
    column = pyarrow.Array.from_buffers(getattr(pyarrow, kind)(), 3, cells.buffers())
    table = pyarrow.table({"n": [0, 1, 2], "x": wrap(column)})
    router = Router({"s": f"reverse({text}) = 'ba'"})
    assert rows_of(router.masks(table)) == {"s": [0], "default": [2], "failed": [1]}
    assert "INVALID_UTF8_STRING" in router.tags(table)["reason"][1].as_py()
    assert router.split(table)["failed"]["n"].to_pylist() == [1]


@pytest.mark.parametrize("make", [pyarrow.table, polars.DataFrame, pandas.DataFrame])
def test_untyped_text_columns_are_read_as_csv_cells(make):
    table = make({"a": ["9.50", "", "n/a"], "b": ["9.5", "1", "2"], "n": [1, 2, 3]})
    streams = {"sum": "a + b > 10 * n", "same": "a = b", "null": "a IS NULL"}
    with pytest.raises(CompileError, match="`untyped=True`"):
        Router(streams).masks(table)
    expected = {"sum": [0], "same": [0], "null": [1], "default": [], "failed": [2]}
    assert rows_of(Router(streams, untyped=True).masks(table)) == expected
    declared = Router({"s": "a = b OR a IS NULL"}, untyped=True, schema="a string, b string")
    assert rows_of(declared.masks(table))["s"] == [1]


def test_untyped_is_advised_only_where_it_helps():
    with pytest.raises(CompileError) as raised:
        Router({"s": "missing = 1"}).masks(pyarrow.table({"a": ["1"]}))
    assert "untyped" not in str(raised.value)


def test_each_schema_has_its_own_rules():
    router = Router({"s": "x > '9'"})
    for _ in range(2):
        assert router.masks(pyarrow.table({"x": ["10"]}))["s"].to_pylist() == [False]
        assert router.masks(pyarrow.table({"y": [0], "X": [10]}))["s"].to_pylist() == [True]


@pytest.mark.parametrize("make", [pyarrow.table, polars.DataFrame, pandas.DataFrame])
def test_a_missing_column(make):
    with pytest.raises(CompileError, match="did you mean `total`"):
        Router({"s": "totl > 1"}).masks(make({"total": [1]}))


@pytest.mark.parametrize(
    "table", [{"x": [1]}, [1], pyarrow.array([1]), pyarrow.chunked_array([[1]])]
)
def test_other_objects_are_not_tables(table):
    with pytest.raises(TypeError, match="table"):
        Router({"s": "x > 1"}).masks(table)


def test_faulty_producers():
    router, table = Router({"s": "x > 1"}), pyarrow.table({"x": [1]})

    def batches():
        yield from table.to_batches()
        raise OSError("the disk is gone")

    with pytest.raises(ValueError, match="the disk is gone"):
        router.masks(pyarrow.RecordBatchReader.from_batches(table.schema, batches()))
    with pytest.raises(ValueError, match="whole row"):
        router.masks(pyarrow.array([{"x": 1}, None]))
    reused, capsule = StreamOnly(table), table.__arrow_c_stream__()
    reused.__arrow_c_stream__ = lambda: capsule
    router.masks(reused)
    with pytest.raises(ValueError, match="used already"):
        router.masks(reused)


def test_a_mask_outlives_its_table_and_the_input_is_released():
    gc.collect()
    before = pyarrow.total_allocated_bytes()
    mask = Router({"a": "x < 5", "b": "x >= 5"}).masks(pyarrow.table({"x": range(1000)}))["b"]
    gc.collect()
    assert pyarrow.total_allocated_bytes() == before
    assert mask.to_pylist() == [x >= 5 for x in range(1000)]


def test_many_streams():
    router = Router({f"s{n}": f"x = {n}" for n in range(2000)})
    masks = rows_of(router.masks(pyarrow.table({"x": [1999, 5, -1]})))
    assert {name: rows for name, rows in masks.items() if rows} == {
        "s5": [1],
        "s1999": [0],
        "default": [2],
    }


def test_now_is_read_once_for_a_call():
    times = []

    def note(now):
        times.append(now)
        time.sleep(0.001)
        return True

    router = Router({"s": "note(now())"}, functions={"note": note})
    table = pyarrow.table({"x": pyarrow.chunked_array([[1], [2], [3]])})
    router.masks(table)
    router.masks(table)
    assert times == 3 * times[:1] + 3 * times[-1:]
    assert times[0] < times[-1]


def test_threads_share_a_router(router, orders, expected):
    table = pyarrow.Table.from_pylist(orders)

    def work(_):
        return rows_of(router.masks(table)), router.route(orders[2])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(200))) == 200 * [(expected, ["costly"])]


def test_calls_overlap():
    """Each call waits in a function until the other is in one too, which a lock would forbid."""
    barrier = threading.Barrier(2, timeout=60)
    router = Router({"s": "meet(x) >= 0"}, functions={"meet": lambda _: barrier.wait()})
    with ThreadPoolExecutor(2) as pool:
        masks = pool.map(router.masks, 2 * [pyarrow.table({"x": [1]})])
        assert [rows_of(mask)["s"] for mask in masks] == [[0], [0]]
