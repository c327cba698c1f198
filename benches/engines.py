"""DuckDB, DataFusion and Polars on one thread, each with one Arrow table called `t`."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from typing import Any

import datafusion
import duckdb
import pyarrow as pa

Query = Callable[[str], Any]
"""Gives the one value that some SQL selects."""


def with_duckdb(table: pa.Table) -> Query:
    db = duckdb.connect(config={"threads": 1})
    # With the column's statistics it would work out many answers without reading a row.
    db.execute("SET disabled_optimizers = 'statistics_propagation'")
    db.register("source", table)
    db.execute("CREATE TABLE t AS SELECT * FROM source")
    return lambda sql: db.execute(sql).fetchall()[0][0]


def with_datafusion(table: pa.Table) -> Query:
    config = datafusion.SessionConfig({"datafusion.sql_parser.enable_ident_normalization": "false"})
    context = datafusion.SessionContext(config.with_target_partitions(1))
    # It cannot import a slice of a nested struct, so each batch is a copy.
    batches = [pa.concat_batches([batch]) for batch in table.to_batches(8192)]
    context.register_record_batches("t", [batches])
    return lambda sql: context.sql(sql).collect()[0][0][0].as_py()


def with_polars(table: pa.Table) -> Query:
    # It reads this once, when it is imported.
    os.environ["POLARS_MAX_THREADS"] = "1"
    import polars

    context = polars.SQLContext(t=polars.from_arrow(table), eager=True)
    return lambda sql: context.execute(sql).item()


ENGINES = {"DuckDB": with_duckdb, "DataFusion": with_datafusion, "Polars": with_polars}


def least_seconds(work: Callable[..., object], *arguments: object, runs: int = 3) -> float:
    """In CPU time."""
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        work(*arguments)
        seconds.append(time.process_time() - start)
    return min(seconds)


def giving(query: Query, queries: Iterable[str], expected: object) -> list[str]:
    """Those of `queries` that the engine takes, and answers as expected."""
    right = []
    for sql in queries:
        # Each engine has its own ways to refuse.
        with contextlib.suppress(Exception):
            right += [sql] * (query(sql) == expected)
    return right
