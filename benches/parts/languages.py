"""Times one rule set a row at a time from Rust, C and Python, beside plain Python."""

import datetime
import subprocess
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

import rowshunt

from ..bench import Bench, check, least_cpu_seconds, print_heading, print_row
from ..workloads.data import as_integer, spark_schema
from ..workloads.sets import named
from .rows import run

RULES = named("integers8")
SUMMER = datetime.date(2023, 6, 1), datetime.date(2023, 8, 31)


def by_hand(row: dict[str, Any]) -> list[str]:
    """The rules as one function of `if`s, which is the fastest that plain Python can do."""
    streams = []
    departure, arrival, carrier = row["dep_delay"], row["arr_delay"], row["carrier"]
    if departure is not None and departure > 60:
        streams.append("s0")
    if arrival is None:
        streams.append("s1")
    if row["origin"] == "JFK" and row["dest"] in {"LAX", "SFO", "SEA"}:
        streams.append("s2")
    if carrier in {"UA", "AA", "DL"} and row["distance"] >= 1000:
        streams.append("s3")
    if arrival is not None and arrival > 15 and SUMMER[0] <= row["flown"] <= SUMMER[1]:
        streams.append("s4")
    if departure is not None and arrival is not None and departure - arrival > 30:
        streams.append("s5")
    if not 7 <= row["hour"] <= 20 and carrier != "B6":
        streams.append("s6")
    if ((minutes := row["air_time"]) is not None and minutes < 45) or row["tailnum"] is None:
        streams.append("s7")
    return streams


def cell(value: object) -> str:
    """A value as bindings/c/benches/rows.c reads it: a letter for its kind, its text, and a NUL."""
    if isinstance(value, datetime.date):
        return f"d{as_integer(value)}\0"
    return {str: "t", int: "i", float: "r"}.get(type(value), "n") + f"{value}\0"


def measure(bench: Bench) -> None:
    head = bench.data.head(RULES.table).select(RULES.columns)
    rows, counts = head.to_pylist(), RULES.counts(head)

    def from_c() -> float:
        arguments = [spark_schema(head), str(head.num_columns), *RULES.conditions]
        cells = "".join(cell(value) for row in rows for value in row.values()).encode()
        output = subprocess.check_output([bench.built / "rows_from_c", *arguments], input=cells)
        nanos, sum_of_masks = output.split()
        check("C", int(sum_of_masks), sum(count << bit for bit, count in enumerate(counts)))
        return float(nanos)

    def from_python(route: Callable[[dict[str, Any]], list[str]]) -> float:
        found = Counter(stream for row in rows for stream in route(row))
        check("Python", [found[stream] for stream in RULES.streams], counts)
        return least_cpu_seconds(lambda: deque(map(route, rows), maxlen=0), 0.5) * 1e9 / len(rows)

    print_heading(f"{RULES.name} from each language", "From", "ns a row")
    print_row("Rust", run(bench.built / "rows", bench.data.export("rows", [RULES]))[0].nanos)
    print_row("C", from_c())
    print_row("Python, `route` on a dict", from_python(rowshunt.Router(RULES.streams).route))
    print_row("Python, one function of `if`s without rowshunt", from_python(by_hand))
