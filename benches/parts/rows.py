"""Runs benches/rows.rs, and a peer that reads the same file and prints the same columns."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from ..bench import Bench, print_heading, print_row, print_summary, ratio
from ..workloads.sets import NAMED, RuleSet

TURNS = 2
"""The programs take turns, so that a slow spell of the machine does not fall on one alone."""


class Timing(NamedTuple):
    nanos: float
    compile_millis: float


def run(program: Path, rule_sets: Path) -> list[Timing]:
    lines = subprocess.check_output([program, rule_sets], text=True).splitlines()
    return [Timing(*map(float, line.split()[1:])) for line in lines]


def compare(bench: Bench, rule_sets: list[RuleSet]) -> list[list[Timing]]:
    """For each set, our timing, and then the peer's if there is a peer."""
    path = bench.data.export("rows", rule_sets)
    programs = [bench.built / "rows", *filter(None, [bench.row_peer])]
    turns = [zip(*(run(each, path) for each in programs), strict=True) for _ in range(TURNS)]
    return [list(map(min, *samples)) for samples in zip(*turns, strict=True)]


def beside_peer(ours: Timing, *peer: Timing) -> list[object]:
    return [ours.nanos, *([peer[0].nanos, ratio(peer[0].nanos, ours.nanos)] if peer else ["", ""])]


def measure(bench: Bench) -> None:
    rule_sets = bench.chosen(NAMED + bench.data.generated(bench.seeds))
    results = list(zip(rule_sets, compare(bench, rule_sets), strict=True))
    print_heading("One row at a time, in ns a row", "Rule set", "rowshunt", "Peer", "Ratio")
    for rules, timings in results:
        print_row(rules.name, *beside_peer(*timings))
    if bench.row_peer:
        gains = [(rules, peer.nanos / ours.nanos) for rules, (ours, peer) in results]
        print_summary("Generated sets, by row", [each for each in gains if each[0] not in NAMED])
