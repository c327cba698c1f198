"""Large conditions work, and what is past a limit is refused or fails, for dicts and tables."""

import functools
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from rowshunt import CompileError, Router, RowError

LEAF = """<leftvalue>n</leftvalue><function>IS NULL</function>"""


def nested(opening: str, inner: str, closing: str, levels: int) -> str:
    return opening * levels + inner + closing * levels


def any_of(terms: Iterable[str]) -> str:
    return " OR ".join(terms)


def matches(condition: str, s: str = "ab") -> bool:
    router, row = Router({"a": condition}), {"n": 7, "s": s}
    found = router.route(row) == ["a"]
    masks = router.masks(pa.Table.from_pylist([row])).to_pylist()
    assert masks == [{"a": found, "default": not found, "failed": False}]
    return found


def test_wide_and_deep_conditions_work():
    assert matches(any_of(f"n = {number}" for number in range(20_000)))
    assert not matches(f"n IN ({','.join(map(str, range(8, 50_000)))})")
    assert matches(nested("(", "n = 7", ")", 200))


def test_long_text_works():
    long = "a" * 10_000_000
    assert matches("length(s) = 10000000", long)
    assert not matches("s RLIKE '^(a+)+b$'", long)
    assert not matches(f"s LIKE '{'%a' * 60}b%'", long)


def test_a_huge_exponent_is_a_number_like_any_other():
    assert Router({"a": "s > 5"}).route({"s": "1e999999999"}) == ["a"]


@pytest.mark.parametrize(
    ("opening", "closing"), [("abs(", ")"), ("NOT ", ""), ("", " + 1"), ("(", ")")]
)
def test_deeper_conditions_are_refused(opening, closing):
    with pytest.raises(CompileError, match="the limit nesting"):
        matches(nested(opening, "n", closing, 200_000))


def test_hostile_xml_is_refused():
    with pytest.raises(CompileError, match="the limit nesting"):
        inner = f"<condition>{LEAF}</condition>"
        matches(nested("<condition><conditions>", inner, "</conditions></condition>", 20_000))
    with pytest.raises(CompileError, match="entity expansion"):
        matches(f'<!DOCTYPE condition [<!ENTITY a "aa">]><condition>{LEAF}</condition>')


@pytest.mark.parametrize(
    ("limit", "condition"),
    [
        ("value_bytes", "repeat(s, 2000000000) = 'a'"),
        ("value_bytes", "repeat('constant', 2000000000) = s"),
        ("value_bytes", "lpad(s, 2000000000, 'x') = 'a'"),
        ("value_bytes", "size(sequence(1, 2000000000)) = n"),
        ("lambda_calls", nested("exists(sequence(1, 50), x -> ", "x > n * 10", ")", 8)),
        ("regex_steps", r"s RLIKE r'^(a|aa)+(a*)\2[^a]'"),
        ("work", "exists(sequence(1, 9000), x -> instr(repeat(s, 1000), string(x)) > 0)"),
        ("nesting", "get_json_object(repeat('[', 1000 * length(s)), '$.a') = 'a'"),
    ],
)
def test_a_row_that_blows_up_fails(limit, condition):
    limits = {limit: 10_000} if limit in ("lambda_calls", "regex_steps", "work") else {}
    router, row = Router({"a": condition}, limits=limits), {"n": 7, "s": "a" * 100}
    with pytest.raises(RowError, match=f"the limit {limit}"):
        router.route(row)
    assert router.masks(pa.Table.from_pylist([row]))["failed"].to_pylist() == [True]


def test_a_deep_value_fails_its_row():
    def deep(levels: int) -> object:
        return functools.reduce(lambda inner, _: [inner], range(levels - 1), [1])

    router = Router({"a": "x IS NOT NULL"})
    assert router.route({"x": deep(256)}) == ["a"]
    with pytest.raises(RowError, match="the limit nesting"):
        router.route({"x": deep(257)})


def test_threads_share_a_router_for_dicts():
    router = Router({"even": "n % 2 = 0"})

    def count(key: str) -> int:
        return sum(len(router.route({key: n})) for n in range(2000))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(count, ["n", "N"] * 8)) == [1000] * 16
