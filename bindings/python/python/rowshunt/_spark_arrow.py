"""Tags a DataFrame in Spark's Python workers, to which its rows cross as Arrow."""

import re
from collections.abc import Iterator

import pyarrow
import pyspark
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import ArrayType, DataType, MapType, StringType, StructField, StructType

from ._router import Router
from ._shipping import Shipment

_VERSION = tuple(map(int, pyspark.__version__.split(".")[:2]))
_TAGS = StructType().add("streams", ArrayType(StringType())).add("reason", StringType())


def add_tags(df: DataFrame, router: Router, name: str) -> DataFrame:
    """Adds the column `name`, a struct of each row's `streams` and `reason`."""
    conf = df.sparkSession.conf
    shipment = Shipment.of(
        router,
        is_batch=not df.isStreaming,
        zone=conf.get("spark.sql.session.timeZone"),
        legacy=str(conf.get("spark.sql.ansi.enabled")).lower() != "true",
    )
    add = _by_function if _VERSION >= (4, 1) else _by_batches
    return add(df, shipment, _columns_read(df, shipment.router()), name)


def _by_function(df: DataFrame, shipment: Shipment, read: list[str], name: str) -> DataFrame:
    """Only the columns that are read cross to Python."""

    # The type hints tell Spark what kind of function this is.
    def route(*columns: pyarrow.Array) -> pyarrow.Array:
        return _tags(shipment, pyarrow.Table.from_arrays(columns, read or [""]))

    udf = functions.arrow_udf(route, _TAGS)
    if not all(function.pure for function in shipment.recipe.functions.values()):
        udf = udf.asNondeterministic()
    # A function without arguments would not learn how many rows there are.
    arguments = [functions.col(_quoted(column)) for column in read] or [functions.lit(True)]
    # Spark copies a plain column's function into each filter on it, and so calls it twice. It does
    # not copy a generator, and filters on other columns still get past one to the scan.
    return df.withColumn(name, functions.explode(functions.array(udf(*arguments))))


def _by_batches(df: DataFrame, shipment: Shipment, read: list[str], name: str) -> DataFrame:
    """Whole rows cross, because an older Spark would give a function lossy pandas columns."""
    positions = [df.columns.index(column) for column in read]
    # `mapInArrow` stumbles over a name that has a dot or is used twice.
    plain = df.toDF(*(f"c{position}" for position in range(len(df.columns))))
    schema = StructType([*plain.schema.fields, StructField(name, _TAGS)])

    def route(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            fields = batch.select(positions).rename_columns(read) if read else batch
            columns = [*batch.columns, _tags(shipment, fields)]
            yield pyarrow.RecordBatch.from_arrays(columns, schema.names)

    return plain.mapInArrow(route, schema).toDF(*df.columns, name)


def _tags(shipment: Shipment, rows: object) -> pyarrow.Array:
    return shipment.router().tags(rows).to_struct_array().combine_chunks()


def _columns_read(df: DataFrame, router: Router) -> list[str]:
    """Compiles for the DataFrame's types, so that a mistake shows here and not in a task."""
    fields = df.schema.fields
    # A column that is not read may be of a type that Arrow lacks.
    if (named := router._columns(tuple(df.columns))) is not None:
        fields = [fields[at] for at in named]
    zone = {"timezone": "UTC"} if _VERSION >= (4, 2) else {}
    table = to_arrow_schema(StructType(fields), **zone).empty_table()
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
        if part.typeName() == "variant":
            return "holds a variant"
        if isinstance(part, StringType) and part != StringType():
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
