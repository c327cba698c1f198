"""Conditions as Polars expressions."""

import functools
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import polars as pl

from ..workloads.tree import ELEMENT, Call, Column, Literal, Tree
from .rewrite import like_regex

CALLS: dict[str, Callable[..., pl.Expr]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": operator.mod,
    "and": lambda *terms: functools.reduce(operator.and_, terms),
    "or": lambda *terms: functools.reduce(operator.or_, terms),
    "not": operator.invert,
    "isnull": pl.Expr.is_null,
    "between": pl.Expr.is_between,
    "abs": pl.Expr.abs,
    "round": lambda number, digits: number.round(digits, mode="half_away_from_zero"),
    "sqrt": pl.Expr.sqrt,
    "greatest": pl.max_horizontal,
    "left": lambda text, length: text.str.head(length),
    "coalesce": pl.Expr.fill_null,
    "year": lambda date: date.dt.year(),
    "month": lambda date: date.dt.month(),
    "dayofweek": lambda date: date.dt.weekday() % 7 + 1,
    "datediff": lambda last, first: last.to_physical() - first.to_physical(),
    "lower": lambda text: text.str.to_lowercase(),
    "length": lambda text: text.str.len_chars(),
    "rlike": lambda text, pattern: text.str.contains(pattern),
    "size": lambda items: items.list.len(),
    "array_min": lambda items: items.list.min(),
    "array_max": lambda items: items.list.max(),
    "array_contains": lambda items, item: items.list.contains(item),
    "exists": lambda items, test: items.list.eval(test).list.any(),
}


def like(text: pl.Expr, pattern: str) -> pl.Expr:
    inner = pattern.strip("%")
    if "%" in inner or inner == pattern:
        return text.str.contains(like_regex(pattern))
    if pattern[0] != "%":
        return text.str.starts_with(inner)
    if pattern[-1] != "%":
        return text.str.ends_with(inner)
    return text.str.contains(inner, literal=True)


def to_polars(tree: Tree, has_decimals: bool, prefix: str = "") -> pl.Expr:
    """Fractions are doubles unless the data `has_decimals`. Columns' names start with `prefix`."""

    def convert(node: Tree) -> Any:
        match node:
            case Column(path):
                name, *members = path.split(".")
                start = pl.element() if name == ELEMENT else pl.col(prefix + name)
                return functools.reduce(lambda parent, at: parent.struct[at], members, start)
            case Literal(value):
                return float(value) if isinstance(value, Decimal) and not has_decimals else value
            case Call("in", (subject, *items)):
                return convert(subject).is_in([convert(item) for item in items])
            case Call("like", (subject, Literal(str(pattern)))):
                return like(convert(subject), pattern)
            case Call(name, arguments):
                return CALLS[name](*map(convert, arguments))

    return convert(tree)
