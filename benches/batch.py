"""Times `Router.masks` beside DuckDB, Polars and DataFusion, and prints a Markdown table.

Figures are CPU nanoseconds a row on one thread, the least of several runs. The peers' own script
times them. Plain Arrow input stands beside their "as given" figure, and input whose text columns
of few values are dictionaries stands beside their "best".
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import rowshunt

SMALL_ROWS = 100


def nanos_per_row(router: rowshunt.Router, table: pa.Table, calls: int = 1) -> float:
    least, started = float("inf"), time.process_time()
    while time.process_time() - started < 0.7:
        start = time.process_time()
        for _ in range(calls):
            router.masks(table)
        least = min(least, time.process_time() - start)
    return least * 1e9 / table.num_rows / calls


def with_dictionaries(table: pa.Table) -> pa.Table:
    for at, field in enumerate(table.schema):
        if field.type == pa.string() and pc.count_distinct(table[at]).as_py() < 5000:
            table = table.set_column(at, field.name, table[at].dictionary_encode())
    return table


def time_ours(folder: Path, workload: dict[str, Any]) -> list[float]:
    streams = workload["streams"]
    router = rowshunt.Router({stream["stream"]: stream["condition"] for stream in streams})
    table = pq.read_table(folder / f"{workload['table']}.parquet")
    table = table.slice(0, workload.get("head_rows")).combine_chunks()
    expected = [stream.get("expected_head", stream["expected"]) for stream in streams]
    forms = [table, with_dictionaries(table)]
    for form in forms:
        if [pc.sum(mask).as_py() for mask in router.masks(form).columns[:-2]] != expected:
            sys.exit(f"wrong counts for {workload['name']}")
    small = nanos_per_row(router, table.slice(0, SMALL_ROWS), calls=10)
    return [*(nanos_per_row(router, form) for form in forms), small]


def time_peers(args: argparse.Namespace, name: str) -> list[dict[str, Any]]:
    """The fastest result as given, and the fastest of all."""
    with tempfile.NamedTemporaryFile("r") as results:
        command = [sys.executable, args.peers / "batch.py", args.data, name, "--json", results.name]
        subprocess.run(command, check=True, stdout=sys.stderr)
        rows = sorted(map(json.loads, results), key=lambda row: row["ns_per_row"])
    return [next(row for row in rows if row["as_given"]), rows[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with workloads.json and the tables")
    parser.add_argument("peers", type=Path, help="the folder with the peers' batch.py")
    parser.add_argument("workloads", nargs="*", help="default: all")
    args = parser.parse_args()
    suite = json.loads((args.data / "workloads.json").read_text(encoding="utf-8"))
    heads = ["Plain", "Fastest peer, as given", "Ratio", "Dictionaries", "Peers' best", "Ratio"]
    print(f"| Workload | {' | '.join(heads)} | {SMALL_ROWS} rows a call |\n|---|{'--:|' * 7}")
    for workload in suite["workloads"]:
        if workload["name"] in args.workloads or not args.workloads:
            peers = time_peers(args, workload["name"])
            *large, small = time_ours(args.data, workload)
            cells = [
                f"{ours:.2f} | {peer['ns_per_row']:.2f} ({peer['engine']})"
                f" | {peer['ns_per_row'] / ours:.1f}x"
                for ours, peer in zip(large, peers, strict=True)
            ]
            print(f"| {workload['name']} | {' | '.join(cells)} | {small:.0f} |", flush=True)


if __name__ == "__main__":
    main()
