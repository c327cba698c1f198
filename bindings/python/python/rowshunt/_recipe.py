"""A router's source and settings, which are all that is ever stored or shipped."""

import dataclasses
import datetime
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from ._functions import Function

RulesFile = tuple[str, str, str | None]
"""A file's text, its name, and the step to take from it."""


class Settings(TypedDict, total=False):
    """The keyword settings of `Router` and `Router.from_file`."""

    first_match: bool
    legacy: bool | None
    zone: str | None
    params: Mapping[str, object] | None
    schema: str | None
    functions: Mapping[str, Callable[..., object] | Function] | None
    date_format: str | None
    decimal_comma: bool
    now: datetime.datetime | None
    limits: Mapping[str, int] | None


@dataclasses.dataclass(frozen=True)
class Recipe:
    """What the native module builds a router from. None leaves a setting to an engine's session."""

    names: list[str]
    streams: list[tuple[str, str]] = dataclasses.field(default_factory=list)
    file: RulesFile | None = None
    first_match: bool = False
    legacy: bool | None = None
    zone: str | None = None
    params: dict[str, str] = dataclasses.field(default_factory=dict)
    schema: str | None = None
    functions: dict[str, Function] = dataclasses.field(default_factory=dict)
    date_format: str | None = None
    decimal_comma: bool = False
    now: datetime.datetime | None = None
    limits: dict[str, int] = dataclasses.field(default_factory=dict)

    @property
    def outputs(self) -> list[str]:
        return [*self.names, "default", "failed"]

    def with_settings(self, settings: Settings) -> "Recipe":
        """A copy in which `settings` replace its own."""
        for name in settings.keys() - Settings.__annotations__.keys():
            known = ", ".join(Settings.__annotations__)
            raise TypeError(f"there is no setting `{name}`; there are {known}")
        given: dict[str, Any] = {key: value for key, value in settings.items() if value is not None}
        given["params"] = {name: _text(value) for name, value in given.get("params", {}).items()}
        given["limits"] = dict(given.get("limits", {}))
        given["functions"] = {
            name: function if isinstance(function, Function) else Function(function)
            for name, function in given.get("functions", {}).items()
        }
        return dataclasses.replace(self, **given)

    def with_defaults(self, **defaults: Any) -> "Recipe":
        """A copy in which `defaults` fill the settings that are None."""
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return dataclasses.replace(self, **unset)


def _text(parameter: object) -> str:
    if parameter is None:
        raise TypeError("a parameter cannot be None")
    return str(parameter).lower() if isinstance(parameter, bool) else str(parameter)
