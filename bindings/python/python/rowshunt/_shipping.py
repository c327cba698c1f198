"""What the engines' adapters share: getting a router to the workers."""

import dataclasses
import datetime
import functools
import uuid
from typing import Any

from ._errors import RowError
from ._recipe import Recipe
from ._router import Router


@dataclasses.dataclass(frozen=True)
class Shipment:
    """A router's source and settings. However often a worker unpickles it, it compiles once."""

    recipe: Recipe = dataclasses.field(compare=False)
    key: uuid.UUID = dataclasses.field(default_factory=uuid.uuid4)

    @classmethod
    def of(cls, router: Router, *, is_batch: bool, **session: Any) -> "Shipment":
        """A batch job gets one `now()`. The session's settings apply where the router has none."""
        now = datetime.datetime.now(datetime.timezone.utc) if is_batch else None
        recipe = router._recipe.with_defaults(now=now, **session)
        # An engine already runs a worker on each core.
        return cls(dataclasses.replace(recipe, threads=recipe.threads or 1))

    def router(self) -> Router:
        return _compiled(self)


@functools.lru_cache(maxsize=32)
def _compiled(shipment: Shipment) -> Router:
    return Router._of(shipment.recipe)


def deliveries(router: Router, row: object) -> list[tuple[str, object]]:
    """Each output that `row` goes to, with what it gets: the row, and in `failed` the reason."""
    try:
        return [(name, row) for name in router.route(row) or ["default"]]
    except RowError as error:
        return [*((name, row) for name in error.matched), ("failed", (row, str(error)))]
