"""Five made-up tables, each with a different kind of data. Every run makes the same rows."""

import datetime
import itertools
import random
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import words

HEAD_ROWS = 4096
"""The rows that the row benchmarks hold: few enough to stay in cache, and too many for the
processor to learn their branches."""


class Draw:
    """Draws random columns of one length."""

    def __init__(self, seed: int, rows: int) -> None:
        self.rows, self.numpy, self.python = rows, np.random.default_rng(seed), random.Random(seed)

    def integers(self, low: int, high: int) -> Any:
        return self.numpy.integers(low, high, self.rows)

    def skewed(self, mean: float) -> Any:
        return self.numpy.exponential(mean, self.rows).astype(np.int64)

    def chance(self, share: float) -> Any:
        return self.numpy.random(self.rows) < share

    def days(self, first_year: int, years: int) -> Any:
        first = (datetime.date(first_year, 1, 1) - datetime.date(1970, 1, 1)).days
        return self.integers(first, first + 365 * years).astype(np.int32)

    def choice(self, values: Sequence[Any], skew: float = 1, nulls: float = 0) -> pa.Array:
        """Draws by Zipf's law with the exponent `skew`, so early values are the most frequent."""
        weights = np.arange(1.0, len(values) + 1) ** -skew
        positions = self.numpy.choice(len(values), self.rows, p=weights / weights.sum())
        return pa.array(values).take(pa.array(positions, mask=self.chance(nulls)))

    def codes(self, count: int, shape: str) -> list[str]:
        """Makes codes in which a letter replaces each `@` of `shape`, and a digit each `#`."""
        alphabets = {"@": string.ascii_uppercase, "#": string.digits}
        return [
            "".join(self.python.choice(alphabets.get(mark, mark)) for mark in shape)
            for _ in range(count)
        ]

    def lists(self, longest: int, elements: Callable[["Draw"], pa.Array]) -> pa.Array:
        offsets = np.concatenate([[0], self.integers(0, longest + 1).cumsum()])
        values = elements(Draw(self.python.getrandbits(32), offsets[-1]))
        return pa.ListArray.from_arrays(offsets, values, mask=pa.array(self.chance(0.02)))


def joined(*parts: Any) -> pa.Array:
    texts = (part if isinstance(part, str) else pc.cast(part, pa.string()) for part in parts)
    return pc.binary_join_element_wise(*texts, "")


def money(cents: Any) -> pa.Array:
    return pa.array(cents).cast(pa.decimal128(19)).view(pa.decimal128(15, 2))


def struct(**members: pa.Array) -> pa.Array:
    return pa.StructArray.from_arrays(list(members.values()), list(members))


