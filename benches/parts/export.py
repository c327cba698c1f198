"""Writes every table in every format, and the rule sets with their counts and peers' spellings."""

from ..bench import Bench
from ..workloads.sets import NAMED
from ..workloads.tables import TABLES


def measure(bench: Bench) -> None:
    for table in TABLES:
        for suffix in bench.data.formats(table):
            bench.data.file(table, suffix)
    print(bench.data.export("named", NAMED, whole=True))
    print(bench.data.export("generated", bench.data.generated(bench.seeds), whole=True))
