"""Parses the small part of Spark SQL that the workloads use, so that it can be respelled."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

TOKEN = re.compile(r"'[^']*'|\d+(?:\.\d+)?|[\w.]+|<=|>=|<>|->|\S")
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
LIKE_PATTERNS = {"contains": "%{}%", "startswith": "{}%", "endswith": "%{}"}
ELEMENT = "x"
"""The name that every lambda gives its parameter."""

Constant = int | Decimal | str | datetime.date


@dataclass(frozen=True)
class Column:
    """A column, a struct's member such as `buyer.tier`, or a lambda's parameter."""

    path: str


@dataclass(frozen=True)
class Literal:
    value: Constant


@dataclass(frozen=True)
class Call:
    """A function or an operator, named in lower case. A lambda is represented by its body."""

    name: str
    arguments: tuple["Tree", ...]


Tree = Column | Literal | Call


def call(name: str, *arguments: Tree) -> Call:
    return Call(name, arguments)


def literal_sql(value: Constant | float) -> str:
    if isinstance(value, datetime.date):
        return f"DATE '{value}'"
    return f"'{value}'" if isinstance(value, str) else str(value)


def walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    for argument in tree.arguments if isinstance(tree, Call) else ():
        yield from walk(argument)


def columns_read(trees: Iterable[Tree]) -> list[str]:
    """The names of the top-level columns that the conditions read."""
    paths = (node.path for tree in trees for node in walk(tree) if isinstance(node, Column))
    return sorted({path.split(".")[0] for path in paths} - {ELEMENT})


def parse(sql: str) -> Tree:
    parser = Parser(sql)
    tree = parser.disjunction()
    if parser.tokens:
        raise ValueError(f"unexpected {parser.tokens[-1]} in: {sql}")
    return tree


class Parser:
    def __init__(self, sql: str) -> None:
        self.sql, self.tokens = sql, TOKEN.findall(sql)[::-1]

    def take(self, *words: str) -> str:
        """Consumes the next token if it is one of `words`, and returns it or else ""."""
        found = self.tokens and self.tokens[-1].lower() in words
        return self.tokens.pop().lower() if found else ""

    def need(self, word: str) -> None:
        if not self.take(word):
            raise ValueError(f"expected {word} in: {self.sql}")

    def separated(self, separator: str, part: Callable[[], Tree]) -> list[Tree]:
        parts = [part()]
        while self.take(separator):
            parts.append(part())
        return parts

    def joined(self, word: str, part: Callable[[], Tree]) -> Tree:
        terms = self.separated(word, part)
        return call(word, *terms) if len(terms) > 1 else terms[0]

    def disjunction(self) -> Tree:
        return self.joined("or", lambda: self.joined("and", self.predicate))

    def arguments(self) -> list[Tree]:
        arguments = self.separated(",", self.disjunction)
        self.need(")")
        return arguments

    def predicate(self) -> Tree:
        if self.take("not"):
            return call("not", self.predicate())
        tree = self.sum()
        if self.take("->"):
            return self.disjunction()
        if operator := self.take(*COMPARISONS, "like", "rlike"):
            return call(operator, tree, self.sum())
        self.take("is")
        is_negated = self.take("not")
        if self.take("null"):
            tree = call("isnull", tree)
        elif self.take("in"):
            self.need("(")
            tree = call("in", tree, *self.arguments())
        elif self.take("between"):
            low = self.sum()
            self.need("and")
            tree = call("between", tree, low, self.sum())
        elif self.take("like"):
            tree = call("like", tree, self.sum())
        return call("not", tree) if is_negated else tree

    def chain(self, operators: str, part: Callable[[], Tree]) -> Tree:
        tree = part()
        while operator := self.take(*operators):
            tree = call(operator, tree, part())
        return tree

    def sum(self) -> Tree:
        return self.chain("+-", lambda: self.chain("*%", self.atom))

    def atom(self) -> Tree:
        if self.take("("):
            return self.arguments()[0]
        if self.take("date"):
            return Literal(datetime.date.fromisoformat(self.tokens.pop()[1:-1]))
        token = self.take("-") + self.tokens.pop()
        if token[0] == "'":
            return Literal(token[1:-1])
        if token[0] in "-0123456789":
            return Literal(Decimal(token) if "." in token else int(token))
        if not self.take("("):
            return Column(token)
        match self.arguments():
            case [subject, Literal(text)] if token in LIKE_PATTERNS:
                return call("like", subject, Literal(LIKE_PATTERNS[token].format(text)))
            case arguments:
                return call(token, *arguments)
