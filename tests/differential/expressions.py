"""Fresh expressions, made by changing those of the corpus or from the grammars in `forms`.

The corpus calls every function with arguments that make sense to it, such as date patterns and JSON
paths. Changing one or two parts of such a call reaches further than arguments drawn from nothing.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import edges
import forms
from tables import misspell

TOKEN = re.compile(
    r"""[rRxX]?'(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | `[^`]*`
        | \d+\.?\d*(?:[eE][-+]?\d+)?[A-Za-z]* | \w+
        | <=> | >>> | << | >> | <= | >= | <> | != | -> | :: | \|\| | \s+ | .""",
    re.VERBOSE | re.DOTALL,
)
OPERATORS = [
    ["+", "-", "*", "/", "%", " DIV "],
    ["=", "<>", "<", "<=", ">", ">=", "<=>"],
    ["&", "|", "^"],
]

# Their answers change from one run to the next.
READS_CLOCK = re.compile(
    r"\b(now|curdate|current_(date|timestamp)|localtimestamp|unix_timestamp\(\))|today",
    re.IGNORECASE,
)
# A large argument makes Spark run out of memory, so these keep to small ones and the stock tables.
GROWS = re.compile(
    r"\b(repeat|space|[lr]pad|sequence|array_repeat|array_insert|format_number)\s*\(", re.IGNORECASE
)
# Their last digit depends on the maths library.
APPROXIMATE = re.compile(
    r"\b(a?(sin|cos|tan)h?|atan2|cot|sec|csc|exp|expm1|ln|log(2|10|1p)?|pow(er)?|cbrt|hypot|vector_\w+)\s*\(",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Template:
    group: str
    table: str
    text: str
    zone: str | None


def family(spark_type: str) -> str:
    """The name under which `edges.LITERALS` lists values of about this type."""
    name = re.split("[<( ]", spark_type)[0]
    return (
        "integer" if name.endswith("int") else "floating" if name in ("float", "double") else name
    )


def calls(tokens: list[str]) -> Iterator[tuple[int, list[slice]]]:
    """The position of each function's name, and the tokens of each of its arguments."""
    open_brackets: list[list[int]] = []
    for at, token in enumerate(tokens):
        if token == "(":
            open_brackets.append([at])
        elif token == "," and open_brackets:
            open_brackets[-1].append(at)
        elif token == ")" and open_brackets:
            marks = open_brackets.pop()
            if marks[0] > 0 and tokens[marks[0] - 1].isidentifier() and at > marks[0] + 1:
                yield (
                    marks[0] - 1,
                    [
                        slice(start + 1, end)
                        for start, end in zip(marks, [*marks[1:], at], strict=True)
                    ],
                )


