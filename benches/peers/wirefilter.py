"""Conditions in wirefilter's language, for a row peer that is built outside this repository.

wirefilter has integers, bytes and arrays, but no NULL, arithmetic or dates. So a date is a number
of days, a fraction is a number of hundredths, and a struct's member is a field of its own. The host
computes what the language cannot say, such as `a - b` or `month(d)`, and hands it over as one more
field. NULL is either an unset field or a sentinel value; the peer tries both forms, and for each
rule several spellings, and its fastest counts.
"""

import datetime
import itertools
import operator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..workloads.tables import column_at
from ..workloads.tree import COMPARISONS, ELEMENT, Call, Column, Constant, Literal, Tree, call
from .rewrite import like_regex, rewritten

NULL_INTEGER = -(1 << 62)
OPPOSITES = dict(zip(COMPARISONS, ("<>", "=", ">=", ">", "<=", "<"), strict=True))
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Field:
    """A value that the host hands over: the result of `operation` on one or two columns."""

    operation: str
    paths: tuple[str, ...]
    constant: int = 0


@dataclass
class Speller:
    table: pa.Table
    fields: dict[Field, str]
    has_sentinels: bool
    uses_sets: bool
    uses_regexes: bool

    def field(self, tree: Tree) -> Field:
        match tree:
            case Column(path):
                return Field("column", (path,))
            case Call("%", (Column(path), Literal(int(divisor)))):
                return Field("remainder", (path,), divisor)
            case Call("+", (Column(first), Column(second))):
                return Field("sum", (first, second))
            case Call("-" | "datediff", (Column(first), Column(second))):
                return Field("difference", (first, second), 1)
            case Call("-", (Call("*", (Column(first), Literal(int(factor)))), Column(second))):
                return Field("difference", (first, second), factor)
            case Call("abs", (Call("-", (Column(first), Column(second))),)):
                return Field("distance", (first, second))
            case Call("month" | "dayofweek" | "length" | "size" as name, (Column(path),)):
                return Field(name, (path,))
        raise ValueError(f"the host cannot compute {tree}")

    def name(self, field: Field) -> str:
        return self.fields.setdefault(field, f"f{len(self.fields)}")

    def kind(self, field: Field) -> pa.DataType:
        is_count = field.operation in ("length", "size")
        return pa.int64() if is_count else column_at(self.table, field.paths[0]).type

    def constant(self, field: Field, value: Constant) -> str:
        if isinstance(value, str):
            return f'r#"{value}"#'
        if isinstance(value, datetime.date):
            return str((value - datetime.date(1970, 1, 1)).days)
        kind = self.kind(field)
        return str(int(value * (100 if pa.types.is_decimal(kind) or kind == pa.float64() else 1)))

    def is_present(self, field: Field) -> str:
        name, kind = self.name(field), self.kind(field)
        if kind == pa.string():
            return f'{name} {"!=" if self.has_sentinels else ">="} ""'
        return f"{name} > {NULL_INTEGER}"

    def unless_null(self, field: Field, test: str) -> str:
        is_nullable = any(column_at(self.table, path).null_count for path in field.paths)
        return f"({test} and {self.is_present(field)})" if is_nullable else test

    def spell(self, tree: Tree, holds: bool = True) -> str:
        """A filter that is true where the condition is `holds`, and so false where it is NULL."""
        match tree:
            case Call("not", (term,)):
                return self.spell(term, not holds)
            case Call("and" | "or" as word, terms):
                joiner = " and " if (word == "and") == holds else " or "
                return f"({joiner.join(self.spell(term, holds) for term in terms)})"
            case Call("isnull", (subject,)):
                field = self.field(subject)
                if pa.types.is_list(self.kind(field)):
                    field = Field("size", field.paths)
                return f"(not {self.is_present(field)})" if holds else self.is_present(field)
            case Call(
                name, (Call("coalesce", (subject, Literal(int(default)))), Literal(int(bound)))
            ):
                plain = call(name, subject, Literal(bound))
                if ORDERINGS[name](default, bound):
                    return self.spell(call("or", plain, call("isnull", subject)), holds)
                return self.spell(plain) if holds else f"(not {self.spell(plain)})"
            case Call(name, (left, Column() as right)):
                return self.spell(call(name, call("-", left, right), Literal(0)), holds)
            case Call(name, (subject, Literal(value))) if name in COMPARISONS:
                return self.comparison(
                    self.field(subject), name if holds else OPPOSITES[name], value
                )
            case Call("between", (subject, low, high)) if not self.uses_sets:
                both = call("and", call(">=", subject, low), call("<=", subject, high))
                return self.spell(both, holds)
            case Call("in", (subject, *items)) if not self.uses_sets:
                return self.spell(call("or", *(call("=", subject, item) for item in items)), holds)
            case Call("array_contains", (items, item)):
                return self.spell(call("exists", items, call("=", Column(ELEMENT), item)), holds)
            case Call("exists", (items, Call(name, (_, *operands)))) if holds:
                field = self.field(items)
                return f"any({self.name(field)}[*] {self.test(field, name, operands)})"
            case Call(name, (subject, *operands)):
                field = self.field(subject)
                test = f"{self.name(field)} {self.test(field, name, operands)}"
                return test if holds else self.unless_null(field, f"(not {test})")
        raise ValueError(f"wirefilter cannot say {tree}")

    def comparison(self, field: Field, name: str, value: Constant) -> str:
        test = f"{self.name(field)} {self.test(field, name, [Literal(value)])}"
        return self.unless_null(field, test) if self.has_sentinels and name[0] == "<" else test

    def test(self, field: Field, name: str, operands: list[Tree]) -> str:
        values = [operand.value for operand in operands if isinstance(operand, Literal)]
        constants = [self.constant(field, value) for value in values]
        if name in ("in", "between"):
            return f"in {{{(' ' if name == 'in' else '..').join(constants)}}}"
        if name == "like":
            pattern = str(values[0])
            inner = pattern.strip("%")
            if pattern == f"%{inner}%" and "%" not in inner:
                return f"contains {self.constant(field, inner)}"
            if self.uses_regexes:
                return f"matches {self.constant(field, like_regex(pattern))}"
            return f"strict wildcard {self.constant(field, pattern.replace('%', '*'))}"
        symbol = {"=": "==", "<>": "!=", "rlike": "matches"}.get(name, name)
        return f"{symbol} {constants[0]}"


def to_wirefilter(trees: list[Tree], table: pa.Table) -> dict[str, Any]:
    """The fields to hand over, and each rule's spellings for each form of NULL."""
    fields: dict[Field, str] = {}

    def spellings(tree: Tree, has_sentinels: bool) -> list[str]:
        styles = itertools.product([True, False], repeat=2)
        spellers = (Speller(table, fields, has_sentinels, *style) for style in styles)
        tree = rewritten(tree, lambdas=False)
        return list(dict.fromkeys(speller.spell(tree) for speller in spellers))

    unset, sentinel = ([spellings(tree, form) for tree in trees] for form in (False, True))
    handed_over = [{"name": name, **vars(field)} for field, name in fields.items()]
    return {"fields": handed_over, "unset": unset, "sentinel": sentinel}
