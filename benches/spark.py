"""Times `rowshunt.spark.tag` against Spark evaluating the same conditions itself, in one pass.

Both read the same cached table on `local[2]`, and their rows go to the `noop` sink. Spark runs in
each of three forms and its fastest counts: a boolean column for each stream, an array of the
matching names, or only a count for each stream. Times are the least of several runs, in wall-clock
seconds, planning included; "fixed" is the time that the same query takes on a table of two rows.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

import rowshunt

MANY_RULES = 1000

Query = Callable[[DataFrame], DataFrame]


def forms_in_spark(streams: dict[str, str]) -> dict[str, Query]:
    columns = [f"({condition}) AS `{name}`" for name, condition in streams.items()]
    names = ", ".join(f"if({condition}, '{name}', NULL)" for name, condition in streams.items())
    counts = [f"count_if({condition}) AS `{name}`" for name, condition in streams.items()]
    return {
        "columns": lambda df: df.selectExpr(*columns),
        "array": lambda df: df.selectExpr(f"array_compact(array({names}))"),
        "counts": lambda df: df.selectExpr(*counts),
    }


def timed(df: DataFrame, runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        df.write.format("noop").mode("overwrite").save()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def compare(title: str, streams: dict[str, str], df: DataFrame, tiny: DataFrame, runs: int) -> None:
    router, forms = rowshunt.Router(streams), forms_in_spark(streams)

    def tag(df: DataFrame) -> DataFrame:
        return rowshunt.spark.tag(df, router).select("streams", "failure_reason")

    found = dict(tag(df).selectExpr("explode(streams) AS name").groupBy("name").count().collect())
    if tuple(found.get(name, 0) for name in streams) != forms["counts"](df).first():
        raise SystemExit(f"{title}: the counts differ from Spark's")
    ours = timed(tag(df), runs)
    theirs, form = min((timed(query(df), runs), name) for name, query in forms.items())
    print(
        f"{title:12} tag {ours:6.2f} s (fixed {timed(tag(tiny), runs):5.2f})"
        f"  Spark {theirs:6.2f} s (fixed {timed(forms[form](tiny), runs):5.2f}, {form})"
        f"  {theirs / ours:5.2f}x",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the benchmark data")
    parser.add_argument("--rules", type=int, nargs="*", default=[30, 100, 300, 1000])
    parser.add_argument("--runs", type=int, default=2)
    arguments = parser.parse_args()
    workloads = {
        workload["name"]: [(each["stream"], each["condition"]) for each in workload["streams"]]
        for workload in json.loads((arguments.folder / "workloads.json").read_text())["workloads"]
    }

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    orders = spark.read.parquet(str(arguments.folder / "orders.parquet"))
    df, tiny = orders.repartition(2).cache(), orders.limit(2).repartition(2).cache()
    part = orders.limit(200_000).repartition(2).cache()
    print(
        f"Spark {spark.version}; tables of {df.count():,}, {part.count():,} and {tiny.count()} rows"
    )

    compare("seed8", dict(workloads["seed8"]), df, tiny, arguments.runs)
    for count in arguments.rules:
        # Spark takes minutes for so many rules on all the rows.
        rows, runs = (part, 1) if count >= MANY_RULES else (df, arguments.runs)
        compare(f"{count} rules", dict(workloads["rules1k"][:count]), rows, tiny, runs)


if __name__ == "__main__":
    main()
