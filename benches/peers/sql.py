"""Conditions in the SQL of DuckDB and DataFusion."""

from collections.abc import Callable

from ..workloads.tree import COMPARISONS, ELEMENT, Call, Column, Literal, Tree, literal_sql

RULES_PER_QUERY = 100
"""The engines slow down on larger queries."""
COMMON = {
    "not": "(NOT {})",
    "isnull": "({} IS NULL)",
    "between": "({} BETWEEN {} AND {})",
    "like": "({} LIKE {})",
}
SPELLINGS = {
    "DuckDB": COMMON
    | {
        "rlike": "regexp_matches({}, {})",
        "dayofweek": "(dayofweek({}) + 1)",
        "datediff": "({} - {})",
        "size": "len({})",
        "array_min": "list_min({})",
        "array_max": "list_max({})",
        "exists": f"(len(list_filter({{}}, lambda {ELEMENT}: {{}})) > 0)",
    },
    "DataFusion": COMMON
    | {
        "rlike": "regexp_like({}, {})",
        "year": "date_part('year', {})",
        "month": "date_part('month', {})",
        "dayofweek": "(date_part('dow', {}) + 1)",
        "datediff": "(CAST({} AS INT) - CAST({} AS INT))",
        "size": "array_length({})",
        "exists": f"array_any_match({{}}, {ELEMENT} -> {{}})",
    },
}
"""The calls that are not written as in Spark."""


def quoted(path: str) -> str:
    name, *members = path.split(".")
    return f'"{name}"' + "".join(f"['{member}']" for member in members)


def to_sql(tree: Tree, engine: str, column: Callable[[str], str] = quoted) -> str:
    match tree:
        case Column(path):
            return path if path == ELEMENT else column(path)
        case Literal(value):
            return literal_sql(value)
        case Call(name, arguments):
            parts = [to_sql(argument, engine, column) for argument in arguments]
    if name in ("and", "or", "+", "-", "*", "%", *COMPARISONS):
        return "(" + f" {name.upper()} ".join(parts) + ")"
    if name == "in":
        return f"({parts[0]} IN ({', '.join(parts[1:])}))"
    if name in SPELLINGS[engine]:
        return SPELLINGS[engine][name].format(*parts)
    return f"{name}({', '.join(parts)})"
