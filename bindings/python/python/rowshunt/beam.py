"""Routing of Beam PCollections, with a tagged output for each stream."""

from collections.abc import Iterator
from typing import Any

import apache_beam
from apache_beam.options.pipeline_options import StandardOptions
from apache_beam.pvalue import PCollection, TaggedOutput
from apache_beam.typehints import Tuple

from ._router import Router
from ._shipping import Shipment, deliveries

__all__ = ["Split"]


class Split(apache_beam.PTransform):
    """Gives a dict with a PCollection for each stream, then for "default" and "failed".

    Elements are dicts, named tuples or rows, and keep their windows and timestamps. Those of
    "failed" are `(element, reason)`. In a batch pipeline, `now()` is the time at which it is built.
    """

    def __init__(self, router: Router, label: str | None = None) -> None:
        super().__init__(label)
        self._router = router

    def expand(self, rows: PCollection) -> dict[str, PCollection]:
        is_streaming = rows.pipeline.options.view_as(StandardOptions).streaming
        shipment = Shipment.of(self._router, is_batch=rows.is_bounded and not is_streaming)
        routed = rows | "Route" >> apache_beam.ParDo(_Route(shipment)).with_outputs()
        outputs = {name: routed[_tag(name)] for name in shipment.recipe.outputs}
        # A tagged output has no type of its own, and so would lose its schema and its coder.
        for output in outputs.values():
            output.element_type = rows.element_type
        outputs["failed"].element_type = Tuple[rows.element_type or Any, str]
        return outputs


def _tag(name: str) -> str:
    """Beam's own main output is tagged "None", which a stream may be called too."""
    return "stream_" + name


class _Route(apache_beam.DoFn):
    def __init__(self, shipment: Shipment) -> None:
        self._shipment = shipment

    def setup(self) -> None:
        self._router = self._shipment.router()

    def process(self, element: Any) -> Iterator[Any]:
        for name, item in deliveries(self._router, element):
            yield TaggedOutput(_tag(name), item)
