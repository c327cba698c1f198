"""Routing one row."""

import collections
import dataclasses
import enum
import pickle
import subprocess
import sys
import types
import uuid
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy
import pandas
import pytest

from rowshunt import Router, RowError


def holds(condition, value, **settings):
    return Router({"s": condition}, **settings).route({"x": value}) == ["s"]


def test_a_row_goes_to_every_stream_that_it_matches(router, orders):
    assert router.route(orders[0]) == ["california", "vip", "costly"]
    assert router.route(orders[1]) == ["no id", "florida"]
    assert router.route(orders[4]) == []


def test_a_failure_names_its_cause_and_keeps_the_matches(router, orders):
    with pytest.raises(RowError, match=r"costly: `total / items` fails on .*10") as raised:
        router.route(orders[3])
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert error.matched == ["california"]
        [failure] = error.failures
        assert (failure.stream, failure.code) == ("costly", "DIVIDE_BY_ZERO")


class Colour(enum.Enum):
    RED = "red"


class Name(str):
    pass


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("x", True),
        ("x = -5", -5),
        ("x = 18446744073709551617", 2**64 + 1),
        ("x > 1e300", 10**301),
        ("x = 0.1", 0.1),
        ("x IS NULL", float("nan")),
        ("x = 7", " 7 "),
        ("x = ''", ""),
        ("upper(x) = 'ZÜRICH'", "Zürich"),
        ("x = X'00ff'", b"\0\xff"),
        ("x = X'01'", bytearray([1])),
        ("x = -0.30", Decimal("-0.3")),
        ("x = 0.00000001", Decimal("1e-8")),
        ("x = 1200", Decimal("1.2e3")),
        ("x IS NULL", Decimal("NaN")),
        ("x = DATE '1969-12-31'", date(1969, 12, 31)),
        ("x = TIMESTAMP '1969-12-31 23:59:59.5'", datetime(1969, 12, 31, 23, 59, 59, 500_000)),
        ("hour(x) = 10", datetime(2024, 1, 1, 12, tzinfo=timezone(timedelta(hours=2)))),
        ("x = INTERVAL 36 HOURS", timedelta(days=1.5)),
        ("x[1] = 'b'", ["a", "b"]),
        ("x[0] = 1", (1,)),
        ("x.a.b[0] > 1", {"a": {"b": [2]}}),
        ("x = 'red'", Colour.RED),
        ("x = 'a'", Name("a")),
        ("x like '0000%1'", uuid.UUID(int=1)),
        ("x = 3", numpy.int32(3)),
        ("x = 0.5", numpy.float64(0.5)),
        ("x", numpy.True_),
        ("x[1] = 1", numpy.arange(2)),
        ("year(x) = 2024", numpy.datetime64("2024-03-01", "ns")),
        ("hour(x) = 11", pandas.Timestamp("2024-01-01 12:00", tz="Europe/Berlin")),
        ("x IS NULL", pandas.NA),
        ("x IS NULL", pandas.NaT),
    ],
)
def test_python_values_stay_what_they_are(condition, value):
    assert holds(condition, value)
    assert not holds(f"NOT ({condition})", value)


def test_a_naive_datetime_is_in_the_session_zone():
    condition = "x = TIMESTAMP '2024-01-01 11:00:00Z'"
    assert holds(condition, datetime(2024, 1, 1, 12), zone="Europe/Berlin")


def test_keys_ignore_letter_case():
    router = Router({"s": "state = 'CA'", "t": "`größe` > 1"})
    assert router.route({1: 1, "STATE": "CA", "GRÖßE": 2}) == ["s", "t"]
    assert router.route({"X": 1, "x": 2, "state": "CA"}) == ["s"]
    assert router.route({}) == []
    for twin in ["STATE", "state"]:
        with pytest.raises(RowError, match="`state` cannot be read: two keys"):
            router.route({"State": "NY", twin: "CA"})


@dataclasses.dataclass
class Point:
    x: int


@pytest.mark.parametrize(
    "row",
    [
        collections.OrderedDict(x=1),
        types.MappingProxyType({"x": 1}),
        collections.namedtuple("Row", "x")(1),
        Point(1),
    ],
)
def test_other_rows_with_named_fields(row):
    assert Router({"s": "x = 1"}).route(row) == ["s"]


@pytest.mark.parametrize("row", [[1], "x", None, object()])
def test_other_objects_are_not_rows(row):
    with pytest.raises(TypeError):
        Router({"s": "x = 1"}).route(row)


def doubled(times):
    value = []
    for _ in range(times):
        value = [value, value]
    return value


def endless():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (object(), "no counterpart"),
        ("\ud800", "surrogates"),
        (endless(), "nesting"),
        (doubled(100), "value_bytes"),
    ],
    ids=["object", "surrogate", "endless", "doubled"],
)
def test_an_unreadable_value_fails_its_row_only_if_a_condition_names_it(value, reason):
    router = Router({"s": "ok OR x IS NULL"}, limits={"value_bytes": 100_000})
    assert router.route({"ok": True, "other": value}) == ["s"]
    for ok in (True, False):
        with pytest.raises(RowError, match=f"`x` cannot be read.*{reason}") as raised:
            router.route({"ok": ok, "x": value})
        assert [failure.code for failure in raised.value.failures] == ["UNREADABLE_FIELD"]


def test_many_fields_and_matches():
    router = Router({f"s{n}": f"f{n} = {n}" for n in range(100)})
    assert router.route({f"f{n}": n for n in range(100)}) == router.streams


def test_routing_dicts_does_not_import_pyarrow():
    code = "import rowshunt, sys; rowshunt.Router({'s': 'x'}).route({}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rowshunt" in modules
    assert "pyarrow" not in modules
