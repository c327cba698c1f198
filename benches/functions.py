"""Sets the figures of `cargo bench --bench functions` beside DuckDB's and DataFusion's.

Reads that benchmark's output, and prints a Markdown table of nanoseconds a row. A peer runs the
same expression on the same column, on one thread, under each of the function's names, and counts
only if it gives the same value. What a query costs on a table of one row is taken off.
"""

import contextlib
import json
import sys
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from engines import Query, least_seconds, with_datafusion, with_duckdb

ROWS = 1 << 17
TYPES = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "string": pa.string(),
    "binary": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "timestamp_ntz": pa.timestamp("us"),
}
OTHER_NAMES = {
    "startswith": ["starts_with"],
    "endswith": ["ends_with"],
    "split": ["string_split_regex"],
    "get_json_object": ["json_extract_string"],
    "instr": ["strpos"],
    "substring_index": ["substr_index"],
    "rlike": ["regexp_matches"],
}


def column(case: dict[str, Any]) -> pa.Table:
    name = case["type"]
    kind = TYPES.get(name) or pa.decimal128(*map(int, name[len("decimal(") : -1].split(",")))
    # The NULL keeps a peer from knowing the count beforehand.
    return pa.table({"x": pa.array([case["x"]] * (ROWS - 1) + [None]).cast(kind)})


def same(found: str, expected: str) -> bool:
    with contextlib.suppress(ValueError):
        return abs(float(found) - float(expected)) <= 1e-9 * abs(float(expected))
    return found.replace("T", " ") == expected.replace("T", " ")


def time_peer(connect: Callable[[pa.Table], Query], case: dict[str, Any]) -> float | None:
    table = column(case)
    small = connect(table.slice(0, 1))
    for name in [case["name"], *case["aliases"], *OTHER_NAMES.get(case["name"], [])]:
        expression = case["expression"].replace(f"{case['name']}(", f"{name}(")
        # Each peer has its own ways to refuse.
        with contextlib.suppress(Exception):
            if same(str(small(f"SELECT CAST(({expression}) AS VARCHAR) FROM t")), case["result"]):
                # Some give a timestamp where Spark gives its text.
                is_text = isinstance(small(f"SELECT {expression} FROM t"), str)
                value = (
                    f"CAST(({expression}) AS VARCHAR)"
                    if case["gives"] == "string" and not is_text
                    else expression
                )
                sql = f"SELECT count({value}) FROM t"
                seconds = least_seconds(connect(table), sql) - least_seconds(small, sql)
                return max(seconds, 0) * 1e9 / ROWS
    return None


def main() -> None:
    print("| Expression | Row VM | Batch VM | DuckDB | DataFusion | Against the faster |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in map(json.loads, sys.stdin):
        peers = [time_peer(connect, case) for connect in (with_duckdb, with_datafusion)]
        known = [nanos for nanos in peers if nanos is not None]
        ratio = f"{min(known) / case['batch']:.1f}x" if known else ""
        figures = ["" if at is None else f"{at:.1f}" for at in (case["row"], case["batch"], *peers)]
        expression = case["expression"].replace("|", r"\|")
        print(f"| `{expression}` | {' | '.join(figures)} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
