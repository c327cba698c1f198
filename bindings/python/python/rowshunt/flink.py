"""Routing of Flink DataStreams, with a side output for each stream."""

from collections.abc import Iterator

from pyflink.common import Configuration, Types
from pyflink.datastream import DataStream, OutputTag, ProcessFunction, RuntimeContext

from ._router import Router
from ._shipping import Shipment, deliveries

__all__ = ["split"]


def split(stream: DataStream, router: Router) -> dict[str, DataStream]:
    """A DataStream for each stream, then for "default" and "failed".

    Elements are dicts or named rows, and keep their type and their timestamps. Those of "failed"
    are `(element, reason)`. In batch mode, `now()` is the time of this call.
    """
    shipment = Shipment.of(router, is_batch=_is_batch(stream))
    element = stream.get_type()
    tags = {name: OutputTag(name, element) for name in shipment.recipe.outputs}
    tags["failed"] = OutputTag("failed", Types.TUPLE([element, Types.STRING()]))
    routed = stream.process(_Route(shipment, tags), element).name("rowshunt")
    return {name: routed.get_side_output(tag) for name, tag in tags.items()}


def _is_batch(stream: DataStream) -> bool:
    environment = stream.get_execution_environment()._j_stream_execution_environment
    configuration = Configuration(j_configuration=environment.getConfiguration())
    return str(configuration.get_string("execution.runtime-mode", "")).upper() == "BATCH"


class _Route(ProcessFunction):
    def __init__(self, shipment: Shipment, tags: dict[str, OutputTag]) -> None:
        self._shipment = shipment
        self._tags = tags

    def open(self, runtime_context: RuntimeContext) -> None:
        self._router = self._shipment.router()

    def process_element(self, value: object, ctx: object) -> Iterator[tuple[OutputTag, object]]:
        for name, item in deliveries(self._router, value):
            yield self._tags[name], item
