"""What the package raises. The native module imports these."""

import inspect
import warnings
from collections.abc import Iterable
from typing import NamedTuple


class Error(ValueError):
    """The base of rowshunt's exceptions."""

    def __str__(self) -> str:
        return str(self.args[0])


class CompileError(Error):
    """A condition, a schema or a setting is refused. It prints with the place marked."""

    def __init__(self, report: str, message: str) -> None:
        super().__init__(report, message)
        self.message = message
        """The cause alone, in a line."""


class Failure(NamedTuple):
    """Why one stream's condition could not be evaluated for a row."""

    stream: str
    code: str
    """Spark's error condition, where it has one."""
    message: str
    part: str
    """The part of the condition that failed."""
    values: str


class RowError(Error):
    """A row belongs in `failed`, and also in the streams that it did match."""

    def __init__(
        self,
        reason: str,
        matched: Iterable[str] = (),
        failures: Iterable[tuple[str, str, str, str, str]] = (),
    ) -> None:
        super().__init__(reason)
        self.matched = list(matched)
        self.failures = [Failure(*failure) for failure in failures]


class ConditionWarning(UserWarning):
    """Something in a condition compiles, but is probably not meant."""


def warn(warning: str) -> None:
    """Blames the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, ConditionWarning, stacklevel=level)
