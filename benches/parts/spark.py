"""Times `rowshunt.spark.tag` beside Spark evaluating the same conditions itself, in one pass.

Both read the same cached table on `local[2]`, and write to the `noop` sink. The fastest of three
forms counts for Spark: a boolean column for each stream, an array of names, or only counts.
`tag` runs with the jar, and then over Arrow.
"""

import os
import sys
import time

from pyspark.sql import DataFrame, SparkSession

import rowshunt.spark

from ..bench import Bench, check, print_heading, print_row, ratio
from ..jvm import jars
from ..workloads.sets import RuleSet, many_rules, named

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
}


def wall_seconds(rows: DataFrame) -> float:
    """The least of up to ten runs, which let the JIT compiler finish. A slow query gets fewer."""
    times: list[float] = []
    while len(times) < 10 and sum(times) < 10:
        started = time.perf_counter()
        rows.write.format("noop").mode("overwrite").save()
        times.append(time.perf_counter() - started)
    return min(times)


def compare(rules: RuleSet, rows: DataFrame) -> None:
    streams = rules.streams.items()
    names = ", ".join(f"if({sql}, '{name}', NULL)" for name, sql in streams)
    columns = rows.selectExpr(*(f"({sql}) AS {name}" for name, sql in streams))
    array = rows.selectExpr(f"array_compact(array({names}))")
    counts = rows.selectExpr(*(f"count_if({sql}) AS {name}" for name, sql in streams))
    expected, ours = counts.first(), []
    # A router that has a Python function goes over Arrow.
    for functions in ({}, {"unused": rowshunt.Function(abs, ["int"], "int", pure=True)}):
        tagged = rowshunt.spark.tag(rows, rowshunt.Router(rules.streams, functions=functions))
        found = dict(tagged.selectExpr("explode(streams) AS s").groupBy("s").count().collect())
        check(rules.name, tuple(found.get(name, 0) for name in rules.streams), expected)
        ours.append(wall_seconds(tagged.select("streams", "failure_reason")))
    theirs = min(map(wall_seconds, (columns, array, counts)))
    print_row(rules.name, *ours, theirs, ", ".join(ratio(theirs, time) for time in ours))


def measure(bench: Bench) -> None:
    os.environ.update(
        PYSPARK_PYTHON=sys.executable,
        PYTHONPATH=os.pathsep.join(sys.path),
        SPARK_LOCAL_IP="127.0.0.1",
    )
    settings = SETTINGS | {"spark.jars": str(jars(bench) / "spark.jar")}
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    rule_sets = [*map(named, ("integers8", "logs8", "equalities100"))]
    title = f"Spark {spark.version}, in seconds"
    print_heading(title, "Rules", "With the jar", "Over Arrow", "Spark", "Ratios")
    for rules in bench.chosen([*rule_sets, many_rules(bench.data.head("flights"), 1000)]):
        table = spark.read.parquet(str(bench.data.file(rules.table, "parquet")))
        rows = table.repartition(2).cache()
        compare(rules, rows)
        rows.unpersist()
    spark.stop()
