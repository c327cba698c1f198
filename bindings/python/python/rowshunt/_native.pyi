import os
from collections.abc import Callable
from typing import Any, Literal

from typing_extensions import Self

from ._recipe import Recipe, RulesFile

VERSION: str

class Router:
    def __new__(cls, recipe: Recipe) -> Self: ...
    def route(self, row: object, /) -> list[str]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def fields(self) -> list[str]: ...
    def _check(self) -> None: ...
    def _reads(self, names: tuple[str, ...]) -> list[int] | None: ...
    def _reads_of(self, capsules: object) -> list[int]: ...
    def _route_table(
        self,
        product: Literal["masks", "tags", "parts"],
        capsules: object,
        importer: Callable[..., Any],
        schema: Any,
    ) -> list[Any]: ...

def read_rules(
    path: str | os.PathLike[str], step: str | None
) -> tuple[RulesFile, list[str], bool | None, str | None]: ...
