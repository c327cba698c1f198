"""Routing the text of JSON objects."""

import json

import pytest

from rowshunt import Router, RowError


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, bytes.decode])
def test_a_message_routes_as_its_dict_does(kind, router, orders):
    for order in orders:
        message = kind(json.dumps(order).encode())
        if order["items"]:
            assert router.route_json(message) == router.route(order)
        else:
            with pytest.raises(RowError, match="DIVIDE_BY_ZERO") as raised:
                router.route_json(message)
            assert raised.value.matched == ["california"]


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (b'{"x": 1', "MALFORMED_JSON_RECORD"),
        (b"[1]", "MALFORMED_JSON_RECORD"),
        (b'{"x": "\xff"}', "INVALID_UTF8_STRING"),
        ('{"x": "\ud800"}', "INVALID_UTF8_STRING"),
    ],
)
def test_a_bad_message_fails_alone(message, code):
    router = Router({"s": "x = 1"})
    with pytest.raises(RowError) as raised:
        router.route_json(message)
    assert [failure.code for failure in raised.value.failures] == [code]
    assert router.route_json(b'{"x": 1}') == ["s"]


def test_a_dict_is_not_a_message():
    with pytest.raises(TypeError, match="bytes or str, not dict"):
        Router({"s": "x = 1"}).route_json({"x": 1})


def test_nan_is_null_unless_the_field_is_declared():
    streams = {"large": "x > 100", "null": "x IS NULL AND y.z[0] IS NULL", "nan": "isnan(d)"}
    router, nan = Router(streams, schema="d double"), float("nan")
    row = {"x": nan, "y": {"z": [nan]}, "d": nan}
    assert router.route(row) == router.route_json(json.dumps(row)) == ["null", "nan"]
    row = {"x": float("inf")}
    assert router.route(row) == router.route_json(json.dumps(row)) == ["large"]
