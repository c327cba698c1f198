"""Lists and networks: what a long one costs to compile, and what it adds to a row."""

import ipaddress
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..bench import Bench, Process, check, print_heading, print_row, time_process

LISTED_SHARE = 0.1
"""About this share of the rows holds an item of the list."""


class Case(NamedTuple):
    name: str
    condition: str
    items: list[str]
    cells: list[str]
    expected: int


def cells_for(
    rng: random.Random, rows: int, listed: list[str], fresh: Callable[[], str]
) -> list[str]:
    return [rng.choice(listed) if rng.random() < LISTED_SHARE else fresh() for _ in range(rows)]


def values(rng: random.Random, size: int, rows: int, form: str) -> Case:
    def fresh() -> str:
        return form.format(rng.getrandbits(40))

    items = [fresh() for _ in range(size)]
    cells, members = cells_for(rng, rows, items, fresh), set(items)
    name = f"{size:,} {'numbers' if form == '{}' else 'texts'}"
    return Case(name, "v IN (${L})", items, cells, sum(cell in members for cell in cells))


def substrings(rng: random.Random, size: int, rows: int) -> Case:
    def word() -> str:
        return f"{rng.getrandbits(32):08x}"

    words = [word() for _ in range(size)]
    middles, members = cells_for(rng, rows, words, word), set(words)
    cells = [f"GET /items/{middle}/view?from=search took 12 ms" for middle in middles]
    patterns, expected = [f"%{each}%" for each in words], sum(it in members for it in middles)
    return Case(f"{size:,} substrings", "v LIKE ANY (${L})", patterns, cells, expected)


def networks(rng: random.Random, size: int, rows: int) -> Case:
    def dotted(address: int) -> str:
        return str(ipaddress.IPv4Address(address))

    prefixes = [rng.getrandbits(24) for _ in range(size)]
    leads = [
        rng.choice(prefixes) if rng.random() < LISTED_SHARE else rng.getrandbits(24)
        for _ in range(rows)
    ]
    items, members = [f"{dotted(prefix << 8)}/24" for prefix in prefixes], set(prefixes)
    cells = [dotted(lead << 8 | rng.getrandbits(8)) for lead in leads]
    expected = sum(lead in members for lead in leads)
    return Case(f"{size:,} networks", "ip_in(v, ${L})", items, cells, expected)


def count(bench: Bench, case: Case, cells: list[str], folder: Path) -> Process:
    """The fastest of three runs on one thread."""
    (folder / "list.txt").write_text("\n".join(case.items))
    (folder / "in.csv").write_text("\n".join(["v", *cells]))
    rules = ["--stream", f"hit={case.condition}", "--list", f"L={folder / 'list.txt'}"]
    command = ["route", str(folder / "in.csv"), *rules, "--count", "--threads", "1"]
    return min(time_process([bench.built / "rowshunt", *command]) for _ in range(3))


def measure(bench: Bench) -> None:
    rng, rows = random.Random(bench.seeds.start), bench.data.rows
    cases: dict[str, Callable[[], Case]] = {
        "few texts": lambda: values(rng, 100, rows, "user-{:x}"),
        "many texts": lambda: values(rng, 1_000_000, rows, "user-{:x}"),
        "many numbers": lambda: values(rng, 1_000_000, rows, "{}"),
        "substrings": lambda: substrings(rng, 10_000, rows),
        "few networks": lambda: networks(rng, 10, rows),
        "many networks": lambda: networks(rng, 100_000, rows),
    }
    print_heading("Lists, on one thread", "List", "Compiling", "ns a row, with reading CSV")
    with tempfile.TemporaryDirectory() as folder:
        for case in (make() for name, make in cases.items() if bench.wants(name)):
            one_row = count(bench, case, case.cells[:1], Path(folder))
            all_rows = count(bench, case, case.cells, Path(folder))
            check(case.name, all_rows.output.split()[:2], ["hit", str(case.expected)])
            print_row(case.name, one_row, (all_rows.seconds - one_row.seconds) / rows * 1e9)
