"""The folder of tables that the benchmarks read. Each file is made when it is first needed."""

import datetime
import json
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ..peers.sql import to_sql
from ..peers.wirefilter import to_wirefilter
from . import sets
from .sets import RuleSet
from .tables import HEAD_ROWS, TABLES, spark_type

ROW_GROUP_ROWS = 1 << 17


@dataclass(frozen=True)
class Data:
    folder: Path
    rows: int

    def file(self, table: str, suffix: str) -> Path:
        """The table as "arrow" (IPC, not compressed), "parquet", "csv" or "jsonl"."""
        path = self.folder / f"{table}.{suffix}"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            rows = TABLES[table].make(self.rows) if suffix == "arrow" else self.table(table)
            unfinished = path.with_stem("unfinished")
            write_table(rows, unfinished)
            unfinished.rename(path)
        return path

    def formats(self, table: str) -> list[str]:
        return ["jsonl", "parquet"] if TABLES[table].lists else ["csv", "jsonl", "parquet"]

    def table(
        self, name: str, columns: list[str] | None = None, rows: int | None = None
    ) -> pa.Table:
        """A copy in memory of some of a table's columns and first rows, or else of all."""
        mapped = pa.ipc.open_file(pa.memory_map(str(self.file(name, "arrow")))).get_batch(0)
        part = mapped.select(columns or mapped.column_names).slice(0, rows)
        return pa.table(pa.concat_batches([part]))

    def head(self, name: str) -> pa.Table:
        return self.table(name, rows=HEAD_ROWS)

    def generated(self, seeds: range) -> list[RuleSet]:
        return [sets.generated(name, self.head(name), seed) for name in TABLES for seed in seeds]

    def export(self, name: str, rule_sets: list[RuleSet], whole: bool = False) -> Path:
        """Writes the JSON that the row benchmarks read: rule sets, head rows and their counts.

        With `whole`, each rule also has its count for the whole table.
        """
        heads = {table: self.head(table) for table in {rules.table for rules in rule_sets}}
        described = []
        for rules in rule_sets:
            head = heads[rules.table]
            entry = {
                "name": rules.name,
                "table": rules.table,
                "schema": spark_schema(head.select(rules.columns)),
                "conditions": rules.conditions,
                "expected_head": rules.counts(head),
                "wirefilter": to_wirefilter(rules.trees, head),
            }
            if whole:
                entry["expected"] = rules.counts(self.table(rules.table))
                for engine in ("DuckDB", "DataFusion"):
                    entry[engine.lower()] = [to_sql(tree, engine) for tree in rules.trees]
            described.append(entry)
        tables = {table: heads[table].to_pylist() for table in sorted(heads)}
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps({"sets": described, "tables": tables}, default=as_integer))
        return path


def spark_schema(table: pa.Table) -> str:
    return ", ".join(f"{field.name} {spark_type(field.type)}" for field in table.schema)


def as_integer(value: Decimal | datetime.date) -> int:
    """A decimal's number of hundredths, or a date's number of days since 1970."""
    return (
        int(value * 100) if isinstance(value, Decimal) else (value - datetime.date(1970, 1, 1)).days
    )


def write_table(table: pa.Table, path: Path) -> None:
    if path.suffix == ".arrow":
        with pa.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table.combine_chunks())
    elif path.suffix == ".parquet":
        pq.write_table(table, path, compression="snappy", row_group_size=ROW_GROUP_ROWS)
    else:
        form = "csv" if path.suffix == ".csv" else "json"
        with duckdb.connect() as db:
            db.register("source", table).execute(f"COPY source TO ? (FORMAT {form})", [str(path)])
