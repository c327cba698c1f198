"""Splits a file into a file for each stream with DuckDB or Polars, on all cores.

The only argument is a `Job` in JSON. The output is the wall time in seconds, which leaves out the
start of Python and the import of the engine. DuckDB may reorder rows.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..workloads.tree import Tree, columns_read, parse
from .rewrite import rewritten
from .sql import quoted, to_sql


@dataclass(frozen=True)
class Job:
    engine: str
    reading: str
    """With "typed", every column is parsed and formatted again. With "text", only the columns that
    rules read are parsed, and CSV fields or whole JSON lines pass through."""
    plan: str
    """With "flags", the rows are read once with a flag for each stream, and then filtered for each.
    With "partition", a row is repeated for each of its streams, and written by that key."""
    source: str
    """The input. A Parquet file of the same name gives the columns' types."""
    out: str
    streams: dict[str, str]

    @property
    def format(self) -> str:
        return Path(self.source).suffix[1:]

    @property
    def trees(self) -> list[Tree]:
        return [rewritten(parse(sql)) for sql in self.streams.values()]


def with_duckdb(job: Job) -> Callable[[], None]:
    import duckdb

    db = duckdb.connect(config={"preserve_insertion_order": False})
    typed = db.read_parquet(str(Path(job.source).with_suffix(".parquet")))
    types = dict(zip(typed.columns, map(str, typed.types), strict=True))
    needed, kept = columns_read(job.trees), ", ".join(map(quoted, types))
    values = {name: quoted(name) for name in needed}
    if job.format == "parquet":
        source, options = "read_parquet($source)", "FORMAT parquet, COMPRESSION snappy"
    elif job.format == "csv":
        read_as = dict.fromkeys(types, "VARCHAR") if job.reading == "text" else types
        source = f"read_csv($source, header = true, auto_detect = false, columns = {read_as})"
        options = "FORMAT csv, HEADER"
        values = {name: f"{quoted(name)}::{types[name]}" for name in needed}
    elif job.reading == "typed":
        source = f"read_json($source, format = 'newline_delimited', columns = {types})"
        options = "FORMAT json"
    else:
        shape = json.dumps({name: types[name] for name in needed})
        lines = """read_csv($source, header = false, auto_detect = false, delim = '\x01',
            quote = '', escape = '', columns = {'line': 'VARCHAR'})"""
        source = f"(SELECT line, from_json(line, '{shape}') AS fields FROM {lines})"
        options = "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\x01'"
        kept, values = "line", {name: f"fields.{quoted(name)}" for name in needed}
    parsed = ", ".join(f"{value} AS _{name}" for name, value in values.items())
    source = f"(SELECT {kept}, {parsed} FROM {source})"
    sql = [to_sql(tree, "DuckDB", lambda path: quoted(f"_{path}")) for tree in job.trees]
    tests = dict(zip(job.streams, sql, strict=True))

    def partition() -> None:
        cases = ", ".join(f"CASE WHEN {test} THEN '{name}' END" for name, test in tests.items())
        hits = (
            f"SELECT {kept}, list_filter([{cases}], lambda s: s IS NOT NULL) AS hits FROM {source}"
        )
        rows = (
            f"SELECT {kept}, unnest(if(len(hits) = 0, ['default'], hits)) AS stream FROM ({hits})"
        )
        paths = {"source": job.source, "out": job.out}
        db.execute(f"COPY ({rows}) TO $out ({options}, PARTITION_BY (stream))", paths)

    def flags() -> None:
        columns = ", ".join(f"{test} AS {name}" for name, test in tests.items())
        db.execute(
            f"CREATE TABLE t AS SELECT {kept}, {columns} FROM {source}", {"source": job.source}
        )
        filters = {name: name for name in tests} | {
            "default": f"({' OR '.join(tests)}) IS NOT TRUE"
        }
        for name, test in filters.items():
            target = f"{job.out}/{name}.{job.format}"
            db.execute(f"COPY (SELECT {kept} FROM t WHERE {test}) TO ? ({options})", [target])

    return partition if job.plan == "partition" else flags


def with_polars(job: Job) -> Callable[[], None]:
    import polars as pl

    from .expressions import to_polars

    types = dict(pl.read_parquet_schema(Path(job.source).with_suffix(".parquet")))
    # Doubles are cheaper where values are only tested, and the JSON reader refuses decimals.
    if job.reading == "text" or job.format == "jsonl":
        types = {name: pl.Float64() if kind.is_decimal() else kind for name, kind in types.items()}
    needed, kept = columns_read(job.trees), list(types)
    values = {name: pl.col(name) for name in needed}
    options: dict[str, Any] = {}
    if job.format == "parquet":
        rows, sink, options = pl.scan_parquet(job.source), "sink_parquet", {"compression": "snappy"}
    elif job.format == "csv" and job.reading == "typed":
        rows, sink = pl.scan_csv(job.source, schema=types), "sink_csv"
    elif job.format == "csv":
        rows, sink = pl.scan_csv(job.source, schema=dict.fromkeys(types, pl.String)), "sink_csv"
        values = {
            name: text.str.to_date("%Y-%m-%d") if types[name] == pl.Date else text.cast(types[name])
            for name, text in values.items()
        }
    elif job.reading == "typed":
        rows, sink = pl.scan_ndjson(job.source, schema=types), "sink_ndjson"
    else:
        fields = pl.col("line").str.json_decode(pl.Struct({name: types[name] for name in needed}))
        rows, sink = pl.scan_lines(job.source).with_columns(fields=fields), "sink_csv"
        options = {"include_header": False, "quote_style": "never", "check_extension": False}
        kept, values = ["line"], {name: pl.col("fields").struct[name] for name in needed}
    rows = rows.select(*kept, **{f"_{name}": value for name, value in values.items()})
    has_decimals = any(kind.is_decimal() for kind in types.values())
    expressions = [to_polars(tree, has_decimals, prefix="_") for tree in job.trees]
    tests = dict(zip(job.streams, expressions, strict=True))

    def partition() -> None:
        labels = pl.concat_list(pl.when(test).then(pl.lit(name)) for name, test in tests.items())
        labelled = rows.select(*kept, stream=labels.list.drop_nulls())
        repeated = labelled.explode("stream", empty_as_null=True)
        repeated = repeated.with_columns(pl.col("stream").fill_null("default"))
        target = pl.PartitionBy(
            job.out, key="stream", include_key=False, approximate_bytes_per_file=None
        )
        getattr(repeated, sink)(target, mkdir=True, **options)

    def flags() -> None:
        columns = {name: test.fill_null(False) for name, test in tests.items()}
        flagged = rows.select(*kept, **columns).cache()
        filters = {name: pl.col(name) for name in tests} | {"default": ~pl.any_horizontal(*tests)}
        streams = {name: flagged.filter(test).select(kept) for name, test in filters.items()}
        sinks = [
            getattr(stream, sink)(f"{job.out}/{name}.{job.format}", lazy=True, **options)
            for name, stream in streams.items()
        ]
        pl.collect_all(sinks, engine="streaming")

    return partition if job.plan == "partition" else flags


ENGINES = {"DuckDB": with_duckdb, "Polars": with_polars}

if __name__ == "__main__":
    given = Job(**json.loads(sys.argv[1]))
    split = ENGINES[given.engine](given)
    started = time.perf_counter()
    split()
    print(time.perf_counter() - started)
