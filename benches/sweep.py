"""Times each feature through each interface, on 100 rows and on 10 million.

The features are the named lines of conditions.tsv, and one Hop condition. The large input is the
orders table ten times over. Prints two Markdown tables. The peer of batches is the fastest of
DuckDB, DataFusion and Polars on one thread, and that of the command is DuckDB on all cores.
"""

import argparse
import collections
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import c_rows
import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from conditions import Condition, conditions
from engines import ENGINES, giving, least_seconds

import rowshunt

HOP = """<condition><leftvalue>country</leftvalue><function>STARTS WITH</function>
<value><type>String</type><text>United</text></value></condition>"""
COMMAND = c_rows.BUILT / "rowshunt"


def wall_seconds(work: Callable[[], object], runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


class Input:
    """Some rows, `copies` times over, in the form that each interface takes."""

    def __init__(self, folder: Path, rows: int, copies: int, scratch: Path) -> None:
        once = pq.read_table(folder / "orders.parquet").slice(0, rows).combine_chunks()
        described = json.loads((folder / "workloads.json").read_text())
        self.columns = described["tables"]["orders"]["columns"]
        self.copies, self.runs = copies, 1 if copies > 1 else 20
        self.table, self.dicts = pa.concat_tables([once] * copies), once.to_pylist()
        self.cells = c_rows.cells(self.dicts)
        self.peers = [load(self.table) for load in ENGINES.values()]
        self.db, self.csv = duckdb.connect(), scratch / "orders.csv"
        self.db.from_arrow(self.table).write_csv(str(self.csv))

    def nanos(self, seconds: float) -> float:
        return seconds * 1e9 / self.table.num_rows

    def by_row(self, program: Path, condition: str, count: int) -> float:
        nanos, matches = c_rows.run(program, self.columns, [condition], self.cells)
        if matches * self.copies != count:
            raise SystemExit(f"{program} gives another count for {condition}")
        return nanos

    def by_dict(self, router: rowshunt.Router) -> float:
        def route() -> None:
            for _ in range(self.copies):
                collections.deque(map(router.route, self.dicts), maxlen=0)

        return self.nanos(least_seconds(route, runs=self.runs))

    def by_peers(self, feature: Condition, count: int) -> float:
        queries = ((q, sql) for q in self.peers for sql in giving(q, feature.queries(), count))
        return self.nanos(min(least_seconds(q, sql, runs=self.runs) for q, sql in queries))

    def by_command(self, condition: str, count: int) -> float:
        def route() -> None:
            command = [COMMAND, "route", self.csv, "--stream", f"a={condition}", "--count"]
            if not subprocess.check_output(command, text=True).startswith(f"a\t{count}\n"):
                raise SystemExit(f"the command gives another count for {condition}")

        return self.nanos(wall_seconds(route, self.runs))

    def by_duckdb(self, feature: Condition, count: int) -> float:
        def query(sql: str) -> object:
            return self.db.execute(sql).fetchall()[0][0]

        sql = giving(self.peers[0], feature.queries(), count)[0]
        sql = sql.replace("FROM t", f"FROM '{self.csv}'", 1)
        return self.nanos(wall_seconds(lambda: query(sql), self.runs))


def sweep(given: Input, features: list[Condition]) -> None:
    heads = [*c_rows.PROGRAMS, "Python dict", "Batch", "Peer", "Command", "DuckDB"]
    print(f"\n{given.table.num_rows:,} rows, in nanoseconds a row\n")
    print(f"| Feature | {' | '.join(heads)} |\n|---|{'--:|' * len(heads)}")
    for feature in features:
        condition = feature.spellings[0]
        router = rowshunt.Router({"a": condition})
        count = pc.sum(router.masks(given.table)["a"]).as_py()
        figures = [
            *(given.by_row(program, condition, count) for program in c_rows.PROGRAMS.values()),
            given.by_dict(router),
            given.nanos(least_seconds(router.masks, given.table, runs=given.runs)),
            given.by_peers(feature, count),
            given.by_command(condition, count),
            given.by_duckdb(feature, count),
        ]
        cells = (f"{nanos:,.{int(nanos < 10)}f}" for nanos in figures)
        print(f"| {feature.feature} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the benchmark data")
    folder = parser.parse_args().folder
    features = [each for each in conditions() if each.feature]
    features.append(Condition("orders", "Hop", [HOP, "country LIKE 'United%'"]))
    for rows, copies in [(100, 1), (1_000_000, 10)]:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            sweep(Input(folder, rows, copies, Path(scratch)), features)


if __name__ == "__main__":
    main()
