"""The Spark adapter, on a local session with two threads."""

import os
import re
import sys
from datetime import date, datetime, timezone
from decimal import Decimal

import pytest
from pyspark.sql import SparkSession

import rowshunt
from rowshunt import CompileError, Router

ORDERS = "n int, State string, ID bigint, total double, items int"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def numbers(df):
    return sorted(row.n for row in df.collect())


def test_split(spark, router, orders, expected):
    df = spark.createDataFrame(orders, ORDERS)
    parts = rowshunt.spark.split(df, router)
    assert list(parts) == list(expected)
    assert {name: numbers(part) for name, part in parts.items()} == expected
    assert parts["vip"].schema == parts["default"].schema == df.schema
    assert "DIVIDE_BY_ZERO" in parts["failed"].first().failure_reason


def test_tag_agrees_with_where(spark):
    schema = (
        "n int, `a.b` string, price decimal(9,2), day date, at timestamp, s struct<x:array<int>>"
    )
    noon = datetime(2024, 1, 1, 12, tzinfo=timezone.utc)
    rows = [
        (0, "Error 1", Decimal("10.50"), date(1999, 12, 31), noon, ([1, 2],)),
        (1, "ok", Decimal("-1.00"), date(2024, 2, 29), None, ([3],)),
        (2, None, None, None, noon.replace(hour=1), None),
    ]
    df = spark.createDataFrame(rows, schema)
    streams = {
        "text": "upper(`a.b`) LIKE '%ERROR%'",
        "decimal": "price * 1.19 NOT BETWEEN 0 AND 12",
        "date": "year(day) >= 2000 OR day IS NULL",
        "time": "hour(at) = 12",
        "nested": "s.x[0] IN (3, 4)",
    }
    tagged = rowshunt.spark.tag(df, Router(streams)).collect()
    for name, condition in streams.items():
        ours = [row.n for row in tagged if name in row.streams]
        assert ours == numbers(df.where(condition)) != [], name


def test_only_the_fields_that_are_read_cross(spark, capsys):
    df = spark.range(3).selectExpr("id AS n", "parse_json('1') AS unread")
    tagged = rowshunt.spark.tag(df, Router({"s": "n > 1"}))
    tagged.explain()
    [call] = [line for line in capsys.readouterr().out.splitlines() if "ArrowEvalPython" in line]
    assert re.search(r"\[route\(id#\w+\)#\d+\]", call)
    assert [row.streams for row in tagged.collect()] == [["default"], ["default"], ["s"]]


def test_session_settings_apply_unless_the_router_has_its_own(spark):
    df = spark.sql("SELECT TIMESTAMP '2024-01-01 00:00:00Z' AS at, 0 AS zero")
    streams = {"tokyo": "hour(at) = 9", "lenient": "1 / zero IS NULL"}
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    spark.conf.set("spark.sql.ansi.enabled", "false")
    try:
        assert rowshunt.spark.tag(df, Router(streams)).first().streams == ["tokyo", "lenient"]
        own = Router(streams, zone="UTC", legacy=False)
        assert rowshunt.spark.tag(df, own).first().streams == ["failed"]
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
        spark.conf.set("spark.sql.ansi.enabled", "true")


def test_cache_scans_once_and_now_is_fixed(spark, tmp_path):
    log = tmp_path / "calls"

    def note(now: datetime) -> bool:
        with log.open("a") as lines:
            print(now, file=lines)
        return True

    router = Router({"all": "note(now())", "none": "1 > id + 5"}, functions={"note": note})
    parts = rowshunt.spark.split(spark.range(0, 8, 1, 4), router, cache=True)
    assert [part.count() for part in parts.values()] == [8, 0, 0, 0]
    parts.unpersist()
    times = log.read_text().splitlines()
    assert times == 8 * times[:1]


def test_conditions_that_read_no_field(spark):
    assert (
        rowshunt.spark.split(spark.range(3), Router({"all": "year(now()) > 2000"}))["all"].count()
        == 3
    )


def test_mistakes_show_on_the_driver(spark):
    with pytest.raises(CompileError, match="no field `di`"):
        rowshunt.spark.tag(spark.range(1), Router({"s": "di > 0"}))
    with pytest.raises(ValueError, match="column `ID` already"):
        rowshunt.spark.tag(spark.range(1), Router({"s": "id > 0"}), column="ID")


def test_columns_that_spark_compares_in_its_own_way_are_refused(spark):
    spark.sql("CREATE TABLE padded (c char(3), v varchar(3)) USING parquet")
    df = spark.sql("SELECT *, array('A' COLLATE utf8_lcase) AS l, parse_json('1') AS j FROM padded")
    for name, cause in {"c": "pads", "l": "collation", "j": "variant"}.items():
        with pytest.raises(ValueError, match=f"`{name}`.*{cause}"):
            rowshunt.spark.tag(df, Router({"s": f"{name} IS NULL"}))
    assert "streams" in rowshunt.spark.tag(df, Router({"s": "v = 'a'"})).columns


def test_structured_streaming(spark, router, orders, expected, tmp_path):
    spark.createDataFrame(orders, ORDERS).write.parquet(str(tmp_path / "in"))
    stream = spark.readStream.schema(ORDERS).parquet(str(tmp_path / "in"))
    writer = rowshunt.spark.tag(stream, router).writeStream.format("memory").queryName("tagged")
    writer = writer.option("checkpointLocation", str(tmp_path / "checkpoint"))
    writer.trigger(availableNow=True).start().awaitTermination()
    rows = spark.table("tagged").orderBy("n").collect()
    assert {name: [row.n for row in rows if name in row.streams] for name in expected} == expected


def test_the_example_in_the_docs(spark, orders, expected, run_example, tmp_path):
    path = str(tmp_path / "california")
    run_example("Spark", df=spark.createDataFrame(orders, ORDERS), path=path)
    assert numbers(spark.read.parquet(path)) == expected["california"]
