"""The rule sets: named ones, generated ones, and their right answers."""

import functools
from collections import Counter
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from ..peers.sql import RULES_PER_QUERY, to_sql
from .generate import RuleWriter
from .tables import TABLES
from .tree import Tree, columns_read, parse

SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50)
"""The numbers of rules in generated sets. Nine seeds in a row give one set of each size."""
SEEDS = {"tuning": range(9), "published": range(9000, 9009)}
"""Tune on any seed below 9,000. The published seeds show how the result does on unseen rules."""


@dataclass(frozen=True)
class RuleSet:
    name: str
    table: str
    conditions: list[str]

    @functools.cached_property
    def trees(self) -> list[Tree]:
        return [parse(condition) for condition in self.conditions]

    @property
    def columns(self) -> list[str]:
        return columns_read(self.trees)

    @property
    def streams(self) -> dict[str, str]:
        return {f"s{position}": sql for position, sql in enumerate(self.conditions)}

    def counts(self, table: pa.Table) -> list[int]:
        """The number of rows that each rule matches, according to DuckDB."""
        return count_matches(table, [to_sql(tree, "DuckDB") for tree in self.trees])

    def stream_sizes(self, table: pa.Table) -> Counter[str]:
        """The number of rows in each stream, `default` included."""
        tests = [to_sql(tree, "DuckDB") for tree in self.trees]
        counts = count_matches(table, [*tests, f"({' OR '.join(tests)}) IS NOT TRUE"])
        return Counter(dict(zip([*self.streams, "default"], counts, strict=True)))


def count_matches(table: pa.Table, tests: list[str]) -> list[int]:
    counts: list[int] = []
    for start in range(0, len(tests), RULES_PER_QUERY):
        some = (f"coalesce(count_if({test}), 0)" for test in tests[start : start + RULES_PER_QUERY])
        counts += duckdb.from_arrow(table).aggregate(", ".join(some)).fetchall()[0]
    return counts


NAMED = [
    RuleSet("one_comparison", "flights", ["dep_delay > 15"]),
    RuleSet(
        "integers8",
        "flights",
        [
            "dep_delay > 60",
            "arr_delay IS NULL",
            "origin = 'JFK' AND dest IN ('LAX', 'SFO', 'SEA')",
            "carrier IN ('UA', 'AA', 'DL') AND distance >= 1000",
            "flown BETWEEN DATE '2023-06-01' AND DATE '2023-08-31' AND arr_delay > 15",
            "dep_delay - arr_delay > 30",
            "NOT (hour BETWEEN 7 AND 20) AND carrier <> 'B6'",
            "air_time < 45 OR tailnum IS NULL",
        ],
    ),
    RuleSet(
        "decimals8",
        "orders",
        [
            "totalprice > 300000.00",
            "status = 'F' AND totalprice BETWEEN 1000.00 AND 50000.50",
            "orderdate >= DATE '1995-01-01' AND orderdate < DATE '1995-04-01'",
            "clerk IN ('Clerk#000000017', 'Clerk#000000256', 'Clerk#000000511', 'Clerk#000000951')",
            "priority IN ('1-URGENT', '2-HIGH') AND status <> 'F'",
            "custkey % 10 = 3",
            "year(orderdate) = 1997 AND priority = '4-NOT SPECIFIED'",
            "totalprice - paid > 100000 OR shipdate IS NULL",
        ],
    ),
    RuleSet(
        "names8",
        "products",
        [
            "name LIKE 'Acme%'",
            "name LIKE '%(refurbished)'",
            "contains(name, 'Steel')",
            "name LIKE '%Oak%Chair%'",
            "name RLIKE '[0-9]+(ml|V)$'",
            "name RLIKE 'Kettle|Toaster|Blender'",
            "sku RLIKE '^[A-F][A-Z]-[0-9]{3}7$'",
            "city LIKE 'San %' AND name NOT LIKE '%Mini%'",
        ],
    ),
    RuleSet(
        "logs8",
        "logs",
        [
            "message LIKE '%timed out%'",
            "lower(message) LIKE '%error%'",
            "message RLIKE 'after [0-9]{4}ms'",
            "message LIKE '[billing]%' AND status >= 400",
            "contains(message, 'declined') OR contains(message, 'refused')",
            "url RLIKE '/v[12]/(refunds|invoices)/'",
            "url LIKE '%.json'",
            "level IN ('ERROR', 'FATAL') AND message NOT LIKE '%from 10.4.%'",
        ],
    ),
    RuleSet(
        "nested8",
        "events",
        [
            "buyer.tier = 'enterprise'",
            "buyer.place.state IN ('CA', 'OR', 'WA') AND kind = 'purchase'",
            "device.battery < 15",
            "buyer.age IS NULL OR device.os IS NULL",
            "exists(scores, x -> x > 900)",
            "array_contains(tags, 'fraud')",
            "size(tags) > 2 AND buyer.age BETWEEN 25 AND 34",
            "year(seen) = 2024 AND device.os = 'ios'",
        ],
    ),
    RuleSet("equalities100", "flights", [f"flight = {1 + 7 * step}" for step in range(100)]),
]


def named(name: str) -> RuleSet:
    return next(rules for rules in NAMED if rules.name == name)


def generated(table: str, sample: pa.Table, seed: int) -> RuleSet:
    """Distinct rules, each of which matches some rows of `sample` and not others."""
    writer, size = RuleWriter(TABLES[table], sample, f"{table} {seed}"), SIZES[seed % len(SIZES)]
    kept: dict[str, None] = {}
    while len(kept) < size:
        drafts = RuleSet("drafts", table, [writer.rule() for _ in range(size - len(kept))])
        counts = zip(drafts.conditions, drafts.counts(sample), strict=True)
        kept |= {sql: None for sql, count in counts if 0 < count < sample.num_rows}
    return RuleSet(f"{table}_{seed}", table, list(kept))


def many_rules(sample: pa.Table, size: int) -> RuleSet:
    """Rules on flights, of which a row matches a few however many there are."""
    writer = RuleWriter(TABLES["flights"], sample, f"many {size}")
    return RuleSet(
        f"rules{size}", "flights", [writer.selective_rule(2 / size) for _ in range(size)]
    )
