"""A router's source and settings, which are all that is ever stored or shipped."""

import dataclasses
import datetime
from collections.abc import Mapping
from typing import Any

from . import _native
from ._functions import Function

RulesFile = tuple[str, str, str | None]
"""A file's text, its name, and the step to take from it."""

_BY_NAME = ("params", "functions", "limits")
"""The settings that are dicts. The native module declares and parses all the others."""

_FOR_TABLES = ("untyped", "threads")
"""The settings of this package's calls on tables."""


@dataclasses.dataclass(frozen=True)
class Recipe:
    """What the native module builds a router from."""

    names: list[str]
    streams: list[tuple[str, str]] = dataclasses.field(default_factory=list)
    file: RulesFile | None = None
    params: dict[str, str] = dataclasses.field(default_factory=dict)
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
        known = [*_native.setting_names(), *_BY_NAME, *_FOR_TABLES]
        for name in settings.keys() - known:
            raise TypeError(f"there is no setting `{name}`; there are {', '.join(known)}")
        params, functions, limits = (settings.get(name) or {} for name in _BY_NAME)
        threads = settings.get("threads")
        if threads is not None and (type(threads) is not int or threads < 1):
            raise ValueError(f"`threads` must be a whole number from 1 up, not {threads!r}")
        return dataclasses.replace(
            self,
            untyped=settings.get("untyped") or False,
            threads=threads,
            params={name: _text(value) for name, value in params.items()},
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
    return {
        name: _text(value) for name, value in given.items() if name not in _BY_NAME + _FOR_TABLES
    }


def _text(parameter: object) -> str:
    if parameter is None:
        raise TypeError("a parameter cannot be None")
    return str(parameter).lower() if isinstance(parameter, bool) else str(parameter)
