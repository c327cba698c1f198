"""Partitions a file, or filters a folder, with DuckDB or Polars on all cores.

The only argument is a `Job` in JSON. The output is the wall time in seconds, which leaves out the
start of Python and the import of the engine. CSV is read as text, which is the faster way.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    engine: str
    format: str
    source: str
    """A file, or a pattern for many."""
    columns: list[str]
    out: str
    by: str | None = None
    """The column to partition by, into the folder `out`."""
    least: tuple[str, int] | None = None
    """An integer column and its least value, for the rows that go to the file `out`."""


def with_duckdb(job: Job) -> Callable[[], object]:
    import duckdb

    db = duckdb.connect(config={"preserve_insertion_order": False})
    if job.format == "csv":
        texts = dict.fromkeys(job.columns, "VARCHAR")
        rows = f"FROM read_csv($source, header = true, auto_detect = false, columns = {texts})"
    else:
        rows = "FROM read_parquet($source)"
    options = f"FORMAT {job.format}"
    if job.least:
        rows += f" WHERE {job.least[0]}::INTEGER >= {job.least[1]}"
    if job.by:
        options += f", PARTITION_BY ({job.by}), WRITE_PARTITION_COLUMNS"
    paths = {"source": job.source, "out": job.out}
    return lambda: db.execute(f"COPY ({rows}) TO $out ({options})", paths)


def with_polars(job: Job) -> Callable[[], object]:
    import polars as pl

    def run() -> None:
        if job.format == "csv":
            rows = pl.scan_csv(job.source, schema=dict.fromkeys(job.columns, pl.String))
        else:
            rows = pl.scan_parquet(job.source)
        if job.least:
            rows = rows.filter(pl.col(job.least[0]).cast(pl.Int32) >= job.least[1])
        target = pl.PartitionBy(job.out, key=job.by) if job.by else job.out
        if job.format == "csv":
            rows.sink_csv(target, mkdir=True)
        else:
            rows.sink_parquet(target, mkdir=True, compression="snappy")

    return run


ENGINES = {"DuckDB": with_duckdb, "Polars": with_polars}

if __name__ == "__main__":
    given = Job(**json.loads(sys.argv[1]))
    work = ENGINES[given.engine](given)
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)
