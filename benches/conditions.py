"""Times each of conditions.tsv alone beside DuckDB, DataFusion and Polars, on varied rows.

Prints a Markdown table of CPU nanoseconds a row on one thread. Ours is `Router.masks`, on plain
strings and on Polars' string views. A peer counts the matching rows in its fastest way that gives
our count, and what that query costs on a table of one row is taken off.
"""

import argparse
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from engines import ENGINES, giving, least_seconds

import rowshunt

ROWS = 1 << 18


@dataclass(frozen=True)
class Condition:
    table: str
    feature: str
    spellings: list[str]
    """Spark's first."""

    def queries(self, table: str = "t") -> Iterator[str]:
        for spelling in self.spellings:
            plain = spelling.replace("\\\\", "\\")
            calls = (rf"{name}(\1, \2)" for name in ("regexp_matches", "regexp_like"))
            for sql in {plain, *(re.sub(r"(\w+) RLIKE ('.*')", call, plain) for call in calls)}:
                yield f"SELECT count(*) FROM {table} WHERE {sql}"
                yield f"SELECT sum({sql}) FROM {table}"


def conditions() -> list[Condition]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()[1:]
    rows = (line.split("\t") for line in lines)
    return [Condition(table, feature, spellings) for table, feature, *spellings in rows]


def as_views(table: pa.Table) -> pa.Table:
    kinds = (pa.string_view() if kind == pa.string() else kind for kind in table.schema.types)
    return table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))


def compare(table: pa.Table, chosen: list[Condition]) -> Iterator[float]:
    """Prints a line for each condition, and gives its ratio."""
    views = as_views(table)
    peers = {name: (load(table), load(table.slice(0, 1))) for name, load in ENGINES.items()}
    for condition in chosen:
        router = rowshunt.Router({"a": condition.spellings[0]})
        count = pc.sum(router.masks(table)["a"]).as_py()
        plain, viewed = (least_seconds(router.masks, form) for form in (table, views))
        theirs, name = min(
            (least_seconds(whole, sql) - least_seconds(one_row, sql), name)
            for name, (whole, one_row) in peers.items()
            for sql in giving(whole, condition.queries(), count)
        )
        nanos = " | ".join(f"{seconds * 1e9 / ROWS:.1f}" for seconds in (plain, viewed, theirs))
        shown = condition.spellings[0].replace("|", r"\|")
        print(f"| `{shown}` | {nanos} ({name}) | {theirs / plain:.1f}x |", flush=True)
        yield theirs / plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the benchmark data")
    parser.add_argument("pattern", nargs="?", default="", help="a regex that picks conditions")
    arguments = parser.parse_args()
    chosen = [each for each in conditions() if re.search(arguments.pattern, each.spellings[0])]
    print("| Condition | rowshunt | On views | Fastest peer | Ratio |\n|---|--:|--:|--:|--:|")
    ratios: list[float] = []
    for name in dict.fromkeys(each.table for each in chosen):
        table = pq.read_table(arguments.folder / f"{name}.parquet").slice(0, ROWS).combine_chunks()
        ratios += compare(table, [each for each in chosen if each.table == name])
    faster, median = sum(ratio >= 1 for ratio in ratios), statistics.median(ratios)
    print(f"\nAt least as fast on {faster} of {len(ratios)}; the median ratio is {median:.1f}.")


if __name__ == "__main__":
    main()
