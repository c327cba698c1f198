"""The Spark adapter, on a local session with two threads, with the jar and without it."""

import os
import re
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

import rowshunt
from rowshunt import CompileError, Router

ORDERS = "n int, State string, ID bigint, total double, items int"
JARS = Path(__file__).parents[3] / "java" / "spark" / "target"
IS_SPARK_3 = pyspark.__version__.startswith("3.")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    [jar] = JARS.glob("rowshunt-spark*.jar")
    settings = {
        "spark.jars": str(jar),
        "spark.sql.extensions": "rowshunt.spark.Extension",
        "spark.sql.ansi.enabled": "true",
        "spark.sql.codegen.fallback": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(params=["jar", "arrow"])
def path(request, monkeypatch):
    if request.param == "arrow":
        monkeypatch.setattr("rowshunt._spark_jar._ENTRY", "rowshunt.spark.Absent")
    return request.param


def plan_of(df):
    return df._jdf.queryExecution().executedPlan().toString()


def numbers(df):
    return sorted(row.n for row in df.collect())


def test_split(spark, router, orders, expected):
    df = spark.createDataFrame(orders, ORDERS)
    parts = rowshunt.spark.split(df, router)
    assert list(parts) == list(expected)
    assert {name: numbers(part) for name, part in parts.items()} == expected
    assert parts["vip"].schema == parts["default"].schema == df.schema
    assert "DIVIDE_BY_ZERO" in parts["failed"].first().failure_reason


def test_tag_agrees_with_where(spark, path):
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
    tagged = rowshunt.spark.tag(df, Router(streams))
    assert ("rowshunt_tag" in plan_of(tagged)) == (path == "jar")
    tagged = tagged.collect()
    for name, condition in streams.items():
        ours = [row.n for row in tagged if name in row.streams]
        assert ours == numbers(df.where(condition)) != [], name


@pytest.mark.parametrize("path", ["arrow"], indirect=True)
def test_a_row_goes_to_python_once(spark, path):
    tagged = rowshunt.spark.tag(spark.range(3), Router({"s": "id > 1"}))
    for query in (tagged.where("streams[0] = 's'"), tagged.selectExpr("explode(streams)")):
        assert len(re.findall("ArrowEvalPython|MapInArrow", plan_of(query))) == 1


def test_every_part_of_a_router_arrives(spark, path, tmp_path):
    file = tmp_path / "a.rules"
    file.write_text(
        "big: id IN (${N})\nlong: length(repeat('x', int(id % 9) * 9999)) = 0\nall: true"
    )
    big = 2**53 + 1
    router = Router.from_file(
        file, params={"N": [7, big]}, first_match=True, limits={"value_bytes": 9999}
    )
    df = spark.createDataFrame([(big,), (big - 1,), (None,)], "id bigint")
    tagged = rowshunt.spark.tag(df, router).collect()
    assert [row.streams for row in tagged] == [["big"], ["failed"], ["all"]]
    assert [row.id for row in tagged] == [big, big - 1, None]


def test_the_sql_function(spark):
    query = "SELECT rowshunt_tag(struct(*), 'odd: id % 2 = 1').streams FROM range(2)"
    assert [row[0] for row in spark.sql(query).collect()] == [["default"], ["odd"]]


@pytest.mark.skipif(IS_SPARK_3, reason="Spark 3 has no variants, and sends Python whole rows")
def test_only_the_fields_that_are_read_cross(spark, path):
    df = spark.range(3).selectExpr("id AS n", "parse_json('1') AS unread")
    tagged = rowshunt.spark.tag(df, Router({"s": "n > 1"}))
    assert re.search(r"(route\(|rowshunt_tag\([^,]*, )(id|n)#\w+[,)]", plan_of(tagged))
    assert [row.streams for row in tagged.collect()] == [["default"], ["default"], ["s"]]


def test_session_settings_apply_unless_the_router_has_its_own(spark, path):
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


def test_conditions_that_read_no_field(spark, path):
    assert (
        rowshunt.spark.split(spark.range(3), Router({"all": "year(now()) > 2000"}))["all"].count()
        == 3
    )


def test_mistakes_show_on_the_driver(spark, path):
    with pytest.raises(CompileError, match="no field `di`"):
        rowshunt.spark.tag(spark.range(1), Router({"s": "di > 0"}))
    with pytest.raises(ValueError, match="column `ID` already"):
        rowshunt.spark.tag(spark.range(1), Router({"s": "id > 0"}), column="ID")


@pytest.mark.skipif(IS_SPARK_3, reason="Spark 3 has neither collations nor variants")
def test_columns_that_spark_compares_in_its_own_way_are_refused(spark, path):
    spark.sql("CREATE TABLE IF NOT EXISTS padded (c char(3), v varchar(3)) USING parquet")
    df = spark.sql("SELECT *, array('A' COLLATE utf8_lcase) AS l, parse_json('1') AS j FROM padded")
    for name, cause in {"c": "pads", "l": "collation", "j": "variant"}.items():
        with pytest.raises(ValueError, match=f"`{name}`.*{cause}"):
            rowshunt.spark.tag(df, Router({"s": f"{name} IS NULL"}))
    assert "streams" in rowshunt.spark.tag(df, Router({"s": "v = 'a'"})).columns


def test_structured_streaming(spark, router, orders, expected, tmp_path, path):
    router = Router({**dict(router._recipe.streams), "vip": "ID < 100 AND year(now()) > 2000"})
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
