"""What differs between pyarrow, Polars, pandas and other Arrow producers."""

import datetime
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import pyarrow

if TYPE_CHECKING:
    from ._router import Router

Columns = Callable[[tuple[str, ...]], list[int] | None]
"""Picks, by their names, the columns that conditions read."""

TAG_SCHEMA = pyarrow.schema(
    [("streams", pyarrow.list_(pyarrow.string())), ("reason", pyarrow.string())]
)

# pyarrow exports this many columns faster than it picks some of them.
_FEW_COLUMNS = 16

_IMPORT = pyarrow.RecordBatch._import_from_c
_FROM_BATCHES = pyarrow.Table.from_batches


def mask_schema(names: list[str]) -> pyarrow.Schema:
    return pyarrow.schema([(name, pyarrow.bool_()) for name in names])


def gather(
    router: "Router",
    product: Literal["masks", "tags"],
    table: object,
    schema: pyarrow.Schema,
    now: int | None = None,
) -> pyarrow.Table:
    """Routes the columns that are read, and gives one table of `schema`."""
    capsules = _capsules(table, router._columns)
    return _FROM_BATCHES(router._route_table(product, capsules, _IMPORT, schema, now), schema)


def _capsules(table: Any, columns: Columns) -> object:
    if isinstance(table, (pyarrow.Table, pyarrow.RecordBatch)):
        if table.num_columns > _FEW_COLUMNS and (read := columns(tuple(table.schema.names))):
            table = table.select(read)
        if isinstance(table, pyarrow.RecordBatch):
            return table.__arrow_c_array__()
    elif _is_frame(table, "polars"):
        table = _of_polars(table, columns)
    elif _is_frame(table, "pandas"):
        table = _of_pandas(table, columns)
    if hasattr(table, "__arrow_c_stream__"):
        return table.__arrow_c_stream__()
    if hasattr(table, "__arrow_c_array__"):
        return table.__arrow_c_array__()
    raise _not_a_table(table)


def _of_polars(frame: Any, columns: Columns) -> object:
    names = frame.columns
    read = columns(tuple(names))
    if read == []:
        return _no_columns(frame.height)
    if read is not None and len(read) < len(names):
        # `select` would plan a query, and take a name such as `^a$` for a pattern.
        frame = sys.modules["polars"].DataFrame([frame.to_series(at) for at in read])
    # Polars gives its Null type a buffer, which pyarrow overlooks and arrow-rs does not.
    return frame.to_arrow() if "Null" in str(frame.dtypes) else frame


def _of_pandas(frame: Any, columns: Columns) -> pyarrow.Table:
    names = tuple(map(str, frame.columns.tolist()))
    read = columns(names)
    if read == []:
        return _no_columns(len(frame))
    if read is None:
        read = list(range(len(names)))
    arrays = [_of_series(frame.iloc[:, at]) for at in read]
    return pyarrow.Table.from_arrays(arrays, [names[at] for at in read])


def _of_series(series: Any) -> object:
    refusal = f"conditions cannot read column `{series.name}`"
    try:
        array = pyarrow.array(series, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise ValueError(f"{refusal}: {error}") from error
    # pyarrow takes the first object's kind for all, and would drop the others' times or zones.
    is_guessed = series.dtype == object and pyarrow.types.is_temporal(array.type)
    if is_guessed and len(set(map(_kind_of_time, series.dropna()))) > 1:
        mixture = "it mixes dates, numbers, or times with and without a zone"
        raise ValueError(f"{refusal}: {mixture}; convert it with `pandas.to_datetime`")
    return array


def _kind_of_time(value: object) -> tuple[bool, bool, bool]:
    has_zone = getattr(value, "tzinfo", None) is not None
    return isinstance(value, datetime.date), isinstance(value, datetime.datetime), has_zone


def _no_columns(rows: int) -> pyarrow.Table:
    return pyarrow.table({"": pyarrow.nulls(rows)}).select([])


def split(router: "Router", table: Any) -> dict[str, Any]:
    """Polars and pandas filter their own frames, which can hold what Arrow cannot."""
    if _is_frame(table, "polars"):
        series = sys.modules["polars"].Series
        parts = [table.filter(series(mask)) for mask in router.masks(table).columns]
    elif _is_frame(table, "pandas"):
        parts = [table.loc[mask.to_numpy()] for mask in router.masks(table).columns]
    elif isinstance(table, pyarrow.RecordBatch):
        return split_batch(router, table)
    else:
        parts = _split_stream(router, table)
    return dict(zip(router._recipe.outputs, parts, strict=True))


def split_batch(router: "Router", batch: Any, now: int | None = None) -> dict[str, Any]:
    capsules = batch.__arrow_c_array__()
    *parts, empty = router._route_table("parts", capsules, _IMPORT, batch.schema, now)
    outputs = zip(router._recipe.outputs, parts, strict=True)
    return {name: empty if part is None else part for name, part in outputs}


def _split_stream(router: "Router", table: Any) -> list[pyarrow.Table]:
    if not isinstance(table, pyarrow.Table):
        if not hasattr(table, "__arrow_c_stream__") and not hasattr(table, "__arrow_c_array__"):
            raise _not_a_table(table)
        table = pyarrow.table(table)
    schema, count = table.schema, len(router._recipe.outputs)
    *batches, _ = router._route_table("parts", table.__arrow_c_stream__(), _IMPORT, schema, None)
    parts = ([it for it in batches[at::count] if it is not None] for at in range(count))
    return [_FROM_BATCHES(part, schema) for part in parts]


def _is_frame(table: object, library: str) -> bool:
    """Never imports the library: if it is not loaded, this is none of its frames."""
    return library in sys.modules and isinstance(table, sys.modules[library].DataFrame)


def _not_a_table(table: object) -> TypeError:
    kind = type(table).__name__
    return TypeError(f"a table offers the Arrow PyCapsule interface, and a {kind} does not")
