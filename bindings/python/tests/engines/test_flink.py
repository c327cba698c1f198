"""The Flink adapter, on a mini-cluster with a parallelism of two."""

import json
import sys
from datetime import datetime

import pytest
from pyflink.common import Configuration, Row, Types
from pyflink.common.time import Instant
from pyflink.datastream import RuntimeExecutionMode, StreamExecutionEnvironment

import rowshunt

FIELDS = {
    "n": Types.INT(),
    "State": Types.STRING(),
    "ID": Types.LONG(),
    "total": Types.DOUBLE(),
    "items": Types.INT(),
}


@pytest.fixture
def env():
    settings = Configuration()
    for address in ("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"):
        settings.set_string(address, "127.0.0.1")
    env = StreamExecutionEnvironment.get_execution_environment(settings)
    env.set_python_executable(sys.executable)
    return env.set_parallelism(2)


def collect(outputs):
    """Runs one job, and gives each output's elements, with rows as dicts."""

    def labelled(name):
        def line(element):
            return json.dumps([name, element], default=lambda row: row.as_dict())

        return outputs[name].map(line, Types.STRING())

    first, *others = map(labelled, outputs)
    found = {name: [] for name in outputs}
    with first.union(*others).execute_and_collect() as lines:
        for name, element in map(json.loads, lines):
            found[name].append(element)
    return found


@pytest.mark.parametrize("typed", [False, True], ids=["dicts", "rows"])
def test_split(env, typed, router, orders, expected):
    if typed:
        row_type = Types.ROW_NAMED(list(FIELDS), list(FIELDS.values()))
        stream = env.from_collection([Row(**order) for order in orders], row_type)
    else:
        stream = env.from_collection(orders)
    found = collect(rowshunt.flink.split(stream, router))
    [(row, reason)] = found.pop("failed")
    assert row == orders[3]
    assert "DIVIDE_BY_ZERO" in reason
    for name, rows in found.items():
        assert sorted(rows, key=lambda row: row["n"]) == [orders[n] for n in expected[name]], name


def test_flinks_instants():
    router = rowshunt.Router({"s": "string(at) = '1970-01-01 09:00:01.5'"}, zone="Asia/Tokyo")
    assert router.route(Row(at=Instant.of_epoch_milli(1500))) == ["s"]


def test_now_is_fixed_in_batch_mode(env):
    def refuse(now: datetime) -> bool:
        raise ValueError(now)

    env.set_runtime_mode(RuntimeExecutionMode.BATCH)
    router = rowshunt.Router({"s": "refuse(now())"}, functions={"refuse": refuse})
    outputs = rowshunt.flink.split(env.from_collection([{"n": n} for n in range(6)]), router)
    reasons = [reason for _, reason in collect(outputs)["failed"]]
    assert reasons == 6 * reasons[:1]
    assert "ValueError: 20" in reasons[0]


def test_the_example_in_the_docs(env, orders, run_example):
    run_example("Flink", stream=env.from_collection(orders))
    nodes = json.loads(env.get_execution_plan())["nodes"]
    assert [node["pact"] for node in nodes].count("Data Sink") == 2
