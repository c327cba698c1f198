"""The Beam adapter, on the local runner with two workers."""

import pickle
from datetime import datetime

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import FixedWindows, TimestampedValue
from apache_beam.utils.timestamp import Timestamp

import rowshunt
from rowshunt._shipping import Shipment


@pytest.fixture
def pipeline():
    # "DirectRunner" may download a runner; this one is part of the package.
    options = PipelineOptions([], direct_num_workers=2, direct_running_mode="multi_threading")
    return beam.Pipeline(FnApiRunner(), options)


def test_split_keeps_windows_and_timestamps(pipeline, router, orders, expected):
    def placed(element, time=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
        row = element[0] if isinstance(element, tuple) else element
        return row, int(time), int(window.start)

    with pipeline:
        outputs = (
            pipeline
            | beam.Create(orders)
            | beam.Map(lambda row: TimestampedValue(row, row["n"]))
            | beam.WindowInto(FixedWindows(2))
            | rowshunt.beam.Split(router)
        )
        assert list(outputs) == list(expected)
        for name, numbers in expected.items():
            rows = outputs[name] | f"place {name}" >> beam.Map(placed)
            assert_that(rows, equal_to([(orders[n], n, n - n % 2) for n in numbers]), label=name)
        reasons = outputs["failed"] | beam.MapTuple(lambda _, reason: "DIVIDE_BY_ZERO" in reason)
        assert_that(reasons, equal_to([True]))


def test_rows_keep_their_schema(pipeline):
    router = rowshunt.Router({"None": "100 / price < 10"})
    with pipeline:
        items = pipeline | beam.Create([("a", 0), ("b", 5), ("c", 50)])
        items = items | beam.MapTuple(
            lambda name, price: beam.Row(name=str(name), price=int(price))
        )
        outputs = items | rowshunt.beam.Split(router)
        assert outputs["None"].element_type == items.element_type
        names = outputs["None"] | beam.Reshuffle() | beam.Map(lambda row: row.name)
        assert_that(names, equal_to(["c"]), label="dear")
        failed = outputs["failed"] | "again" >> beam.Reshuffle() | beam.Map(lambda it: it[0].name)
        assert_that(failed, equal_to(["a"]), label="failed")


def test_now_is_fixed_in_a_batch_pipeline(pipeline):
    def refuse(now: datetime) -> bool:
        raise ValueError(now)

    router = rowshunt.Router({"s": "refuse(now())"}, functions={"refuse": refuse})
    with pipeline:
        outputs = pipeline | beam.Create([{"n": n} for n in range(6)]) | rowshunt.beam.Split(router)
        counts = outputs["failed"] | beam.Values() | beam.combiners.Count.PerElement()
        assert_that(counts | "counts" >> beam.Values(), equal_to([6]))


def test_beams_timestamps_are_instants():
    router = rowshunt.Router({"s": "string(at) = '1970-01-01 09:00:01.5'"}, zone="Asia/Tokyo")
    assert router.route(beam.Row(at=Timestamp(micros=1_500_000))) == ["s"]


def test_a_worker_compiles_once():
    shipped = pickle.dumps(Shipment.of(rowshunt.Router({"s": "x"}), is_batch=True))
    assert pickle.loads(shipped).router() is pickle.loads(shipped).router()


def test_the_example_in_the_docs(pipeline, orders, expected, run_example, tmp_path):
    with pipeline:
        rows = pipeline | beam.Create(orders)
        run_example("Beam", beam=beam, rows=rows, path=str(tmp_path / "california"))
    lines = [line for part in tmp_path.iterdir() for line in part.read_text().splitlines()]
    assert sorted(lines) == [str(orders[n]) for n in expected["california"]]
