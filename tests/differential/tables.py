"""Fresh tables with the corpus's schemas, as JSON for Spark and as Parquet for rowshunt."""

import json
import struct
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import edges
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 12
SMALL = 5000


def write_fresh_table(stock: Path, target: Path, random: Random) -> None:
    """Writes `target` and its Parquet twin, mixing the cells of `stock` with edge values."""
    table = json.loads(stock.read_text())
    schema = pq.read_schema(stock.with_suffix(".parquet"))
    columns = [
        [_cell(field.type, [row[at] for row in table["rows"]], random) for _ in range(ROWS)]
        for at, field in enumerate(schema)
    ]
    target.write_text(
        json.dumps({"schema": table["schema"], "rows": list(zip(*columns, strict=True))})
    )
    arrays = [
        pa.array([_native(cell, field.type) for cell in column], field.type)
        for column, field in zip(columns, schema, strict=True)
    ]
    pq.write_table(pa.table(arrays, schema=schema), target.with_suffix(".parquet"))


def _cell(kind: pa.DataType, stock: list[Any], random: Random) -> Any:
    """A cell in the JSON form of the corpus's tables."""
    known = [cell for cell in stock if cell is not None]
    if random.random() < 0.08:
        return None
    if known and random.random() < 0.4:
        return random.choice(known)
    if pa.types.is_integer(kind):
        # A column of counts or positions stays small, or Spark would build strings of gigabytes.
        is_small = all(abs(int(cell)) < SMALL for cell in known)
        return _integer(6 if is_small else kind.bit_width - 1, random)
    if pa.types.is_floating(kind):
        cell = random.choice(
            [*edges.DOUBLES, *[round(random.uniform(-1000, 1000), places) for places in range(8)]]
        )
        is_narrowed = kind == pa.float32() and isinstance(cell, float)
        return struct.unpack("f", struct.pack("f", cell))[0] if is_narrowed else cell
    if pa.types.is_decimal(kind):
        most = 10 ** random.choice([kind.precision, random.randint(1, kind.precision)]) - 1
        units = random.choice(
            [most, most // 2 + 1, random.randint(0, most), random.randint(0, most)]
        )
        return f"{Decimal(f'{random.choice([units, -units])}e-{kind.scale}'):f}"
    if pa.types.is_string(kind):
        return (
            misspell(random.choice(known), random)
            if known and random.random() < 0.6
            else random.choice(edges.TEXTS)
        )
    if pa.types.is_date(kind):
        return random.choice(edges.DATES)
    if pa.types.is_timestamp(kind):
        day, time = random.choice(edges.DATES[1:-1]), random.choice(edges.TIMES)
        return f"{day}T{time}{'Z' if kind.tz else ''}"
    if pa.types.is_binary(kind):
        return random.choice(edges.TEXTS).encode().hex()
    if pa.types.is_boolean(kind):
        return random.random() < 0.5
    if pa.types.is_list(kind):
        items = [item for cell in known for item in cell]
        return [_cell(kind.value_type, items, random) for _ in range(random.randint(0, 4))]
    if pa.types.is_struct(kind):
        return {
            field.name: _cell(field.type, [cell[field.name] for cell in known], random)
            for field in kind
        }
    return random.choice(known)


def _integer(bits: int, random: Random) -> int:
    size = 1 << random.choice([bits, random.randint(0, bits)])
    return random.choice([size - 1, -size, random.randrange(-size, size), random.randint(-3, 12)])


def misspell(text: str, random: Random) -> str:
    """The text with one small change, which lands on either side of what a parser accepts."""
    at = random.randint(0, len(text))
    other = random.choice(text + "0129 -+.:/,eTZaé")
    cut, added = text[:at], text[:at] + other
    return random.choice(
        [cut, cut + text[at + 1 :], added + text[at:], added + text[at + 1 :], text.swapcase()]
    )


def _native(cell: Any, kind: pa.DataType) -> Any:
    """A cell as the Python value from which pyarrow builds a column."""
    if cell is None:
        return None
    if pa.types.is_map(kind):
        return [
            (_native(key, kind.key_type), _native(value, kind.item_type)) for key, value in cell
        ]
    if pa.types.is_list(kind):
        return [_native(item, kind.value_type) for item in cell]
    if pa.types.is_struct(kind):
        return {field.name: _native(cell[field.name], field.type) for field in kind}
    conversions: list[tuple[Callable[[pa.DataType], bool], Callable[[Any], Any]]] = [
        (pa.types.is_integer, int),
        (pa.types.is_floating, float),
        (pa.types.is_decimal, Decimal),
        (pa.types.is_date, date.fromisoformat),
        (pa.types.is_timestamp, datetime.fromisoformat),
        (pa.types.is_binary, bytes.fromhex),
    ]
    for is_kind, convert in conversions:
        if is_kind(kind):
            return convert(cell)
    return cell
