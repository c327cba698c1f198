"""Times DuckDB, Polars and DataFusion on a table in memory, on one thread.

Loading and planning are not timed, and no peer works out which rows match nothing. Each engine runs
in several variants: it gives a boolean column or only a count for each rule, from the conditions as
written or as rewritten by hand.
"""

import functools
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import datafusion
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ..bench import cpu_seconds, least, least_cpu_seconds
from ..workloads.tables import with_views
from ..workloads.tree import Tree
from .expressions import to_polars
from .rewrite import rewritten
from .sql import RULES_PER_QUERY, to_sql

DATAFUSION_BATCH_ROWS = 65536


@dataclass(frozen=True)
class Variant:
    counts: Callable[[], list[int]]
    seconds: Callable[[], float]


def queries(trees: list[Tree], engine: str, form: str) -> Iterator[str]:
    for start in range(0, len(trees), RULES_PER_QUERY):
        tests = enumerate(to_sql(tree, engine) for tree in trees[start : start + RULES_PER_QUERY])
        if form == "where":
            selects = (f"SELECT {at} AS k, count(*) AS n FROM t WHERE {sql}" for at, sql in tests)
            yield " UNION ALL ".join(selects)
        else:
            yield f"SELECT {', '.join(f'{form}({sql}) AS s{at}' for at, sql in tests)} FROM t"


def counts_in(results: list[pa.Table]) -> list[int]:
    counts = []
    for result in results:
        if "k" in result.column_names:
            counts += result.sort_by("k")["n"].to_pylist()
        else:
            counts += [int(pc.sum(column).as_py() or 0) for column in result.columns]
    return counts


def duckdb_variants(table: pa.Table, spellings: list[list[Tree]]) -> Iterator[Variant]:
    db = duckdb.connect(config={"threads": 1})
    db.register("source", table).execute("CREATE TABLE t AS FROM source; CHECKPOINT")

    def variant(name: str, trees: list[Tree], form: str) -> Variant:
        statements = dict(enumerate(queries(trees, "DuckDB", form)))
        for at, sql in statements.items():
            db.execute(f"PREPARE {name}_{at} AS {sql}")

        def run() -> list[pa.Table]:
            return [db.sql(f"EXECUTE {name}_{at}").to_arrow_table() for at in statements]

        return Variant(lambda: counts_in(run()), lambda: cpu_seconds(run))

    for at, trees in enumerate(spellings):
        yield from (variant(f"{form}{at}", trees, form) for form in ("count_if", "where"))


def polars_variants(table: pa.Table, spellings: list[list[Tree]]) -> Iterator[Variant]:
    frame = pl.DataFrame(table).rechunk()
    has_decimals = any(map(pa.types.is_decimal, table.schema.types))

    def variant(terms: list[pl.Expr], streams: bool) -> Variant:
        def run(rows: pl.DataFrame = frame, streams: bool = streams) -> pl.DataFrame:
            return rows.lazy().select(terms).collect(engine="streaming" if streams else "in-memory")

        def seconds() -> float:
            # Polars plans on every call, so the time of the same call on one row is taken off.
            # The cap keeps the noise of that estimate from deciding a very short time.
            whole = cpu_seconds(run)
            return whole - min(planning, whole / 2)

        planning = least_cpu_seconds(functools.partial(run, frame.head(1), False), 0.02)
        return Variant(lambda: counts_in([run().to_arrow()]), seconds)

    for trees in spellings:
        terms = [to_polars(tree, has_decimals).alias(f"s{at}") for at, tree in enumerate(trees)]
        yield variant(terms, streams=False)
        yield variant([term.sum() for term in terms], streams=True)


def datafusion_variants(table: pa.Table, spellings: list[list[Tree]]) -> Iterator[Variant]:
    has_decimals = any(map(pa.types.is_decimal, table.schema.types))
    settings = {
        "datafusion.execution.target_partitions": "1",
        "datafusion.execution.batch_size": str(DATAFUSION_BATCH_ROWS),
        "datafusion.sql_parser.parse_float_as_decimal": str(has_decimals).lower(),
        # The default dialect has no lambdas.
        "datafusion.sql_parser.dialect": "duckdb",
    }

    def variant(context: datafusion.SessionContext, trees: list[Tree], form: str) -> Variant:
        frames = [context.sql(sql) for sql in queries(trees, "DataFusion", form)]

        def seconds() -> float:
            plans = [frame.execution_plan() for frame in frames]
            parts = [(plan, part) for plan in plans for part in range(plan.partition_count)]
            return cpu_seconds(lambda: [list(context.execute(*part)) for part in parts])

        return Variant(lambda: counts_in([frame.to_arrow_table() for frame in frames]), seconds)

    views = with_views(table)
    for stored in [table] if views.schema == table.schema else [table, views]:
        context = datafusion.SessionContext(datafusion.SessionConfig(settings))
        # DataFusion cannot import a slice of a nested struct, so each batch is a copy.
        batches = [pa.concat_batches([each]) for each in stored.to_batches(DATAFUSION_BATCH_ROWS)]
        context.register_record_batches("t", [batches])
        yield from (variant(context, trees, form) for trees in spellings for form in ("", "where"))


ENGINES = {"DuckDB": duckdb_variants, "Polars": polars_variants, "DataFusion": datafusion_variants}


def first_trial(name: str, variant: Variant) -> float:
    """Infinite if the variant fails, as DataFusion does on some plans with several lambdas."""
    try:
        return variant.seconds()
    except Exception as error:
        print(f"A variant of {name} fails, and is left out: {error}", file=sys.stderr)
        return math.inf


def fastest_peer(table: pa.Table, trees: list[Tree], expected: list[int]) -> tuple[float, str]:
    """The CPU seconds and the name of the fastest engine that gives the `expected` counts."""
    by_hand = [rewritten(tree) for tree in trees]
    spellings = [trees] if by_hand == trees else [trees, by_hand]
    variants = [(name, each) for name, make in ENGINES.items() for each in make(table, spellings)]
    trials = sorted((first_trial(*each), at) for at, each in enumerate(variants))
    finalists: list[tuple[float, str]] = []
    for seconds, at in trials:
        name, variant = variants[at]
        # A first run is cold, so a variant that was somewhat slower may yet win.
        if finalists and seconds > 1.5 * min(finalists)[0] + 0.003:
            break
        if variant.counts() == expected:
            finalists.append((min(seconds, least(variant.seconds, 0.03)), name))
        else:
            print(f"A variant of {name} gives wrong counts, and is left out.", file=sys.stderr)
    return min(finalists)
