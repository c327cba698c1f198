"""Times `route_json` beside parsing first, and a derived row beside one that is written by hand."""

import json
import subprocess
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import rowshunt

from ..bench import Bench, check, least_cpu_seconds, print_heading, print_row, ratio
from ..workloads.messages import Case, write_cases


def chosen_cases(bench: Bench) -> list[Case]:
    cases = write_cases(bench.data.folder / "messages", bench.seeds[0])
    return [case for case in cases if bench.wants(case.name)]


def run(command: Sequence[str | Path], cases: list[Case]) -> list[float]:
    """Runs a program that prints, for each folder, its nanoseconds a message and its matches."""
    output = subprocess.check_output([*command, *(case.folder for case in cases)], text=True)
    figures = [line.split() for line in output.splitlines()]
    for case, (_, matches) in zip(cases, figures, strict=True):
        check(f"{case.name} by {command[-1]}", int(matches), case.matches)
    return [float(nanos) for nanos, _ in figures]


def from_python(case: Case) -> list[float]:
    conditions = (case.folder / "conditions").read_text().splitlines()
    router = rowshunt.Router({f"s{at}": sql for at, sql in enumerate(conditions)})
    messages = (case.folder / "messages").read_bytes().splitlines()

    def nanos(route: Callable[[], Iterator[list[str]]]) -> float:
        check(f"{case.name} from Python", sum(map(len, route())), case.matches)
        return least_cpu_seconds(lambda: deque(route(), maxlen=0)) * 1e9 / len(messages)

    return [
        nanos(lambda: map(router.route_json, messages)),
        nanos(lambda: map(router.route, map(json.loads, messages))),
    ]


def measure(bench: Bench) -> None:
    cases, program = chosen_cases(bench), bench.built / "embedding"
    columns = ["`route_json`", "serde_json, `route`", "Ratio"]
    columns += ["Python `route_json`", "`json.loads`, `route`", "Ratio"]
    print_heading("JSON messages, in ns a message", "Messages", *columns)
    timings = zip(cases, run([program, "raw"], cases), run([program, "parsed"], cases), strict=True)
    for case, raw, parsed in timings:
        direct, loaded = from_python(case)
        print_row(case.name, raw, parsed, ratio(parsed, raw), direct, loaded, ratio(loaded, direct))

    print_heading("A struct as a row, in ns a row", "Rules", "Derived", "Written by hand")
    for line in subprocess.check_output([program, "derive"], text=True).splitlines():
        count, *nanos = line.split()
        print_row(count, *map(float, nanos))
