"""The router, and its batch calls."""

from __future__ import annotations

import functools
import os
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native
from ._recipe import Recipe

if TYPE_CHECKING:
    import pyarrow
    from typing_extensions import Self

Table = TypeVar("Table")

_KEPT_SCHEMAS = 64


@functools.cache
def _tables() -> types.ModuleType:
    """Importing pyarrow is slow, and routing dicts does not need it."""
    from . import _tables

    return _tables


class Router(_native.Router):
    """Sends each row to every stream whose condition it matches.

    `streams` maps each name to Spark SQL or to Hop XML. A router does not change, and any number
    of threads may use it. It compiles once for each schema that it meets, and pickles as its source
    and settings:

    - `first_match`: a row goes only to the first stream that it matches.
    - `legacy`: follow Spark with ANSI mode off.
    - `zone`: the session's time zone, such as "Europe/Berlin". The default is UTC.
    - `params`: the value of each `${NAME}`. A list, set or column is for `IN (${NAME})`.
    - `schema`: types for some fields, such as "zip string, total decimal(12,2)".
    - `functions`: callables, or `Function`s, by name.
    - `date_format`, `decimal_comma`, `thousands`: how untyped text is read as a date or a number.
    - `null`: a text, or a list of texts, that stands for NULL in an untyped field.
    - `now`: a fixed time for `now()` and its kin.
    - `untyped`: read a table's text columns as CSV cells are read.
    - `threads`: the most threads that a call on a table uses. The default is all cores.
    - `limits`: replacements for the default limits, by name.
    """

    _recipe: Recipe

    def __new__(cls, streams: Mapping[str, str], **settings: Any) -> Self:
        if not isinstance(streams, Mapping):
            raise TypeError("`streams` is a dict from each stream's name to its condition")
        recipe = Recipe(names=list(streams), streams=list(streams.items()))
        return cls._of(recipe.with_settings(settings))._checked()

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], step: str | None = None, **settings: Any
    ) -> Self:
        """Reads a rules file, a Hop or Kettle pipeline, a `<condition>` or a StreamSets export.

        `step` names the filter to take from a pipeline that has several.
        """
        file, names, legacy, zone = _native.read_rules(path, step)
        recipe = Recipe(names=names, file=file).with_defaults(legacy=legacy, zone=zone)
        return cls._of(recipe.with_settings(settings))._checked()

    @classmethod
    def _of(cls, recipe: Recipe) -> Self:
        router = super().__new__(cls, recipe)
        router._recipe = recipe
        return router

    def _checked(self) -> Self:
        self._check()
        return self

    def __reduce__(self) -> tuple[Callable[[Recipe], Self], tuple[Recipe]]:
        return self._of, (self._recipe,)

    def __repr__(self) -> str:
        return f"<rowshunt.Router {self.streams}>"

    @property
    def streams(self) -> list[str]:
        """The streams' names, in order."""
        return list(self._recipe.names)

    def masks(self, table: object) -> pyarrow.Table:
        """A boolean column for each stream, then "default" and "failed".

        `table` is a pyarrow, Polars or pandas table, or anything else that offers the Arrow
        PyCapsule interface.
        """
        return _tables().gather(self, "masks", table, self._mask_schema)

    def tags(self, table: object) -> pyarrow.Table:
        """Each row's "streams", "default" and "failed" among them, and a failure's "reason"."""
        return _tables().gather(self, "tags", table, _tables().TAG_SCHEMA)

    def split(self, table: Table) -> dict[str, Table]:
        """The rows of each stream, then of "default" and "failed", in tables of the input's kind.

        A Polars `LazyFrame` gives lazy frames. A kind other than pyarrow's, Polars' and pandas'
        gives pyarrow tables.
        """
        if "polars" in sys.modules and isinstance(table, sys.modules["polars"].LazyFrame):
            from ._lazy import split_lazy_frame

            return split_lazy_frame(self, table)
        parts: dict[str, Table] = _tables().split(self, table)
        return parts

    def split_batches(self, source: object) -> Iterator[dict[str, pyarrow.RecordBatch]]:
        """As `split`, for one batch after another, each read only when it is asked for.

        `source` is a `RecordBatchReader`, a `pyarrow.dataset` or its scanner, or any Arrow stream.
        """
        from ._lazy import split_batches

        return split_batches(self, source)

    @functools.cached_property
    def _mask_schema(self) -> pyarrow.Schema:
        return _tables().mask_schema(self._recipe.outputs)

    @functools.cached_property
    def _positions(self) -> dict[tuple[str, ...], list[int] | None]:
        return {}

    def _columns(self, names: tuple[str, ...]) -> list[int] | None:
        """The positions of the columns that are read, or None if all may be."""
        try:
            return self._positions[names]
        except KeyError:
            if len(self._positions) >= _KEPT_SCHEMAS:
                self._positions.clear()
            return self._positions.setdefault(names, self._reads(names))
