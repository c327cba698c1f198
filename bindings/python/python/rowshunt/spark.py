"""Routing of Spark DataFrames: inside the JVM where the jar is there, and otherwise over Arrow."""

import uuid

from pyspark.sql import DataFrame, functions

from . import _spark_arrow, _spark_jar
from ._router import Router

__all__ = ["Streams", "split", "tag"]


class Streams(dict[str, DataFrame]):
    """A DataFrame for each stream, then for "default" and "failed"."""

    def __init__(self, frames: dict[str, DataFrame], tagged: DataFrame) -> None:
        super().__init__(frames)
        self._tagged = tagged

    def unpersist(self) -> None:
        """Drops the rows that `cache=True` kept."""
        self._tagged.unpersist()


def tag(
    df: DataFrame,
    router: Router,
    *,
    column: str = "streams",
    reason: str | None = "failure_reason",
    cache: bool = False,
) -> DataFrame:
    """Adds `column`, an array of each row's streams, and `reason`, which is null unless it failed.

    The array holds "default" or "failed" for those rows, so it is never empty. The session's time
    zone and ANSI setting apply unless the router sets its own. `df` may be streaming; if it is not,
    `now()` is the time of this call.
    """
    for name in filter(None, (column, reason)):
        if name.lower() in map(str.lower, df.columns):
            raise ValueError(f"there is a column `{name}` already: give `column` or `reason`")
    own = _unique_name()
    added = {column: functions.col(own)["streams"]}
    if reason:
        added[reason] = functions.col(own)["reason"]
    add_tags = _spark_jar.add_tags if _spark_jar.can_run(df, router) else _spark_arrow.add_tags
    tagged = add_tags(df, router, own).withColumns(added).drop(own)
    return tagged.persist() if cache else tagged


def split(
    df: DataFrame, router: Router, *, reason: str | None = "failure_reason", cache: bool = False
) -> Streams:
    """The rows of each stream, then of "default" and "failed"; the last has the column `reason`.

    Each is a query of its own. With `cache`, the tagged rows are kept, so all cost one scan.
    """
    column = _unique_name()
    tagged = tag(df, router, column=column, reason=reason, cache=cache)

    def rows(name: str, *dropped: str | None) -> DataFrame:
        matching = tagged.where(functions.array_contains(column, name))
        return matching.drop(column, *filter(None, dropped))

    frames = {name: rows(name, reason) for name in [*router.streams, "default"]}
    return Streams({**frames, "failed": rows("failed")}, tagged)


def _unique_name() -> str:
    return f"rowshunt_{uuid.uuid4().hex}"
