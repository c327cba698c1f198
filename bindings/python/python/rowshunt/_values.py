"""The slow path of reading a value: every type that the native module does not know."""

import dataclasses
import datetime
import decimal
import enum
import sys
import uuid
from collections.abc import Mapping
from typing import Any


def plain(value: Any) -> object:
    """`value` as an object of a built-in type, not of a subclass. Its parts may still be any."""
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, enum.Enum):
        return value.value
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # A named tuple or Beam's row; Spark's row; Flink's row.
    for method in ("_asdict", "asDict", "as_dict"):
        if hasattr(type(value), method):
            return dict(getattr(value, method)())
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        # numpy gives a bare count for times that are finer than Python's.
        unit = {"M": "datetime64[us]", "m": "timedelta64[us]"}.get(value.dtype.kind)
        return (value.astype(unit) if unit else value).tolist()
    return _plain_builtin(_engine_time(value) or value)


def _engine_time(value: Any) -> object:
    """The instants in Beam's and Flink's rows, which are of those engines' own classes."""
    match type(value).__module__, type(value).__name__:
        case "apache_beam.utils.timestamp", "Timestamp":
            try:
                return value.to_utc_datetime(has_tz=True, allow_lossy_conversion=True)
            except TypeError:
                # An older Beam has only microseconds, and so lacks that option.
                return value.to_utc_datetime(has_tz=True)
        case "pyflink.common.time", "Instant":
            since = datetime.timedelta(seconds=value.seconds, microseconds=value.nanos // 1000)
            return datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc) + since
    return None


def _plain_builtin(value: object) -> object:
    match value:
        case str():
            return str.__str__(value)
        case int():
            return int(value)
        case float():
            return float(value)
        case decimal.Decimal():
            return decimal.Decimal(value)
        case bytes() | bytearray() | memoryview():
            return bytes(value)
        case list() | tuple() | set() | frozenset():
            return list(value)
        case datetime.datetime():
            return datetime.datetime.combine(value, value.timetz())
        case datetime.date():
            return datetime.date(value.year, value.month, value.day)
        case datetime.timedelta():
            return datetime.timedelta(value.days, value.seconds, value.microseconds)
        case uuid.UUID():
            return str(value)
    raise TypeError(f"SQL has no counterpart for a {type(value).__name__}")
