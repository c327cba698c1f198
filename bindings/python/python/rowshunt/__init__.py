"""Send each row to every stream whose Spark SQL or Apache Hop condition it matches.

>>> router = Router({"california": "State like 'CA'", "no_id": "ID is NULL"})
>>> router.route({"State": "CA", "ID": None})
['california', 'no_id']
"""

import importlib
from types import ModuleType

from ._errors import CompileError, ConditionWarning, Error, Failure, RowError
from ._functions import Function
from ._native import VERSION as __version__
from ._router import Router

__all__ = [
    "CompileError",
    "ConditionWarning",
    "Error",
    "Failure",
    "Function",
    "Router",
    "RowError",
    "__version__",
]


def __getattr__(name: str) -> ModuleType:
    """Imports an adapter, and with it an engine, when it is first used."""
    if name in ("beam", "flink", "spark"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