def flights(draw: Draw) -> dict[str, pa.Array]:
    cancelled, delay = draw.chance(0.025), draw.skewed(8) + draw.skewed(70) * draw.chance(0.25) - 12
    unarrived, distance = cancelled | draw.chance(0.004), 80 + draw.skewed(900) % 4900
    return {
        "flown": pa.array(draw.days(2022, 3), pa.date32()),
        "hour": pa.array(draw.integers(5, 24), pa.int8()),
        "dep_delay": pa.array(delay, pa.int32(), mask=cancelled),
        "arr_delay": pa.array(delay + draw.integers(-35, 35), pa.int32(), mask=unarrived),
        "air_time": pa.array(distance // 8 + draw.integers(10, 40), pa.int16(), mask=unarrived),
        "distance": pa.array(distance, pa.int32()),
        "flight": pa.array(1 + draw.skewed(1500) % 8000, pa.int32()),
        "carrier": draw.choice(words.CARRIERS),
        "origin": draw.choice(["EWR", "JFK", "LGA"], skew=0.1),
        "dest": draw.choice(words.AIRPORTS + draw.codes(80, "@@@"), skew=0.8),
        "tailnum": draw.choice(draw.codes(4000, "N###@@"), skew=0.3, nulls=0.008),
    }


def orders(draw: Draw) -> dict[str, pa.Array]:
    cents, ordered = 85_000 + draw.skewed(15_000_000), draw.days(1992, 7)
    shipped = (ordered + draw.integers(1, 122)).astype(np.int32)
    remarks = [" ".join(draw.python.choices(words.REMARKS, k=3 + n % 7)) for n in range(50_000)]
    return {
        "orderkey": pa.array(draw.integers(1, 8).cumsum()),
        "custkey": pa.array(draw.integers(1, 150_000)),
        "status": draw.choice(["O", "F"] * 19 + ["P"], skew=0),
        "totalprice": money(cents),
        "paid": money(cents * draw.integers(0, 130).clip(max=100) // 100),
        "orderdate": pa.array(ordered, pa.date32()),
        "shipdate": pa.array(shipped, pa.date32(), mask=draw.chance(0.05)),
        "priority": draw.choice(words.PRIORITIES, skew=0),
        "clerk": draw.choice([f"Clerk#{number:09}" for number in range(1, 1001)], skew=0),
        "remark": draw.choice(remarks, skew=0),
    }


def products(draw: Draw) -> dict[str, pa.Array]:
    parts = itertools.product(["", *words.BRANDS], ["", *words.FINISHES], words.GOODS, words.SIZES)
    names = draw.python.sample([" ".join(filter(None, name)) for name in parts], 3000)
    sellers = [f"{user.lower()}@{host}" for user in words.USERS for host in words.HOSTS]
    return {
        "name": draw.choice(names, skew=0.7, nulls=0.01),
        "sku": draw.choice(draw.codes(5000, "@@-####"), skew=0.5),
        "seller": draw.choice(draw.python.sample(sellers, len(sellers)), nulls=0.04),
        "city": draw.choice(words.CITIES, nulls=0.02),
        "state": draw.choice(words.STATES, nulls=0.01),
        "price": pa.array((99 + draw.skewed(6000)) / 100, mask=draw.chance(0.01)),
        "quantity": pa.array(1 + draw.skewed(6), pa.int32()),
    }


def logs(draw: Draw) -> dict[str, pa.Array]:
    resource, number = draw.choice(words.RESOURCES), draw.integers(0, 1_000_000)
    network = draw.choice(["10.4.", "192.168.", "172.20.", "100.64."])
    address = joined(network, draw.integers(0, 256), ".", draw.integers(0, 256))
    service, user = draw.choice(words.SERVICES, skew=0.5), draw.choice(words.USERS)
    millis, event = 1 + draw.skewed(300), draw.choice(words.EVENTS, nulls=0.02)
    trace = joined(" trace=", draw.integers(1 << 40, 1 << 50))
    query = draw.choice(["", ".json", "?page=2", "/history", ".csv", "?debug=true&page=1", ".png"])
    path = joined("/api/v", draw.integers(1, 4), "/", resource, "/", number, query)
    message = joined("[", service, "] ", event, " after ", millis, "ms user=", user, " from ")
    return {
        "level": draw.choice(["INFO", "DEBUG", "WARN", "ERROR", "FATAL"], skew=1.7),
        "status": draw.choice([200, 201, 404, 302, 400, 500, 401, 503], skew=2).cast(pa.int32()),
        "millis": pa.array(millis),
        "url": joined("https://", draw.choice(words.HOSTS), path),
        "message": joined(message, address, trace),
    }


def events(draw: Draw) -> dict[str, pa.Array]:
    place = struct(state=draw.choice(words.STATES, nulls=0.02), city=draw.choice(words.CITIES))
    age = pa.array(draw.integers(18, 90), pa.int32(), mask=draw.chance(0.1))
    tier = draw.choice(["free", "basic", "plus", "enterprise"])
    return {
        "kind": draw.choice(["view", "click", "search", "add_to_cart", "purchase", "refund"]),
        "seen": pa.array(draw.days(2023, 2), pa.date32()),
        "buyer": struct(id=pa.array(draw.skewed(50_000)), age=age, tier=tier, place=place),
        "device": struct(
            os=draw.choice(["android", "ios", "windows", "macos", "linux"], nulls=0.03),
            battery=pa.array(draw.integers(0, 101), pa.int32()),
        ),
        "scores": draw.lists(6, lambda each: pa.array(each.integers(0, 1000), pa.int32())),
        "tags": draw.lists(4, lambda each: each.choice(words.SERVICES + words.RESOURCES)),
    }


@dataclass(frozen=True)
class Table:
    """How to make a table, and what rules do with each of its columns."""

    columns: Callable[[Draw], dict[str, pa.Array]]
    keys: str
    """Columns that rules test for equality. These lists are separated by spaces."""
    measures: str
    """Numbers and dates that rules compare with bounds."""
    texts: str = ""
    """Columns that rules search."""
    lists: str = ""
    pair: str = ""
    """Two numbers that rules subtract, add or compare."""
    period: str = ""
    """A first and a last date."""

    def make(self, rows: int) -> pa.Table:
        return pa.table(self.columns(Draw(1, rows)))


TABLES = {
    "flights": Table(
        flights,
        keys="carrier origin dest tailnum flight hour",
        measures="flown hour dep_delay arr_delay air_time distance",
        pair="dep_delay arr_delay",
    ),
    "orders": Table(
        orders,
        keys="custkey status priority clerk",
        measures="totalprice paid orderdate shipdate",
        pair="totalprice paid",
        period="orderdate shipdate",
    ),
    "products": Table(products, "city state", "price quantity", texts="name sku seller city"),
    "logs": Table(logs, "level status", "millis", texts="message url"),
    "events": Table(
        events,
        keys="kind buyer.tier buyer.place.state buyer.place.city device.os",
        measures="seen buyer.id buyer.age device.battery",
        lists="scores tags",
    ),
}


def column_at(table: pa.Table, path: str) -> pa.ChunkedArray:
    name, *members = path.split(".")
    return pc.struct_field(table[name], members) if members else table[name]


def spark_type(kind: pa.DataType) -> str:
    if pa.types.is_struct(kind):
        return f"struct<{', '.join(f'{field.name}: {spark_type(field.type)}' for field in kind)}>"
    if pa.types.is_list(kind):
        return f"array<{spark_type(kind.value_type)}>"
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    names = {"int8": "tinyint", "int16": "smallint", "int32": "int", "int64": "bigint"}
    return "date" if pa.types.is_date(kind) else names.get(str(kind), str(kind))


def with_views(table: pa.Table) -> pa.Table:
    """The table with string views in place of strings, as Polars holds it."""
    kinds = (pa.string_view() if kind == pa.string() else kind for kind in table.schema.types)
    return table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))
