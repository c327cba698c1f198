"""What every part of the benchmarks shares: the settings of a run, timers, and Markdown output."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .build import ROOT
from .workloads.data import Data
from .workloads.sets import RuleSet


@dataclass(frozen=True)
class Bench:
    data: Data
    built: Path
    """The folder that `build` fills."""
    seeds: range
    only: str
    row_peer: Path | None

    def wants(self, case: str) -> bool:
        return re.search(self.only, case) is not None

    def chosen(self, rule_sets: Iterable[RuleSet]) -> list[RuleSet]:
        return [rules for rules in rule_sets if self.wants(rules.name)]


def check(case: str, found: object, expected: object) -> None:
    """Ends the run unless an answer is right, because a wrong answer's time means nothing."""
    if found != expected:
        sys.exit(f"wrong answer for {case}: {found}, where {expected} was expected")


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def least(sample: Callable[[], float], seconds: float = 0.05) -> float:
    """The least of two or more samples, which are taken for about `seconds` of CPU time."""
    started, samples = time.process_time(), [sample(), sample()]
    while time.process_time() - started < seconds:
        samples.append(sample())
    return min(samples)


def least_cpu_seconds(work: Callable[[], object], seconds: float = 0.05) -> float:
    return least(lambda: cpu_seconds(work), seconds)


@dataclass(frozen=True, order=True)
class Process:
    """A finished process: its wall time, its peak memory and its standard output."""

    seconds: float
    mib: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mib:.0f} MiB"


def time_process(command: Sequence[str | Path]) -> Process:
    """Runs a command, which may use all cores."""
    environment = {name: text for name, text in os.environ.items() if name != "POLARS_MAX_THREADS"}
    timed = [sys.executable, "-IS", Path(__file__).with_name("stopwatch.py"), *command]
    done = subprocess.run(timed, capture_output=True, text=True, env=environment, cwd=ROOT)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    output, figures = done.stdout.rstrip().rsplit("\n", 1)
    seconds, mib = map(float, figures.split())
    return Process(seconds, mib, output)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---|" + "--:|" * (len(columns) - 1))


def print_row(*cells: object) -> None:
    """Prints a row of a Markdown table. A float gets about three significant digits."""

    def shown(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:,.{(cell < 100) + (cell < 10)}f}"
        return str(cell).replace("|", r"\|")

    print(f"| {' | '.join(map(shown, cells))} |", flush=True)


def ratio(peer: float, ours: float) -> str:
    return f"{peer / ours:,.{int(peer < 10 * ours)}f}x"


def print_summary(title: str, results: list[tuple[RuleSet, float]]) -> None:
    """Prints the geometric mean and the worst cases of the generated sets' speed ratios."""
    print_heading(title, "Table", "Sets", "Geometric mean", "Worst", "Worst of 5 or more rules")
    for table in [*dict.fromkeys(rules.table for rules, _ in results), "all"] if results else []:
        own = [(rules, gain) for rules, gain in results if table in (rules.table, "all")]
        gains = [gain for _, gain in own]
        larger = [gain for rules, gain in own if len(rules.conditions) >= 5]
        mean, worst = ratio(statistics.geometric_mean(gains), 1), ratio(min(gains), 1)
        print_row(table, len(own), mean, worst, ratio(min(larger), 1) if larger else "")
