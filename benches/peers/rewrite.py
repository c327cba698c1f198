"""Rewrites that an expert would try by hand to make a peer faster.

Some are not valid for all data. The match counts show that they are valid for these tables.
"""

import datetime
import re

from ..workloads.tree import Call, Column, Literal, Tree, call


def like_regex(pattern: str) -> str:
    """A regex that finds a match where a LIKE pattern without `_` matches."""
    parts = [
        re.sub(r"([.^$*+?()\[\]{}|])", r"\\\1", part) for part in pattern.strip("%").split("%")
    ]
    start, end = "^" * (pattern[0] != "%"), "$" * (pattern[-1] != "%")
    return "(?s)" * (len(parts) > 1) + start + ".*".join(parts) + end


def year_as_dates(operator: str, date: Tree, year: int) -> Tree:
    first, last = Literal(datetime.date(year, 1, 1)), Literal(datetime.date(year, 12, 31))
    if operator in ("=", "<>"):
        within = call("between", date, first, last)
        return within if operator == "=" else call("not", within)
    return call(operator, date, first if operator in (">=", "<") else last)


def rewritten(tree: Tree, lambdas: bool = True) -> Tree:
    match tree:
        case Call("like", (Call("lower", (text,)), Literal(str(pattern)))):
            return call("rlike", text, Literal("(?i)" + like_regex(pattern)))
        case Call(
            "=" | "<>" | "<" | "<=" | ">" | ">=", (Call("year", (date,)), Literal(int(year)))
        ):
            return year_as_dates(tree.name, date, year)
        case Call(
            "exists", (items, Call("<" | "<=" | ">" | ">=" as operator, (Column(), bound)))
        ) if lambdas:
            extreme = "array_min" if operator[0] == "<" else "array_max"
            return call(operator, call(extreme, items), bound)
        case Call(name, arguments):
            return call(name, *(rewritten(argument, lambdas) for argument in arguments))
    return tree
