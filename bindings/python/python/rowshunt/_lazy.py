"""Tables that are not all in memory: Polars' lazy frames, streams of batches, and datasets."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import pyarrow

from . import _tables

if TYPE_CHECKING:
    from ._router import Router


def split_lazy_frame(router: "Router", frame: Any) -> dict[str, Any]:
    """Every part filters one shared plan, which `polars.collect_all` runs once."""
    polars, now = sys.modules["polars"], _clock(router)
    schema = frame.collect_schema()
    # Routing no rows shows a mistake in the conditions here, and not inside a later query.
    router.masks(polars.DataFrame(schema=schema))
    read = router._columns(tuple(schema))
    # A struct needs a member even if no column is read.
    columns = polars.nth(range(len(schema)) if read is None else read or [0])
    # Polars would take some names of streams for patterns, so the masks are numbered.
    numbers = [str(number) for number in range(len(router._recipe.outputs))]

    def masks(rows: Any) -> Any:
        table = _tables.gather(router, "masks", rows.struct.unnest(), router._mask_schema, now)
        return polars.from_arrow(table.rename_columns(numbers)).to_struct()

    name = "masks"
    while name in schema:
        name += "_"
    dtype = polars.Struct(dict.fromkeys(numbers, polars.Boolean))
    routing = polars.struct(columns).map_batches(masks, dtype, is_elementwise=True)
    routed = frame.with_columns(routing.alias(name))
    parts = (routed.filter(polars.col(name).struct.field(at)).drop(name) for at in numbers)
    return dict(zip(router._recipe.outputs, parts, strict=True))


def split_batches(router: "Router", source: Any) -> Iterator[dict[str, pyarrow.RecordBatch]]:
    batches, now = _batches(source), _clock(router)
    return (_tables.split_batch(router, batch, now) for batch in batches)


def _batches(source: Any) -> Iterable[pyarrow.RecordBatch]:
    datasets = sys.modules.get("pyarrow.dataset")
    if datasets and isinstance(source, datasets.Dataset):
        source = _frugal_scanner(source, datasets)
    if datasets and isinstance(source, datasets.Scanner):
        source = source.to_reader()
    if not hasattr(source, "__arrow_c_stream__"):
        kind = type(source).__name__
        raise TypeError(f"batches come from a dataset or an Arrow stream, and a {kind} is neither")
    is_reader = isinstance(source, pyarrow.RecordBatchReader)
    batches: Iterable[Any] = source if is_reader else pyarrow.RecordBatchReader.from_stream(source)
    return batches


def _frugal_scanner(dataset: Any, datasets: Any) -> Any:
    """A default scan decodes several files ahead of its consumer, and loads Parquet files whole."""
    given = getattr(getattr(dataset, "format", None), "default_fragment_scan_options", None)
    parquet = datasets.ParquetFragmentScanOptions
    # Options that the user has chosen, such as keys for decryption, stay in force.
    is_plain = isinstance(given, parquet) and given == parquet()
    is_plain = is_plain and getattr(given, "decryption_config", None) is None
    return dataset.scanner(
        batch_readahead=0,
        fragment_readahead=0,
        use_threads=False,
        fragment_scan_options=parquet(pre_buffer=False) if is_plain else None,
    )


def _clock(router: "Router") -> int | None:
    """One `now()` for all batches, in microseconds, unless the router has a fixed one."""
    return None if "now" in router._recipe.settings else time.time_ns() // 1000
