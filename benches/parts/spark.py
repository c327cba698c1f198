"""Times `rowshunt.spark.tag` beside Spark evaluating the same conditions itself, in one pass.

Both read the same cached table on `local[2]`, and write to the `noop` sink. The fastest of three
forms counts for Spark: a boolean column for each stream, an array of names, or only counts.
"""

import os
import sys
import time

from pyspark.sql import DataFrame, SparkSession

import rowshunt.spark

from ..bench import Bench, check, print_heading, print_row, ratio
from ..workloads.sets import RuleSet, many_rules, named

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
}


def wall_seconds(rows: DataFrame) -> float:
    def once() -> float:
        started = time.perf_counter()
        rows.write.format("noop").mode("overwrite").save()
        return time.perf_counter() - started

    return min(once(), once())


def compare(rules: RuleSet, rows: DataFrame) -> None:
    streams = rules.streams.items()
    names = ", ".join(f"if({sql}, '{name}', NULL)" for name, sql in streams)
    columns = rows.selectExpr(*(f"({sql}) AS {name}" for name, sql in streams))
    array = rows.selectExpr(f"array_compact(array({names}))")
    counts = rows.selectExpr(*(f"count_if({sql}) AS {name}" for name, sql in streams))
    tagged = rowshunt.spark.tag(rows, rowshunt.Router(rules.streams))
    tagged = tagged.select("streams", "failure_reason")
    found = dict(tagged.selectExpr("explode(streams) AS name").groupBy("name").count().collect())
    check(rules.name, tuple(found.get(name, 0) for name in rules.streams), counts.first())
    ours, theirs = wall_seconds(tagged), min(map(wall_seconds, (columns, array, counts)))
    print_row(len(streams), ours, theirs, ratio(theirs, ours))


def measure(bench: Bench) -> None:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    spark = SparkSession.builder.master("local[2]").config(map=SETTINGS).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    rows = spark.read.parquet(str(bench.data.file("flights", "parquet"))).repartition(2).cache()
    larger = [many_rules(bench.data.head("flights"), size) for size in (30, 100, 300)]
    print_heading(f"Spark {spark.version}, in seconds", "Rules", "`tag`", "Spark", "Ratio")
    for rules in bench.chosen([named("integers8"), *larger]):
        compare(rules, rows)
    spark.stop()
