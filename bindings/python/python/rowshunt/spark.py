"""Routing of Spark DataFrames. Only the fields that the rules read cross to Python, as Arrow."""

import re
import uuid

import pyarrow
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import (
    ArrayType,
    DataType,
    MapType,
    StringType,
    StructField,
    StructType,
    VariantType,
)

from ._router import Router
from ._shipping import Shipment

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
    tagged = df.withColumn(own, _tags(df, router)).withColumns(added).drop(own)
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


def _tags(df: DataFrame, router: Router) -> Column:
    conf = df.sparkSession.conf
    shipment = Shipment.of(
        router,
        is_batch=not df.isStreaming,
        zone=conf.get("spark.sql.session.timeZone"),
        legacy=str(conf.get("spark.sql.ansi.enabled")).lower() != "true",
    )
    names = _columns_read(df, shipment.router())

    # The type hints tell Spark what kind of function this is.
    def route(*columns: pyarrow.Array) -> pyarrow.Array:
        tags = shipment.router().tags(pyarrow.Table.from_arrays(columns, names or [""]))
        return tags.to_struct_array().combine_chunks()

    udf = functions.arrow_udf(route, "streams array<string>, reason string")
    if not all(function.pure for function in shipment.recipe.functions.values()):
        udf = udf.asNondeterministic()
    # A function without arguments would not learn how many rows there are.
    arguments = [functions.col(_quoted(name)) for name in names] or [functions.lit(True)]
    tags: Column = udf(*arguments)
    return tags


def _columns_read(df: DataFrame, router: Router) -> list[str]:
    """Compiles for the DataFrame's types, so that a mistake shows here and not in a task."""
    fields = df.schema.fields
    # A column that is not read may be of a type that Arrow lacks.
    if (named := router._columns(tuple(df.columns))) is not None:
        fields = [fields[at] for at in named]
    table = to_arrow_schema(StructType(fields), timezone="UTC").empty_table()
    read = [fields[at] for at in router._reads_of(table.__arrow_c_stream__())]
    for field in read:
        if what := _lost_in_arrow(field):
            advice = "route a copy of it that is cast to a plain string"
            raise ValueError(f"conditions cannot read `{field.name}`, which {what}: {advice}")
    return [field.name for field in read]


def _lost_in_arrow(field: StructField) -> str | None:
    """What would make Spark's own answers differ from those for the column's Arrow form."""
    declared = field.metadata.get("__CHAR_VARCHAR_TYPE_STRING", "")
    if re.search(r"\bchar\(", declared):
        return "Spark pads with spaces to compare"
    for part in _leaves(field.dataType):
        if isinstance(part, VariantType):
            return "holds a variant"
        if isinstance(part, StringType) and not part.isUTF8BinaryCollation():
            return "has a collation"
    return None


def _leaves(of: DataType) -> list[DataType]:
    match of:
        case StructType():
            return [leaf for member in of.fields for leaf in _leaves(member.dataType)]
        case ArrayType():
            return _leaves(of.elementType)
        case MapType():
            return _leaves(of.keyType) + _leaves(of.valueType)
    return [of]


def _quoted(name: str) -> str:
    return "`{}`".format(name.replace("`", "``"))


def _unique_name() -> str:
    return f"rowshunt_{uuid.uuid4().hex}"