class Generator:
    """Draws expressions from a seed."""

    def __init__(self, corpus: Path, groups: list[str], random: Random) -> None:
        self.random = random
        self.share_of_forms = 0.25 if not groups else groups.count("forms") / len(groups)
        self.templates: list[Template] = []
        self.columns: dict[str, dict[str, str]] = {}
        # By table and family: columns, and short expressions of the corpus.
        self.operands: dict[tuple[str, str], list[str]] = defaultdict(list)
        # By function and position: the string literals that the corpus passes there.
        self.strings: dict[tuple[str, int], list[str]] = defaultdict(list)
        # By group and number of arguments.
        self.functions: dict[tuple[str, int], list[str]] = defaultdict(list)
        for path in sorted((corpus / "tables").glob("*.json")):
            schema = json.loads(path.read_text())["schema"]
            self.columns[path.stem] = {
                c["name"]: family(c["type"]) for c in schema if c["name"].isidentifier()
            }
        for path in sorted((corpus / "cases").glob("*.jsonl")):
            if not path.stem.startswith("found_"):
                self._learn(path, is_template=not groups or path.stem in groups)

    def _learn(self, path: Path, is_template: bool) -> None:
        for case in map(json.loads, path.read_text().strip().split("\n")):
            text, result = case["expr"], case["ansi"]
            if READS_CLOCK.search(text) or "rejected" in result:
                continue
            if is_template:
                self.templates.append(Template(path.stem, case["table"], text, case.get("zone")))
            if (
                len(text) < 40
                and path.stem != "syntax"
                and not (GROWS.search(text) or APPROXIMATE.search(text))
            ):
                self.operands[case["table"], family(result["type"])].append(f"({text})")
            tokens = TOKEN.findall(text)
            for name, arguments in calls(tokens):
                function = tokens[name].lower()
                if "(" not in tokens[:name] and not GROWS.match(function + "("):
                    self.functions[path.stem, len(arguments)].append(function)
                for position, argument in enumerate(arguments):
                    if (written := "".join(tokens[argument]).strip()).startswith("'"):
                        self.strings[function, position].append(written)

    def draw(self) -> Template:
        is_form = self.random.random() < self.share_of_forms
        drawn = self._form() if is_form else self._variation()
        if self.random.random() < 0.05:
            cast, to = self.random.choice(["cast", "try_cast"]), self.random.choice(edges.TYPES)
            drawn = replace(drawn, text=f"{cast}({drawn.text} AS {to})")
        if self.random.random() < 0.12:
            drawn = replace(drawn, zone=self.random.choice(edges.ZONES))
        return drawn

    def _form(self) -> Template:
        """A text of one of the grammars, with operands that are mostly of one family."""
        rule, families = self.random.choice(forms.STARTS)
        wanted = self.random.choice(families)
        tables = [name for name, columns in self.columns.items() if wanted in columns.values()]
        table = self.random.choice(tables or ["times"])
        text = re.sub(
            "«x»", lambda _: self._operand(table, wanted), forms.expand(rule, self.random)
        )
        return Template("forms", table, text, None)

    def _variation(self) -> Template:
        """A template with one to three changes."""
        template = self.random.choice(self.templates)
        changes: list[Callable[[Template, list[str]], None]] = [self._change_constant]
        if not GROWS.search(template.text):
            changes += [
                self._change_column,
                self._change_column,
                self._change_argument,
                self._change_operation,
            ]
        text = template.text
        for _ in range(self.random.choice([1, 1, 2, 3])):
            tokens = TOKEN.findall(text)
            self.random.choice(changes)(template, tokens)
            text = "".join(tokens)
        return replace(template, text=text)

    def _operand(self, table: str, wanted: str | None) -> str:
        """A column, a literal or a nested expression, usually of the wanted family."""
        choice = self.random.choice
        if wanted not in edges.LITERALS or self.random.random() < 0.2:
            wanted = choice(
                [*edges.LITERALS, *["integer", "decimal", "floating", "string"] * 3, "void"]
            )
        assert wanted is not None
        columns = [name for name, kind in self.columns[table].items() if kind == wanted]
        sources = [
            columns,
            columns,
            edges.LITERALS.get(wanted, ["NULL"]),
            self.operands[table, wanted],
        ]
        return choice(choice([source for source in sources if source]))

    def _pick(self, tokens: list[str], test: Callable[[str], bool]) -> int | None:
        """Where a token is that passes the test, and is no function or member."""
        padded = ["", *tokens, ""]
        found = [
            at
            for at, token in enumerate(tokens)
            if test(token) and padded[at] != "." and padded[at + 2] != "("
        ]
        return self.random.choice(found) if found else None

    def _change_column(self, template: Template, tokens: list[str]) -> None:
        columns = self.columns[template.table]
        if (at := self._pick(tokens, columns.__contains__)) is not None:
            tokens[at] = self._operand(template.table, columns[tokens[at]])

    def _change_constant(self, template: Template, tokens: list[str]) -> None:
        if (at := self._pick(tokens, lambda token: token[0].isdigit() or token[0] == "'")) is None:
            return
        old, choice = tokens[at], self.random.choice
        if old[0].isdigit():
            is_small = GROWS.search(template.text) or self.random.random() < 0.5
            wanted = "integer" if old.isdigit() else choice(["decimal", "floating"])
            new = (
                choice(edges.SMALL_INTEGERS) if is_small else self._operand(template.table, wanted)
            )
            # Two minus signs would start a comment.
            tokens[at] = f" {new}" if new[0] == "-" else new
            return
        peers = [
            peer
            for name, arguments in calls(tokens)
            for position, argument in enumerate(arguments)
            if argument.start <= at < argument.stop
            for peer in self.strings[tokens[name].lower(), position]
        ]
        changed = f"'{misspell(old[1:-1], self.random)}'"
        tokens[at] = choice(
            [changed, choice(peers or [changed]), choice(peers or edges.LITERALS["string"])]
        )

    def _change_argument(self, template: Template, tokens: list[str]) -> None:
        if not (found := list(calls(tokens))):
            return self._change_column(template, tokens)
        _, arguments = self.random.choice(found)
        argument, last = self.random.choice(arguments), arguments[-1]
        written = "".join(tokens[argument]).strip()
        if cast := re.fullmatch(r"(.*) AS .*", written):
            tokens[argument] = [f"{cast[1]} AS {self.random.choice(edges.TYPES)}"]
        elif len(arguments) > 1 and self.random.random() < 0.1:
            del tokens[last.start - 1 : last.stop]
        else:
            tokens[argument] = [
                self._operand(template.table, self.columns[template.table].get(written))
            ]

    def _change_operation(self, template: Template, tokens: list[str]) -> None:
        kin = self.random.choice(OPERATORS)
        if (at := self._pick(tokens, kin.__contains__)) is not None:
            tokens[at] = self.random.choice(kin)
        elif found := list(calls(tokens)):
            name, arguments = self.random.choice(found)
            tokens[name] = self.random.choice(
                self.functions[template.group, len(arguments)] or [tokens[name]]
            )
