"""Tables that are routed on several threads, lazily, or a batch at a time."""

import time
from datetime import datetime, timezone

import polars
import pyarrow
import pyarrow.dataset
import pytest

from rowshunt import CompileError, Router

STREAMS = {"even": "x % 2 = 0", "^odd$": "100 / (x % 1000) > 30", "never": "x < 0"}


def numbers(count):
    return pyarrow.table({"x": range(count), "masks": [str(x) for x in range(count)]})


@pytest.mark.parametrize("chunk_rows", [999, 70_000, None])
def test_threads_change_no_outcome(chunk_rows):
    table = pyarrow.Table.from_batches(numbers(150_001).to_batches(chunk_rows))
    for call in (Router.masks, Router.tags, Router.split):
        assert call(Router(STREAMS, threads=3), table) == call(Router(STREAMS, threads=1), table)
    batch = table.to_batches()[0]
    parts = Router(STREAMS, threads=3).split(batch)
    assert parts["failed"]["x"].to_pylist() == list(range(0, len(batch), 1000))


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2", True])
def test_threads_is_a_count(threads):
    with pytest.raises(ValueError, match="`threads` must be"):
        Router(STREAMS, threads=threads)


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
@pytest.mark.parametrize("streams", [STREAMS, {"all": "year(now()) > 2000"}])
def test_a_lazy_frame_gives_lazy_frames(engine, streams):
    router, frame = Router(streams), polars.from_arrow(numbers(3000))
    lazy, eager = router.split(frame.lazy()), router.split(frame)
    assert list(lazy) == list(eager)
    collected = polars.collect_all(lazy.values(), engine=engine)
    assert [part.rows() for part in collected] == [part.rows() for part in eager.values()]
    assert collected[0].schema == frame.schema


def test_a_lazy_frame_is_checked_at_once_and_routed_later():
    seen = []
    router = Router({"s": "note(x)"}, functions={"note": lambda x: not seen.append(x)})
    parts = router.split(polars.LazyFrame({"x": [1, 2]}))
    assert not seen
    assert parts["s"].select("x").collect().rows() == [(1,), (2,)]
    with pytest.raises(CompileError, match="no field `x`"):
        router.split(polars.LazyFrame({"y": [1]}))


def test_batches_are_read_only_when_they_are_asked_for():
    table, read = numbers(10), []
    batches = (read.append(batch) or batch for batch in table.to_batches(4))
    parts = Router(STREAMS).split_batches(
        pyarrow.RecordBatchReader.from_batches(table.schema, batches)
    )
    assert not read
    assert next(parts)["even"]["x"].to_pylist() == [0, 2]
    assert len(read) == 1
    assert [part["default"]["x"].to_pylist() for part in parts] == [[5, 7], [9]]


def test_batches_of_a_dataset(tmp_path):
    table = pyarrow.table({"x": [1, 2, 3], "day": ["a", "b", "b"]})
    pyarrow.dataset.write_dataset(
        table, tmp_path, format="parquet", partitioning=["day"], partitioning_flavor="hive"
    )
    dataset = pyarrow.dataset.dataset(tmp_path, partitioning="hive")
    router = Router({"s": "day = 'b' AND x > 2"})
    for source in (dataset, dataset.scanner(), table):
        rows = [row for parts in router.split_batches(source) for row in parts["s"].to_pylist()]
        assert rows == [{"x": 3, "day": "b"}]
    with pytest.raises(TypeError, match="a list is neither"):
        router.split_batches([])


def test_all_batches_have_one_now():
    times = []

    def note(now, _):
        times.append(now)
        time.sleep(0.001)
        return True

    fixed = datetime(2024, 5, 1, tzinfo=timezone.utc)
    for now in (None, fixed):
        router = Router({"s": "note(now(), x)"}, functions={"note": note}, now=now)
        list(router.split_batches(numbers(2).to_reader(1)))
    assert times == [times[0], times[0], fixed, fixed]
