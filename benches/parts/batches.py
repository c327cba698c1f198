"""Times `Router.masks` beside the fastest of DuckDB, Polars and DataFusion, on one thread."""

import pyarrow as pa
import pyarrow.compute as pc

import rowshunt

from ..bench import Bench, check, least_cpu_seconds, print_heading, print_row, print_summary, ratio
from ..peers.batches import fastest_peer
from ..workloads.sets import NAMED, RuleSet, many_rules
from ..workloads.tables import with_views

COLUMNS = ("rowshunt", "On string views", "Fastest peer", "Ratio")
FEWER_ROWS = 1 << 18
"""The rows for the generated sets, which would take too long on whole tables."""


def compare(bench: Bench, rules: RuleSet, rows: int | None = None) -> float:
    """Prints a line of `COLUMNS`, and returns the ratio."""
    table = bench.data.table(rules.table, rules.columns, rows)
    router, expected = rowshunt.Router(rules.streams, threads=1), rules.counts(table)

    def seconds(form: pa.Table) -> float:
        masks = router.masks(form)
        check(rules.name, [pc.sum(masks[stream]).as_py() for stream in rules.streams], expected)
        return least_cpu_seconds(lambda: router.masks(form))

    plain, views = seconds(table), seconds(with_views(table))
    peer, name = fastest_peer(table, rules.trees, expected)
    to_nanos = 1e9 / table.num_rows
    fastest = f"{peer * to_nanos:,.2f} ({name})"
    print_row(rules.name, plain * to_nanos, views * to_nanos, fastest, ratio(peer, plain))
    return peer / plain


def measure(bench: Bench) -> None:
    print_heading("Arrow batches, in CPU ns a row", "Rule set", *COLUMNS)
    for rules in bench.chosen(NAMED):
        compare(bench, rules)
    for rules in bench.chosen([many_rules(bench.data.head("flights"), 1000)]):
        compare(bench, rules, FEWER_ROWS)
    generated = bench.chosen(bench.data.generated(bench.seeds))
    gains = [(rules, compare(bench, rules, FEWER_ROWS)) for rules in generated]
    print_summary("Generated sets, by batch", gains)
