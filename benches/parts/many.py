"""Shows how the cost of a row grows with the number of rules."""

from ..bench import Bench, print_heading, print_row
from ..workloads.sets import many_rules
from .rows import beside_peer, compare

SIZES = (10, 100, 1000, 10_000)


def measure(bench: Bench) -> None:
    rule_sets = bench.chosen(many_rules(bench.data.head("flights"), size) for size in SIZES)
    print_heading("Many rules, in ns a row", "Rules", "rowshunt", "Peer", "Ratio", "Compile, ms")
    for rules, timings in zip(rule_sets, compare(bench, rule_sets), strict=True):
        print_row(f"{len(rules.conditions):,}", *beside_peer(*timings), timings[0].compile_millis)
