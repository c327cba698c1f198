"""JSON messages, and rules that SQL, Quamina and AWS event-ruler can all express."""

import functools
import json
import random
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MESSAGES = 300

VALUES: dict[str, list[Any]] = {
    "event.type": [
        f"{thing}.{verb}"
        for thing in ("order", "user", "cart", "invoice", "shipment")
        for verb in ("created", "updated", "deleted", "viewed")
    ],
    "user.account": [f"acct-{number:05}" for number in range(0, 90_000, 173)],
    "user.geo.country": ["US", "DE", "FR", "JP", "BR", "IN", "GB", "CA", "MX", "AU"],
    "request.path": [f"/{area}/v{n}/items" for area in ("api", "shop", "auth") for n in range(9)],
    "request.status": [200, 201, 204, 301, 400, 403, 404, 500, 503],
}
"""The values of each path that rules read. In a flat message, a path's parts make one key."""


@dataclass(frozen=True)
class Term:
    """The value at `path` is one of `values`, or starts with the only one."""

    path: tuple[str, ...]
    values: list[Any]
    is_prefix: bool

    def holds(self, message: Any) -> bool:
        value = functools.reduce(lambda part, key: part.get(key, {}), self.path, message)
        if self.is_prefix:
            return isinstance(value, str) and value.startswith(self.values[0])
        return value in self.values

    def sql(self) -> str:
        field, values = ".".join(self.path), ", ".join(map(repr, self.values))
        if self.is_prefix:
            return f"{field} LIKE '{self.values[0]}%'"
        return f"{field} IN ({values})" if self.values[1:] else f"{field} = {values}"


@dataclass(frozen=True)
class Case:
    name: str
    folder: Path
    """Has the files `messages`, `conditions` and `patterns`, each with one to a line."""
    matches: int


def put(tree: dict[str, Any], path: tuple[str, ...], value: object) -> None:
    functools.reduce(lambda part, key: part.setdefault(key, {}), path[:-1], tree)[path[-1]] = value


def word(draw: random.Random, length: int) -> str:
    return "".join(draw.choices(string.ascii_lowercase, k=length))


def filler(draw: random.Random, kind: int) -> object:
    """A value that no rule reads. Its key decides its kind, as in real messages."""
    sentence = " ".join(word(draw, draw.randint(2, 9)) for _ in range(draw.randint(3, 12)))
    kinds = [
        word(draw, draw.randint(3, 12)),
        draw.randrange(10 ** draw.randint(1, 10)),
        f"{draw.getrandbits(128):032x}",
        round(draw.uniform(0, 1000), 2),
        draw.choice([True, False, None]),
        sentence + draw.choice(["", "", ' "é"\n']),
        [word(draw, 5) for _ in range(draw.randrange(4))],
    ]
    return kinds[kind % len(kinds)]


def make_messages(
    draw: random.Random, paths: dict[tuple[str, ...], list[Any]], size: int
) -> list[dict[str, Any]]:
    """Keys have one order, the read ones anywhere in it, and each is missing from one in twenty."""
    is_nested = any(len(path) > 1 for path in paths)
    groups = [path[:-1] for path in paths] + [(word(draw, 7),) for _ in range(size // 300)]
    keys: list[tuple[tuple[str, ...], int]] = [(path, 0) for path in paths]

    def message() -> dict[str, Any]:
        tree: dict[str, Any] = {}
        for path, kind in keys:
            if draw.random() < 0.95:
                put(tree, path, draw.choice(paths[path]) if path in paths else filler(draw, kind))
        return tree

    while len(compact(message())) < size:
        group = draw.choice(groups) if is_nested else ()
        key = (*group, word(draw, draw.randint(5, 14)))
        keys.insert(draw.randint(0, len(keys)), (key, len(keys) - len(paths)))
    return [message() for _ in range(MESSAGES)]


def make_rule(
    draw: random.Random, paths: dict[tuple[str, ...], list[Any]], terms: int
) -> list[Term]:
    def term(path: tuple[str, ...]) -> Term:
        values = draw.sample(paths[path], draw.choice([1, 1, 1, 3]))
        if isinstance(values[0], str) and len(values[0]) > 8 and draw.random() < 0.25:
            return Term(path, [values[0][:8]], is_prefix=True)
        return Term(path, values, is_prefix=False)

    return [term(path) for path in draw.sample(list(paths), terms)]


def pattern(rule: list[Term]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for term in rule:
        put(tree, term.path, [{"prefix": term.values[0]}] if term.is_prefix else term.values)
    return tree


def compact(tree: dict[str, Any]) -> str:
    return json.dumps(tree, separators=(",", ":"), ensure_ascii=False)


def write_case(root: Path, shape: str, size: int, count: int, seed: int) -> Case:
    name = f"{shape}, {size:,} bytes, {count:,} rules"
    draw = random.Random(f"{name} {seed}")
    paths = {
        tuple(path.split(".")) if shape == "nested" else (path.replace(".", "_"),): values
        for path, values in VALUES.items()
    }
    messages = make_messages(draw, paths, size)
    # A large set's rules are narrower, so that a message still matches only a few.
    terms = (1, 2) if count <= 10 else (2, 4)
    rules = [make_rule(draw, paths, draw.randint(*terms)) for _ in range(count)]
    folder = root / f"{shape}-{size}-{count}"
    folder.mkdir(parents=True, exist_ok=True)
    for file, lines in {
        "messages": [compact(message) for message in messages],
        "conditions": [" AND ".join(term.sql() for term in rule) for rule in rules],
        "patterns": [compact(pattern(rule)) for rule in rules],
    }.items():
        (folder / file).write_text("\n".join(lines), encoding="utf-8")
    matches = sum(all(it.holds(message) for it in rule) for rule in rules for message in messages)
    return Case(name, folder, matches)


def write_cases(root: Path, seed: int) -> list[Case]:
    return [
        write_case(root, shape, size, count, seed)
        for shape in ("flat", "nested")
        for size in (200, 1000, 5000)
        for count in (10, 1000)
    ]
