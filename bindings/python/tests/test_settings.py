"""Building a router: settings, files, errors, warnings and pickling."""

import doctest
import pickle
from datetime import date, datetime, timezone
from ipaddress import ip_network
from pathlib import Path

import pyarrow
import pytest

import rowshunt
from rowshunt import CompileError, ConditionWarning, Router, RowError

NOON = datetime(2024, 5, 1, 12, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("settings", "condition", "value"),
    [
        ({"legacy": True}, "1 / x IS NULL", 0),
        ({"zone": "Asia/Tokyo"}, "hour(x) = 21", NOON),
        ({"params": {"LIMIT": 10, "ON": True}}, "x > ${LIMIT} AND '${ON}' = 'true'", 11),
        ({"params": {"NETS": [ip_network("10.0.0.0/8")]}}, "ip_in(x, ${NETS})", "10.1.2.3"),
        ({"schema": "X int"}, "x = '01'", "1"),
        ({"now": NOON}, "x = now()", NOON),
    ],
)
def test_settings_apply_to_rows_and_tables_and_survive_pickling(settings, condition, value):
    router = pickle.loads(pickle.dumps(Router({"s": condition}, **settings)))
    assert router.route({"x": value}) == ["s"]
    assert router.masks(pyarrow.table({"x": [value]}))["s"].to_pylist() == [True]


def test_settings_for_untyped_text():
    streams = {"date": "month(d) = 2", "number": "n > 1.4"}
    router = Router(streams, date_format="dd/MM/yyyy", decimal_comma=True)
    assert router.route({"d": "01/02/2024", "n": "1,5"}) == ["date", "number"]


def test_first_match():
    assert Router({"a": "x > 0", "b": "x > 1"}, first_match=False).route({"x": 2}) == ["a", "b"]
    assert Router({"b": "x > 1", "a": "x > 0"}, first_match=True).route({"x": 2}) == ["b"]


def test_limits():
    with pytest.raises(RowError, match=r"value_bytes \(1000\)"):
        Router({"s": "repeat(x, 9999) = 'a'"}, limits={"value_bytes": 1000}).route({"x": "ab"})


def test_a_router_describes_itself(router):
    assert router.streams == ["california", "no id", "florida", "vip", "costly"]
    assert router.fields == ["State", "ID", "total", "items"]


def test_a_compile_error_marks_its_place():
    with pytest.raises(CompileError) as raised:
        Router({"big": "total > 1 AND uper(x) = 'A'"})
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.message == "there is no function `uper`"
    assert "big:1:15" in str(error)
    assert "total > 1 AND uper(x) = 'A'\n  |               ^^^^" in str(error)


@pytest.mark.parametrize(
    ("streams", "settings", "kind", "message"),
    [
        ({"default": "x"}, {}, CompileError, "is kept for"),
        ({"s": "upper(x, 1)"}, {}, CompileError, "takes 1 argument"),
        ({"s": "<condition>"}, {}, CompileError, "XML"),
        ({"s": "x >"}, {}, CompileError, "expected"),
        ({"s": "x > ${N}"}, {}, CompileError, "N"),
        ({"s": "x"}, {"zone": "Mars"}, CompileError, "unknown time zone"),
        ({"s": "x"}, {"schema": "x itn"}, CompileError, "itn"),
        ({"s": "x"}, {"legcy": True}, TypeError, "no setting `legcy`"),
        ({"s": "x"}, {"limits": {"depth": 1}}, ValueError, "no limit `depth`"),
        ({"s": "x"}, {"now": datetime(2024, 1, 1)}, TypeError, "with a time zone"),
        ({"s": 1}, {}, TypeError, "streams"),
        ("x > 1", {}, TypeError, "streams"),
    ],
)
def test_mistakes_are_refused_at_once(streams, settings, kind, message):
    with pytest.raises(kind, match=message):
        Router(streams, **settings)


def test_a_condition_that_needs_types_is_refused_only_for_dicts():
    condition = {"s": "unix_date(day + 1) = 1"}
    row = {"day": date(1970, 1, 1)}
    assert Router(condition).masks(pyarrow.Table.from_pylist([row]))["s"].to_pylist() == [True]
    assert Router(condition, schema="day date").route(row) == ["s"]
    with pytest.raises(CompileError, match="must be of type date"):
        Router(condition).route(row)


def test_a_warning_is_given_once():
    with pytest.warns(ConditionWarning, match="fails every row") as caught:
        router = Router({"s": "x RLIKE '('"})
        router.masks(pyarrow.table({"x": ["a"]}))
    assert [str(warning.message) for warning in caught] == router.warnings
    assert [warning.filename for warning in caught] == [__file__]


def test_a_router_from_a_file_pickles_without_the_file(tmp_path):
    path = tmp_path / "orders.rules"
    path.write_text("big order: total > ${LIMIT}  -- before tax\n  AND id IS NOT NULL\n")
    pickled = pickle.dumps(Router.from_file(path, params={"LIMIT": "10"}))
    path.unlink()
    assert pickle.loads(pickled).route({"total": 11, "id": 1}) == ["big order"]
    with pytest.raises(CompileError, match=r"orders\.rules"):
        Router.from_file(path)


def test_a_step_of_a_pipeline(tmp_path):
    def transform(name):
        condition = f"<leftvalue>{name}</leftvalue><function>IS NULL</function>"
        return f"""<transform><name>{name}</name><type>FilterRows</type>
            <compare><condition>{condition}</condition></compare></transform>"""

    path = tmp_path / "two.hpl"
    path.write_text(f"<pipeline>{transform('a')}{transform('b')}</pipeline>")
    router = pickle.loads(pickle.dumps(Router.from_file(path, step="b")))
    assert router.route({"a": 1, "b": None}) == ["true"]
    assert router.route({"a": None, "b": 1}) == []
    with pytest.raises(CompileError):
        Router.from_file(path)


def test_the_examples_in_the_docs():
    page = Path(__file__).parents[3] / "docs" / "python.md"
    # A code fence would be read as part of the output before it.
    text = page.read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    for results in (doctest.DocTestRunner().run(examples), doctest.testmod(rowshunt)):
        assert results.attempted
        assert not results.failed


@pytest.mark.parametrize("items", [["7", "ann"], ("ann", 7), {"ann", 7}, iter(["ann", "7"])])
def test_a_collection_among_the_parameters_is_a_list(items):
    router = pickle.loads(pickle.dumps(Router({"hit": "x IN (${L})"}, params={"L": items})))
    assert [router.route({"x": x}) for x in (7, "ann", "bob")] == [["hit"], ["hit"], []]


@pytest.mark.parametrize("value", [[None], [float("nan")], [["a"]], {"a": 1}, b"a"])
def test_a_parameter_never_becomes_its_repr(value):
    with pytest.raises(TypeError):
        Router({"hit": "x IN (${L})"}, params={"L": value})


@pytest.mark.parametrize("null", ["NA", ["-", "NA"]])
def test_the_hint_for_a_missing_value_can_be_followed(null):
    assert Router({"big": "x > 5"}, null=null).route({"x": "NA"}) == []
