"""Writes random everyday rules for a table, with constants drawn from its rows."""

import datetime
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from .tables import Table, column_at
from .tree import literal_sql

SHAPES = {
    "{}": 35,
    "{} AND {}": 30,
    "{} AND {} AND {}": 12,
    "{} OR {}": 10,
    "{} AND ({} OR {})": 8,
    "NOT ({} OR {})": 5,
}
"""The ways in which a rule combines its terms, each with its frequency in percent."""

Term = Callable[[str], str]
"""Writes a test of the columns that it is given."""


class RuleWriter:
    def __init__(self, table: Table, sample: pa.Table, seed: str) -> None:
        self.table, self.random = table, random.Random(seed)
        paths = f"{table.keys} {table.measures} {table.texts} {table.lists}".split()
        columns = {path: column_at(sample, path) for path in paths}
        self.values = {path: column.drop_null().to_pylist() for path, column in columns.items()}
        self.sample = sample
        self.ordered = {path: sorted(self.values[path]) for path in table.measures.split()}
        self.frequencies = {path: Counter(self.values[path]) for path in table.keys.split()}
        nullable = [path for path, column in columns.items() if column.null_count]
        dates = [path for path, column in columns.items() if pa.types.is_date(column.type)]
        integers = [path for path, column in columns.items() if pa.types.is_integer(column.type)]
        kinds: list[tuple[int, Term, list[str]]] = [
            (16, self.equality, table.keys.split()),
            (12, self.membership, table.keys.split()),
            (18, self.bound, table.measures.split()),
            (8, self.range, table.measures.split()),
            (6, self.null_test, nullable),
            (7, self.date_part, dates),
            (4, self.arithmetic, integers),
            (7, self.pair, [table.pair] if table.pair else []),
            (3, self.period, [table.period] if table.period else []),
            (60, self.like, table.texts.split()),
            (25, self.regex, table.texts.split()),
            (30, self.list_test, table.lists.split()),
        ]
        self.terms = [(term, path) for _, term, paths in kinds for path in paths]
        self.weights = [weight / len(paths) for weight, _, paths in kinds for _ in paths]

    def rule(self) -> str:
        shape = self.random.choices(list(SHAPES), list(SHAPES.values()))[0]
        chosen: dict[str, str] = {}
        while len(chosen) < shape.count("{}"):
            term, path = self.random.choices(self.terms, self.weights)[0]
            # The peers' fastest spellings of a lambda give NULL for an empty list, not false.
            if not (shape.startswith("NOT") and term == self.list_test):
                chosen[path] = term(path)
        return shape.format(*chosen.values())

    def selective_rule(self, share: float) -> str:
        """A key's values and two ranges, which together match about `share` of the rows."""
        key = self.pick(self.table.keys.split())
        keys = set(self.random.choices(self.values[key], k=self.pick([1, 1, 1, 2, 5])))
        found = sum(self.frequencies[key][value] for value in keys) / self.sample.num_rows
        terms = [f"{key} IN ({', '.join(map(literal_sql, sorted(keys)))})"]
        measures = [path for path in self.table.measures.split() if path != key]
        if found > share:
            width = (share / found) ** 0.5
            terms += [self.range(path, width) for path in self.random.sample(measures, 2)]
        return " AND ".join(terms)

    def pick(self, choices: Sequence[Any]) -> Any:
        return self.random.choice(choices)

    def negation(self) -> str:
        return "NOT " if self.random.random() < 0.15 else ""

    def cut(self, values: list[Any]) -> str:
        """An operator and a round bound that 2% to 60% of `values` satisfy."""
        share, operator = (
            self.random.uniform(0.14, 0.77) ** 2,
            self.pick([">", ">", ">=", "<", "<="]),
        )
        position = int(len(values) * (share if operator[0] == "<" else 1 - share))
        return f"{operator} {literal_sql(rounded(sorted(values)[position]))}"

    def equality(self, path: str) -> str:
        operator = "<>" if self.negation() else "="
        return f"{path} {operator} {literal_sql(self.pick(self.values[path]))}"

    def membership(self, path: str) -> str:
        size = min(self.pick([2, 3, 3, 4, 5, 8, 20]), len(self.frequencies[path]) - 1)
        chosen: dict[Any, None] = {}
        while len(chosen) < size:
            chosen[self.pick(self.values[path])] = None
        return f"{path} {self.negation()}IN ({', '.join(map(literal_sql, chosen))})"

    def bound(self, path: str) -> str:
        return f"{path} {self.cut(self.values[path])}"

    def range(self, path: str, share: float | None = None) -> str:
        values = self.ordered[path]
        width = int(len(values) * (share or self.random.uniform(0.03, 0.4)))
        start = self.random.randrange(len(values) - width)
        low, high = map(literal_sql, (values[start], values[start + width]))
        return f"{path} {'' if share else self.negation()}BETWEEN {low} AND {high}"

    def null_test(self, path: str) -> str:
        return f"{path} IS {self.pick(['', '', 'NOT '])}NULL"

    def date_part(self, path: str) -> str:
        day = self.pick(self.values[path])
        months = ", ".join(str((day.month + later) % 12 + 1) for later in range(3))
        choices = [
            f"year({path}) {self.pick(['=', '=', '>=', '<'])} {day.year}",
            f"year({path}) = {day.year}",
            f"month({path}) = {day.month}",
            f"month({path}) IN ({months})",
            f"dayofweek({path}) IN (1, 7)",
        ]
        return self.pick(choices)

    def arithmetic(self, path: str) -> str:
        if self.random.random() < 0.3:
            return f"coalesce({path}, 0) {self.cut(self.values[path])}"
        # Engines agree on a zero remainder of a negative number, but not on other remainders.
        return f"{path} % {self.pick([2, 5, 10, 16, 100])} = 0"

    def pair(self, paths: str) -> str:
        first, second = paths.split()
        rows = self.sample.select([first, second]).drop_null().to_pydict()
        pairs = list(zip(*rows.values(), strict=True))
        choices = [
            f"{first} - {second} {self.cut([a - b for a, b in pairs])}",
            f"{first} + {second} {self.cut([a + b for a, b in pairs])}",
            f"abs({first} - {second}) {self.cut([abs(a - b) for a, b in pairs])}",
            f"{first} > {second}",
            f"{second} * 2 < {first}",
        ]
        return self.pick(choices)

    def period(self, paths: str) -> str:
        first, last = paths.split()
        return f"datediff({last}, {first}) {self.pick('<>')} {self.pick([7, 14, 30, 60, 90])}"

    def word(self, path: str) -> str:
        return self.pick(re.findall(r"[A-Za-z]{2,}", self.pick(self.values[path])) or ["none"])

    def like(self, path: str) -> str:
        text, word = self.pick(self.values[path]), self.word(path)
        length = self.random.randint(2, max(3, min(len(text) // 2, 24)))
        first, *_, last = re.findall(r"[A-Za-z0-9]+", text) * 2
        choices = [
            f"{path} {self.negation()}LIKE '%{word}%'",
            f"contains({path}, '{word}')",
            f"{path} {self.negation()}LIKE '{text[:length]}%'",
            f"startswith({path}, '{text[:length]}')",
            f"{path} LIKE '%{text[-min(length, 5) :]}'",
            f"{path} LIKE '%{first}%{last[:4]}%'",
            f"lower({path}) LIKE '%{word.lower()}%'",
            f"length({path}) {self.cut([len(value) for value in self.values[path]])}",
        ]
        return self.random.choices(choices, [4, 3, 3, 1, 2, 1, 2, 1])[0]

    def regex(self, path: str) -> str:
        text = self.pick(self.values[path])
        start = self.pick([word.start() for word in re.finditer(r"[A-Za-z]+", text)])
        choices = [
            "|".join(dict.fromkeys(self.word(path) for _ in range(self.random.randint(2, 4)))),
            f"(?i){self.word(path).lower()}",
            f"^{self.generalized(text[:30])}{'$' * (len(text) <= 30)}",
            self.generalized(text[start : start + 16]),
            f"{self.generalized(text[-8:])}$",
        ]
        return f"{path} RLIKE '{self.pick(choices)}'"

    def generalized(self, text: str) -> str:
        """A regex for `text`, with character classes in place of its numbers and of some words."""

        def piece(found: re.Match[str]) -> str:
            run = found[0]
            if found["digits"]:
                return self.pick(["[0-9]+", f"[0-9]{{{len(run)}}}"])
            if found["word"] and self.random.random() < 0.4:
                return f"[A-Z]{{{len(run)}}}" if run.isupper() else "[A-Za-z]+"
            return run if found["word"] else f"[{run}]" if run in ".?()" else "."

        return re.sub(r"(?P<digits>[0-9]+)|(?P<word>[A-Za-z]+)|[.?()\[\]]", piece, text)

    def list_test(self, path: str) -> str:
        elements = [element for value in self.values[path] for element in value]
        element = self.pick(elements)
        choices = [f"size({path}) {self.pick(['= 0', '> 2', '>= 4'])}"]
        if isinstance(element, str):
            choices += [f"array_contains({path}, '{element}')"] * 3
            choices += [f"exists({path}, x -> x LIKE '{element[:2]}%')"]
        else:
            choices += [f"exists({path}, x -> x {self.cut(elements)})"] * 4
        return self.pick(choices)


def rounded(value: Any) -> Any:
    """The bound that a person would write: two significant digits, or the first of the month."""
    if isinstance(value, datetime.date):
        return value.replace(day=1)
    return round(int(value), 2 - len(str(abs(int(value)))))
