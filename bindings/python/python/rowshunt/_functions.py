"""Python functions that conditions can call."""

import datetime
import decimal
import inspect
import types
import typing
from collections.abc import Callable, Sequence

_SQL_TYPES: dict[object, str] = {
    bool: "boolean",
    int: "bigint",
    float: "double",
    str: "string",
    bytes: "binary",
    datetime.date: "date",
    datetime.datetime: "timestamp",
    datetime.timedelta: "interval day to second",
}


class Function:
    """A callable with its SQL types, for a router's `functions`.

    Types that are not given, in Spark's DDL, come from the callable's annotations, and are
    otherwise `any`. NULL is passed in as None, unless the parameter is annotated and not optional:
    then the result is NULL without a call. `pure` promises that the result depends on the
    arguments alone, so that equal calls can be made once.
    """

    def __init__(
        self,
        body: Callable[..., object],
        parameters: Sequence[str] | None = None,
        returns: str | None = None,
        *,
        pure: bool = False,
    ) -> None:
        if not callable(body):
            raise TypeError(f"a function must be callable, but this is {body!r}")
        if isinstance(parameters, str):
            raise TypeError("`parameters` is a list of types, not one string")
        self.body = body
        self.pure = pure
        if parameters is None:
            annotated = [_sql_type(parameter.annotation) for parameter in _required(body)]
        else:
            annotated = [(sql_type, True) for sql_type in parameters]
        self.parameters = [sql_type for sql_type, _ in annotated]
        self.takes_none = [optional for _, optional in annotated]
        self.returns = returns or _sql_type(_signature(body).return_annotation)[0]

    def __repr__(self) -> str:
        return f"Function({self.body!r}, {self.parameters}, {self.returns!r}, pure={self.pure})"


def _signature(body: Callable[..., object]) -> inspect.Signature:
    try:
        return inspect.signature(body, eval_str=True)
    except (NameError, ValueError) as error:
        advice = "give `parameters` and `returns` to rowshunt.Function"
        raise TypeError(f"the types of {body!r} are unknown: {advice}") from error


def _required(body: Callable[..., object]) -> list[inspect.Parameter]:
    parameters = _signature(body).parameters.values()
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
        raise TypeError(f"{body!r} takes *args: give `parameters` to rowshunt.Function")
    return [
        parameter
        for parameter in parameters
        if parameter.default is parameter.empty and parameter.kind < parameter.KEYWORD_ONLY
    ]


def _sql_type(annotation: object, decimals: str = "number") -> tuple[str, bool]:
    """The SQL type for an annotation, and whether it allows None."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        kinds = [kind for kind in arguments if kind is not types.NoneType]
        sql_type = _sql_type(kinds[0], decimals)[0] if len(kinds) == 1 else "any"
        return sql_type, len(kinds) < len(arguments)
    # DDL has no name for a decimal of any scale, so inside a collection it stays as it is.
    parts = [_sql_type(argument, "any")[0] for argument in arguments]
    if (origin or annotation) is list:
        return "array<{}>".format(*parts or ["any"]), False
    if origin is dict:
        return "map<{},{}>".format(*parts), False
    if annotation is decimal.Decimal:
        return decimals, False
    untyped = annotation in (inspect.Parameter.empty, typing.Any, object)
    return _SQL_TYPES.get(annotation, "any"), untyped
