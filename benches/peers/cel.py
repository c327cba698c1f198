"""Conditions on integers, dates and codes in the Common Expression Language.

CEL has no SQL NULL, and is fastest with typed variables. So a date is a number of days, and NULL is
a sentinel that a test excludes only where the sentinel would otherwise pass it.
"""

import datetime
import json

import pyarrow as pa

from ..workloads.tree import COMPARISONS, Call, Column, Literal, Tree, call, columns_read
from .wirefilter import NULL_INTEGER, OPPOSITES

OPERATORS = {"=": "==", "<>": "!="}


def to_cel(tree: Tree, table: pa.Table, holds: bool = True) -> str:
    """An expression that is true where the condition is `holds`, and so false where it is NULL."""
    match tree:
        case Call("not", (term,)):
            return to_cel(term, table, not holds)
        case Call("and" | "or" as name, terms):
            joint = " && " if (name == "and") == holds else " || "
            return f"({joint.join(to_cel(term, table, holds) for term in terms)})"
        case Call("between", (Column(path), low, high)) if holds:
            return f"({path} >= {value(low)} && {path} <= {value(high)})"
        case Call("between", (subject, low, high)):
            both = call("and", call(">=", subject, low), call("<=", subject, high))
            return to_cel(both, table, holds)
        case Call("in", (subject, only)):
            return to_cel(call("=", subject, only), table, holds)
        case Call("in", (subject, *items)) if holds:
            return f"{value(subject)} in [{', '.join(map(value, items))}]"
        case Call("isnull", (Column(path),)):
            return f"{path} {'==' if holds else '!='} {sentinel(table, path)}"
        case Call(name, (left, right)) if name in COMPARISONS:
            name = name if holds else OPPOSITES[name]
            test = f"{value(left)} {OPERATORS.get(name, name)} {value(right)}"
            if isinstance(left, Column) and isinstance(right, Literal) and name in ("=", ">", ">="):
                return test
            nullable = [path for path in columns_read([tree]) if table[path].null_count]
            guards = [f"{path} != {sentinel(table, path)}" for path in nullable]
            return f"({' && '.join([test, *guards])})"
    raise ValueError(f"no CEL is known for {tree}")


def sentinel(table: pa.Table, path: str) -> str:
    return '""' if table[path].type == pa.string() else str(NULL_INTEGER)


def value(tree: Tree) -> str:
    match tree:
        case Column(path):
            return path
        case Literal(datetime.date() as day):
            return str((day - datetime.date(1970, 1, 1)).days)
        case Literal(constant):
            return json.dumps(constant)
        case Call("+" | "-" as name, (left, right)):
            return f"({value(left)} {name} {value(right)})"
    raise ValueError(f"no CEL is known for {tree}")
