"""Tags a DataFrame with the Catalyst expression in rowshunt-spark.jar. No row comes to Python."""

import json
from typing import Any

from pyspark.errors import IllegalArgumentException
from pyspark.sql import Column, DataFrame

from ._errors import CompileError
from ._router import Router

_ENTRY = "rowshunt.spark.FromPython"


def can_run(df: DataFrame, router: Router) -> bool:
    """The jar has no Python functions nor `untyped`, and a client of Spark Connect has no JVM."""
    if router._recipe.functions or router._recipe.untyped or "_jdf" not in vars(df):
        return False
    # py4j takes any name that it does not find for the name of a package.
    return type(_entry(df)).__name__ == "JavaClass"


def add_tags(df: DataFrame, router: Router, name: str) -> DataFrame:
    """Adds the column `name`, a struct of each row's `streams` and `reason`."""
    recipe = router._recipe
    nulls = [("null", text) for text in recipe.nulls]
    source = {
        "streams": recipe.streams,
        "file": recipe.file,
        "params": [*recipe.params.items(), *recipe.lists.items()],
        "settings": [*recipe.settings.items(), *recipe.limits.items(), *nulls],
    }
    try:
        tags = _entry(df).tags(df._jdf, json.dumps(source))
    except IllegalArgumentException as error:
        raise _as_python_error(error._origin) from None
    return df.withColumn(name, Column(tags))


def _entry(df: DataFrame) -> Any:
    return getattr(df.sparkSession._jvm, _ENTRY)


def _as_python_error(exception: Any) -> ValueError:
    if exception.getClass().getName() == "rowshunt.CompileException":
        return CompileError(exception.getMessage(), exception.summary())
    return ValueError(exception.getMessage())
