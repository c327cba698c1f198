"""Python functions in conditions."""

import pickle
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow
import pytest

from rowshunt import CompileError, Function, Router, RowError


def is_vip(id: int, limit: int = 100) -> bool:
    return id < limit


def test_annotations_give_the_types():
    router = pickle.loads(pickle.dumps(Router({"s": "is_vip(x)"}, functions={"is_vip": is_vip})))
    assert [router.route({"x": x}) for x in ("7", 700, None)] == [["s"], [], []]
    with pytest.raises(CompileError, match="must be of type bigint"):
        Router({"s": "is_vip(true)"}, functions={"is_vip": is_vip}).route({})


@pytest.mark.parametrize(
    ("annotation", "argument", "value"),
    [
        (bool, "'yes'", True),
        (float, "1", 1.0),
        (str, "12", "12"),
        (bytes, "X'01'", b"\1"),
        (Decimal, "1.50", Decimal("1.50")),
        (Decimal, "2", Decimal(2)),
        (date, "'2024-02-29'", date(2024, 2, 29)),
        (datetime, "'1969-01-01 10:00'", datetime(1969, 1, 1, 10, tzinfo=timezone.utc)),
        (timedelta, "INTERVAL -90 MINUTES", timedelta(minutes=-90)),
        (int | None, "NULL", None),
        (list[float], "array(1, NULL)", [1.0, None]),
        (dict[str, int], "map('a', 1)", {"a": 1}),
        (object, "NULL", None),
        (object, "TIMESTAMP_NTZ '2024-01-01 10:00'", datetime(2024, 1, 1, 10)),
        (object, "named_struct('a', array(1.5))", {"a": [Decimal("1.5")]}),
    ],
)
def test_values_cross_both_ways(annotation, argument, value):
    seen = []

    def echo(value: annotation) -> annotation:
        seen.append(value)
        return value

    router = Router({"s": f"f(f({argument})) IS NOT NULL"}, functions={"f": echo})
    assert router.route({}) == ([] if value is None else ["s"])
    assert repr(seen) == repr([value, value])


def test_a_lambda_is_untyped():
    router = Router(
        {"s": "odd(x) AND twice(x) > 5"},
        functions=dict(odd=lambda n: n % 2 == 1, twice=lambda n: 2 * n),
    )
    assert router.masks(pyarrow.table({"x": [1, 3, 4]}))["s"].to_pylist() == [False, True, False]


def test_an_exception_fails_its_row_alone():
    router = Router({"s": "f(x) > 0"}, functions={"f": lambda n: 1 // n})
    with pytest.raises(RowError, match="ZeroDivisionError") as raised:
        router.route({"x": 0})
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    tags = router.tags(pyarrow.table({"x": [0, 1]}))
    assert tags["streams"].to_pylist() == [["failed"], ["s"]]


@pytest.mark.parametrize("result", ["1", 1.5, 2**31, object()])
def test_a_result_must_fit_its_type(result):
    router = Router({"s": "f() = 1"}, functions={"f": Function(lambda: result, [], "int")})
    with pytest.raises(RowError):
        router.route({})


def test_an_interrupt_ends_the_call():
    calls = []

    def stop(n):
        calls.append(n)
        if n == 2:
            raise KeyboardInterrupt
        return True

    router = Router({"s": "stop(x)"}, functions={"stop": stop})
    with pytest.raises(KeyboardInterrupt):
        router.masks(pyarrow.table({"x": [1, 2, 3]}))
    with pytest.raises(KeyboardInterrupt):
        router.route({"x": 2})
    assert router.route({"x": 4}) == ["s"]
    assert calls == [1, 2, 2, 4]


@pytest.mark.parametrize(("pure", "count"), [(False, 2), (True, 1)])
def test_only_pure_calls_are_shared(pure, count):
    calls = []
    function = Function(lambda n: calls.append(n) or n, pure=pure)
    Router({"a": "f(x) > 0", "b": "f(x) < 0"}, functions={"f": function}).route({"x": 1})
    assert len(calls) == count


def test_a_function_may_change_the_row_and_use_the_router():
    row = {"text": "a" * 100 + str(1), "depth": 1}

    def meddle(depth: int) -> bool:
        row.clear()
        return depth == 0 or router.route({"text": "a1", "depth": 0}) == ["s"]

    router = Router(
        {"s": "text like 'a%' AND f(depth) AND text like '%1'"}, functions={"f": meddle}
    )
    assert router.route(row) == ["s"]


@pytest.mark.parametrize("body", [lambda *arguments: 1, max, "text"])
def test_a_function_of_unknown_types_is_refused(body):
    with pytest.raises(TypeError):
        Function(body)
