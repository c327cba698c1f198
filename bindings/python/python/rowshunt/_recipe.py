"""A router's source and settings, which are all that is ever stored or shipped."""

import dataclasses
import datetime
import enum
from collections.abc import Iterable, Mapping
from ipaddress import IPv4Network, IPv6Network
from typing import Any

from . import _native
from ._functions import Function

RulesFile = tuple[str, str, str | None]
"""A file's text, its name, and the step to take from it."""

_BY_NAME = ("params", "functions", "limits")
"""The settings that are dicts."""

_FOR_TABLES = ("untyped", "threads")
"""The settings of this package's calls on tables."""

_NOT_TEXT = (*_BY_NAME, *_FOR_TABLES, "null")
"""The native module declares all the other settings, and parses them from text."""


@dataclasses.dataclass(frozen=True)
class Recipe:
    """What the native module builds a router from."""

    names: list[str]
    streams: list[tuple[str, str]] = dataclasses.field(default_factory=list)
    file: RulesFile | None = None
    params: dict[str, str] = dataclasses.field(default_factory=dict)
    lists: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    nulls: list[str] = dataclasses.field(default_factory=list)
    functions: dict[str, Function] = dataclasses.field(default_factory=dict)
    limits: dict[str, str] = dataclasses.field(default_factory=dict)
    settings: dict[str, str] = dataclasses.field(default_factory=dict)
    untyped: bool = False
    threads: int | None = None

    @property
    def outputs(self) -> list[str]:
        return [*self.names, "default", "failed"]

    def with_settings(self, settings: Mapping[str, Any]) -> "Recipe":
        """A copy with these keyword settings. One that is None counts as not given."""
        known = [*_native.setting_names(), *_NOT_TEXT]
        for name in settings.keys() - known:
            raise TypeError(f"there is no setting `{name}`; there are {', '.join(known)}")
        params, functions, limits = (settings.get(name) or {} for name in _BY_NAME)
        null, threads = settings.get("null"), settings.get("threads")
        if threads is not None and (type(threads) is not int or threads < 1):
            raise ValueError(f"`threads` must be a whole number from 1 up, not {threads!r}")
        return dataclasses.replace(
            self,
            untyped=settings.get("untyped") or False,
            threads=threads,
            params={name: _text(value) for name, value in params.items() if not _is_list(value)},
            lists={name: _items(value) for name, value in params.items() if _is_list(value)},
            nulls=[] if null is None else _items(null if _is_list(null) else [null]),
            functions={
                name: function if isinstance(function, Function) else Function(function)
                for name, function in functions.items()
            },
            limits={name: str(count) for name, count in limits.items()},
            settings=self.settings | _texts(settings),
        )

    def with_defaults(self, **defaults: Any) -> "Recipe":
        """A copy in which `defaults` fill the settings that were not given."""
        return dataclasses.replace(self, settings=_texts(defaults) | self.settings)


def _texts(settings: Mapping[str, object]) -> dict[str, str]:
    given = {name: value for name, value in settings.items() if value is not None}
    for name, value in given.items():
        if isinstance(value, datetime.datetime) and value.utcoffset() is None:
            raise TypeError(f"`{name}` must be a datetime with a time zone")
    return {name: _text(value) for name, value in given.items() if name not in _NOT_TEXT}


def _is_list(value: object) -> bool:
    """Text, a network and a numpy number can be iterated too, but each is one value."""
    is_one = isinstance(value, str | bytes | Mapping | IPv4Network | IPv6Network)
    return isinstance(value, Iterable) and not is_one and getattr(value, "ndim", None) != 0


def _items(values: Any) -> list[str]:
    """The texts of any iterable, or of a numpy, pandas, Polars or Arrow column."""
    if len(getattr(values, "shape", ())) > 1:
        raise TypeError("a list parameter is one column, not a table")
    plain = values.to_pylist() if hasattr(values, "to_pylist") else values
    return [item if type(item) is str else _text(item) for item in plain]


def _text(value: object) -> str:
    if isinstance(value, enum.Enum):
        value = value.value
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        raise TypeError(f"a parameter, or an item of a list, cannot be {value}")
    if isinstance(value, bytes | Mapping) or _is_list(value):
        raise TypeError(f"a {type(value).__name__} cannot stand for one value here")
    return str(value).lower() if isinstance(value, bool) else str(value)
