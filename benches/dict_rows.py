"""Times `Router.route` on dicts against Python lambdas, on seed8, in CPU ns for a row.

Both give each row's list of streams. The lambdas run once from a list, as a rule set would, and
once written out as the ifs of one function, which is the most that plain Python can do.
"""

import argparse
import collections
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.parquet

import rowshunt

Row = dict[str, Any]

TESTS = {
    "california": "row['State'] == 'CA'",
    "no_id": "row['ID'] is None",
    "since_2000": "(day := row['transaction_date']) is not None and day.year >= 2000",
    "positive": "(total := row['total']) is not None and total > 0",
    "not_positive": "(total := row['total']) is not None and total <= 0",
    "no_account": "row['accountId'] is None",
    "errors": "(text := row['message']) is not None and 'ERROR' in text.upper()",
    "china_japan": "(text := row['country']) is not None and text.title() in ('China', 'Japan')",
}
LAMBDAS = [(name, eval(f"lambda row: {test}")) for name, test in TESTS.items()]


def by_lambdas(row: Row) -> list[str]:
    return [name for name, holds in LAMBDAS if holds(row)]


def one_function() -> Callable[[Row], list[str]]:
    ifs = "".join(f" if {test}: matched.append({name!r})\n" for name, test in TESTS.items())
    scope: dict[str, Any] = {}
    exec(f"def route(row):\n matched = []\n{ifs} return matched", scope)
    return scope["route"]


def timed(route: Callable[[Row], list[str]], rows: list[Row]) -> float:
    start = time.process_time_ns()
    for row in rows:
        route(row)
    return (time.process_time_ns() - start) / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the benchmark data")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    workloads = json.loads((arguments.folder / "workloads.json").read_text())["workloads"]
    streams = next(each for each in workloads if each["name"] == "seed8")["streams"]
    rows = pyarrow.parquet.read_table(arguments.folder / "orders.parquet").to_pylist()
    router = rowshunt.Router({stream["stream"]: stream["condition"] for stream in streams})
    routes = {"rowshunt": router.route, "lambdas": by_lambdas, "one function": one_function()}

    expected = {stream["stream"]: stream["expected"] for stream in streams}
    for name, route in routes.items():
        if collections.Counter(stream for row in rows for stream in route(row)) != expected:
            raise SystemExit(f"{name} gives wrong counts")
    for title, sample in {"all rows": rows, "2,000 rows, in cache": rows[:2000] * 100}.items():
        runs = [[timed(route, sample) for route in routes.values()] for _ in range(arguments.runs)]
        least = [min(times) for times in zip(*runs, strict=True)]
        print(title)
        for name, nanos in zip(routes, least, strict=True):
            print(f"  {name:14}{nanos:7.0f} ns {nanos / least[0]:5.2f}x")


if __name__ == "__main__":
    main()
